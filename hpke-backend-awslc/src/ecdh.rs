//! The NIST curves and secp256k1.
//!
//! Agreement is `EC_POINT_mul`, which is constant-time for a scalar below the order. aws-lc-rs would
//! compute each public key twice, and validate the peer's point again on every call.

use alloc::sync::Arc;
use core::marker::PhantomData;
use core::ptr::{null, null_mut};

use hpke_core::algorithm::kem::{Curve, P256, P384, P521, Secp256k1};
use hpke_core::primitive::{Dh, Implements, Point, SendAndReceive};
use hpke_core::{ByteArray, Error, Field, Secret};

use crate::ffi::{Owned, check, check_or};
use crate::random::KeyGenerator;
use crate::{LIBRARY, sys};

/// A curve and the function that returns its static group.
pub trait KnownCurve: Curve {
    const GROUP: unsafe extern "C" fn() -> *const sys::EC_GROUP;
}

pub enum Ecdh {}

#[derive(Clone)]
pub struct PublicKey(Arc<Owned<sys::EC_POINT>>);

/// Tied to its curve, since AWS-LC would reduce a larger curve's scalar, in variable time.
pub struct Scalar<C>(Arc<Owned<sys::BIGNUM>>, PhantomData<fn() -> C>);

impl<C: Curve> Scalar<C> {
    fn new(bytes: &C::PrivateKey) -> Result<Self, Error> {
        let bytes = bytes.as_ref();
        // SAFETY: `bytes` is readable, and a null last argument asks for a new number, which we own.
        let number = unsafe {
            Owned::new(
                sys::BN_bin2bn(bytes.as_ptr(), bytes.len(), null_mut()),
                "BN_bin2bn",
            )
        }?;
        Ok(Self(Arc::new(number), PhantomData))
    }
}

impl<C> Clone for Scalar<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<C: KnownCurve> Implements<C> for Ecdh {
    const LIBRARY: &'static str = LIBRARY;
}

impl<C: KnownCurve> Dh<C> for Ecdh {
    type PublicKey = PublicKey;
    type PrivateKey = Scalar<C>;
    type Role = SendAndReceive;
    type Generator = KeyGenerator;

    fn public_key(bytes: &C::PublicKey) -> Result<PublicKey, Error> {
        let (mut point, bytes) = (new_point::<C>()?, bytes.as_ref());
        // SAFETY: the group and the point are live, `bytes` is readable, and the context is optional.
        let status = unsafe {
            sys::EC_POINT_oct2point(
                group::<C>(),
                point.get_mut(),
                bytes.as_ptr(),
                bytes.len(),
                null_mut(),
            )
        };
        check_or(status, Error::InvalidPublicKey)?;
        Ok(PublicKey(Arc::new(point)))
    }

    fn private_key(bytes: &C::PrivateKey) -> Result<(Scalar<C>, Point<C, PublicKey>), Error> {
        let scalar = Scalar::new(bytes)?;
        let mut point = new_point::<C>()?;
        // SAFETY: the objects are live. Null for the second point and scalar leaves that term out.
        let status = unsafe {
            sys::EC_POINT_mul(
                group::<C>(),
                point.get_mut(),
                scalar.0.get(),
                null(),
                null(),
                null_mut(),
            )
        };
        check(status, "EC_POINT_mul")?;
        let mut encoded = C::PublicKey::ZERO;
        encode::<C>(&point, &mut encoded)?;
        Ok((scalar, Point::new(encoded, PublicKey(Arc::new(point)))))
    }

    fn private_key_with_public(
        bytes: &C::PrivateKey,
        _: &Point<C, PublicKey>,
    ) -> Result<Scalar<C>, Error> {
        Scalar::new(bytes)
    }

    fn agree(key: &Scalar<C>, peer: &Point<C, PublicKey>) -> Result<Secret<C::PrivateKey>, Error> {
        let mut shared = new_point::<C>()?;
        // SAFETY: the objects are live, and a point of another group is an error. A null first
        // scalar leaves the generator's term out.
        let status = unsafe {
            sys::EC_POINT_mul(
                group::<C>(),
                shared.get_mut(),
                null(),
                peer.parsed().0.get(),
                key.0.get(),
                null_mut(),
            )
        };
        check(status, "EC_POINT_mul")?;
        let mut encoded = Secret::<C::PublicKey>::zeroed();
        encode::<C>(&shared, encoded.array_mut())?;
        C::PrivateKey::view(Field::Dh, &encoded[1..=C::PrivateKey::LEN]).map(Secret::from)
    }
}

fn group<C: KnownCurve>() -> *const sys::EC_GROUP {
    // SAFETY: it takes no arguments, and initializes the static group once, under a lock.
    unsafe { C::GROUP() }
}

fn new_point<C: KnownCurve>() -> Result<Owned<sys::EC_POINT>, Error> {
    // SAFETY: the group is static, and we own the new point.
    unsafe { Owned::new(sys::EC_POINT_new(group::<C>()), "EC_POINT_new") }
}

/// Writes `04 | x | y`. The point at infinity has no such form, so it fails here.
fn encode<C: KnownCurve>(
    point: &Owned<sys::EC_POINT>,
    out: &mut C::PublicKey,
) -> Result<(), Error> {
    let (form, out) = (
        sys::point_conversion_form_t::POINT_CONVERSION_UNCOMPRESSED,
        out.as_mut(),
    );
    // SAFETY: the objects are live, and `out` is writable for the length given.
    let len = unsafe {
        sys::EC_POINT_point2oct(
            group::<C>(),
            point.get(),
            form,
            out.as_mut_ptr(),
            out.len(),
            null_mut(),
        )
    };
    check((len == out.len()).into(), "EC_POINT_point2oct")
}

impl KnownCurve for P256 {
    const GROUP: unsafe extern "C" fn() -> *const sys::EC_GROUP = sys::EC_group_p256;
}

impl KnownCurve for P384 {
    const GROUP: unsafe extern "C" fn() -> *const sys::EC_GROUP = sys::EC_group_p384;
}

impl KnownCurve for P521 {
    const GROUP: unsafe extern "C" fn() -> *const sys::EC_GROUP = sys::EC_group_p521;
}

impl KnownCurve for Secp256k1 {
    const GROUP: unsafe extern "C" fn() -> *const sys::EC_GROUP = sys::EC_group_secp256k1;
}
