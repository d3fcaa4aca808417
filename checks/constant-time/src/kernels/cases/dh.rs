//! The cases that suit any curve.

use std::marker::PhantomData;

use hpke_backend_simd::{Auto, Simd};
use hpke_core::ByteArray;
use hpke_core::algorithm::kem::Curve;
use hpke_core::primitive::{Dh, Point, Provider};

use crate::case::{Rng, Secrets, Traced, traced};
use crate::rigged::{Rigged, parse};

/// The cases for `N` random peers on the fastest path of the curve `C`, compared with `Library`.
pub(super) struct Peers<C, Library, const N: usize, const PREPARED: bool = false>(
    PhantomData<(C, Library)>,
);

pub(super) type Lanes<C, S = Auto> = <Simd<Rigged, S> as Provider<C>>::Impl;
pub(super) type Peer<C, D> = Point<C, <D as Dh<C>>::PublicKey>;

pub(super) fn open<C: Curve, D: Dh<C>>(secrets: &mut Secrets, peers: &[&Peer<C, D>]) -> Traced {
    let (key, _) = D::private_key(&scalar::<C>(secrets)).unwrap();
    traced(|| D::agree_batch(&key, peers).pop().unwrap().unwrap())
}

pub(super) fn seal<C: Curve, D: Dh<C>>(secrets: &mut Secrets, peers: &[&Peer<C, D>]) -> Traced {
    draw_one_use_keys::<C>(secrets, peers.len());
    traced(|| D::agree_once_batch(peers).pop().unwrap().unwrap().1)
}

/// Each item checks a multiple of the base point and one of a peer.
pub(super) fn compare<C: Curve, D: Dh<C>, Library: Dh<C>>(
    rng: &mut Rng,
    peers: &[&Peer<C, D>],
) -> usize {
    let scalars = draw_one_use_keys::<C>(&mut Secrets::Random(rng.fork()), peers.len());
    let results = D::agree_once_batch(peers);
    assert_eq!(results.len(), peers.len());
    for ((scalar, peer), result) in scalars.iter().zip(peers).zip(results) {
        let (key, public) = Library::private_key(scalar).unwrap();
        let shared = Library::agree(&key, &parse::<C, Library>(*peer.bytes())).unwrap();
        let (encoded, agreed) = result.unwrap();
        let equal = encoded.as_ref() == public.as_ref() && agreed == shared;
        assert!(equal, "{:02x?} times {peer:?}", scalar.as_ref());
    }
    peers.len()
}

fn draw_one_use_keys<C: Curve>(secrets: &mut Secrets, count: usize) -> Vec<C::PrivateKey> {
    let scalars: Vec<_> = (0..count).map(|_| scalar::<C>(secrets)).collect();
    Rigged::set_coins(&Vec::from_iter(scalars.iter().map(AsRef::as_ref)).concat());
    scalars
}

impl<C: Curve, Library: Dh<C>, const N: usize, const PREPARED: bool> Peers<C, Library, N, PREPARED>
where
    Simd<Rigged>: Provider<C, Impl: Dh<C>>,
{
    pub(super) fn open(secrets: &mut Secrets) -> Traced {
        open::<C, Lanes<C>>(secrets, &Self::peers(&mut Rng::with_seed(0)).each_ref())
    }

    pub(super) fn seal(secrets: &mut Secrets) -> Traced {
        seal::<C, Lanes<C>>(secrets, &Self::peers(&mut Rng::with_seed(0)).each_ref())
    }

    pub(super) fn compare(rng: &mut Rng) -> usize {
        // New peers cost as much as the comparison itself, so each serves several.
        const ROUNDS: usize = 8;
        let peers = Self::peers(rng);
        (0..ROUNDS)
            .map(|_| compare::<C, Lanes<C>, Library>(rng, &peers.each_ref()))
            .sum()
    }

    /// Prepared peers are all one key, since only those share a vector.
    fn peers(rng: &mut Rng) -> [Peer<C, Lanes<C>>; N] {
        let mut draw = |()| {
            let mut bytes = C::PublicKey::ZERO;
            rng.fill(bytes.as_mut());
            // Only the Montgomery curves take any bytes.
            if C::ORDER.is_some() {
                let scalar = scalar::<C>(&mut Secrets::Random(rng.fork()));
                bytes = *Library::private_key(&scalar).unwrap().1.bytes();
            }
            parse::<C, Lanes<C>>(bytes)
        };
        if !PREPARED {
            return [(); N].map(draw);
        }
        let plain = draw(());
        let prepared = Point::new(*plain.bytes(), Lanes::<C>::prepared(&plain).unwrap());
        [(); N].map(|()| prepared.clone())
    }
}

/// Two bits are fixed, which puts it between zero and P-256's order, and leaves its parity free.
fn scalar<C: Curve>(secrets: &mut Secrets) -> C::PrivateKey {
    let mut scalar = C::PrivateKey::ZERO;
    secrets.fill(scalar.as_mut());
    if C::ORDER.is_some() {
        scalar.as_mut()[3] &= !1;
        scalar.as_mut()[31] |= 2;
    }
    scalar
}
