//! The targets on which AWS-LC can come to need more than a C compiler: bindgen, or NASM.

use anyhow::{Result, ensure};

use crate::shell;
use crate::workspace::FEATURES;

const ARMV7: &str = "armv7-unknown-linux-gnueabihf";
const IOS: &str = "aarch64-apple-ios";
const ANDROID: &str = "x86_64-linux-android";
const FREEBSD: &str = "x86_64-unknown-freebsd";
const MINGW: &str = "x86_64-pc-windows-gnu";
const MSVC: &str = "x86_64-pc-windows-msvc";

/// With these, aws-lc-sys runs bindgen on most targets, or refuses its ready-made objects.
const NEED_TOOLS: [&str; 5] = [
    "all-bindings",
    "bindgen",
    "disable-prebuilt-nasm",
    "fips",
    "ssl",
];

/// No set of our features, `fips` aside, makes aws-lc-sys ask for another tool on these targets.
pub(super) fn build_tools() -> Result<()> {
    let everything = format!("default,{FEATURES}");
    for target in [ARMV7, IOS, FREEBSD, ANDROID, MINGW, MSVC] {
        for features in ["aws-lc", "aws-lc,pq", "default", &everything] {
            let mut tree = shell::cargo(
                "tree -p hpke-kit --no-default-features --edges no-dev --invert aws-lc-sys --depth 0 --format {f}",
            );
            let enabled = shell::read(tree.args(["--target", target, "--features", features]))?;
            let enabled: Vec<_> = enabled.trim().split(',').collect();
            ensure!(
                enabled.contains(&"prebuilt-nasm")
                    && !enabled.iter().any(|feature| NEED_TOOLS.contains(feature)),
                "on {target}, `{features}` gives aws-lc-sys the features {enabled:?}"
            );
        }
    }
    Ok(())
}
