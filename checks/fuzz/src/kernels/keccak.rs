//! Batches of SHAKE and TurboSHAKE against RustCrypto: any messages, in any pieces, to any lengths.

use hpke_backend_simd::Simd;
use hpke_kit::backend::Xof;
use hpke_kit::kdf::{Shake128, Shake256, TurboShake128, TurboShake256};
use hpke_kit::{Algorithm, Provider, RustCrypto};

use super::Primitive;
use crate::input::{Input, field};

type Ours = <Simd<RustCrypto> as Provider<Shake128>>::Impl;

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

fn check(mut input: Input<'_>) {
    let functions = [
        compare::<Shake128>,
        compare::<Shake256>,
        compare::<TurboShake128>,
        compare::<TurboShake256>,
    ];
    input.pick(&functions)(input);
}

fn compare<F: Algorithm>(mut input: Input<'_>)
where
    Ours: Xof<F>,
    RustCrypto: Provider<F, Impl: Xof<F>>,
{
    let (mut outs, messages): (Vec<_>, Vec<_>) = (0..input.byte() % 18)
        .map(|_| {
            (
                vec![0xa5; input.number() % 600],
                [input.field(), input.field()],
            )
        })
        .unzip();
    let mut slices: Vec<_> = outs.iter_mut().map(Vec::as_mut_slice).collect();
    <Ours as Xof<F>>::derive_batch(|i| messages[i].into_iter(), &mut slices).unwrap();
    for (pieces, out) in messages.into_iter().zip(outs) {
        let mut expected = vec![0; out.len()];
        <RustCrypto as Provider<F>>::Impl::derive(pieces.into_iter(), &mut expected).unwrap();
        assert_eq!(out, expected);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let messages = [0, 1, 100, 134, 135, 136, 166, 167, 168]
        .map(|len: u8| [vec![len, 0], field(&[len]), field(&vec![7; len.into()])].concat());
    (0..4)
        .map(|function| [vec![function, 9], messages.concat()].concat())
        .collect()
}
