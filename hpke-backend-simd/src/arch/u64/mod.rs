//! Vectors of 64-bit lanes.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
#[cfg(test)]
mod emulated;
#[cfg(target_arch = "x86_64")]
pub(super) mod ifma;
mod lanes;
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod neon;

#[cfg(test)]
pub(crate) use emulated::Emulated;
pub(crate) use lanes::{Lanes, MAX_LANES, Mul32, Mul52, Wide};

#[cfg(not(target_arch = "x86_64"))]
absent!(run_u64: Avx2, Ifma);
#[cfg(not(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
)))]
absent!(run_u64: Neon);
