//! The Diffie-Hellman KEMs. Each marker names both a curve and the DHKEM over it.

use hex_literal::hex;

use super::Algorithm;
use super::kdf::{HkdfSha256, HkdfSha384, HkdfSha512, TwoStageKdf};
use crate::bytes::ByteArray;

/// A KEM marker.
pub trait KemAlgorithm: Algorithm {
    /// `Npk` bytes.
    type PublicKey: ByteArray;
    /// `Nsk` bytes.
    type PrivateKey: ByteArray;
    /// `Nenc` bytes.
    type Enc: ByteArray;
    /// `Nsecret` bytes.
    type SharedSecret: ByteArray;
}

/// A KEM with the Auth and AuthPSK modes.
#[diagnostic::on_unimplemented(
    message = "the `{Self}` KEM has no Auth mode",
    note = "only the Diffie-Hellman KEMs authenticate the sender; use a PSK or a signature"
)]
pub trait AuthKem: KemAlgorithm {}

/// The group of a DHKEM. Its `enc` is a public key, and a DH result is as long as a private key.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a Diffie-Hellman KEM")]
pub trait Curve: KemAlgorithm<Enc = <Self as KemAlgorithm>::PublicKey> {
    /// The KDF inside the DHKEM, whatever the suite's is.
    type Kdf: TwoStageKdf;
    /// The big-endian group order of a Weierstrass curve. `None` for X25519 and X448, on which
    /// any bytes are a key.
    const ORDER: Option<Self::PrivateKey>;
}

/// DHKEM(X25519, HKDF-SHA256).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct X25519;

impl Algorithm for X25519 {
    const ID: u16 = 0x0020;
    const NAME: &'static str = "X25519";
}

impl KemAlgorithm for X25519 {
    type PublicKey = [u8; 32];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 32];
    type SharedSecret = [u8; 32];
}

impl Curve for X25519 {
    type Kdf = HkdfSha256;
    const ORDER: Option<[u8; 32]> = None;
}

impl AuthKem for X25519 {}

/// DHKEM(X448, HKDF-SHA512).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct X448;

impl Algorithm for X448 {
    const ID: u16 = 0x0021;
    const NAME: &'static str = "X448";
}

impl KemAlgorithm for X448 {
    type PublicKey = [u8; 56];
    type PrivateKey = [u8; 56];
    type Enc = [u8; 56];
    type SharedSecret = [u8; 64];
}

impl Curve for X448 {
    type Kdf = HkdfSha512;
    const ORDER: Option<[u8; 56]> = None;
}

impl AuthKem for X448 {}

/// DHKEM(P-256, HKDF-SHA256).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct P256;

impl Algorithm for P256 {
    const ID: u16 = 0x0010;
    const NAME: &'static str = "P-256";
}

impl KemAlgorithm for P256 {
    type PublicKey = [u8; 65];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 65];
    type SharedSecret = [u8; 32];
}

impl Curve for P256 {
    type Kdf = HkdfSha256;
    const ORDER: Option<[u8; 32]> = Some(hex!(
        "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"
    ));
}

impl AuthKem for P256 {}

/// DHKEM(P-384, HKDF-SHA384).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct P384;

impl Algorithm for P384 {
    const ID: u16 = 0x0011;
    const NAME: &'static str = "P-384";
}

impl KemAlgorithm for P384 {
    type PublicKey = [u8; 97];
    type PrivateKey = [u8; 48];
    type Enc = [u8; 97];
    type SharedSecret = [u8; 48];
}

impl Curve for P384 {
    type Kdf = HkdfSha384;
    const ORDER: Option<[u8; 48]> = Some(hex!(
        "ffffffffffffffffffffffffffffffffffffffffffffffff"
        "c7634d81f4372ddf581a0db248b0a77aecec196accc52973"
    ));
}

impl AuthKem for P384 {}

/// DHKEM(P-521, HKDF-SHA512).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct P521;

impl Algorithm for P521 {
    const ID: u16 = 0x0012;
    const NAME: &'static str = "P-521";
}

impl KemAlgorithm for P521 {
    type PublicKey = [u8; 133];
    type PrivateKey = [u8; 66];
    type Enc = [u8; 133];
    type SharedSecret = [u8; 64];
}

impl Curve for P521 {
    type Kdf = HkdfSha512;
    const ORDER: Option<[u8; 66]> = Some(hex!(
        "01ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
        "fa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409"
    ));
}

impl AuthKem for P521 {}

/// DHKEM(secp256k1, HKDF-SHA256).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Secp256k1;

impl Algorithm for Secp256k1 {
    const ID: u16 = 0x0016;
    const NAME: &'static str = "secp256k1";
}

impl KemAlgorithm for Secp256k1 {
    type PublicKey = [u8; 65];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 65];
    type SharedSecret = [u8; 32];
}

impl Curve for Secp256k1 {
    type Kdf = HkdfSha256;
    const ORDER: Option<[u8; 32]> = Some(hex!(
        "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141"
    ));
}

impl AuthKem for Secp256k1 {}
