//! `cargo xtask bench` and `cargo xtask report`.

mod base;
mod gate;
mod studies;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::shell;

const USAGE: &str = "\
usage: cargo xtask bench [STUDY...] [--quick] [--filter TEXT] [--save NAME] [--baseline NAME]
       cargo xtask bench --check [--base COMMIT]";

#[derive(Debug, Default, PartialEq)]
struct Options {
    studies: Vec<String>,
    quick: bool,
    filter: Option<String>,
    save: Option<String>,
    baseline: Option<String>,
}

pub(crate) fn run(args: &[String]) -> Result<()> {
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--help" | "-h"] => println!("{USAGE}\nstudies: {}", studies::NAMES.join(", ")),
        ["--check"] => gate::check(None)?,
        ["--check", "--base", base] | ["--base", base, "--check"] => gate::check(Some(base))?,
        _ => {
            let results = studies::run(&parse(args)?)?;
            render(&[&results], &results.with_extension(""), false)?;
        }
    }
    Ok(())
}

pub(crate) fn report(args: &[String]) -> Result<()> {
    const USAGE: &str = "usage: cargo xtask report RESULTS... [--out FOLDER] [--docs]";
    let (mut files, mut folder, mut docs) = (Vec::new(), results_folder().join("report"), false);
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--docs" => docs = true,
            "--out" => folder = std::path::absolute(args.next().context(USAGE)?)?,
            flag if flag.starts_with('-') => bail!("unknown flag `{flag}`\n{USAGE}"),
            name if !Path::new(name).is_file() && saved(name).is_file() => files.push(saved(name)),
            path => files.push(std::path::absolute(path)?),
        }
    }
    ensure!(!files.is_empty(), "name a results file\n{USAGE}");
    render(&files, &folder, docs)
}

fn render(files: &[impl AsRef<Path>], folder: &Path, docs: bool) -> Result<()> {
    let mut command = shell::cargo("run --quiet --package hpke-bench-report --");
    command
        .args(files.iter().map(AsRef::as_ref))
        .arg("--out")
        .arg(folder);
    if docs {
        command.args(["--page", "docs/benchmarks.md"]);
    }
    shell::run(&mut command)
}

fn parse(args: &[String]) -> Result<Options> {
    let mut options = Options::default();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let mut value = || {
            args.next()
                .cloned()
                .with_context(|| format!("`{arg}` needs a value"))
        };
        match arg.as_str() {
            "--quick" => options.quick = true,
            "--filter" => options.filter = Some(value()?),
            "--save" => options.save = Some(plain_name(value()?)?),
            "--baseline" => options.baseline = Some(plain_name(value()?)?),
            flag if flag.starts_with('-') => bail!("cannot use `{flag}` here\n{USAGE}"),
            study if studies::NAMES.contains(&study) => options.studies.push(arg.clone()),
            _ => bail!(
                "no study is called `{arg}`; choose from {}",
                studies::NAMES.join(", ")
            ),
        }
    }
    Ok(options)
}

/// A name becomes a file and a folder, so it must not be a path or look like a partial run's.
fn plain_name(name: String) -> Result<String> {
    let plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    ensure!(
        plain && name.starts_with(char::is_alphanumeric),
        "`{name}` is not a name of letters, digits, `-` and `_`"
    );
    Ok(name)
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

    fn parsed(line: &str) -> Result<Options> {
        parse(&line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn reads_every_flag() {
        let expected = Options {
            studies: vec!["peers".into(), "pq-cost".into()],
            quick: true,
            filter: Some("X-Wing".into()),
            save: Some("new".into()),
            baseline: Some("old".into()),
        };
        assert_eq!(
            parsed("peers --quick --filter X-Wing --save new pq-cost --baseline old").unwrap(),
            expected
        );
    }

    #[test]
    fn mistakes_name_their_cause() {
        for (line, cause) in [
            ("peer", "choose from providers, dispatch, peers"),
            ("--filter", "needs a value"),
            ("--save ../x", "not a name"),
            ("--save --quick", "not a name"),
            ("--quick --check", "usage"),
        ] {
            let error = parsed(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }
}
