//! The cases that suit any curve, on its fastest path.

use std::marker::PhantomData;

use hpke_backend_simd::Simd;
use hpke_core::ByteArray;
use hpke_core::algorithm::kem::Curve;
use hpke_core::primitive::{Dh, Point, Provider};

use crate::case::{Rng, Secrets, Traced, traced};
use crate::rigged::{Rigged, parse};

/// The cases for `N` peers on the curve `C`, whose independent implementation is `Library`.
pub(super) struct Peers<C, Library, const N: usize, const PREPARED: bool = false>(
    PhantomData<(C, Library)>,
);

type Lanes<C> = <Simd<Rigged> as Provider<C>>::Impl;
type Peer<C> = Point<C, <Lanes<C> as Dh<C>>::PublicKey>;

impl<C: Curve, Library: Dh<C>, const N: usize, const PREPARED: bool> Peers<C, Library, N, PREPARED>
where
    Simd<Rigged>: Provider<C, Impl: Dh<C>>,
{
    pub(super) fn open(secrets: &mut Secrets) -> Traced {
        let (key, _) = Lanes::<C>::private_key(&scalar::<C>(secrets)).unwrap();
        let peers = Self::peers(&mut Rng::with_seed(0));
        traced(|| {
            let mut results = Lanes::<C>::agree_batch(&key, &peers.each_ref());
            results.pop().unwrap().unwrap()
        })
    }

    pub(super) fn seal(secrets: &mut Secrets) -> Traced {
        Self::draw_one_use_keys(secrets);
        let peers = Self::peers(&mut Rng::with_seed(0));
        traced(|| {
            let mut results = Lanes::<C>::agree_once_batch(&peers.each_ref());
            results.pop().unwrap().unwrap().1
        })
    }

    /// Each item checks a multiple of the base point and one of a peer.
    pub(super) fn compare(rng: &mut Rng) -> usize {
        // New peers cost as much as the comparison itself, so each serves several.
        const ROUNDS: usize = 8;
        let (peers, mut secrets) = (Self::peers(rng), Secrets::Random(rng.fork()));
        for _ in 0..ROUNDS {
            let scalars = Self::draw_one_use_keys(&mut secrets);
            let results = Lanes::<C>::agree_once_batch(&peers.each_ref());
            assert_eq!(results.len(), N);
            for ((scalar, peer), result) in scalars.iter().zip(&peers).zip(results) {
                let (key, public) = Library::private_key(scalar).unwrap();
                let shared = Library::agree(&key, &parse::<C, Library>(*peer.bytes())).unwrap();
                let (encoded, agreed) = result.unwrap();
                let equal = encoded.as_ref() == public.as_ref() && agreed == shared;
                assert!(equal, "{:02x?} times {peer:?}", scalar.as_ref());
            }
        }
        ROUNDS * N
    }

    fn draw_one_use_keys(secrets: &mut Secrets) -> [C::PrivateKey; N] {
        let scalars = [(); N].map(|()| scalar::<C>(secrets));
        Rigged::set_coins(&scalars.each_ref().map(AsRef::as_ref).concat());
        scalars
    }

    /// Prepared peers are all one key, since only those share a vector.
    fn peers(rng: &mut Rng) -> [Peer<C>; N] {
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
