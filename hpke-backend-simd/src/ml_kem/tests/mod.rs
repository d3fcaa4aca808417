//! Every engine: each step against plain integers, and the whole against RustCrypto.

mod kem;
mod steps;

use super::engine::Engine;
use crate::arch::testing::or_skip;

fn hardware() -> impl Iterator<Item = Engine> {
    [or_skip().map(Engine::Avx512), or_skip().map(Engine::Avx2)]
        .into_iter()
        .flatten()
}

/// The emulations panic where a lane overflows.
fn engines() -> impl Iterator<Item = Engine> {
    hardware().chain([Engine::Emulated32, Engine::Emulated16])
}

/// For long tests: each width once, emulated only if the CPU lacks it.
fn each_width() -> [Engine; 2] {
    [
        or_skip().map_or(Engine::Emulated32, Engine::Avx512),
        or_skip().map_or(Engine::Emulated16, Engine::Avx2),
    ]
}
