//! The vector X25519, called with scalars of our choosing and nothing behind it to fall back on.

use std::cell::Cell;

use hpke_backend_simd::{Avx2, Path, Selection, Simd};
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{Error, Generator, Secret};

use crate::memcheck::{assert_secret, mark_secret};

pub(crate) type Scalar = [u8; 32];

/// Leaves no remainder on any path.
const BATCH: usize = 8;

thread_local! {
    /// What [`Hollow`] gives as randomness.
    static NEXT: Cell<Scalar> = const { Cell::new([0; 32]) };
}

/// A provider that computes nothing, so any result has come from the lanes.
pub(crate) enum Hollow {}

impl Provider<X25519> for Hollow {
    type Impl = Self;
}

impl Implements<X25519> for Hollow {
    const LIBRARY: &str = "nothing";
}

impl Generator for Hollow {
    fn fill(out: &mut [u8]) -> Result<(), Error> {
        out.as_chunks_mut().0.fill(NEXT.get());
        Ok(())
    }
}

impl Dh<X25519> for Hollow {
    type PublicKey = ();
    type PrivateKey = ();
    type Role = SendAndReceive;
    type Generator = Self;

    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(_: &Scalar) -> Result<((), Point<X25519, ()>), Error> {
        Ok(((), Point::new([0; 32], ())))
    }

    fn agree((): &(), _: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        panic!("the lanes handed an item to the wrapped provider")
    }
}

fn peers() -> [Point<X25519, ()>; BATCH] {
    // The first has low order, which the shared inversion must handle without a branch.
    std::array::from_fn(|i| Point::new([i as u8; 32], ()))
}

/// The ladder, as opening a batch runs it. Gives the last lane's result.
pub(crate) fn open_batch<S: Selection>(scalar: &Scalar) -> Secret<[u8; 32]> {
    let (key, _) = Simd::<Hollow, S>::private_key(scalar).unwrap();
    Simd::<Hollow, S>::agree_batch(&key, &peers().each_ref())
        .pop()
        .unwrap()
        .unwrap()
}

/// The base point's table and the ladder, as sealing a batch runs them.
pub(crate) fn seal_batch<S: Selection>(scalar: &Scalar) -> Secret<[u8; 32]> {
    NEXT.set(*scalar);
    Simd::<Hollow, S>::agree_once_batch(&peers().each_ref())
        .pop()
        .unwrap()
        .unwrap()
        .1
}

/// The ladder that is spread across lanes.
pub(crate) fn open_one(scalar: &Scalar) -> Secret<[u8; 32]> {
    let (key, _) = Simd::<Hollow>::private_key(scalar).unwrap();
    Simd::<Hollow>::agree(&key, &peers()[1]).unwrap()
}

/// Valgrind has no AVX-512.
pub(crate) const CHECKS: &[(&str, fn())] = &[
    ("AVX2 lanes, opening", || check(open_batch::<Avx2>)),
    ("AVX2 lanes, sealing", || check(seal_batch::<Avx2>)),
];

fn check(operation: fn(&Scalar) -> Secret<[u8; 32]>) {
    assert_eq!(
        Simd::<Hollow, Avx2>::batch_path(),
        Path::Avx2,
        "this check needs AVX2"
    );
    let mut scalar = [0x5a; 32];
    mark_secret(&mut scalar);
    assert_secret(&operation(&scalar));
}
