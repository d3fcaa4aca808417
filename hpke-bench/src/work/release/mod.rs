//! The release that some targets are set against: its library, out of git, in a small program of its own.
//!
//! Today's library is timed in the same program. In the laboratory's own, its code lies on many more pages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};

use super::task::{Op, Task};
use crate::lab::shell::{built, output, root, target_folder};

pub(crate) const COMMIT: &str = "1b92859";

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(root());
    git
}

/// A shallow clone or an archive lacks it.
pub(crate) fn is_at_hand() -> bool {
    let answer = git().args(["cat-file", "-e", COMMIT]).output();
    answer.is_ok_and(|answer| answer.status.success())
}

/// Builds the program on the release with `cargo`, a `cargo build --release` that says for what.
pub(crate) fn build(cargo: &mut Command) -> Result<PathBuf> {
    ensure!(is_at_hand(), "git, or the commit {COMMIT}, is missing");
    let source = target_folder().join(COMMIT).join("source");
    if !source.join("Cargo.lock").exists() {
        fs::create_dir_all(&source)?;
        let archive = source.with_extension("tar");
        output(git().args(["archive", COMMIT, "--output"]).arg(&archive))?;
        let mut tar = Command::new("tar");
        output(tar.arg("-xf").arg(archive).current_dir(&source))?;
    }
    build_on(COMMIT, &source, cargo)
}

fn build_on(name: &str, workspace: &Path, cargo: &mut Command) -> Result<PathBuf> {
    eprintln!("Building a program on {name}, which takes a minute or two.");
    let package = target_folder().join(name).join("program");
    fs::create_dir_all(package.join("src"))?;
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock"))?;
    let kit = serde_json::to_string(&workspace.join("hpke-kit"))?;
    let manifest = include_str!("manifest.toml").replace("NAME", &format!("on-{name}"));
    for (name, text) in [
        ("Cargo.toml", &*manifest.replace("KIT", &kit)),
        ("src/main.rs", include_str!("program.rs")),
    ] {
        // A newer file would have Cargo build again.
        if !fs::read_to_string(package.join(name)).is_ok_and(|old| old == text) {
            fs::write(package.join(name), text)?;
        }
    }
    built(cargo.current_dir(package))
}

/// The program's arguments for a seal, an open or a batch of either.
pub(crate) fn arguments(task: Task, mode: &str) -> [String; 5] {
    let count = match task.op {
        Op::SealMany(count, _) | Op::OpenMany(count, _) => count,
        _ => 1,
    };
    let all: [&dyn ToString; 5] = [&task.ids.kem, &task.op, &task.length, &count, &mode];
    all.map(ToString::to_string)
}

/// The nanoseconds of `task` in the program's `mode`, with the `simd` feature, today and in the release.
pub(crate) fn times(task: Task, mode: &str) -> Result<[usize; 2]> {
    static PROGRAMS: OnceLock<Result<[PathBuf; 2]>> = OnceLock::new();
    let programs = PROGRAMS.get_or_init(|| {
        let cargo = || {
            let mut cargo = Command::new("cargo");
            cargo.args(["build", "--release", "--features", "simd"]);
            cargo
        };
        let today = build_on("today", &root(), &mut cargo())?;
        Ok([today, build(&mut cargo())?])
    });
    let [today, release] = programs.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let time = |program| -> Result<usize> {
        let args = arguments(task, mode);
        Ok(output(Command::new(program).args(args))?.trim().parse()?)
    };
    Ok([time(today)?, time(release)?])
}
