//! Building and running the studies.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};

use super::{Bench, Name, build_program, peers, results_folder, saved};
use crate::shell;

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

/// The studies that meet the peers in shared libraries.
const WITH_PEERS: [&str; 3] = ["peers", "pq-cost", "targets"];
/// The studies that run again with AVX-512 hidden, which takes a process of its own.
const MASKED: [&str; 2] = ["peers", "targets"];

/// One run of a built program.
struct Pass {
    program: PathBuf,
    args: Vec<&'static str>,
    rows: Vec<String>,
}

/// Returns the results file, and whether every row in it passed.
pub(super) fn run(flags: &Bench) -> Result<(PathBuf, Result<()>)> {
    let baseline = flags.baseline.as_ref().map(existing).transpose()?;
    let earlier = flags.retake.as_ref().map(existing).transpose()?;
    let passes = build(flags)?;
    let filter = flags.filter.as_deref().unwrap_or_default();
    let matching = |pass: &Pass| {
        let rows = pass.rows.iter();
        rows.filter(|row| row.to_lowercase().contains(&filter.to_lowercase()))
            .count()
    };
    let total: usize = passes.iter().map(matching).sum();
    if total == 0 {
        let rows: Vec<_> = passes.into_iter().flat_map(|pass| pass.rows).collect();
        bail!(
            "the rows are:\n{}\nand `{filter}` is in none of them",
            rows.join("\n")
        );
    }

    // Rows gather in a file of this run's own, which replaces the saved one only when whole.
    let name = flags.save.as_ref().or(flags.retake.as_ref());
    let name = name.map_or("latest", |name| &name.0);
    let partial_name = format!("{name}-partial-{}", std::process::id());
    let partial = saved(&partial_name);
    if let Some(earlier) = &earlier {
        fs::copy(earlier, &partial)?;
    }
    eprintln!("If interrupted, go on with `--retake {partial_name} --save {name}`.");
    let (mut done, mut outcome) = (0, Ok(()));
    for pass in passes.iter().filter(|pass| matching(pass) > 0) {
        let mut command = pass.command();
        command
            .args(["--filter", filter])
            .arg("--output")
            .arg(&partial);
        command.args(["--done-before", &done.to_string()]);
        done += matching(pass);
        command.args(["--left-after", &(total - done).to_string()]);
        command.args(flags.quick.then_some("--quick"));
        command.args(earlier.is_some().then_some("--retake"));
        if let Some(baseline) = &baseline {
            command.arg("--baseline").arg(baseline);
        }
        let status = command.status().context("cannot start the studies")?;
        if !status.success() {
            // The last pass also fails for rows that failed their check, once it has saved the rest.
            if done < total || !is_complete(&partial) {
                bail!("the studies stopped: {status}");
            }
            outcome = Err(anyhow!("some rows failed, as listed above"));
        }
    }
    fs::rename(&partial, saved(name))?;
    println!("Saved {}", saved(name).display());
    Ok((saved(name), outcome))
}

fn is_complete(results: &Path) -> bool {
    let text = fs::read(results).unwrap_or_default();
    serde_json::from_slice(&text)
        .is_ok_and(|results: serde_json::Value| results["complete"] == true)
}

fn build(flags: &Bench) -> Result<Vec<Pass>> {
    let chosen = |among: &[&'static str]| -> Vec<&'static str> {
        let is_chosen = |name: &&str| {
            flags.study.is_empty() || flags.study.iter().any(|study| study.0 == *name)
        };
        among.iter().copied().filter(is_chosen).collect()
    };
    if !chosen(&WITH_PEERS).is_empty() {
        for library in peers::QUICK.iter().chain(&peers::SLOW) {
            if let Err(error) = library.build() {
                eprintln!("NOT RUN: {error:#}");
            }
        }
    }
    // One program has every study, so that choosing others builds nothing anew.
    let program = build_studies("release", "all-studies,batches,references")?;
    let mut passes = vec![Pass::new(&program, chosen(&NAMES))?];
    if !chosen(&MASKED).is_empty() {
        passes.push(Pass::new(
            &program,
            [chosen(&MASKED), vec!["--masked"]].concat(),
        )?);
    }
    if !chosen(&["dispatch"]).is_empty() {
        passes.push(Pass::new(
            &build_studies("no-lto", "dispatch")?,
            Vec::new(),
        )?);
    }
    Ok(passes)
}

fn build_studies(profile: &str, features: &str) -> Result<PathBuf> {
    // hpke-ng declares a newer Rust than it needs.
    let mut cargo = shell::cargo(
        "build --package hpke-bench --bin hpke-bench --no-default-features --ignore-rust-version",
    );
    let path = shell::target_folder().join("studies").join(profile);
    build_program(
        cargo.args(["--profile", profile, "--features", features]),
        &path,
    )?;
    Ok(path)
}

impl Pass {
    fn new(program: &Path, args: Vec<&'static str>) -> Result<Self> {
        let mut pass = Self {
            program: program.into(),
            args,
            rows: Vec::new(),
        };
        let rows = shell::read(pass.command().arg("--list"))?;
        pass.rows = rows.lines().map(String::from).collect();
        Ok(pass)
    }

    fn command(&self) -> Command {
        let mut command = shell::command(&self.program);
        peers::offer_to(&mut command).args(&self.args);
        command
    }
}

fn existing(Name(name): &Name) -> Result<PathBuf> {
    if saved(name).is_file() {
        return Ok(saved(name));
    }
    let files = fs::read_dir(results_folder())
        .into_iter()
        .flatten()
        .flatten();
    let names =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
    let mut names: Vec<_> = names.collect();
    names.sort();
    bail!(
        "no run was saved as `{name}`; the saved runs are [{}]",
        names.join(", ")
    )
}
