//! X25519 on each path.

use hpke_backend_simd::{Auto, Avx2, Selection, Simd};
use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Dh, Provider};

use crate::case::{Cases, Needs, Reference, Rng, Secrets, Traced, traced};
use crate::rigged::{Rigged, parse};

type Lanes<S> = <Simd<Rigged, S> as Provider<X25519>>::Impl;
type Library = <Reference as Provider<X25519>>::Impl;

pub(super) fn add(cases: &mut Cases) {
    cases.trace("x25519, IFMA, open a batch", Needs::Ifma, open::<Auto, 8>);
    cases.trace("x25519, IFMA, seal a batch", Needs::Ifma, seal::<Auto, 8>);
    cases.trace("x25519, AVX2, open a batch", Needs::Avx2, open::<Avx2, 4>);
    cases.trace("x25519, AVX2, seal a batch", Needs::Avx2, seal::<Avx2, 4>);
    cases.compare("x25519, IFMA, batches", Needs::Ifma, compare::<Auto>);
    cases.compare("x25519, AVX2, batches", Needs::Avx2, compare::<Avx2>);
}

fn open<S: Selection, const N: usize>(secrets: &mut Secrets) -> Traced {
    let (key, _) = <Lanes<S> as Dh<X25519>>::private_key(&secrets.bytes()).unwrap();
    // The first has low order, which the shared inversion must handle without a branch.
    let peers: [_; N] = std::array::from_fn(|i| parse::<X25519, Lanes<S>>([i as u8; 32]));
    traced(|| {
        let mut results = <Lanes<S> as Dh<X25519>>::agree_batch(&key, &peers.each_ref());
        results.pop().unwrap().unwrap()
    })
}

fn seal<S: Selection, const N: usize>(secrets: &mut Secrets) -> Traced {
    Rigged::set_coins(&secrets.bytes::<256>());
    let peers: [_; N] = std::array::from_fn(|i| parse::<X25519, Lanes<S>>([i as u8; 32]));
    traced(|| {
        let mut results = <Lanes<S> as Dh<X25519>>::agree_once_batch(&peers.each_ref());
        results.pop().unwrap().unwrap().1
    })
}

fn compare<S: Selection>(rng: &mut Rng) -> usize {
    let [scalars, points] = [(); 2].map(|()| {
        let mut bytes = [[0; 32]; 8];
        rng.fill(bytes.as_flattened_mut());
        bytes
    });
    Rigged::set_coins(scalars.as_flattened());
    let results = <Lanes<S> as Dh<X25519>>::agree_once_batch(
        &points.map(parse::<X25519, Lanes<S>>).each_ref(),
    );
    assert_eq!(results.len(), scalars.len());
    for ((scalar, peer), result) in scalars.iter().zip(points).zip(results) {
        let (key, public) = <Library as Dh<X25519>>::private_key(scalar).unwrap();
        let peer = parse::<X25519, Library>(peer);
        let shared = <Library as Dh<X25519>>::agree(&key, &peer).unwrap();
        assert!(
            result.unwrap() == (*public.bytes(), shared),
            "{scalar:02x?} times {peer:?}"
        );
    }
    scalars.len()
}
