//! The AEADs. ring works only in place, so the other calls copy first.

use core::marker::PhantomData;

use hpke_core::Error;
use hpke_core::algorithm::aead::{AeadAlgorithm, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_core::primitive::{Aead, Cipher, Implements};
use ring::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};

use crate::{LIBRARY, failed};

/// An AEAD and ring's name for it.
pub trait KnownAead: AeadAlgorithm {
    const ALGORITHM: &'static aead::Algorithm;
}

pub struct KeyedAead<A>(LessSafeKey, PhantomData<fn() -> A>);

impl<A: KnownAead> Implements<A> for KeyedAead<A> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<A: KnownAead> Aead<A> for KeyedAead<A> {
    #[inline]
    fn new(key: &A::Key) -> Result<Self, Error> {
        let key =
            UnboundKey::new(A::ALGORITHM, key.as_ref()).map_err(|_| failed("keying the AEAD"))?;
        Ok(Self(LessSafeKey::new(key), PhantomData))
    }
}

impl<A> Cipher for KeyedAead<A> {
    #[inline]
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        let tag = self.0.seal_in_place_separate_tag(
            Nonce::assume_unique_for_key(*nonce),
            Aad::from(aad),
            buffer,
        );
        tag.ok()
            .and_then(|tag| tag.as_ref().try_into().ok())
            .ok_or(failed("sealing"))
    }

    #[inline]
    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let opened =
            self.0
                .open_in_place_separate_tag(nonce, Aad::from(aad), (*tag).into(), buffer, 0..);
        opened.map(drop).map_err(|_| Error::Open)
    }
}

impl KnownAead for Aes128Gcm {
    const ALGORITHM: &'static aead::Algorithm = &aead::AES_128_GCM;
}

impl KnownAead for Aes256Gcm {
    const ALGORITHM: &'static aead::Algorithm = &aead::AES_256_GCM;
}

impl KnownAead for ChaCha20Poly1305 {
    const ALGORITHM: &'static aead::Algorithm = &aead::CHACHA20_POLY1305;
}
