//! The sending and the receiving context.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use super::any_suite::{AnySuite, Typed};
use crate::algorithm::aead::SealingAead;
use crate::context::{Context, Tag};
use crate::error::Error;

/// Seals a sequence of messages to one recipient. A call that fails uses up no sequence number.
///
/// It cannot be cloned, because two copies would use the same nonces. For the same reason, never
/// use one on both sides of a `fork`.
pub struct Sender<S: AnySuite>(pub(super) Context<Typed<S>>);

impl<S: AnySuite> Sender<S> {
    /// Seals the next message.
    ///
    #[doc = example!(contexts)]
    /// let ciphertext = sender.seal(b"aad", b"hello")?;
    /// assert_eq!(receiver.open(b"aad", &ciphertext)?, b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::MessageLimit`] after 2^64 - 1 messages, or [`Error::TooLong`] past the AEAD's limit.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.seal(aad, plaintext)
    }

    /// Seals the next message into the start of `out`, and returns its length. It never allocates.
    ///
    #[doc = example!(contexts)]
    /// let mut out = [0; 64];
    /// let len = sender.seal_into(b"aad", b"hello", &mut out)?;
    /// assert_eq!(receiver.open(b"aad", &out[..len])?, b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`seal`](Self::seal), and [`Error::TooShort`] unless `out` has room for the plaintext and a tag.
    #[inline]
    pub fn seal_into(
        &mut self,
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.seal_into(aad, plaintext, out)
    }

    /// Encrypts `buffer` as the next message, and returns the tag that follows it on the wire. It never allocates.
    ///
    #[doc = example!(contexts)]
    /// let mut buffer = *b"hello";
    /// let tag = sender.seal_in_place(b"aad", &mut buffer)?;
    /// assert_eq!(receiver.open(b"aad", &[&buffer[..], &tag].concat())?, b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    #[inline]
    pub fn seal_in_place(&mut self, aad: &[u8], buffer: &mut [u8]) -> Result<Tag, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.seal_in_place(aad, buffer)
    }

    /// Fills `out` with a secret that both sides share. It depends on `context` and on the length of `out`.
    ///
    #[doc = example!(contexts)]
    /// let (mut ours, mut theirs) = ([0; 32], [0; 32]);
    /// sender.export(b"response key", &mut ours)?;
    /// receiver.export(b"response key", &mut theirs)?;
    /// assert_eq!(ours, theirs);
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooLong`] past `255 * Nh` bytes with HKDF, or 65535 with a one-stage KDF.
    /// [`Error::NoExporter`] if the context was made from a key and a nonce.
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }

    /// The sequence number of the next message. The first is 0.
    #[inline]
    pub fn sequence(&self) -> u64 {
        self.0.sequence()
    }
}

impl<S: AnySuite> fmt::Debug for Sender<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("sequence", &self.sequence())
            .finish_non_exhaustive()
    }
}

/// Opens one sender's messages. A message that fails to open does not advance the sequence number.
pub struct Receiver<S: AnySuite>(pub(super) Context<Typed<S>>);

impl<S: AnySuite> Receiver<S> {
    /// Opens the next message.
    ///
    #[doc = example!(contexts)]
    /// # let ciphertext = sender.seal(b"aad", b"hello")?;
    /// assert!(receiver.open(b"wrong", &ciphertext).is_err());
    /// assert_eq!(receiver.open(b"aad", &ciphertext)?, b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Open`], or [`Error::MessageLimit`] after 2^64 - 1 messages.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.open(aad, ciphertext)
    }

    /// Opens the next message into the start of `out`, and returns its length. It never allocates.
    ///
    #[doc = example!(contexts)]
    /// # let ciphertext = sender.seal(b"aad", b"hello")?;
    /// let mut out = [0; 64];
    /// let len = receiver.open_into(b"aad", &ciphertext, &mut out)?;
    /// assert_eq!(&out[..len], b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooShort`] unless `out` has room for the plaintext. After [`Error::Open`], all of `out` is zero.
    #[inline]
    pub fn open_into(
        &mut self,
        aad: &[u8],
        ciphertext: &[u8],
        out: &mut [u8],
    ) -> Result<usize, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.open_into(aad, ciphertext, out)
    }

    /// Decrypts `buffer` as the next message. It never allocates.
    ///
    #[doc = example!(contexts)]
    /// # let mut buffer = *b"hello";
    /// # let tag = sender.seal_in_place(b"aad", &mut buffer)?;
    /// receiver.open_in_place(b"aad", &mut buffer, &tag)?;
    /// assert_eq!(&buffer, b"hello");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// After [`Error::Open`], which a tag of the wrong length also gives, `buffer` is zero.
    #[inline]
    pub fn open_in_place(&mut self, aad: &[u8], buffer: &mut [u8], tag: &[u8]) -> Result<(), Error>
    where
        S::Aead: SealingAead,
    {
        self.0.open_in_place(aad, buffer, tag)
    }

    /// Opens message number `seq`, for transports that lose or reorder messages.
    ///
    /// It keeps no record, so it opens a replayed message again: refusing replays is up to the caller.
    ///
    #[doc = example!(contexts)]
    /// let _lost = sender.seal(b"", b"zero")?;
    /// let ciphertext = sender.seal(b"", b"one")?;
    /// assert_eq!(receiver.open_at(1, b"", &ciphertext)?, b"one");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn open_at(&self, seq: u64, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error>
    where
        S::Aead: SealingAead,
    {
        self.0.open_at(seq, aad, ciphertext)
    }

    /// [`open_in_place`](Self::open_in_place) for message number `seq`. Refusing replays is up to the caller.
    ///
    #[doc = example!(contexts)]
    /// # let mut buffer = *b"zero";
    /// # let tag = sender.seal_in_place(b"", &mut buffer)?;
    /// receiver.open_in_place_at(0, b"", &mut buffer, &tag)?;
    /// assert_eq!(&buffer, b"zero");
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    #[inline]
    pub fn open_in_place_at(
        &self,
        seq: u64,
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8],
    ) -> Result<(), Error>
    where
        S::Aead: SealingAead,
    {
        self.0.open_in_place_at(seq, aad, buffer, tag)
    }

    /// Fills `out` with a secret that both sides share. It depends on `context` and on the length of `out`.
    ///
    /// Anyone can replay `enc`, so a key made from an export needs fresh input of its own.
    ///
    #[doc = example!(contexts)]
    /// let (mut ours, mut theirs) = ([0; 32], [0; 32]);
    /// sender.export(b"response key", &mut ours)?;
    /// receiver.export(b"response key", &mut theirs)?;
    /// assert_eq!(ours, theirs);
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooLong`] past `255 * Nh` bytes with HKDF, or 65535 with a one-stage KDF.
    /// [`Error::NoExporter`] if the context was made from a key and a nonce.
    #[inline]
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }

    /// The sequence number of the next message. The first is 0.
    #[inline]
    pub fn sequence(&self) -> u64 {
        self.0.sequence()
    }
}

impl<S: AnySuite> fmt::Debug for Receiver<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("sequence", &self.sequence())
            .finish_non_exhaustive()
    }
}
