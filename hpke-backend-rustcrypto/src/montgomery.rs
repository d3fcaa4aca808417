//! X25519 and X448.

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::constants::X25519_BASEPOINT;
use hpke_core::algorithm::kem::{X448, X25519};
use hpke_core::primitive::{Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{Error, Secret, SystemGenerator};
use zeroize::Zeroizing;

use crate::{LIBRARY, RustCrypto};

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
    fn agree(key: &Self::PrivateKey, peer: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        let shared = Zeroizing::new(MontgomeryPoint(*peer.bytes()).mul_clamped(*key.array()));
        Ok(shared.as_bytes().into())
    }
}

pub enum Goldilocks {}

impl Implements<X448> for Goldilocks {
    const LIBRARY: &'static str = LIBRARY;
}

impl Dh<X448> for Goldilocks {
    type PublicKey = x448::PublicKey;
    type PrivateKey = x448::StaticSecret;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(bytes: &[u8; 56]) -> Result<x448::PublicKey, Error> {
        // The checked form knows only three low-order encodings. The core's zero check catches all.
        x448::PublicKey::from_bytes_unchecked(bytes).ok_or(Error::InvalidPublicKey)
    }

    fn private_key(
        bytes: &[u8; 56],
    ) -> Result<(x448::StaticSecret, Point<X448, x448::PublicKey>), Error> {
        let key = x448::StaticSecret::from(*bytes);
        let public = x448::PublicKey::from(&key);
        Ok((key, Point::new(*public.as_bytes(), public)))
    }

    fn agree(
        key: &x448::StaticSecret,
        peer: &Point<X448, x448::PublicKey>,
    ) -> Result<Secret<[u8; 56]>, Error> {
        Ok(key.diffie_hellman(peer.parsed()).as_bytes().into())
    }
}

impl Provider<X25519> for RustCrypto {
    type Impl = Dalek;
}

impl Provider<X448> for RustCrypto {
    type Impl = Goldilocks;
}
