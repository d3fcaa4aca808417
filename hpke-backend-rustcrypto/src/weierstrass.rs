//! The NIST curves and secp256k1, through the `elliptic-curve` traits.

use core::marker::PhantomData;

use elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use elliptic_curve::{CurveArithmetic, PublicKey, SecretKey};
use hpke_core::algorithm::kem::{Curve, P256, P384, P521, Secp256k1};
use hpke_core::primitive::{Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{ByteArray, Error, Field, Secret, SystemGenerator};

use crate::{LIBRARY, RustCrypto};

/// The curve `C`, whose arithmetic is `E`.
pub struct Ecdh<C, E>(PhantomData<(C, E)>);

impl<C: 'static, E: 'static> Implements<C> for Ecdh<C, E> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<C: Curve, E> Dh<C> for Ecdh<C, E>
where
    E: CurveArithmetic<FieldBytesSize: ModulusSize, AffinePoint: FromSec1Point<E> + ToSec1Point<E>>,
{
    type PublicKey = PublicKey<E>;
    type PrivateKey = SecretKey<E>;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(bytes: &C::PublicKey) -> Result<PublicKey<E>, Error> {
        PublicKey::from_sec1_bytes(bytes.as_ref()).map_err(|_| Error::InvalidPublicKey)
    }

    fn private_key(bytes: &C::PrivateKey) -> Result<(SecretKey<E>, Point<C, PublicKey<E>>), Error> {
        let bytes = bytes
            .as_ref()
            .try_into()
            .map_err(|_| Error::InvalidPrivateKey)?;
        let key = SecretKey::<E>::from_bytes(bytes).map_err(|_| Error::InvalidPrivateKey)?;
        let public = key.public_key();
        let encoded =
            *C::PublicKey::view(Field::PublicKey, public.to_sec1_point(false).as_bytes())?;
        Ok((key, Point::new(encoded, public)))
    }

    fn agree(
        key: &SecretKey<E>,
        peer: &Point<C, PublicKey<E>>,
    ) -> Result<Secret<C::PrivateKey>, Error> {
        let shared = key.diffie_hellman(peer.parsed());
        C::PrivateKey::view(Field::Dh, shared.raw_secret_bytes()).map(Secret::from)
    }
}

impl Provider<P256> for RustCrypto {
    type Impl = Ecdh<P256, p256::NistP256>;
}

impl Provider<P384> for RustCrypto {
    type Impl = Ecdh<P384, p384::NistP384>;
}

impl Provider<P521> for RustCrypto {
    type Impl = Ecdh<P521, p521::NistP521>;
}

impl Provider<Secp256k1> for RustCrypto {
    type Impl = Ecdh<Secp256k1, k256::Secp256k1>;
}
