//! The primitives of HPKE that ring's supported API has. Programs use it through `hpke-kit`'s
//! `ring` feature.

#![no_std]
#![forbid(unsafe_code)]

mod aead;
mod dh;
mod hmac;

pub use dh::OneUseFromRing;
use hpke_core::algorithm::{aead::*, kdf::*, kem::*};

/// The provider of X25519, P-256, P-384, the HKDFs and the AEADs from ring.
///
/// ring can neither import a private key nor use one twice, so this provider only sends, in the
/// Base and PSK modes. ring wipes no secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ring;

macro_rules! implementations {
    ($($algorithm:ty => $implementation:ty,)+) => {$(
        impl hpke_core::primitive::Provider<$algorithm> for Ring {
            type Impl = $implementation;
        }
    )+};
}

implementations! {
    X25519 => dh::OneUse,
    P256 => dh::OneUse,
    P384 => dh::OneUse,
    HkdfSha256 => hmac::KeyedHmac<HkdfSha256>,
    HkdfSha384 => hmac::KeyedHmac<HkdfSha384>,
    HkdfSha512 => hmac::KeyedHmac<HkdfSha512>,
    Aes128Gcm => aead::KeyedAead<Aes128Gcm>,
    Aes256Gcm => aead::KeyedAead<Aes256Gcm>,
    ChaCha20Poly1305 => aead::KeyedAead<ChaCha20Poly1305>,
}

const LIBRARY: &str = "ring";

const fn failed(operation: &'static str) -> hpke_core::Error {
    hpke_core::Error::Backend {
        library: LIBRARY,
        operation,
    }
}
