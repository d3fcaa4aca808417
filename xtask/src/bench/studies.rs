//! Building and running the studies.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{Options, build_program, results_folder, saved};
use crate::shell;

/// Each is also a feature of `hpke-bench`.
pub(super) const NAMES: [&str; 8] = [
    "providers",
    "dispatch",
    "peers",
    "pq-cost",
    "key-schedule",
    "primitives",
    "footprint",
    "targets",
];

/// Some rows need a build of their own, so a run is made of passes.
struct Pass {
    name: &'static str,
    studies: &'static [&'static str],
    profile: &'static str,
    /// The features besides the studies' own.
    features: &'static str,
}

const PASSES: [Pass; 3] = [
    Pass {
        name: "main",
        studies: &NAMES,
        profile: "release",
        features: "peer-libraries,references",
    },
    Pass {
        name: "batches",
        studies: &["providers", "targets"],
        profile: "release",
        features: "peer-libraries,references,batches",
    },
    Pass {
        name: "no-lto",
        studies: &["dispatch"],
        profile: "no-lto",
        features: "",
    },
];

/// A built pass.
struct Program<'a> {
    path: PathBuf,
    studies: Vec<&'a str>,
    rows: Vec<String>,
}

/// Returns the results file.
pub(super) fn run(options: &Options) -> Result<PathBuf> {
    let baseline = options.baseline.as_deref().map(existing).transpose()?;
    let mut programs = Vec::new();
    for pass in &PASSES {
        programs.extend(build(pass, options)?);
    }
    let filter = options.filter.as_deref().unwrap_or_default();
    let matching = |program: &Program<'_>| {
        program
            .rows
            .iter()
            .filter(|row| row.to_lowercase().contains(&filter.to_lowercase()))
            .count()
    };
    let total: usize = programs.iter().map(matching).sum();
    if total == 0 {
        let rows: Vec<_> = programs
            .into_iter()
            .flat_map(|program| program.rows)
            .collect();
        bail!(
            "the rows are:\n{}\nand `{filter}` is in none of them",
            rows.join("\n")
        );
    }

    // Rows gather in a file of this run's own, which replaces the saved one only when whole.
    let name = options.save.as_deref().unwrap_or("latest");
    let partial = saved(&format!("{name}.partial-{}", std::process::id()));
    eprintln!(
        "If interrupted, the finished rows are in {}",
        partial.display()
    );
    let mut done = 0;
    for program in programs.iter().filter(|program| matching(program) > 0) {
        let own = matching(program);
        let mut command = program.command();
        command
            .args(["--filter", filter])
            .arg("--output")
            .arg(&partial);
        command.args([
            "--done-before",
            &done.to_string(),
            "--left-after",
            &(total - done - own).to_string(),
        ]);
        command.args(options.quick.then_some("--quick"));
        if let Some(baseline) = &baseline {
            command.arg("--baseline").arg(baseline);
        }
        let status = command.status().context("cannot start the studies")?;
        ensure!(status.success(), "the studies stopped: {status}");
        done += own;
    }
    fs::rename(&partial, saved(name))?;
    println!("Saved {}", saved(name).display());
    Ok(saved(name))
}

fn build<'a>(pass: &'a Pass, options: &Options) -> Result<Option<Program<'a>>> {
    let chosen = |study: &&str| {
        options.studies.is_empty() || options.studies.iter().any(|name| name == study)
    };
    let studies: Vec<_> = pass.studies.iter().copied().filter(chosen).collect();
    if studies.is_empty() {
        return Ok(None);
    }
    // The batch rows come with `batches` alone.
    let own = if pass.name == "batches" {
        String::new()
    } else {
        studies.join(",")
    };
    // hpke-ng declares a newer Rust than it needs.
    let mut cargo = shell::cargo(
        "build --package hpke-bench --bin hpke-bench --no-default-features --ignore-rust-version",
    );
    cargo.args([
        "--profile",
        pass.profile,
        "--features",
        &format!("{own} {}", pass.features),
    ]);
    let path = shell::root().join("target/studies").join(pass.name);
    build_program(&mut cargo, &path)?;
    let mut program = Program {
        path,
        studies,
        rows: Vec::new(),
    };
    program.rows = shell::read(program.command().arg("--list"))?
        .lines()
        .map(String::from)
        .collect();
    Ok(Some(program))
}

impl Program<'_> {
    fn command(&self) -> Command {
        let mut command = shell::command(&self.path);
        command.args(&self.studies);
        command
    }
}

fn existing(name: &str) -> Result<PathBuf> {
    if saved(name).is_file() {
        return Ok(saved(name));
    }
    let files = fs::read_dir(results_folder())
        .into_iter()
        .flatten()
        .flatten();
    let names =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
    let mut names: Vec<_> = names.filter(|name| !name.contains('.')).collect();
    names.sort();
    bail!(
        "no run was saved as `{name}`; the saved runs are [{}]",
        names.join(", ")
    )
}
