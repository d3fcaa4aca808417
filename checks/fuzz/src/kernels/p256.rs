//! P-256 against AWS-LC: any scalar, and points that are plain or prepared, alone and in a batch.

use hpke_kit::backend::{Dh, Point};
use hpke_kit::kem::P256;
use hpke_kit::simd::Simd;
use hpke_kit::{AwsLc, Provider};

use super::Primitive;
use crate::input::Input;

type Ours = <Simd<AwsLc> as Provider<P256>>::Impl;
type Reference = <AwsLc as Provider<P256>>::Impl;

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

/// The upper half of the group's order, and the lower.
const ORDER: [u128; 2] = [
    0xffff_ffff_0000_0000_ffff_ffff_ffff_ffff,
    0xbce6_faad_a717_9e84_f3b9_cac2_fc63_2551,
];

fn check(mut input: Input<'_>) {
    let (count, picks) = (input.byte() % 12, input.array::<12>());
    let scalar = next_scalar(&mut input);
    let (key, public) = Ours::private_key(&scalar).unwrap();
    let (reference, _) = <Reference as Dh<P256>>::private_key(&scalar).unwrap();
    let expected = |bytes: &[u8; 65]| {
        let parsed = <Reference as Dh<P256>>::public_key(bytes).unwrap();
        Reference::agree(&reference, &Point::<P256, _>::new(*bytes, parsed))
    };

    // Only clones of one prepared key share a vector.
    let prepare = |plain: Point<P256, _>| match Ours::prepared(&plain) {
        Some(parsed) => Point::new(*plain.bytes(), parsed),
        None => plain,
    };
    let mut next_point = || Ours::private_key(&next_scalar(&mut input)).unwrap().1;
    let prepared = prepare(next_point());
    let peers: Vec<_> = (picks[..count.into()].iter())
        .map(|pick| match pick & 1 {
            0 => next_point(),
            _ => prepared.clone(),
        })
        .collect();
    let batch = Ours::agree_batch(&key, &peers.iter().collect::<Vec<_>>());
    let one_by_one: Vec<_> = peers.iter().map(|peer| expected(peer.bytes())).collect();
    assert_eq!(batch, one_by_one);
    assert_eq!(Ours::agree(&key, &prepared), expected(prepared.bytes()));

    // One-use keys are random, so their results are checked from the recipient's side.
    let recipient = match picks[11] & 1 {
        0 => public,
        _ => prepare(public),
    };
    for sent in Ours::agree_once_batch(&vec![&recipient; count.into()]) {
        let (enc, shared) = sent.unwrap();
        assert_eq!(Ok(shared), expected(&enc));
    }
}

/// One stands in for what is out of range.
fn next_scalar(input: &mut Input<'_>) -> [u8; 32] {
    let mut halves = [(); 2].map(|()| u128::from_be_bytes(input.array()));
    if halves == [0, 0] || halves >= ORDER {
        halves = [0, 1];
    }
    (halves.map(u128::to_be_bytes).as_flattened().try_into()).unwrap()
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (count, pick) in [(1, 1), (2, 0), (8, 1), (11, 0)] {
        for scalar in [[0, 2], [ORDER[0], ORDER[1] - 2], [ORDER[1]; 2]] {
            let scalar = scalar.map(u128::to_be_bytes).concat();
            let varied: Vec<_> = (0..=255).cycle().step_by(7).take(12 * 32).collect();
            seeds.push([&[count][..], &[pick; 12], &scalar, &varied].concat());
        }
    }
    seeds
}
