//! X25519 against AWS-LC: any scalar and points, plain or prepared, alone and in a batch.

use hpke_kit::backend::{Dh, Point};
use hpke_kit::kem::X25519;
use hpke_kit::simd::Simd;
use hpke_kit::{AwsLc, Error, Provider, RustCrypto, Secret};

use super::Primitive;
use crate::input::Input;

type Ours = <Simd<RustCrypto> as Provider<X25519>>::Impl;
type Reference = <AwsLc as Provider<X25519>>::Impl;

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

fn check(mut input: Input<'_>) {
    let (count, prepared) = (input.byte() % 12, input.number());
    let scalar = input.array();
    let (key, public) = Ours::private_key(&scalar).unwrap();
    let (reference, expected) = Reference::private_key(&scalar).unwrap();
    assert_eq!(public.bytes(), expected.bytes());
    let expected =
        |point: &[u8; 32]| shared(Reference::agree(&reference, &parse::<Reference>(point)));

    let peer = |index: u8, bytes: &[u8; 32]| {
        let plain = parse::<Ours>(bytes);
        let table = (prepared >> index & 1 == 1).then(|| Ours::prepared(&plain));
        table
            .flatten()
            .map_or(plain, |parsed| Point::new(*bytes, parsed))
    };
    let peers: Vec<_> = (0..count)
        .map(|index| peer(index, &input.array()))
        .collect();
    let batch = Ours::agree_batch(&key, &peers.iter().collect::<Vec<_>>());
    assert_eq!(batch.len(), peers.len());
    for (peer, in_batch) in peers.iter().zip(batch) {
        let results = [in_batch, Ours::agree(&key, peer)].map(shared);
        assert_eq!(results, [expected(peer.bytes()); 2]);
    }

    // One-use keys are random, so their results are checked from the recipient's side.
    let recipient = peer(15, public.bytes());
    for sent in Ours::agree_once_batch(&vec![&recipient; count.into()]) {
        let (enc, secret) = sent.unwrap();
        assert_eq!(*secret.array(), expected(&enc));
    }
}

fn parse<I: Dh<X25519>>(bytes: &[u8; 32]) -> Point<X25519, I::PublicKey> {
    Point::new(*bytes, I::public_key(bytes).unwrap())
}

/// A point of small order may give either zeros or an error.
fn shared(result: Result<Secret<[u8; 32]>, Error>) -> [u8; 32] {
    match result {
        Err(Error::ZeroSharedSecret) => [0; 32],
        other => *other.unwrap().array(),
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (count, prepared) in [(1, 0), (2, 0xff), (8, 0), (11, 0xff), (11, 0x55)] {
        let header = [count, prepared, prepared];
        let varied = (0..=255).cycle().step_by(7).take(12 * 32);
        seeds.push(header.into_iter().chain(varied).collect());
        seeds.extend([0, 0xff].map(|byte| [&header[..], &[byte; 12 * 32]].concat()));
    }
    seeds
}
