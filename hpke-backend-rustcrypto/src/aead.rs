//! The AEADs, through the `aead` traits.

use aes_gcm::aead::consts::{U12, U16};
use aes_gcm::aead::inout::InOutBuf;
use aes_gcm::aead::{AeadInOut, KeyInit};
use hpke_core::Error;
use hpke_core::algorithm::aead::{AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_core::primitive::{Aead, Cipher, Implements};

use crate::LIBRARY;

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "the AEAD",
};

/// An AEAD and its RustCrypto type.
pub trait KnownAead: AeadAlgorithm {
    type Keyed: AeadInOut<NonceSize = U12, TagSize = U16> + KeyInit + Send + Sync + 'static;
}

impl KnownAead for Aes128Gcm {
    type Keyed = aes_gcm::Aes128Gcm;
}

impl KnownAead for Aes256Gcm {
    type Keyed = aes_gcm::Aes256Gcm;
}

impl KnownAead for ChaCha20Poly1305 {
    type Keyed = chacha20poly1305::ChaCha20Poly1305;
}

pub struct KeyedAead<A: KnownAead>(A::Keyed);

impl<A: KnownAead> Implements<A> for KeyedAead<A> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<A: KnownAead> Aead<A> for KeyedAead<A> {
    #[inline]
    fn new(key: &A::Key) -> Result<Self, Error> {
        A::Keyed::new_from_slice(key.as_ref())
            .map(Self)
            .map_err(|_| REFUSED)
    }
}

impl<A: KnownAead> KeyedAead<A> {
    #[inline]
    fn encrypt(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
    ) -> Result<[u8; 16], Error> {
        self.0
            .encrypt_inout_detached(nonce.into(), aad, buffer)
            .map(Into::into)
            .map_err(|_| REFUSED)
    }

    #[inline]
    fn decrypt(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        self.0
            .decrypt_inout_detached(nonce.into(), aad, buffer, tag.into())
            .map_err(|_| Error::Open)
    }
}

impl<A: KnownAead> Cipher for KeyedAead<A> {
    #[inline]
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        self.encrypt(nonce, aad, buffer.into())
    }

    #[inline]
    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        self.decrypt(nonce, aad, buffer.into(), tag)
    }

    #[inline]
    fn seal(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        self.encrypt(
            nonce,
            aad,
            InOutBuf::new(plaintext, out).map_err(|_| REFUSED)?,
        )
    }

    #[inline]
    fn open(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; 16],
        out: &mut [u8],
    ) -> Result<(), Error> {
        self.decrypt(
            nonce,
            aad,
            InOutBuf::new(ciphertext, out).map_err(|_| REFUSED)?,
            tag,
        )
    }
}

#[cfg(test)]
mod tests {
    use cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};

    use super::*;

    /// The AEAD panics where its stream cipher fails, and no test can afford a 256 GiB message.
    #[test]
    fn chacha20_has_keystream_for_the_longest_message() {
        let mut stream = chacha20::ChaCha20::new(&[0; 32].into(), &[0; 12].into());
        // The first block makes the Poly1305 key.
        stream.seek(64 + ChaCha20Poly1305::MAX_PLAINTEXT_LEN - 64);
        assert!(stream.try_apply_keystream(&mut [0; 64]).is_ok());
    }
}
