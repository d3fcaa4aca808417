//! ML-KEM against AWS-LC: any seed, public key and ciphertext, alone and in a batch.

use hpke_backend_simd::Simd;
use hpke_kit::backend::{ByteArray, MlKem, MlKemParameters};
use hpke_kit::kem::{MlKem512, MlKem768, MlKem1024};
use hpke_kit::{AwsLc, Provider, RustCrypto, Secret};

use super::Primitive;
use crate::input::{Input, field};

pub(super) const PRIMITIVE: Primitive = Primitive { check, seeds };

fn check(mut input: Input<'_>) {
    input.pick(&[
        compare::<MlKem512>,
        compare::<MlKem768>,
        compare::<MlKem1024>,
    ])(input);
}

fn compare<K: MlKemParameters>(input: Input<'_>)
where
    Simd<RustCrypto>: Provider<K, Impl: MlKem<K>>,
    AwsLc: Provider<K, Impl: MlKem<K>>,
{
    assert_eq!(
        transcript::<K, <Simd<RustCrypto> as Provider<K>>::Impl>(Input(input.0)),
        transcript::<K, <AwsLc as Provider<K>>::Impl>(input),
    );
}

/// Everything that `M` gives. Messages alternate between a generated key and a changed copy of it.
fn transcript<K: MlKemParameters, M: MlKem<K>>(mut input: Input<'_>) -> Vec<u8> {
    let count = usize::from(input.byte() % 11);
    let mut public = K::PublicKey::ZERO;
    let (private, generated) = M::key_pair(&input.array(), &mut public).unwrap();
    change(public.as_mut(), &mut input);
    // The modulus check is the core's. Without bits 8 and 9, any coefficient is below 3329.
    let (coefficients, _) = public.as_mut().split_last_chunk_mut::<32>().unwrap();
    for [low, middle, high] in coefficients.as_chunks_mut().0 {
        if u16::from_le_bytes([*low, *middle]) & 0xfff >= 3329 {
            *middle &= !0x03;
        }
        if u16::from_le_bytes([*middle, *high]) >> 4 >= 3329 {
            *high &= !0x30;
        }
    }
    let imported = M::encapsulation_key(&public).unwrap();

    let keys: Vec<_> = (0..count).map(|i| [&generated, &imported][i % 2]).collect();
    let ms: Vec<_> = (0..count).map(|_| input.array()).collect();
    let (mut ciphertexts, mut secrets) =
        (vec![K::Enc::ZERO; count], vec![Secret::zeroed(); 2 * count]);
    let (sent, received) = secrets.split_at_mut(count);
    M::encapsulate_batch(&keys, &ms, &mut ciphertexts, sent).unwrap();
    for ciphertext in &mut ciphertexts {
        change(ciphertext.as_mut(), &mut input);
    }
    M::decapsulate_batch(&private, &Vec::from_iter(&ciphertexts), received).unwrap();

    let mut parts = vec![public.as_ref()];
    parts.extend(ciphertexts.iter().map(AsRef::as_ref));
    parts.extend(secrets.iter().map(AsRef::as_ref));
    parts.concat()
}

/// Overwrites some of `bytes`, or none.
fn change(bytes: &mut [u8], input: &mut Input<'_>) {
    let start = input.number() % bytes.len();
    for (byte, new) in bytes[start..].iter_mut().zip(input.field()) {
        *byte = *new;
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for set in 0..3 {
        for (count, patch) in [(1, &[][..]), (1, &[0xff; 1568]), (10, &[0; 40])] {
            let change = [vec![0, 0], field(patch)].concat();
            let ms = (0..=255)
                .cycle()
                .step_by(7)
                .take(32 * usize::from(count))
                .collect();
            seeds.push([vec![set, count], vec![set; 64], change.clone(), ms, change].concat());
        }
    }
    seeds
}
