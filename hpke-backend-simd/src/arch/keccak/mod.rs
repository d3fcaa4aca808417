//! The 64-bit lanes that Keccak needs: rotations and three-input logic, at several widths.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(super) mod avx512;
mod lanes;

#[cfg(test)]
pub(crate) use lanes::EmulatedKeccak;
pub(crate) use lanes::{KeccakLanes, KeccakUnit, opaque_word};
