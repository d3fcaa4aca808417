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

/// Lets the choice of a path compile on architectures that cannot make its token.
macro_rules! absent {
    ($token:ident) => {
        impl super::cpu::$token {
            pub(crate) fn run_u64<K>(self, _: K) {
                unreachable!("no such token exists on this architecture");
            }
        }
    };
}

#[cfg(not(target_arch = "x86_64"))]
absent!(Avx2);
#[cfg(not(target_arch = "x86_64"))]
absent!(Ifma);
#[cfg(not(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
)))]
absent!(Neon);
