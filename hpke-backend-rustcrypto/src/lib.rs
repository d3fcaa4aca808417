//! Every primitive of HPKE from the RustCrypto and dalek crates: pure Rust, with no need for `std`
//! or an allocator. Programs use it through `hpke-kit`'s `rustcrypto` feature.

#![no_std]
#![forbid(unsafe_code)]

mod aead;
mod hash;
#[cfg(feature = "pq")]
mod ml_kem;
mod montgomery;
mod weierstrass;

/// The provider of every algorithm, in pure Rust. It wipes its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RustCrypto;

const LIBRARY: &str = "RustCrypto";
