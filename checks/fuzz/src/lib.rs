//! What the fuzz targets do. Each module has `check`, which panics on a wrong result, and `seeds`.
//!
//! It is one library so that the providers are compiled once for all targets.

pub mod calls;
mod input;
pub mod kernels;
pub mod key_files;
pub mod keys;
pub mod ohttp;
pub mod open;
mod peer;
mod providers;
pub mod stream;
pub mod values;

use std::path::Path;

/// Writes `seeds` into the corpus, which is libFuzzer's first argument that names a folder.
pub fn write_seeds(seeds: fn() -> Vec<Vec<u8>>) {
    let mut args = std::env::args_os().skip(1);
    if let Some(corpus) = args.find(|arg| Path::new(arg).is_dir()) {
        for (index, seed) in seeds().iter().enumerate() {
            std::fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).unwrap();
        }
    }
}
