//! Every primitive of HPKE from the RustCrypto, dalek and fiat-crypto crates: pure Rust, with no need
//! for `std` or an allocator. Programs use it through `hpke-kit`'s `rustcrypto` feature.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod aead;
#[cfg(feature = "std")]
mod base_table;
mod hash;
#[cfg(feature = "pq")]
mod ml_kem;
// For `hpke-kit`, which joins it with another backend.
#[doc(hidden)]
#[cfg(feature = "std")]
#[allow(missing_debug_implementations, reason = "its types hold keys")]
pub mod other_sha256;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr", not(feature = "small")))]
mod prepared;
#[cfg(not(all(feature = "alloc", target_has_atomic = "ptr", not(feature = "small"))))]
mod prepared {
    /// This build has no tables, so it is the X25519 implementation `D` as it is.
    pub type WithTables<D, const TUNED: bool = false> = D;
}
mod weierstrass;
mod x25519;
mod x448;

use hpke_core::algorithm::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_core::algorithm::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Shake128, Shake256, TurboShake128, TurboShake256,
};
use hpke_core::algorithm::kem::{P256, P384, P521, Secp256k1, X448, X25519};
#[cfg(feature = "pq")]
use hpke_pq::{MlKem512, MlKem768, MlKem1024};

// For `hpke-kit`, which joins these with another backend.
#[doc(hidden)]
#[cfg(feature = "pq")]
pub use self::ml_kem::{BUILT_FOR_SIZE, Expander, KnownMlKem, MlKem1024ExpandedBy};
#[doc(hidden)]
pub use self::prepared::WithTables;

/// The provider of every algorithm, in pure Rust. It wipes its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RustCrypto;

const LIBRARY: &str = "RustCrypto";

macro_rules! implementations {
    ($($algorithm:ty => $implementation:ty,)+) => {$(
        impl hpke_core::primitive::Provider<$algorithm> for RustCrypto {
            type Impl = $implementation;
        }
    )+};
}

implementations! {
    X25519 => WithTables<x25519::Dalek>,
    X448 => x448::Ladder,
    P256 => weierstrass::Ecdh<P256>,
    P384 => weierstrass::Ecdh<P384>,
    P521 => weierstrass::Ecdh<P521>,
    Secp256k1 => weierstrass::Ecdh<Secp256k1>,

    HkdfSha256 => hash::KeyedHmac<HkdfSha256, sha2::Sha256>,
    HkdfSha384 => hash::KeyedHmac<HkdfSha384, sha2::Sha384>,
    HkdfSha512 => hash::KeyedHmac<HkdfSha512, sha2::Sha512>,
    Shake128 => hash::Sponge<Shake128>,
    Shake256 => hash::Sponge<Shake256>,
    TurboShake128 => hash::Sponge<TurboShake128>,
    TurboShake256 => hash::Sponge<TurboShake256>,

    Aes128Gcm => aead::KeyedAead<Aes128Gcm>,
    Aes256Gcm => aead::KeyedAead<Aes256Gcm>,
    ChaCha20Poly1305 => aead::KeyedAead<ChaCha20Poly1305>,
}

#[cfg(feature = "pq")]
implementations! {
    MlKem512 => ml_kem::ModuleLattice<MlKem512>,
    MlKem768 => ml_kem::ModuleLattice<MlKem768>,
    MlKem1024 => ml_kem::ModuleLattice<MlKem1024>,
}
