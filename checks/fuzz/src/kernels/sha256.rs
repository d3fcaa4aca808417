//! Batches of HMAC-SHA256 against AWS-LC: any shape of batch, and any keys and messages.

use hpke_kit::backend::Hmac;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::simd::Simd;
use hpke_kit::{AwsLc, Provider, RustCrypto, Secret};

use super::Primitive;
use crate::input::{Input, field};

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

type Ours = <Simd<RustCrypto> as Provider<HkdfSha256>>::Impl;
type Reference = <AwsLc as Provider<HkdfSha256>>::Impl;

fn check(mut input: Input<'_>) {
    let key_count = 1 + usize::from(input.byte() % 40);
    let count = key_count * (usize::from(input.byte()) % (1 + 120 / key_count));
    // Messages share a prefix, as HPKE's do, so that many have one length in blocks.
    let prefix = input.field();
    let keys: Vec<_> = (0..key_count).map(|_| input.field()).collect();
    let ends: Vec<_> = (0..count).map(|_| input.field()).collect();
    let message = |index: usize| [prefix, ends[index]].into_iter();
    let [mut macs, mut expected] = [(); 2].map(|()| vec![Secret::zeroed(); count]);
    Ours::mac_batch(&keys, message, &mut macs).unwrap();
    Reference::mac_batch(&keys, message, &mut expected).unwrap();
    assert_eq!(macs, expected);
}

fn seeds() -> Vec<Vec<u8>> {
    let shapes = [(1, 40, 19), (16, 3, 100), (35, 1, 50), (5, 7, 240)];
    let seed = |(keys, rounds, prefix_len): (u8, u8, usize)| {
        let strings = (0..keys * (1 + rounds)).flat_map(|i| field(&[i; 5]));
        let header = [&[keys - 1, rounds][..], &field(&vec![7; prefix_len])].concat();
        header.into_iter().chain(strings).collect()
    };
    shapes.map(seed).into()
}
