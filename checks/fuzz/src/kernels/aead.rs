//! The AEADs against AWS-LC: any key, nonce, AAD and text, sealed, opened and forged.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::backend::{Aead, Cipher};
use hpke_kit::simd::Simd;
use hpke_kit::{AwsLc, Error, Provider, RustCrypto};

use super::Primitive;
use crate::input::{Input, field};

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

type Ours<A> = <Simd<RustCrypto> as Provider<A>>::Impl;
type Reference<A> = <AwsLc as Provider<A>>::Impl;

fn check(mut input: Input<'_>) {
    let (algorithm, key) = (input.byte() % 3, input.array::<32>());
    let short = key.first_chunk().unwrap();
    match algorithm {
        0 => compare(
            Ours::<Aes128Gcm>::new(short),
            Reference::<Aes128Gcm>::new(short),
            input,
        ),
        1 => compare(
            Ours::<Aes256Gcm>::new(&key),
            Reference::<Aes256Gcm>::new(&key),
            input,
        ),
        _ => compare(
            Ours::<ChaCha20Poly1305>::new(&key),
            Reference::<ChaCha20Poly1305>::new(&key),
            input,
        ),
    }
}

fn compare(
    ours: Result<impl Cipher, Error>,
    reference: Result<impl Cipher, Error>,
    mut input: Input<'_>,
) {
    let (ours, reference) = (ours.unwrap(), reference.unwrap());
    let (nonce, flipped, aad, ciphertext) = (input.array(), input.number(), input.field(), input.0);
    // Sealing twice gives the text back, so the fuzzer chooses what the MAC reads.
    let mut plaintext = ciphertext.to_vec();
    reference
        .seal_in_place(&nonce, aad, &mut plaintext)
        .unwrap();
    let mut sealed = ours.seal_to_vec(&nonce, aad, &plaintext).unwrap();
    assert_eq!(
        sealed,
        reference.seal_to_vec(&nonce, aad, &plaintext).unwrap()
    );
    let tag = sealed.last_chunk().unwrap();
    assert_eq!(
        ours.open_to_vec(&nonce, aad, ciphertext, tag),
        Ok(plaintext)
    );

    let bit = flipped % (8 * sealed.len());
    sealed[bit / 8] ^= 1 << (bit % 8);
    let (body, tag) = sealed.split_last_chunk_mut().unwrap();
    assert_eq!(ours.open_in_place(&nonce, aad, body, tag), Err(Error::Open));
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for algorithm in 0..3 {
        for (aad_len, len) in [(0, 0), (13, 100), (300, 400), (21, 1100), (0, 2700)] {
            let aad = field(&vec![2; aad_len]);
            seeds.push([&[algorithm][..], &[1; 32 + 12 + 2], &aad, &vec![0xff; len]].concat());
        }
    }
    seeds
}
