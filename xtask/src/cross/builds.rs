//! The checks that only type-check, and so need none of the C code.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::toolchain::Toolchain;
use crate::shell;
use crate::workspace::{self, LIBRARIES};

/// Every feature but `fips`, which only swaps one C library for another.
const FEATURES: &str = "hpke-kit/key-files,hpke-kit/libcrux,hpke-kit/rand-core,hpke-kit/rayon,hpke-kit/ring,hpke-kit/simd";

pub(super) fn macos() -> Result<()> {
    const TARGET: &str = "aarch64-apple-darwin";
    let mut cargo = without_c(&Toolchain::with(TARGET)?, "check", TARGET)?;
    cargo.args(["-p", "hpke-kit", "-p", "hpke-bench", "--features", FEATURES]);
    shell::run(cargo.args(["--features", "hpke-bench/batches"]))
}

pub(super) fn msrv() -> Result<()> {
    let toolchain = Toolchain::find()?;
    let mut cargo = without_c(&toolchain, "check", &toolchain.host)?;
    shell::run(cargo.args(["-p", "hpke-kit", "--features", FEATURES]))
}

pub(super) fn docs() -> Result<()> {
    let toolchain = Toolchain::find()?;
    let mut cargo = without_c(&toolchain, "doc --no-deps", &toolchain.host)?;
    cargo.args(LIBRARIES.iter().flat_map(|name| ["-p", name]));
    // As docs.rs builds them.
    cargo.env("RUSTDOCFLAGS", "-D warnings --cfg docsrs");
    cargo.env("RUSTDOC", shell::root().join("xtask/src/cross/rustdoc.sh"));
    shell::run(cargo.args(["--features", FEATURES]))?;

    let metadata = workspace::metadata(shell::root())?;
    let target = metadata["target_directory"]
        .as_str()
        .context("no target folder")?;
    let pages = Path::new(target).join(&toolchain.host).join("doc/hpke_kit");
    for (page, feature) in [
        ("struct.Ring.html", "ring"),
        ("kem/struct.XWing.html", "pq"),
        ("dynamic/index.html", "alloc"),
        ("stream/struct.Writer.html", "std"),
    ] {
        let page = pages.join(page);
        let html =
            fs::read_to_string(&page).with_context(|| format!("cannot read {}", page.display()))?;
        ensure!(
            html.contains(&format!("crate feature <code>{feature}</code>")),
            "{} does not say that it needs the feature `{feature}`",
            page.display()
        );
    }
    Ok(())
}

/// `cargo SUBCOMMAND` for `target`, with stand-ins for the build scripts that compile C.
fn without_c(toolchain: &Toolchain, subcommand: &str, target: &str) -> Result<Command> {
    let mut cargo = toolchain.cargo(&format!("{subcommand} --profile cross --target {target}"))?;
    let metadata = workspace::metadata(shell::root())?;
    for package in workspace::packages(&metadata) {
        let settings = match package["name"].as_str() {
            // The first cfg picks the bindings. aws-lc-rs's build script insists on `include`.
            Some("aws-lc-sys") => vec![
                format!(
                    "rustc-cfg=['{}', 'aws_lc_has_native_private_seed']",
                    target.replace('-', "_")
                ),
                "include='unused'".to_owned(),
            ],
            Some("ring") => vec!["rustc-cfg=[]".to_owned()],
            _ => continue,
        };
        let links = package["links"]
            .as_str()
            .context("a C crate has no `links`")?;
        for setting in settings {
            cargo.args(["--config", &format!("target.{target}.{links}.{setting}")]);
        }
    }
    Ok(cargo)
}
