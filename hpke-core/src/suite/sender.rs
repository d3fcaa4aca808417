//! The sending context.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use super::traits::AnySuite;
use super::typed::Typed;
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
    /// ```
    /// # use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
    /// # type App = Suite<X25519, HkdfSha256, Aes128Gcm>;
    /// # let secret = App::generate_key()?;
    /// # let hpke = App::with_info(b"orders v1")?;
    /// # let (enc, mut sender) = hpke.sender(secret.public_key())?;
    /// # let mut receiver = hpke.receiver(&secret, &enc)?;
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
    /// ```
    /// # use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
    /// # type App = Suite<X25519, HkdfSha256, Aes128Gcm>;
    /// # let secret = App::generate_key()?;
    /// # let hpke = App::with_info(b"orders v1")?;
    /// # let (enc, mut sender) = hpke.sender(secret.public_key())?;
    /// # let mut receiver = hpke.receiver(&secret, &enc)?;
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
    /// ```
    /// # use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
    /// # type App = Suite<X25519, HkdfSha256, Aes128Gcm>;
    /// # let secret = App::generate_key()?;
    /// # let hpke = App::with_info(b"orders v1")?;
    /// # let (enc, mut sender) = hpke.sender(secret.public_key())?;
    /// # let mut receiver = hpke.receiver(&secret, &enc)?;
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
    /// ```
    /// # use hpke_kit::{Suite, aead::Aes128Gcm, kdf::HkdfSha256, kem::X25519};
    /// # type App = Suite<X25519, HkdfSha256, Aes128Gcm>;
    /// # let secret = App::generate_key()?;
    /// # let hpke = App::with_info(b"orders v1")?;
    /// # let (enc, mut sender) = hpke.sender(secret.public_key())?;
    /// # let mut receiver = hpke.receiver(&secret, &enc)?;
    /// let (mut ours, mut theirs) = ([0; 32], [0; 32]);
    /// sender.export(b"response key", &mut ours)?;
    /// receiver.export(b"response key", &mut theirs)?;
    /// assert_eq!(ours, theirs);
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooLong`] past `255 * Nh` bytes with HKDF, or 65535 with a one-stage KDF.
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
