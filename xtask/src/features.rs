//! `cargo xtask features`: each backend feature alone, and the useful combinations.

use std::ffi::OsString;

use anyhow::{Result, bail, ensure};

use crate::shell::{self, cargo, cargo_with_lints};
use crate::workspace;

/// Feature sets of `hpke-kit` that run its `features` test. The workspace's tests cover all at once,
/// and `cargo xtask package` runs `rustcrypto,pq,std`.
const TESTED: &[&str] = &[
    "aws-lc",
    "aws-lc,pq,key-files",
    "aws-lc,libcrux",
    "ring",
    "ring,libcrux",
    "ring,rustcrypto,libcrux,simd,std",
    "rustcrypto,pq,alloc,small",
];

/// Feature sets that only have to build without a warning.
const CHECKED: &[&str] = &[
    "",
    "libcrux",
    "simd",
    "rustcrypto",
    "rustcrypto,pq",
    "rustcrypto,alloc,rand-core,key-files",
    "serde",
];

/// Each backend feature, and crates that must stay out of the tree when it is alone.
const ALONE: &[(&str, &str)] = &[
    (
        "aws-lc,pq",
        "ring sha2 curve25519-dalek ml-kem libcrux-ml-kem",
    ),
    ("rustcrypto", "aws-lc-sys ring cc getrandom ml-kem"),
    ("rustcrypto,pq,std", "aws-lc-sys ring cc libcrux-ml-kem"),
    ("ring", "aws-lc-sys sha2 curve25519-dalek"),
    ("libcrux", "aws-lc-sys ring ml-kem"),
];

xflags::xflags! {
    /// Builds and tests each backend feature alone and in combination.
    cmd features {
        /// Instead, test the FIPS module. Building it takes minutes, and needs CMake, Go and Perl.
        optional --fips
    }
}

pub(crate) fn run(args: Vec<OsString>) -> Result<()> {
    if Features::from_vec(args)?.fips {
        let mut tests = cargo("test -p test-vectors --test conformance");
        return shell::run(tests.args(["--features", "hpke-kit/fips"]));
    }
    check_trees()?;
    let kit = "-p hpke-kit --no-default-features --features";
    for features in TESTED {
        shell::run(cargo_with_lints(&format!("test --test features {kit}")).arg(features))?;
    }
    // The workspace's tests have neither `simd` nor `rayon`.
    for tests in [
        "--test batch --test batch_fork --test batch_memory --test batch_threads",
        "--doc simd",
    ] {
        let line = format!("test {tests} {kit} aws-lc,rustcrypto,pq,simd,rayon");
        shell::run(&mut cargo_with_lints(&line))?;
    }
    for features in CHECKED {
        shell::run(cargo(&format!("clippy {kit}")).args([features, "--", "-D", "warnings"]))?;
    }
    Ok(())
}

/// No other backend's crates are in a backend's tree, and each crate there that can wipe does.
fn check_trees() -> Result<()> {
    let metadata = workspace::metadata(shell::root())?;
    let can_wipe: Vec<_> = workspace::packages(&metadata)
        .filter(|package| package["features"].get("zeroize").is_some())
        .filter_map(|package| package["name"].as_str().zip(package["version"].as_str()))
        .collect();
    ensure!(!can_wipe.is_empty(), "no dependency offers `zeroize`");
    for (features, absent) in ALONE {
        let mut tree = cargo("tree -p hpke-kit --no-default-features --edges no-dev --prefix none");
        tree.args(["--format", "{f} {p}", "--features", features]);
        for line in shell::read(&mut tree)?.lines() {
            let [enabled, name, version, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
                bail!("`cargo tree` printed `{line}`");
            };
            let stays_out = absent.split(' ').any(|absent| absent == name);
            ensure!(!stays_out, "`{features}` brings in {name}");
            ensure!(
                !can_wipe.contains(&(name, version.trim_start_matches('v')))
                    || enabled.split(',').any(|feature| feature == "zeroize"),
                "with `{features}`, {name} has its `zeroize` feature off"
            );
        }
    }
    Ok(())
}
