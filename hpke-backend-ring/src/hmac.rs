//! HMAC.

use core::marker::PhantomData;

use hpke_core::Error;
use hpke_core::algorithm::kdf::{HkdfSha256, HkdfSha384, HkdfSha512, KdfAlgorithm};
use hpke_core::primitive::{Hmac, Implements};
use ring::hmac;

use crate::LIBRARY;

/// An HKDF and ring's name for its HMAC.
pub trait KnownHkdf: KdfAlgorithm {
    const HMAC: &'static hmac::Algorithm;
}

pub struct KeyedHmac<F>(hmac::Key, PhantomData<F>);

impl<F: KnownHkdf> Implements<F> for KeyedHmac<F> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<F: KnownHkdf> Hmac<F> for KeyedHmac<F> {
    #[inline]
    fn new(key: &[u8]) -> Result<Self, Error> {
        Ok(Self(hmac::Key::new(*F::HMAC, key), PhantomData))
    }

    #[inline]
    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut F::Output,
    ) -> Result<(), Error> {
        let mut context = hmac::Context::with_key(&self.0);
        pieces.for_each(|piece| context.update(piece));
        out.as_mut().copy_from_slice(context.sign().as_ref());
        Ok(())
    }
}

impl KnownHkdf for HkdfSha256 {
    const HMAC: &'static hmac::Algorithm = &hmac::HMAC_SHA256;
}

impl KnownHkdf for HkdfSha384 {
    const HMAC: &'static hmac::Algorithm = &hmac::HMAC_SHA384;
}

impl KnownHkdf for HkdfSha512 {
    const HMAC: &'static hmac::Algorithm = &hmac::HMAC_SHA512;
}
