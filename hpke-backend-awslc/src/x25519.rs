//! X25519. Keys that last stay as bytes: aws-lc-rs cannot import one without its multiplication.

use aws_lc_rs::agreement::{self, UnparsedPublicKey};
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Agreement, Dh, Implements, Point, SendAndReceive};
use hpke_core::{ByteArray, Error, Field, Generator, Secret};

use crate::ffi::{check_or, clear_errors, refused};
use crate::random::KeyGenerator;
use crate::{LIBRARY, sys};

pub enum Curve25519 {}

impl Implements<X25519> for Curve25519 {
    const LIBRARY: &'static str = LIBRARY;
}

impl Dh<X25519> for Curve25519 {
    type PublicKey = ();
    type PrivateKey = Secret<[u8; 32]>;
    type Role = SendAndReceive;
    type Generator = KeyGenerator;

    #[inline]
    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn private_key(bytes: &[u8; 32]) -> Result<(Self::PrivateKey, Point<X25519, ()>), Error> {
        let mut public = [0; 32];
        // SAFETY: both buffers have the 32 bytes that the function writes and reads.
        unsafe { sys::X25519_public_from_private(public.as_mut_ptr(), bytes.as_ptr()) };
        Ok((bytes.into(), Point::new(public, ())))
    }

    #[inline]
    fn private_key_with_public(
        bytes: &[u8; 32],
        _: &Point<X25519, ()>,
    ) -> Result<Self::PrivateKey, Error> {
        Ok(bytes.into())
    }

    #[inline]
    fn agree(key: &Self::PrivateKey, peer: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        let mut dh = Secret::<[u8; 32]>::zeroed();
        // SAFETY: all three buffers have the 32 bytes that the function writes and reads.
        let status = unsafe {
            sys::X25519(
                dh.array_mut().as_mut_ptr(),
                key.as_ptr(),
                peer.bytes().as_ptr(),
            )
        };
        check_or(status, Error::ZeroSharedSecret)?;
        Ok(dh)
    }

    fn agree_once(peer: &Point<X25519, ()>) -> Result<Agreement<X25519>, Error> {
        // `PrivateKey::generate` would start AWS-LC's own generator.
        let mut scalar = Secret::<[u8; 32]>::zeroed();
        KeyGenerator::fill(scalar.array_mut())?;
        let key = agreement::PrivateKey::from_private_key(&agreement::X25519, &scalar)
            .map_err(|_| refused("importing an X25519 key"))?;
        let public = key
            .compute_public_key()
            .map_err(|_| refused("computing an X25519 public key"))?;
        let peer = UnparsedPublicKey::new(&agreement::X25519, peer.bytes());
        let keep = |dh: &[u8]| <[u8; 32]>::view(Field::Dh, dh).map(Secret::from);
        let dh = agreement::agree(&key, peer, Error::ZeroSharedSecret, keep);
        // Even a success leaves an entry, since aws-lc-rs first tries to read the peer as DER.
        clear_errors();
        Ok((*<[u8; 32]>::view(Field::PublicKey, public.as_ref())?, dh?))
    }
}
