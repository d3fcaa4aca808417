//! One-use Diffie-Hellman, alone or beside another library's static keys.

use core::convert::Infallible;
use core::marker::PhantomData;

use hpke_core::algorithm::kem::{Curve, P256, P384, X25519};
use hpke_core::primitive::{Agreement, Dh, Implements, Point, SendOnly};
use hpke_core::{ByteArray, Error, Field, Generator, Secret};
use ring::agreement::{self, EphemeralPrivateKey, UnparsedPublicKey};
use ring::rand::{SecureRandom, SystemRandom};

use crate::{LIBRARY, failed};

/// A curve and ring's name for it.
pub trait KnownCurve: Curve {
    const ALGORITHM: &'static agreement::Algorithm;
}

pub enum RingGenerator {}

impl Generator for RingGenerator {
    fn fill(out: &mut [u8]) -> Result<(), Error> {
        SystemRandom::new().fill(out).map_err(|_| Error::Entropy)
    }
}

pub enum OneUse {}

impl<C: KnownCurve> Implements<C> for OneUse {
    const LIBRARY: &'static str = LIBRARY;
}

impl<C: KnownCurve> Dh<C> for OneUse {
    type PublicKey = ();
    type PrivateKey = Infallible;
    type Role = SendOnly;
    type Generator = RingGenerator;

    fn public_key(bytes: &C::PublicKey) -> Result<(), Error> {
        if C::ORDER.is_some() {
            // ring checks a point only while agreeing with it.
            agree::<C>(generate::<C>()?, bytes)?;
        }
        Ok(())
    }

    fn private_key(_: &C::PrivateKey) -> Result<(Infallible, Point<C, ()>), Error> {
        Err(Error::SendOnly)
    }

    fn agree(key: &Infallible, _: &Point<C, ()>) -> Result<Secret<C::PrivateKey>, Error> {
        match *key {}
    }

    fn agree_once(peer: &Point<C, ()>) -> Result<Agreement<C>, Error> {
        agree_once::<C>(peer.bytes())
    }
}

/// One-use keys from ring, with parsing and static keys from the implementation `D`.
///
/// It prepares no key, since ring could not use `D`'s table.
#[derive(Debug)]
pub struct OneUseFromRing<D>(PhantomData<D>);

impl<C: KnownCurve, D: Dh<C>> Implements<C> for OneUseFromRing<D> {
    const LIBRARY: &'static str = match D::LIBRARY.as_bytes() {
        b"RustCrypto" => "ring (one-use keys) and RustCrypto",
        _ => "ring (one-use keys) and another library",
    };
}

impl<C: KnownCurve, D: Dh<C>> Dh<C> for OneUseFromRing<D> {
    type PublicKey = D::PublicKey;
    type PrivateKey = D::PrivateKey;
    type Role = D::Role;
    type Generator = RingGenerator;

    fn public_key(bytes: &C::PublicKey) -> Result<D::PublicKey, Error> {
        D::public_key(bytes)
    }

    fn private_key(
        bytes: &C::PrivateKey,
    ) -> Result<(D::PrivateKey, Point<C, D::PublicKey>), Error> {
        D::private_key(bytes)
    }

    fn private_key_with_public(
        bytes: &C::PrivateKey,
        public: &Point<C, D::PublicKey>,
    ) -> Result<D::PrivateKey, Error> {
        D::private_key_with_public(bytes, public)
    }

    fn agree(
        key: &D::PrivateKey,
        peer: &Point<C, D::PublicKey>,
    ) -> Result<Secret<C::PrivateKey>, Error> {
        D::agree(key, peer)
    }

    fn agree_once(peer: &Point<C, D::PublicKey>) -> Result<Agreement<C>, Error> {
        agree_once::<C>(peer.bytes())
    }
}

fn agree_once<C: KnownCurve>(peer: &C::PublicKey) -> Result<Agreement<C>, Error> {
    let key = generate::<C>()?;
    let public = key
        .compute_public_key()
        .map_err(|_| failed("computing a public key"))?;
    Ok((
        *C::PublicKey::view(Field::PublicKey, public.as_ref())?,
        agree::<C>(key, peer)?,
    ))
}

fn generate<C: KnownCurve>() -> Result<EphemeralPrivateKey, Error> {
    EphemeralPrivateKey::generate(C::ALGORITHM, &SystemRandom::new()).map_err(|_| Error::Entropy)
}

fn agree<C: KnownCurve>(
    key: EphemeralPrivateKey,
    peer: &C::PublicKey,
) -> Result<Secret<C::PrivateKey>, Error> {
    // ring's error has no detail, but each kind of curve has only one way to fail.
    let cause = if C::ORDER.is_some() {
        Error::InvalidPublicKey
    } else {
        Error::ZeroSharedSecret
    };
    let keep = |dh: &[u8]| C::PrivateKey::view(Field::Dh, dh).map(Secret::from);
    agreement::agree_ephemeral(key, &UnparsedPublicKey::new(C::ALGORITHM, peer), keep)
        .map_err(|_| cause)?
}

impl KnownCurve for X25519 {
    const ALGORITHM: &'static agreement::Algorithm = &agreement::X25519;
}

impl KnownCurve for P256 {
    const ALGORITHM: &'static agreement::Algorithm = &agreement::ECDH_P256;
}

impl KnownCurve for P384 {
    const ALGORITHM: &'static agreement::Algorithm = &agreement::ECDH_P384;
}
