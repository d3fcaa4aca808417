//! The post-quantum KEM markers: ids, names and lengths.

use hpke_core::ByteArray;
use hpke_core::algorithm::Algorithm;
use hpke_core::algorithm::kem::{Curve, KemAlgorithm, P256, P384, X25519};

/// One of ML-KEM's parameter sets. Its private key is the seed `d | z`.
pub trait MlKemParameters:
    KemAlgorithm<PrivateKey = [u8; 64], SharedSecret = [u8; 32]> + sealed::Sealed
{
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::MlKem512 {}
    impl Sealed for super::MlKem768 {}
    impl Sealed for super::MlKem1024 {}
}

/// ML-KEM and a curve, combined by the CG framework of draft-irtf-cfrg-hybrid-kems.
pub trait HybridParameters: KemAlgorithm<PrivateKey = [u8; 32], SharedSecret = [u8; 32]> {
    /// The post-quantum half, which comes first in public keys and in `enc`.
    type MlKem: MlKemParameters;
    /// The classical half.
    type Curve: Curve;
    /// The candidates from which a scalar is picked, end to end.
    type CurveSeed: ByteArray;
    /// The last input of the combiner.
    const LABEL: &'static [u8];
}

/// ML-KEM-512 of FIPS 203, with no classical half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MlKem512;

impl Algorithm for MlKem512 {
    const ID: u16 = 0x0040;
    const NAME: &'static str = "ML-KEM-512";
}

impl KemAlgorithm for MlKem512 {
    type PublicKey = [u8; 800];
    type PrivateKey = [u8; 64];
    type Enc = [u8; 768];
    type SharedSecret = [u8; 32];
}

impl MlKemParameters for MlKem512 {}

/// ML-KEM-768 of FIPS 203, with no classical half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MlKem768;

impl Algorithm for MlKem768 {
    const ID: u16 = 0x0041;
    const NAME: &'static str = "ML-KEM-768";
}

impl KemAlgorithm for MlKem768 {
    type PublicKey = [u8; 1184];
    type PrivateKey = [u8; 64];
    type Enc = [u8; 1088];
    type SharedSecret = [u8; 32];
}

impl MlKemParameters for MlKem768 {}

/// ML-KEM-1024 of FIPS 203, with no classical half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MlKem1024;

impl Algorithm for MlKem1024 {
    const ID: u16 = 0x0042;
    const NAME: &'static str = "ML-KEM-1024";
}

impl KemAlgorithm for MlKem1024 {
    type PublicKey = [u8; 1568];
    type PrivateKey = [u8; 64];
    type Enc = [u8; 1568];
    type SharedSecret = [u8; 32];
}

impl MlKemParameters for MlKem1024 {}

/// X-Wing, also called MLKEM768-X25519: secure as long as either half is.
///
/// `derive_key` is the labelled derivation of draft-ietf-hpke-pq. The X-Wing draft's own gives another
/// key for the same `ikm`: for that one, pass the first 32 bytes of `SHAKE256(ikm)` to `private_key`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct XWing;

impl Algorithm for XWing {
    const ID: u16 = 0x647a;
    const NAME: &'static str = "X-Wing";
}

impl KemAlgorithm for XWing {
    type PublicKey = [u8; 1216];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 1120];
    type SharedSecret = [u8; 32];
}

impl HybridParameters for XWing {
    type MlKem = MlKem768;
    type Curve = X25519;
    type CurveSeed = [u8; 32];
    const LABEL: &'static [u8] = br"\.//^\";
}

/// ML-KEM-768 with P-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MlKem768P256;

impl Algorithm for MlKem768P256 {
    const ID: u16 = 0x0050;
    const NAME: &'static str = "MLKEM768-P256";
}

impl KemAlgorithm for MlKem768P256 {
    type PublicKey = [u8; 1249];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 1153];
    type SharedSecret = [u8; 32];
}

impl HybridParameters for MlKem768P256 {
    type MlKem = MlKem768;
    type Curve = P256;
    type CurveSeed = [u8; 128];
    const LABEL: &'static [u8] = b"MLKEM768-P256";
}

/// ML-KEM-1024 with P-384.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MlKem1024P384;

impl Algorithm for MlKem1024P384 {
    const ID: u16 = 0x0051;
    const NAME: &'static str = "MLKEM1024-P384";
}

impl KemAlgorithm for MlKem1024P384 {
    type PublicKey = [u8; 1665];
    type PrivateKey = [u8; 32];
    type Enc = [u8; 1665];
    type SharedSecret = [u8; 32];
}

impl HybridParameters for MlKem1024P384 {
    type MlKem = MlKem1024;
    type Curve = P384;
    type CurveSeed = [u8; 48];
    const LABEL: &'static [u8] = b"MLKEM1024-P384";
}
