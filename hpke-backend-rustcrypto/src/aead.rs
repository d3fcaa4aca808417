//! The AEADs, through the `aead` traits.

use aes_gcm::aead::array::Array;
use aes_gcm::aead::consts::U16;
use aes_gcm::aead::inout::InOutBuf;
use aes_gcm::aead::{self, AeadInOut, KeyInit};
use hpke_core::Error;
use hpke_core::algorithm::aead::{AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_core::primitive::{Aead, Cipher, Implements};

use crate::LIBRARY;

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "the AEAD",
};

type Text<'a> = InOutBuf<'a, 'a, u8>;
type Tag = Array<u8, U16>;

/// An AEAD, its RustCrypto type and its operations.
///
/// They are not generic, so their loops are compiled here. A program that is built for size can
/// then have this crate alone optimized for speed.
pub trait KnownAead: AeadAlgorithm {
    type Keyed: KeyInit + Send + Sync + 'static;

    fn encrypt(
        key: &Self::Keyed,
        nonce: &[u8; 12],
        aad: &[u8],
        text: Text<'_>,
    ) -> aead::Result<Tag>;
    fn decrypt(
        key: &Self::Keyed,
        nonce: &[u8; 12],
        aad: &[u8],
        text: Text<'_>,
        tag: &Tag,
    ) -> aead::Result<()>;
}

macro_rules! known_aeads {
    ($($aead:ty => $keyed:ty,)+) => {$(
        impl KnownAead for $aead {
            type Keyed = $keyed;

            fn encrypt(key: &$keyed, nonce: &[u8; 12], aad: &[u8], text: Text<'_>) -> aead::Result<Tag> {
                key.encrypt_inout_detached(nonce.into(), aad, text)
            }

            fn decrypt(key: &$keyed, nonce: &[u8; 12], aad: &[u8], text: Text<'_>, tag: &Tag) -> aead::Result<()> {
                key.decrypt_inout_detached(nonce.into(), aad, text, tag)
            }
        }
    )+};
}

known_aeads! {
    Aes128Gcm => aes_gcm::Aes128Gcm,
    Aes256Gcm => aes_gcm::Aes256Gcm,
    ChaCha20Poly1305 => chacha20poly1305::ChaCha20Poly1305,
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

impl<A: KnownAead> Cipher for KeyedAead<A> {
    #[inline]
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        let tag = A::encrypt(&self.0, nonce, aad, buffer.into());
        tag.map(Into::into).map_err(|_| REFUSED)
    }

    #[inline]
    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        A::decrypt(&self.0, nonce, aad, buffer.into(), tag.into()).map_err(|_| Error::Open)
    }

    #[inline]
    fn seal(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        let text = InOutBuf::new(plaintext, out).map_err(|_| REFUSED)?;
        let tag = A::encrypt(&self.0, nonce, aad, text);
        tag.map(Into::into).map_err(|_| REFUSED)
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
        let text = InOutBuf::new(ciphertext, out).map_err(|_| REFUSED)?;
        A::decrypt(&self.0, nonce, aad, text, tag.into()).map_err(|_| Error::Open)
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
