//! X25519, from curve25519-dalek.

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::constants::X25519_BASEPOINT;
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Dh, Implements, Point, SendAndReceive};
use hpke_core::{Error, Secret, SystemGenerator};
use zeroize::Zeroizing;

use crate::LIBRARY;

pub enum Dalek {}

impl Implements<X25519> for Dalek {
    const LIBRARY: &'static str = LIBRARY;
}

impl Dh<X25519> for Dalek {
    type PublicKey = ();
    type PrivateKey = Secret<[u8; 32]>;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    #[inline]
    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn private_key(bytes: &[u8; 32]) -> Result<(Self::PrivateKey, Point<X25519, ()>), Error> {
        let public = if cfg!(feature = "small") {
            // The ladder that `agree` needs anyway, so that the linker drops the table.
            X25519_BASEPOINT.mul_clamped(*bytes)
        } else {
            MontgomeryPoint::mul_base_clamped(*bytes)
        };
        Ok((bytes.into(), Point::new(public.0, ())))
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
        let shared = Zeroizing::new(MontgomeryPoint(*peer.bytes()).mul_clamped(*key.array()));
        Ok(shared.as_bytes().into())
    }
}
