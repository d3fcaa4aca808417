//! The regression gate: the work tree's instruction and allocation counts against a base commit's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{base, build_program};
use crate::shell;

/// The largest rise that passes, in percent.
const TOLERANCE: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Counts {
    instructions: u64,
    allocations: u64,
}

type Paths = BTreeMap<String, Counts>;

pub(super) fn check(named: Option<&str>) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "the gate counts with valgrind, and runs on Linux only"
    );
    shell::read(shell::command("valgrind").arg("--version")).context("the gate needs valgrind")?;
    shell::run(&mut shell::cargo(
        "test --quiet --package xtask -- --include-ignored bench::",
    ))?;
    let base = base::choose(shell::root(), named)?;
    let folder = shell::target_folder().join("gate");
    let (head_program, base_program) = (folder.join("head"), folder.join("base"));
    let head_build = build_program(&mut cargo(shell::root())?, &head_program)?;
    let base_build = build_base(&base.commit, &folder, &base_program)?;
    let shared: Vec<_> = own_libraries(&head_build)
        .intersection(&own_libraries(&base_build))
        .copied()
        .collect();
    ensure!(
        shared.is_empty(),
        "the base and the work tree were built into the same files: {shared:?}"
    );

    let (before, after) = (count(&base_program, &[])?, count(&head_program, &[])?);
    print(&before, &after);
    prove_that_it_can_fail(&head_program, &after)?;
    let warning = if base.fell_back {
        "WARNING: a weaker check than usual. "
    } else {
        ""
    };
    println!("{warning}The base is {:.12}: {}.", base.commit, base.reason);
    judge(&before, &after)?;
    println!("No count rose by more than {TOLERANCE}%.");
    Ok(())
}

/// Builds the gate of the tree at `sources`.
fn cargo(sources: &Path) -> Result<Command> {
    let gate = (base::GATES.iter()).find(|(file, _)| sources.join(file).exists());
    let (_, package) = gate.context("these sources have no gate")?;
    // In one unit, an edit cannot change what is inlined elsewhere by moving a boundary.
    let mut cargo = shell::cargo(&format!(
        "build --release --package {package} --bin gate --no-default-features \
         --config profile.release.package.{package}.codegen-units=1"
    ));
    cargo.arg("--target-dir").arg(shell::target_folder());
    cargo.current_dir(sources);
    Ok(cargo)
}

fn build_base(commit: &str, folder: &Path, program: &Path) -> Result<Vec<Value>> {
    let (sources, stamp) = (folder.join("base-sources"), folder.join("base-commit"));
    if !sources.exists() || fs::read_to_string(&stamp).ok().as_deref() != Some(commit) {
        _ = fs::remove_file(&stamp);
        if sources.exists() {
            fs::remove_dir_all(&sources)?;
        }
        fs::create_dir_all(&sources)?;
        let archive = folder.join("base.tar");
        shell::run(
            shell::command("git")
                .args(["archive", commit, "--output"])
                .arg(&archive),
        )?;
        // `-m` dates the files now, so that cargo does not mistake an earlier base's build for theirs.
        shell::run(
            shell::command("tar")
                .current_dir(&sources)
                .arg("-xmf")
                .arg(&archive),
        )?;
        fs::write(&stamp, commit)?;
    }
    // Both builds share a target folder, and so every dependency. Cargo would share the workspace's
    // own crates too, but keeps apart whatever it compiles through a wrapper, even one that does nothing.
    build_program(
        cargo(&sources)?.env("RUSTC_WORKSPACE_WRAPPER", "/usr/bin/env"),
        program,
    )
}

