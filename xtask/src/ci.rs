//! `cargo xtask ci [STEP...]`: every check that a change must pass. `.ci/run` installs the tools.

use std::time::Instant;

use anyhow::{Result, bail, ensure};

use crate::shell::{self, cargo};

/// Each step's name and its cargo command, quick ones first. A step may take several lines.
const STEPS: &[(&str, &str)] = &[
    ("fmt", "fmt --all --check"),
    ("fmt", "fmt --check --manifest-path firmware/Cargo.toml"),
    ("fmt", "fmt --check --manifest-path fuzz/Cargo.toml"),
    ("test", "test --workspace --locked --no-fail-fast"),
    // With the benchmark peers, of which hpke-ng declares a newer Rust than it needs.
    (
        "clippy",
        "clippy --workspace --all-targets --ignore-rust-version --features api-tests/listing,hpke-bench/all-studies,hpke-bench/batches,hpke-bench/interop,hpke-bench/references -- -D warnings",
    ),
    (
        "clippy",
        "clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings",
    ),
    ("check", "check --workspace"),
    ("features", "xtask features"),
    ("key-files", "xtask key-files"),
    ("download", "test -p xtask vectors -- --ignored"),
    ("recipes", "xtask recipes"),
    ("interop", "xtask interop"),
    ("gate", "xtask bench --check"),
    ("ct", "xtask ct"),
    ("memcheck", "xtask memcheck"),
    ("fuzz", "xtask fuzz --seconds 3"),
    ("cross", "xtask cross"),
    ("api", "xtask api"),
    ("package", "xtask package"),
];

pub(crate) fn run(chosen: &[String]) -> Result<()> {
    let mut names: Vec<_> = STEPS.iter().map(|(name, _)| *name).collect();
    names.dedup();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!(
            "unknown step `{unknown}`; the steps are {}",
            names.join(", ")
        );
    }

    // A failure does not stop the run, so that one run reports all that is wrong.
    let mut outcomes = Vec::new();
    for (name, command) in STEPS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            let start = Instant::now();
            let result = shell::run(&mut cargo(command));
            let verdict = if result.is_ok() { "ok" } else { "FAILED" };
            let line = format!("{name:<12}{verdict:<8}{:>4} s", start.elapsed().as_secs());
            eprintln!("step {line}");
            outcomes.push((line, result));
        }
    }

    eprintln!();
    outcomes.iter().for_each(|(line, _)| eprintln!("{line}"));
    let failed = outcomes
        .iter()
        .filter(|(_, result)| result.is_err())
        .count();
    ensure!(failed == 0, "{failed} of {} steps failed", outcomes.len());
    Ok(())
}
