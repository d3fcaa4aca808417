//! The NIST curves and secp256k1, through the `elliptic-curve` traits.

use core::marker::PhantomData;

use elliptic_curve::point::AffineCoordinates;
use elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use elliptic_curve::{CurveArithmetic, CurveGroup, ProjectivePoint, PublicKey, Scalar, SecretKey};
use hpke_core::algorithm::kem::{Curve, P256, P384, P521, Secp256k1};
use hpke_core::primitive::{Dh, Implements, Point, SendAndReceive};
use hpke_core::{ByteArray, Error, Field, Secret, SystemGenerator};
use zeroize::Zeroizing;

use crate::LIBRARY;

/// A curve and its RustCrypto type.
pub trait KnownCurve: Curve {
    type Math: CurveArithmetic<
            FieldBytesSize: ModulusSize,
            AffinePoint: FromSec1Point<Self::Math> + ToSec1Point<Self::Math>,
        >;

    fn mul_base(scalar: &Scalar<Self::Math>) -> ProjectivePoint<Self::Math>;
}

/// A static cannot be generic, so each curve's table is declared here.
macro_rules! known_curves {
    ($($curve:ty => $math:ty),+ $(,)?) => {$(
        impl KnownCurve for $curve {
            type Math = $math;

            #[cfg(feature = "std")]
            fn mul_base(scalar: &Scalar<$math>) -> ProjectivePoint<$math> {
                use std::sync::LazyLock;

                use crate::base_table::BaseTable;

                static TABLE: LazyLock<BaseTable<$math>> = LazyLock::new(BaseTable::new);
                TABLE.mul(&primeorder::Radix16Decomposition::<primeorder::Radix16Digits<$math>>::new(scalar))
            }

            #[cfg(not(feature = "std"))]
            fn mul_base(scalar: &Scalar<$math>) -> ProjectivePoint<$math> {
                <ProjectivePoint<$math> as elliptic_curve::Group>::mul_by_generator(scalar)
            }
        }
    )+};
}

known_curves! {
    P256 => p256::NistP256,
    P384 => p384::NistP384,
    P521 => p521::NistP521,
    Secp256k1 => k256::Secp256k1,
}

pub struct Ecdh<C>(PhantomData<C>);

impl<C: KnownCurve> Implements<C> for Ecdh<C> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<C: KnownCurve> Dh<C> for Ecdh<C> {
    type PublicKey = PublicKey<C::Math>;
    type PrivateKey = SecretKey<C::Math>;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(bytes: &C::PublicKey) -> Result<Self::PublicKey, Error> {
        PublicKey::from_sec1_bytes(bytes.as_ref()).map_err(|_| Error::InvalidPublicKey)
    }

    fn private_key(
        bytes: &C::PrivateKey,
    ) -> Result<(Self::PrivateKey, Point<C, Self::PublicKey>), Error> {
        let key = secret_key::<C>(bytes)?;
        let point = C::mul_base(&Zeroizing::new(key.to_nonzero_scalar())).to_affine();
        let public = PublicKey::from_affine(point).map_err(|_| Error::InvalidPrivateKey)?;
        let encoded = *C::PublicKey::view(Field::PublicKey, point.to_sec1_point(false).as_bytes())?;
        Ok((key, Point::new(encoded, public)))
    }

    fn private_key_with_public(
        bytes: &C::PrivateKey,
        _: &Point<C, Self::PublicKey>,
    ) -> Result<Self::PrivateKey, Error> {
        secret_key::<C>(bytes)
    }

    fn agree(
        key: &Self::PrivateKey,
        peer: &Point<C, Self::PublicKey>,
    ) -> Result<Secret<C::PrivateKey>, Error> {
        // The crate's `ecdh` feature is these lines, and a dependency on `hkdf`.
        let scalar = Zeroizing::new(key.to_nonzero_scalar());
        let point = Zeroizing::new((peer.parsed().to_projective() * **scalar).to_affine());
        C::PrivateKey::view(Field::Dh, &Zeroizing::new(point.x())).map(Secret::from)
    }
}

fn secret_key<C: KnownCurve>(bytes: &C::PrivateKey) -> Result<SecretKey<C::Math>, Error> {
    let bytes = bytes.as_ref().try_into();
    SecretKey::from_bytes(bytes.map_err(|_| Error::InvalidPrivateKey)?)
        .map_err(|_| Error::InvalidPrivateKey)
}
