//! A suite's KDF and AEAD, whether they are known at compile time or not.

use crate::algorithm::aead::{AeadAlgorithm, NONCE_LEN, TAG_LEN};
use crate::bytes::ByteArray;
use crate::error::Error;
use crate::labeled::SuiteId;
use crate::primitive::Cipher;
use crate::schedule::{KeySchedule, MAX_KEY_LEN};

/// A suite without its KEM. For a typed suite this is a zero-sized type and every call is static.
pub trait Symmetric: Copy {
    /// The key schedule.
    type Schedule: KeySchedule + ?Sized + 'static;
    /// The keyed AEAD.
    type Cipher: Cipher + ?Sized;
    /// How a context holds the keyed AEAD: inline or boxed.
    type OwnedCipher: core::borrow::Borrow<Self::Cipher>;
    /// Room for the exporter secret: at least [`hash_len`](Self::hash_len) bytes.
    type ExporterSecret: ByteArray;

    /// The suite's three ids.
    fn id(self) -> SuiteId;
    /// `Nsecret`.
    fn shared_secret_len(self) -> usize;
    /// `Nh`.
    fn hash_len(self) -> usize;
    /// The AEAD's lengths.
    fn aead(self) -> Parameters;
    /// The key schedule.
    fn schedule(self) -> &'static Self::Schedule;
    /// Keys the AEAD, or fails if `key` has the wrong length.
    fn cipher(self, key: &[u8]) -> Result<Self::OwnedCipher, Error>;
}

/// An AEAD's lengths.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    /// `Nk`.
    pub key_len: usize,
    /// `Nn`.
    pub nonce_len: usize,
    /// `Nt`.
    pub tag_len: usize,
    pub(super) max_plaintext_len: usize,
}

impl Parameters {
    /// The lengths of `A`.
    pub const fn of<A: AeadAlgorithm>() -> Self {
        const {
            assert!(
                A::Key::LEN <= MAX_KEY_LEN,
                "an AEAD key has at most 32 bytes"
            )
        };
        let seals = A::Key::LEN > 0;
        Self {
            key_len: A::Key::LEN,
            nonce_len: if seals { NONCE_LEN } else { 0 },
            tag_len: if seals { TAG_LEN } else { 0 },
            max_plaintext_len: if A::MAX_PLAINTEXT_LEN < usize::MAX as u64 {
                A::MAX_PLAINTEXT_LEN as usize
            } else {
                usize::MAX
            },
        }
    }

    /// Fails with [`Error::ExportOnly`] unless the AEAD seals.
    #[inline]
    pub fn require_sealing(self) -> Result<(), Error> {
        if self.key_len == 0 {
            Err(Error::ExportOnly)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithm::aead::{Aes128Gcm, ExportOnly};

    #[test]
    fn lengths_are_the_aeads() {
        let lengths = |aead: Parameters| {
            [
                aead.key_len,
                aead.nonce_len,
                aead.tag_len,
                aead.max_plaintext_len,
            ]
        };
        let longest = usize::try_from(Aes128Gcm::MAX_PLAINTEXT_LEN).unwrap_or(usize::MAX);
        assert_eq!(
            lengths(Parameters::of::<Aes128Gcm>()),
            [16, 12, 16, longest]
        );
        assert_eq!(lengths(Parameters::of::<ExportOnly>()), [0; 4]);
    }
}
