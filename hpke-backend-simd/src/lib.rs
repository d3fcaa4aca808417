//! X25519 on vector lanes, for HPKE batches.
//!
//! [`Simd`] wraps another provider's X25519. It runs batches on eight lanes with AVX-512 IFMA or on
//! four with AVX2, chosen at run time, and hands short remainders and other CPUs to the wrapped
//! provider. With `hpke-kit`'s `simd` feature, `DefaultProvider` does this by itself.

#![no_std]
// Other architectures use only some of the arithmetic, or none.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_imports))]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod base;
mod engine;
mod field;
mod kernel;
mod ladder;
mod lanes;
mod path;
mod provider;
mod scalar;
mod spread;
#[cfg(test)]
mod testing;

pub use path::{Auto, Avx2, Neon, Path, Selection};
pub use provider::Simd;

/// A scalar or a u-coordinate, encoded as in RFC 7748.
type Bytes = [u8; 32];

const BASE_POINT: Bytes = {
    let mut u = [0; 32];
    u[0] = 9;
    u
};
