//! Records the compiler and its settings, which every results file names.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    let var = |name| env::var(name).unwrap_or_default();
    let version = Command::new(var("RUSTC"))
        .arg("-V")
        .output()
        .expect("cargo's rustc runs");
    let version = String::from_utf8_lossy(&version.stdout);
    // Cargo's `PROFILE` says `release` for custom profiles too. The output folder has the true name.
    let out = PathBuf::from(var("OUT_DIR"));
    let lto = !out.iter().any(|folder| folder == "no-lto") && var("PROFILE") == "release";
    let flags = var("CARGO_ENCODED_RUSTFLAGS").replace('\x1f', " ");
    let flags = if flags.is_empty() {
        "no RUSTFLAGS"
    } else {
        &flags
    };
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=BUILD_COMPILER={}", version.trim());
    println!(
        "cargo::rustc-env=BUILD_FLAGS=opt-level {}, {flags}",
        var("OPT_LEVEL")
    );
    println!(
        "cargo::rustc-env=BUILD_LTO={}",
        if lto { "thin LTO" } else { "no LTO" }
    );
}
