//! What Cargo knows about a workspace.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::shell;

/// The crates that a user's program can depend on.
pub(crate) const LIBRARIES: [&str; 7] = [
    "hpke-backend-awslc",
    "hpke-backend-ring",
    "hpke-backend-rustcrypto",
    "hpke-backend-simd",
    "hpke-core",
    "hpke-kit",
    "hpke-pq",
];

/// Every feature but `fips`, which only swaps one C library for another.
pub(crate) const FEATURES: &str = "hpke-kit/key-files,hpke-kit/libcrux,hpke-kit/rand-core,hpke-kit/rayon,hpke-kit/ring,hpke-kit/serde,hpke-kit/simd,hpke-kit/small";

/// [`FEATURES`] as a dependent's manifest lists them.
pub(crate) fn feature_names() -> Vec<&'static str> {
    let features = FEATURES.split(',');
    features
        .map(|feature| feature.trim_start_matches("hpke-kit/"))
        .collect()
}

/// `cargo metadata` for the workspace in `folder`.
pub(crate) fn metadata(folder: &Path) -> Result<Value> {
    let json =
        shell::read(shell::cargo("metadata --quiet --format-version 1").current_dir(folder))?;
    Ok(serde_json::from_str(&json)?)
}

/// Every package in `metadata`, dependencies included.
pub(crate) fn packages(metadata: &Value) -> impl Iterator<Item = &Value> {
    metadata["packages"].as_array().into_iter().flatten()
}
