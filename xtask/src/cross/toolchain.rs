//! Finding the oldest supported Rust and the other tools.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell;

/// Names the folder that holds the toolchain's `bin` and `lib`.
const PREFIX: &str = "HPKE_CROSS_RUST";
const VERSION: &str = env!("CARGO_PKG_RUST_VERSION");
const HELP: &str = "docs/platforms.md shows how to install it";

/// The oldest supported Rust, with the other targets' standard libraries.
pub(super) struct Toolchain {
    prefix: PathBuf,
    pub(super) host: String,
}

impl Toolchain {
    pub(super) fn find() -> Result<Self> {
        let prefix = env::var_os(PREFIX)
            .with_context(|| format!("set {PREFIX} to the prefix of Rust {VERSION}; {HELP}"))?;
        let prefix = std::path::absolute(prefix).with_context(|| format!("{PREFIX} is empty"))?;
        let about = shell::read(shell::command(prefix.join("bin/rustc")).arg("-vV"))
            .with_context(|| format!("{PREFIX} is not the prefix of a Rust toolchain; {HELP}"))?;
        let field = |name| about.lines().find_map(|line| line.strip_prefix(name));
        let release = field("release: ").context("rustc gave no release")?;
        ensure!(
            release.starts_with(&format!("{VERSION}.")),
            "{PREFIX} holds Rust {release}, not {VERSION}; {HELP}"
        );
        let host = field("host: ").context("rustc gave no host")?.to_owned();
        Ok(Self { prefix, host })
    }

    /// The toolchain, if it has `component`: a target's standard library, or `src`.
    pub(super) fn with(component: &str) -> Result<Self> {
        let toolchain = Self::find()?;
        let folder = toolchain.prefix.join("lib/rustlib").join(component);
        ensure!(
            folder.is_dir(),
            "the toolchain lacks {}; {HELP}",
            folder.display()
        );
        Ok(toolchain)
    }

    /// Its `cargo`, with the space-separated `args`.
    pub(super) fn cargo(&self, args: &str) -> Result<Command> {
        let bin = self.prefix.join("bin");
        let mut cargo = shell::command(bin.join("cargo"));
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(bin).chain(env::split_paths(&inherited));
        cargo.env("PATH", env::join_paths(path)?);
        // These would put another compiler in its place.
        cargo.env_remove("RUSTC").env_remove("RUSTDOC");
        cargo.args(args.split_whitespace());
        Ok(cargo)
    }
}

/// Fails unless `program` starts, and then says to get it from `source`.
pub(super) fn require(program: &str, source: &str) -> Result<()> {
    let started = shell::command(program).arg("--version").output();
    started
        .map(drop)
        .with_context(|| format!("`{program}` is not on PATH: get it from {source}"))
}
