//! `cargo xtask ct`: the constant-time checks of `hpke-ct`, on optimized code.

use anyhow::{Context, Result, bail};

use crate::shell::{self, cargo, command};

/// The checks rely on memcheck seeing when public bits settle a comparison.
const VALGRIND: &str = "valgrind --quiet --expensive-definedness-checks=yes";

pub(crate) fn run(args: &[String]) -> Result<()> {
    match args {
        [] => constant_time(),
        [flag] if flag == "--million" => shell::run(&mut cargo(
            "test --package hpke-backend-simd --lib -- --ignored --nocapture a_million_random_inputs",
        )),
        // Wall time depends on the machine's load, so this one stays out of routine CI.
        [flag] if flag == "--timing" => harness("timing", "env"),
        _ => bail!("usage: cargo xtask ct [--million | --timing]"),
    }
}

fn constant_time() -> Result<()> {
    shell::read(command("valgrind").arg("--version"))
        .context("this check needs valgrind on PATH")?;
    harness("secrets", &format!("{VALGRIND} --error-exitcode=1"))?;
    // These reports are expected, and would only alarm a reader of the log.
    harness("planted", &format!("{VALGRIND} --log-file=/dev/null"))
}

fn harness(check: &str, runner: &str) -> Result<()> {
    let runner = format!("target.'cfg(all())'.runner = '{runner}'");
    shell::run(
        cargo("run --quiet --release --package hpke-ct --config").args([&runner, "--", check]),
    )
}
