//! `cargo xtask bench` and `cargo xtask report`.

mod base;
mod gate;
pub(crate) mod peers;
mod studies;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

use crate::shell;

xflags::xflags! {
    /// Runs the benchmark studies, or the regression gate.
    cmd bench {
        /// Run only these: providers, dispatch, peers, pq-cost, key-schedule, primitives, footprint, targets.
        repeated study: Study
        /// Take the short time budget.
        optional --quick
        /// Take only the rows whose name has this text.
        optional --filter text: String
        /// Save as bench-results/NAME.json; `latest` by default.
        optional --save name: Name
        /// Print the changes since the run saved under this name.
        optional --baseline name: Name
        /// Add to a saved run the chosen rows that it lacks, or has as busy or failed.
        optional --retake name: Name
        /// Run the regression gate in place of the studies.
        optional --check
        /// The commit that the gate compares with.
        optional --base commit: String
    }
}

mod flags {
    use std::path::PathBuf;

    xflags::xflags! {
        /// Writes Markdown, HTML and CSV from saved results.
        cmd report {
            /// The name of a saved run, or a results file: one for each machine.
            repeated results: PathBuf
            /// Where to write; bench-results/report by default.
            optional --out folder: PathBuf
            /// Also publish them in docs/benchmarks.md and the README.
            optional --docs
        }
    }
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    let flags = parse(args)?;
    if flags.check {
        return gate::check(flags.base.as_deref());
    }
    let (results, outcome) = studies::run(&flags)?;
    render(&[&results], &results.with_extension(""), false)?;
    outcome
}

fn parse(args: Vec<OsString>) -> Result<Bench> {
    let count = args.len();
    let flags = Bench::from_vec(args)?;
    ensure!(
        flags.check || flags.base.is_none(),
        "`--base` needs `--check`"
    );
    ensure!(
        !flags.check || count == 1 + 2 * usize::from(flags.base.is_some()),
        "`--check` takes only `--base`"
    );
    Ok(flags)
}

pub(crate) fn report(args: Vec<OsString>) -> Result<()> {
    let flags = flags::Report::from_vec(args)?;
    ensure!(!flags.results.is_empty(), "name a results file");
    let find = |path: &PathBuf| match path.to_str().map(saved) {
        Some(named) if !path.is_file() && named.is_file() => Ok(named),
        _ => std::path::absolute(path),
    };
    let files = flags
        .results
        .iter()
        .map(find)
        .collect::<Result<Vec<_>, _>>()?;
    let folder = flags.out.unwrap_or_else(|| results_folder().join("report"));
    render(&files, &std::path::absolute(folder)?, flags.docs)
}

fn render(files: &[impl AsRef<Path>], folder: &Path, docs: bool) -> Result<()> {
    let mut command = shell::cargo("run --quiet --package hpke-bench-report --");
    command
        .args(files.iter().map(AsRef::as_ref))
        .arg("--out")
        .arg(folder);
    if docs {
        command.args(["--page", "docs/benchmarks.md", "--readme", "README.md"]);
    }
    shell::run(&mut command)
}

#[derive(Debug, PartialEq)]
struct Study(&'static str);

impl FromStr for Study {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = studies::NAMES.into_iter().find(|known| *known == name);
        known.map(Self).with_context(|| {
            format!(
                "no study is called `{name}`; choose from {}",
                studies::NAMES.join(", ")
            )
        })
    }
}

/// The name of a saved run. It becomes a file and a folder, so it must not be a path.
#[derive(Debug, PartialEq)]
struct Name(String);

impl FromStr for Name {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = name
            .chars()
            .all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        ensure!(
            plain && name.starts_with(char::is_alphanumeric),
            "`{name}` is not a name of letters, digits, `-` and `_`"
        );
        Ok(Self(name.into()))
    }
}

fn results_folder() -> PathBuf {
    shell::root().join("bench-results")
}

fn saved(name: &str) -> PathBuf {
    results_folder().join(format!("{name}.json"))
}

/// Runs a `cargo build` of one program, and copies it to where no later build replaces it.
fn build_program(cargo: &mut std::process::Command, copy: &Path) -> Result<Vec<serde_json::Value>> {
    let messages = shell::read(cargo.arg("--message-format=json-render-diagnostics"))?;
    let messages = messages
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok());
    let messages: Vec<serde_json::Value> = messages.collect();
    let program = messages
        .iter()
        .rev()
        .find_map(|message| message["executable"].as_str());
    // Replacing the name, not the bytes, leaves a running copy undisturbed.
    let draft = copy.with_extension("new");
    std::fs::create_dir_all(copy.parent().context("a program needs a folder")?)?;
    std::fs::copy(program.context("cargo built no program")?, &draft)?;
    std::fs::rename(draft, copy)?;
    Ok(messages)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Bench> {
        parse(line.split(' ').map(OsString::from).collect())
    }

    #[test]
    fn reads_the_released_flags() {
        let flags =
            parsed("peers --quick --filter X-Wing --save new pq-cost --baseline old").unwrap();
        assert_eq!(flags.study, [Study("peers"), Study("pq-cost")]);
        assert_eq!(
            (flags.quick, flags.filter.as_deref()),
            (true, Some("X-Wing"))
        );
        assert_eq!(
            (flags.save, flags.baseline),
            (Some(Name("new".into())), Some(Name("old".into())))
        );
        assert_eq!(parsed("--base main --check").unwrap().base.unwrap(), "main");
    }

    #[test]
    fn mistakes_name_their_cause() {
        for (line, cause) in [
            ("peer", "choose from providers, dispatch, peers"),
            ("--filter", "--filter"),
            ("--save ../x", "not a name"),
            ("--save --quick", "not a name"),
            ("--quick --check", "takes only"),
            ("--base main", "needs `--check`"),
        ] {
            let error = parsed(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }
}
