//! The two contexts of a runtime suite.

use alloc::vec::Vec;
use core::fmt;

use hpke_core::internal::Context;
use hpke_core::{Error, Tag};

use super::suite::{Runtime, Suite};

/// Seals a sequence of messages to one recipient. In an export-only suite, only `export` works.
pub struct Sender(pub(super) Context<Runtime>);

impl Sender {
    /// As the typed [`seal`](hpke_core::Sender::seal).
    #[inline]
    pub fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.seal(aad, plaintext)
    }

    /// As the typed [`seal_into`](hpke_core::Sender::seal_into).
    #[inline]
    pub fn seal_into(
        &mut self,
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.0.seal_into(aad, plaintext, out)
    }

    /// As the typed [`seal_in_place`](hpke_core::Sender::seal_in_place).
    #[inline]
    pub fn seal_in_place(&mut self, aad: &[u8], buffer: &mut [u8]) -> Result<Tag, Error> {
        self.0.seal_in_place(aad, buffer)
    }

    /// As the typed [`export`](hpke_core::Sender::export).
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }

    /// As the typed [`sequence`](hpke_core::Sender::sequence).
    #[inline]
    pub fn sequence(&self) -> u64 {
        self.0.sequence()
    }

    /// The suite.
    #[inline]
    pub fn suite(&self) -> Suite {
        self.0.suite().0
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("sequence", &self.sequence())
            .finish_non_exhaustive()
    }
}

/// Opens one sender's messages. In an export-only suite, only `export` works.
pub struct Receiver(pub(super) Context<Runtime>);

impl Receiver {
    /// As the typed [`open`](hpke_core::Receiver::open).
    #[inline]
    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.open(aad, ciphertext)
    }

    /// As the typed [`open_into`](hpke_core::Receiver::open_into).
    #[inline]
    pub fn open_into(
        &mut self,
        aad: &[u8],
        ciphertext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error> {
        self.0.open_into(aad, ciphertext, out)
    }

    /// As the typed [`open_in_place`](hpke_core::Receiver::open_in_place).
    #[inline]
    pub fn open_in_place(
        &mut self,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        self.0.open_in_place(aad, buffer, tag)
    }

    /// As the typed [`open_at`](hpke_core::Receiver::open_at).
    #[inline]
    pub fn open_at(&self, seq: u64, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.open_at(seq, aad, ciphertext)
    }

    /// As the typed [`open_in_place_at`](hpke_core::Receiver::open_in_place_at).
    #[inline]
    pub fn open_in_place_at(
        &self,
        seq: u64,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error> {
        self.0.open_in_place_at(seq, aad, buffer, tag)
    }

    /// As the typed [`export`](hpke_core::Receiver::export).
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }

    /// As the typed [`sequence`](hpke_core::Receiver::sequence).
    #[inline]
    pub fn sequence(&self) -> u64 {
        self.0.sequence()
    }

    /// The suite.
    #[inline]
    pub fn suite(&self) -> Suite {
        self.0.suite().0
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("sequence", &self.sequence())
            .finish_non_exhaustive()
    }
}
