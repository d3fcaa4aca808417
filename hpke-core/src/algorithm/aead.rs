//! The authenticated ciphers.

use super::Algorithm;
use crate::bytes::ByteArray;
use crate::sealed::Sealed;

/// `Nn` of every AEAD that seals.
pub const NONCE_LEN: usize = 12;
/// `Nt` of every AEAD that seals.
pub const TAG_LEN: usize = 16;

/// GCM's 32-bit block counter leaves 2^32 - 2 blocks for the message.
const GCM_MAX_PLAINTEXT_LEN: u64 = (1 << 36) - 32;

/// An AEAD marker. Only this crate has them.
pub trait AeadAlgorithm: Algorithm + Sealed {
    /// `Nk` bytes, at most 32.
    type Key: ByteArray;
    /// The longest message, in bytes.
    const MAX_PLAINTEXT_LEN: u64;
}

/// An AEAD that seals and opens: any but [`ExportOnly`].
#[diagnostic::on_unimplemented(
    message = "the `{Self}` AEAD cannot seal or open",
    note = "an export-only suite has only `export`; for messages use `Aes128Gcm`, `Aes256Gcm` or `ChaCha20Poly1305`"
)]
pub trait SealingAead: AeadAlgorithm {}

/// AES-128-GCM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aes128Gcm;

impl Sealed for Aes128Gcm {}

impl Algorithm for Aes128Gcm {
    const ID: u16 = 0x0001;
    const NAME: &'static str = "AES-128-GCM";
}

impl AeadAlgorithm for Aes128Gcm {
    type Key = [u8; 16];
    const MAX_PLAINTEXT_LEN: u64 = GCM_MAX_PLAINTEXT_LEN;
}

impl SealingAead for Aes128Gcm {}

/// AES-256-GCM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aes256Gcm;

impl Sealed for Aes256Gcm {}

impl Algorithm for Aes256Gcm {
    const ID: u16 = 0x0002;
    const NAME: &'static str = "AES-256-GCM";
}

impl AeadAlgorithm for Aes256Gcm {
    type Key = [u8; 32];
    const MAX_PLAINTEXT_LEN: u64 = GCM_MAX_PLAINTEXT_LEN;
}

impl SealingAead for Aes256Gcm {}

/// ChaCha20-Poly1305.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChaCha20Poly1305;

impl Sealed for ChaCha20Poly1305 {}

impl Algorithm for ChaCha20Poly1305 {
    const ID: u16 = 0x0003;
    const NAME: &'static str = "ChaCha20Poly1305";
}

impl AeadAlgorithm for ChaCha20Poly1305 {
    type Key = [u8; 32];
    // One block short of RFC 8439's limit, which AWS-LC refuses and RustCrypto panics near.
    const MAX_PLAINTEXT_LEN: u64 = (1 << 38) - 128;
}

impl SealingAead for ChaCha20Poly1305 {}

/// No AEAD: the suite only exports secrets. Every provider has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExportOnly;

impl Sealed for ExportOnly {}

impl Algorithm for ExportOnly {
    const ID: u16 = 0xFFFF;
    const NAME: &'static str = "Export-only";
}

impl AeadAlgorithm for ExportOnly {
    type Key = [u8; 0];
    const MAX_PLAINTEXT_LEN: u64 = 0;
}
