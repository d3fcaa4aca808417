//! The primitives of HPKE that AWS-LC has. Programs use it through `hpke-kit`'s `aws-lc` feature.
//!
//! It calls the C library directly. aws-lc-rs lacks seeded ML-KEM, SHAKE and secp256k1 agreement,
//! and allocates for every HMAC key and every X25519 call.
//!
//! With the `fips` feature every call goes to the FIPS build instead, and none to the other.

#![no_std]
#![expect(unsafe_code, reason = "this crate is a wrapper around a C library")]

extern crate alloc;

mod aead;
mod digest;
mod ecdh;
mod ffi;
mod hmac;
#[cfg(feature = "pq")]
mod ml_kem;
mod random;
mod x25519;

#[cfg(feature = "fips")]
use aws_lc_fips_sys as sys;
#[cfg(not(feature = "fips"))]
use aws_lc_sys as sys;

/// The provider of every algorithm but X448 and TurboSHAKE, from AWS-LC. It wipes its keys.
///
/// New keys come from the system's generator. With `fips` they come from AWS-LC's, which aborts the
/// process if it cannot get entropy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AwsLc;

const LIBRARY: &str = if cfg!(feature = "fips") {
    "AWS-LC-FIPS"
} else {
    "AWS-LC"
};
