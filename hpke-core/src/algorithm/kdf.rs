//! The key derivation functions.

use super::Algorithm;
use crate::bytes::ByteArray;
use crate::sealed::Sealed;

/// A KDF marker. Only this crate has them.
pub trait KdfAlgorithm: Algorithm + Sealed {
    /// `Nh` bytes, at most 64.
    type Output: ByteArray;
}

/// A KDF that extracts and then expands: HKDF.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is a one-stage KDF, which has no `extract` or `expand`",
    note = "use `HkdfSha256`, `HkdfSha384` or `HkdfSha512`"
)]
pub trait TwoStageKdf: KdfAlgorithm {}

/// HKDF with SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HkdfSha256;

impl Sealed for HkdfSha256 {}

impl Algorithm for HkdfSha256 {
    const ID: u16 = 0x0001;
    const NAME: &'static str = "HKDF-SHA256";
}

impl KdfAlgorithm for HkdfSha256 {
    type Output = [u8; 32];
}

impl TwoStageKdf for HkdfSha256 {}

/// HKDF with SHA-384.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HkdfSha384;

impl Sealed for HkdfSha384 {}

impl Algorithm for HkdfSha384 {
    const ID: u16 = 0x0002;
    const NAME: &'static str = "HKDF-SHA384";
}

impl KdfAlgorithm for HkdfSha384 {
    type Output = [u8; 48];
}

impl TwoStageKdf for HkdfSha384 {}

/// HKDF with SHA-512.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HkdfSha512;

impl Sealed for HkdfSha512 {}

impl Algorithm for HkdfSha512 {
    const ID: u16 = 0x0003;
    const NAME: &'static str = "HKDF-SHA512";
}

impl KdfAlgorithm for HkdfSha512 {
    type Output = [u8; 64];
}

impl TwoStageKdf for HkdfSha512 {}

/// SHAKE128, a one-stage KDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shake128;

impl Sealed for Shake128 {}

impl Algorithm for Shake128 {
    const ID: u16 = 0x0010;
    const NAME: &'static str = "SHAKE128";
}

impl KdfAlgorithm for Shake128 {
    type Output = [u8; 32];
}

/// SHAKE256, a one-stage KDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shake256;

impl Sealed for Shake256 {}

impl Algorithm for Shake256 {
    const ID: u16 = 0x0011;
    const NAME: &'static str = "SHAKE256";
}

impl KdfAlgorithm for Shake256 {
    type Output = [u8; 64];
}

/// TurboSHAKE128 with domain byte 0x1F, a one-stage KDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TurboShake128;

impl Sealed for TurboShake128 {}

impl Algorithm for TurboShake128 {
    const ID: u16 = 0x0012;
    const NAME: &'static str = "TurboSHAKE128";
}

impl KdfAlgorithm for TurboShake128 {
    type Output = [u8; 32];
}

/// TurboSHAKE256 with domain byte 0x1F, a one-stage KDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TurboShake256;

impl Sealed for TurboShake256 {}

impl Algorithm for TurboShake256 {
    const ID: u16 = 0x0013;
    const NAME: &'static str = "TurboSHAKE256";
}

impl KdfAlgorithm for TurboShake256 {
    type Output = [u8; 64];
}