/// The files that a build made of the workspace's own libraries.
fn own_libraries(messages: &[Value]) -> BTreeSet<&str> {
    let own = messages.iter().filter(|message| {
        message["package_id"]
            .as_str()
            .is_some_and(|id| id.starts_with("path+"))
            && message["target"]["kind"][0] == "lib"
    });
    own.filter_map(|message| message["filenames"].as_array())
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

fn count(program: &Path, args: &[&str]) -> Result<Paths> {
    let mut gate = shell::command(program);
    // Set here too, so that it holds in an old base, and under the stepper.
    gate.env("GLIBC_TUNABLES", hpke_callgrind::NO_REP);
    let text = shell::read(gate.args(args))?;
    let mut lines = text.lines();
    ensure!(
        lines.next() == Some("gate 1"),
        "{} printed an unknown format",
        program.display()
    );
    let path = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [name, instructions, allocations] => Ok((
            name.to_owned(),
            Counts {
                instructions: instructions.parse()?,
                allocations: allocations.parse()?,
            },
        )),
        _ => bail!("cannot read the gate's line `{line}`"),
    };
    lines.map(path).collect()
}

/// Slows a call and a kernel of each width on purpose, and expects the verdict to follow.
fn prove_that_it_can_fail(program: &Path, unslowed: &Paths) -> Result<()> {
    let slowed = count(program, &["--slowed"])?;
    let rises = rises(unslowed, &slowed);
    let names = slowed.keys().map(String::as_str);
    for expected in names.chain(["instructions", "allocations"]) {
        let caught = rises.iter().any(|rise| rise.contains(expected));
        ensure!(caught, "the gate missed a deliberate rise in {expected}");
    }
    println!("Self-test: caught {}.", rises.join("; "));
    Ok(())
}

fn judge(before: &Paths, after: &Paths) -> Result<()> {
    ensure!(
        after.keys().any(|name| before.contains_key(name)),
        "the base has none of the work tree's paths"
    );
    let rises = rises(before, after);
    ensure!(
        rises.is_empty(),
        "counts rose by more than {TOLERANCE}%:\n  {}",
        rises.join("\n  ")
    );
    Ok(())
}

fn rises(before: &Paths, after: &Paths) -> Vec<String> {
    let mut rises = Vec::new();
    for (name, new) in after {
        let Some(old) = before.get(name) else {
            continue;
        };
        for (kind, old, new) in [
            ("instructions", old.instructions, new.instructions),
            ("allocations", old.allocations, new.allocations),
        ] {
            if new * 100 > old * (100 + TOLERANCE) {
                rises.push(format!("{name}: {old} to {new} {kind}"));
            }
        }
    }
    rises
}

fn print(before: &Paths, after: &Paths) {
    println!(
        "{:<64}{:>12}{:>9}  allocations",
        "path", "instructions", "change"
    );
    for (name, new) in after {
        let (change, allocations) = match before.get(name) {
            Some(old) => {
                let change = (new.instructions as f64 / old.instructions as f64 - 1.0) * 100.0;
                (
                    format!("{change:+.2}%"),
                    format!("{} to {}", old.allocations, new.allocations),
                )
            }
            None => ("new".into(), new.allocations.to_string()),
        };
        println!(
            "{name:<64}{:>12}{change:>9}  {allocations}",
            new.instructions
        );
    }
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        println!("WARNING: `{name}` is no longer counted.");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(name: &str, instructions: u64, allocations: u64) -> Paths {
        [(
            name.to_owned(),
            Counts {
                instructions,
                allocations,
            },
        )]
        .into()
    }

    #[test]
    fn fails_just_past_the_tolerance() {
        let before = paths("seal", 1000, 0);
        assert!(judge(&before, &paths("seal", 500, 0)).is_ok());
        assert!(judge(&before, &paths("seal", 1020, 0)).is_ok());
        let error = judge(&before, &paths("seal", 1021, 0))
            .unwrap_err()
            .to_string();
        assert!(error.contains("seal: 1000 to 1021 instructions"), "{error}");
    }

    #[test]
    fn fails_on_a_first_allocation() {
        assert!(judge(&paths("seal", 1000, 0), &paths("seal", 1000, 1)).is_err());
    }

    #[test]
    fn fails_when_it_compares_nothing() {
        assert!(judge(&paths("old", 1000, 0), &paths("new", 1000, 0)).is_err());
    }
}
