//! The project's automation. Each command is one module.

mod api;
mod bench;
mod ci;
mod cross;
mod ct;
mod features;
mod fuzz;
mod interop;
mod key_files;
mod memcheck;
mod package;
mod recipes;
mod shell;
mod toolchain;
mod vectors;
mod workspace;

use anyhow::{Result, bail};

/// A command's name, its line in the help, and its entry point.
type Command = (&'static str, &'static str, fn(&[String]) -> Result<()>);

const COMMANDS: &[Command] = &[
    (
        "ci",
        "run every check that CI runs, or the named steps",
        ci::run,
    ),
    (
        "features",
        "build and test each backend feature alone and in combination",
        features::run,
    ),
    (
        "api",
        "compare the public API with docs/api.txt; --write updates that file",
        api::run,
    ),
    (
        "bench",
        "run the benchmark studies, or the regression gate with --check",
        bench::run,
    ),
    (
        "report",
        "write Markdown, HTML and CSV from saved results",
        bench::report,
    ),
    (
        "key-files",
        "check key files against OpenSSL 3.5 or later",
        key_files::run,
    ),
    (
        "ct",
        "constant-time checks; --million compares the vector X25519 with AWS-LC",
        ct::run,
    ),
    (
        "memcheck",
        "run the AWS-LC wrappers under valgrind",
        memcheck::run,
    ),
    (
        "fuzz",
        "run the fuzz targets, or the named ones, for --seconds each",
        fuzz::run,
    ),
    (
        "vectors",
        "download the official test vectors into .vectors",
        vectors::run,
    ),
    (
        "cross",
        "check other platforms, the oldest Rust, docs and licences",
        cross::run,
    ),
    (
        "package",
        "run programs outside the checkout, from git and from the archives",
        package::run,
    ),
    (
        "recipes",
        "run the examples that need SoftHSM2 or Go",
        recipes::run,
    ),
    (
        "interop",
        "exchange messages with Go, OpenSSL, AWS-LC and other Rust crates",
        interop::run,
    ),
    ("help", "list these commands", help),
];

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Some((name, args)) = args.split_first() else {
        return help(&[]);
    };
    match COMMANDS.iter().find(|(known, ..)| known == name) {
        Some((_, _, run)) => run(args),
        None => {
            help(&[])?;
            bail!("unknown command `{name}`")
        }
    }
}

fn help(_: &[String]) -> Result<()> {
    println!("cargo xtask COMMAND\n");
    for (name, summary, _) in COMMANDS {
        println!("  {name:<10}{summary}");
    }
    Ok(())
}
