//! The encryption context of RFC 9180, section 5.2: sequence numbers and exports.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::keyed::{Keyed, Nonce, Tag};
use super::symmetric::Symmetric;
use crate::error::Error;
use crate::schedule::KeySchedule;
use crate::secret::Secret;

/// One side's context. `Sender` and `Receiver` each expose their half of it.
pub struct Context<S: Symmetric> {
    pub(super) aead: Keyed<S>,
    pub(super) base_nonce: Secret<Nonce>,
    pub(super) exporter_secret: Secret<S::ExporterSecret>,
    pub(super) seq: u64,
}

impl<S: Symmetric> Context<S> {
    /// The suite.
    pub fn suite(&self) -> S {
        self.aead.suite
    }

    /// The sequence number of the next message.
    pub fn sequence(&self) -> u64 {
        self.seq
    }

    /// Seals the next message.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        self.next(|aead, nonce| aead.seal(nonce, aad, plaintext))
    }

    /// Seals the next message into `out`.
    #[inline]
    pub fn seal_into(
        &mut self,
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.next(|aead, nonce| aead.seal_into(nonce, aad, plaintext, out))
    }

    /// Seals the next message in place.
    #[inline]
    pub fn seal_in_place(&mut self, aad: &[u8], buffer: &mut [u8]) -> Result<Tag, Error> {
        self.next(|aead, nonce| aead.seal_in_place(nonce, aad, buffer))
    }

    /// Opens the next message.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.next(|aead, nonce| aead.open(nonce, aad, ciphertext))
    }

    /// Opens the next message into `out`.
    #[inline]
    pub fn open_into(
        &mut self,
        aad: &[u8],
        ciphertext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.next(|aead, nonce| aead.open_into(nonce, aad, ciphertext, out))
    }

    /// Opens the next message in place.
    #[inline]
    pub fn open_in_place(
        &mut self,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        self.next(|aead, nonce| aead.open_in_place(nonce, aad, buffer, tag))
    }

    /// Opens message number `seq`.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open_at(&self, seq: u64, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.aead.open(self.nonce(seq).array(), aad, ciphertext)
    }

    /// Opens message number `seq` in place.
    #[inline]
    pub fn open_in_place_at(
        &self,
        seq: u64,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        self.aead
            .open_in_place(self.nonce(seq).array(), aad, buffer, tag)
    }

    /// Fills `out` with the secret exported for `context`.
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        let suite = self.suite();
        suite.schedule().export(
            &suite.domain(),
            &self.exporter_secret[..suite.hash_len()],
            context,
            out,
        )
    }

    /// Runs `message` with the next nonce, and advances only if it succeeds.
    #[inline]
    fn next<T>(
        &mut self,
        message: impl FnOnce(&Keyed<S>, &Nonce) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let next = self.seq.checked_add(1).ok_or(Error::MessageLimit)?;
        let output = message(&self.aead, self.nonce(self.seq).array())?;
        self.seq = next;
        Ok(output)
    }

    /// `ComputeNonce`.
    #[inline]
    fn nonce(&self, seq: u64) -> Secret<Nonce> {
        let mut nonce = self.base_nonce.clone();
        let [_, _, _, _, low @ ..] = nonce.array_mut();
        *low = (u64::from_be_bytes(*low) ^ seq).to_be_bytes();
        nonce
    }
}
