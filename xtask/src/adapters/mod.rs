//! `cargo xtask adapters`: the checks of the workspace in `adapters/`.

mod bench;
mod ech;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell;
use crate::workspace;

xflags::xflags! {
    /// Checks the adapters for rustls, mls-rs and OpenMLS. It needs Go, and OpenSSL's headers.
    cmd adapters {
        /// Instead, time each against its stack's stock provider.
        optional --bench
        /// With --bench, also put the table into docs/benchmarks.md.
        optional --docs
    }
}

/// Builds that differ from the tested one in what they compile.
const OTHER_FEATURES: [&str; 2] = [
    "-p hpke-kit-rustls --features ring",
    "-p hpke-kit-openmls --features targeted-messages-draft,virtual-clients-draft",
];

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    let flags = Adapters::from_vec(args)?;
    ensure!(flags.bench || !flags.docs, "--docs needs --bench");
    if flags.bench {
        return bench::run(flags.docs);
    }
    shell::run(inside(&mut shell::cargo("fmt --all --check")))?;
    let checked = |args: &str| shell::run(inside(&mut shell::cargo_with_lints(args)));
    checked("build --workspace --locked --all-targets")?;
    one_aws_lc()?;
    checked("test --workspace --locked --no-fail-fast")?;
    let examples = target_folder().join("debug/examples");
    for example in ["mls", "welcome"] {
        shell::run(&mut shell::command(examples.join(example)))?;
    }
    ech::run(&examples.join("ech"), &target_folder().join("ech"))?;
    for features in OTHER_FEATURES {
        let line = format!("clippy --locked --no-default-features {features} -- -D warnings");
        shell::run(inside(&mut shell::cargo(&line)))?;
    }
    Ok(())
}

/// Its own, so that these builds need not wait for the library's.
fn target_folder() -> PathBuf {
    shell::target_folder().join("adapters")
}

/// Points `cargo` at the adapters' workspace.
fn inside(cargo: &mut Command) -> &mut Command {
    cargo
        .current_dir(shell::root().join("adapters"))
        .env("CARGO_TARGET_DIR", target_folder())
}

/// mls-rs pins an old AWS-LC, so this is also where hpke-kit is seen to share one.
fn one_aws_lc() -> Result<()> {
    let metadata = workspace::metadata(&shell::root().join("adapters"))?;
    let copies = workspace::packages(&metadata).filter(|package| package["name"] == "aws-lc-sys");
    ensure!(
        copies.count() == 1,
        "adapters/Cargo.lock has more than one aws-lc-sys; docs/aws-lc.md says how to join them"
    );
    Ok(())
}
