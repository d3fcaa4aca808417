//! `cargo xtask memcheck`: the AWS-LC wrappers under valgrind, for bad accesses and leaks.

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, command};

/// The test harness's own threads leave blocks that are only "possibly" lost.
const RUNNER: &str = "target.'cfg(all())'.runner = 'valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect'";

xflags::xflags! {
    /// Runs the AWS-LC wrappers under valgrind.
    cmd memcheck {}
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    Memcheck::from_vec(args)?;
    shell::read(command("valgrind").arg("--version"))
        .context("this check needs valgrind on PATH")?;
    // `--workspace` gives the features of the ordinary test run, and so reuses its build.
    let mut tests = cargo("test --workspace --test api --config");
    let report = shell::read(tests.args([RUNNER, "aws_lc::"]))?;
    print!("{report}");
    ensure!(!report.contains("running 0 tests"), "no test was selected");
    Ok(())
}
