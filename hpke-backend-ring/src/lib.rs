//! The primitives of HPKE that ring's supported API has. Programs use it through `hpke-kit`'s
//! `ring` feature.

#![no_std]
#![forbid(unsafe_code)]

mod aead;
mod dh;
mod hmac;

pub use dh::OneUseFromRing;

/// The provider of X25519, P-256, P-384, the HKDFs and the AEADs from ring.
///
/// ring can neither import a private key nor use one twice, so this provider only sends, in the
/// Base and PSK modes. ring wipes no secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ring;

const LIBRARY: &str = "ring";

const fn failed(operation: &'static str) -> hpke_core::Error {
    hpke_core::Error::Backend {
        library: LIBRARY,
        operation,
    }
}
