//! `cargo xtask cross [TARGET...]`: other platforms, the oldest Rust, docs and licences.

mod builds;
mod linux;
mod runs;
mod systems;

use std::ffi::OsString;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::{shell, toolchain};

/// A target's name, and its check.
type Target = (&'static str, fn() -> Result<()>);

const TARGETS: &[Target] = &[
    ("aarch64", runs::aarch64),
    ("old-x86", runs::old_x86),
    ("wasm", runs::wasm),
    ("firmware", runs::firmware),
    ("macos", builds::macos),
    ("build-tools", systems::build_tools),
    ("fips", builds::fips),
    ("msrv", builds::msrv),
    ("docs", builds::docs),
    ("licences", || deny(&["licenses", "sources"])),
];

/// Too slow to build for routine CI, or in need of the network, so they run only by name.
const ON_REQUEST: &[Target] = &[
    ("armv7", systems::armv7),
    ("ios", systems::ios),
    ("freebsd", systems::freebsd),
    ("android", systems::android),
    ("windows", systems::windows),
    ("neon", runs::neon),
    ("laboratory", runs::laboratory),
    ("advisories", || deny(&["advisories"])),
];

xflags::xflags! {
    /// Checks other platforms, the oldest Rust, docs and licences.
    cmd cross {
        /// Check only these. An unknown name lists them all.
        repeated target: String
    }
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    let chosen = match &Cross::from_vec(args)?.target[..] {
        [] => TARGETS.iter().collect(),
        names => names
            .iter()
            .map(|name| find(name))
            .collect::<Result<Vec<_>>>()?,
    };
    for (name, check) in chosen {
        let start = Instant::now();
        check().with_context(|| format!("`cargo xtask cross {name}` failed"))?;
        println!("cross {name}: passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn find(name: &str) -> Result<&'static Target> {
    TARGETS
        .iter()
        .chain(ON_REQUEST)
        .find(|(known, _)| *known == name)
        .with_context(|| {
            let names: Vec<_> = TARGETS
                .iter()
                .chain(ON_REQUEST)
                .map(|(name, _)| *name)
                .collect();
            format!("unknown target `{name}`: choose among {}", names.join(", "))
        })
}

/// Runs these checks of cargo-deny on each workspace.
fn deny(checks: &[&str]) -> Result<()> {
    toolchain::require(
        "cargo-deny",
        "`cargo install cargo-deny`, or conda-forge's `cargo-deny`",
    )?;
    for manifest in [
        "Cargo.toml",
        "adapters/Cargo.toml",
        "checks/firmware/Cargo.toml",
        "checks/fuzz/Cargo.toml",
    ] {
        let mut deny = shell::cargo("deny --all-features --manifest-path");
        deny.args([manifest, "check", "--config", "deny.toml"]);
        shell::run(deny.args(checks))?;
    }
    Ok(())
}
