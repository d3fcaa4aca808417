//! `cargo xtask ct`: the constant-time checks of `hpke-ct`, on optimized code.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};

use crate::shell::{self, cargo, command};

/// The checks rely on memcheck seeing when public bits settle a comparison.
const VALGRIND: &str = "valgrind --quiet --expensive-definedness-checks=yes";

xflags::xflags! {
    /// Runs the constant-time checks under valgrind.
    cmd ct {
        /// Instead, compare the vector X25519 with AWS-LC on a million inputs.
        optional --million
        /// Instead, compare wall times. They depend on the machine's load, so CI leaves this out.
        optional --timing
    }
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    let flags = Ct::from_vec(args)?;
    match (flags.million, flags.timing) {
        (false, false) => constant_time(),
        (true, false) => shell::run(&mut cargo(
            "test --package hpke-backend-simd --lib -- --ignored --nocapture a_million_random_inputs",
        )),
        (false, true) => harness("timing", "env"),
        (true, true) => bail!("choose one of --million and --timing"),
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
