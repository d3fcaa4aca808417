//! Vectors of 32-bit words and 128-bit blocks, and the texts that ciphers pass through them.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(test)]
mod emulated;
mod lanes;
mod text;

#[cfg(test)]
pub(crate) use emulated::EmulatedWords;
pub(crate) use lanes::{BYTES_IN_ORDER, Blocks, WordKernel, Words, padded_block};
pub(crate) use text::Text;

#[cfg(not(target_arch = "x86_64"))]
absent!(run_u32: Avx2, Avx512, Ifma, Vaes256, Vaes512);
