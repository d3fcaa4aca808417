//! X25519.

use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{Error, Secret};

use crate::ffi::check_or;
use crate::random::KeyGenerator;
use crate::{AwsLc, LIBRARY, sys};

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
}

impl Provider<X25519> for AwsLc {
    type Impl = Curve25519;
}
