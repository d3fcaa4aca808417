//! ML-KEM on each path.

use std::array::from_fn;

use hpke_backend_simd::ml_kem_probes::generator;
use hpke_backend_simd::{Auto, Avx2, Selection, Simd};
use hpke_core::primitive::Provider;
use hpke_core::{ByteArray, Secret};
use hpke_kit::RustCrypto;
use hpke_pq::{MlKem, MlKem512, MlKem768, MlKem1024, MlKemParameters};

use crate::case::{Cases, Needs, Reference, Rng, Secrets, Traced, traced};

type Lanes<S> = <Simd<RustCrypto, S> as Provider<MlKem768>>::Impl;

pub(super) fn add(cases: &mut Cases) {
    add_path::<Auto>(cases, "AVX-512", Needs::Vbmi);
    add_path::<Avx2>(cases, "AVX2", Needs::Avx2);
}

fn add_path<S: Selection>(cases: &mut Cases, path: &str, needs: Needs) {
    let mut trace = |name, run| cases.trace(&format!("ml-kem, {path}, {name}"), needs, run);
    // The parameters are read at run time, so the sets differ only in η and in their compression.
    trace("512, generate", generate::<MlKem512, S>);
    trace("1024, generate", generate::<MlKem1024, S>);
    trace("512, decapsulate", decapsulate::<MlKem512, Lanes<S>, 1>);
    trace("768, encapsulate", encapsulate::<MlKem768, Lanes<S>, 1>);
    trace(
        "768, encapsulate a batch",
        encapsulate::<MlKem768, Lanes<S>, 5>,
    );
    trace(
        "768, decapsulate a batch",
        decapsulate::<MlKem768, Lanes<S>, 5>,
    );
    trace("1024, decapsulate", decapsulate::<MlKem1024, Lanes<S>, 1>);
    cases.compare(&format!("ml-kem, {path}"), needs, compare::<S>);
}

/// The matrix's seed is public and steers rejection sampling, so it is the same in every trace.
fn generate<K: MlKemParameters, S: Selection>(secrets: &mut Secrets) -> Traced {
    let (seed, mut generate) = (secrets.bytes(), generator::<K, S>([7; 32]).unwrap());
    traced(|| generate(&seed))
}

fn encapsulate<K: MlKemParameters, M: MlKem<K>, const N: usize>(secrets: &mut Secrets) -> Traced {
    let (_, key) = M::key_pair(&secrets.bytes(), &mut { K::PublicKey::ZERO }).unwrap();
    let ms: [_; N] = from_fn(|_| secrets.bytes());
    traced(|| {
        let (mut ciphertexts, mut shared) =
            ([K::Enc::ZERO; N], from_fn::<_, N, _>(|_| Secret::zeroed()));
        M::encapsulate_batch(&[&key; N], &ms, &mut ciphertexts, &mut shared).unwrap();
        ciphertexts[N - 1]
    })
}

/// With the random secrets the first ciphertext is valid. With all zeros its first bit is wrong,
/// and with all ones its last. In a batch, the others are valid exactly when it is not.
fn decapsulate<K: MlKemParameters, M: MlKem<K>, const N: usize>(secrets: &mut Secrets) -> Traced {
    let seed = secrets.bytes();
    let (key, public) = M::key_pair(&seed, &mut { K::PublicKey::ZERO }).unwrap();
    let ciphertexts: [_; N] = from_fn(|i| {
        let mut ciphertext = K::Enc::ZERO;
        let shared = M::encapsulate(&public, &secrets.bytes(), &mut ciphertext).unwrap();
        let valid = matches!(secrets, Secrets::Random(_)) == (i == 0);
        match seed[0] {
            _ if valid => {}
            0 => ciphertext.as_mut()[0] ^= 1,
            _ => ciphertext.as_mut()[K::Enc::LEN - 1] ^= 0x80,
        }
        assert_eq!(M::decapsulate(&key, &ciphertext).unwrap() == shared, valid);
        ciphertext
    });
    traced(|| {
        let mut shared: [_; N] = from_fn(|_| Secret::zeroed());
        M::decapsulate_batch(&key, &ciphertexts.each_ref(), &mut shared).unwrap();
        shared[N - 1].clone()
    })
}

fn compare<S: Selection>(rng: &mut Rng) -> usize {
    [
        compare_set::<MlKem512, Lanes<S>>,
        compare_set::<MlKem768, Lanes<S>>,
        compare_set::<MlKem1024, Lanes<S>>,
    ][rng.usize(..3)](rng)
}

/// A new key and a batch of messages to it, against two libraries.
fn compare_set<K: MlKemParameters, M: MlKem<K>>(rng: &mut Rng) -> usize
where
    RustCrypto: Provider<K, Impl: MlKem<K>>,
    Reference: Provider<K, Impl: MlKem<K>>,
{
    let (count, case) = (rng.usize(1..=12), rng.u64(..));
    let ours = transcript::<K, M>(case, count);
    let first = transcript::<K, <Reference as Provider<K>>::Impl>(case, count);
    let second = transcript::<K, <RustCrypto as Provider<K>>::Impl>(case, count);
    assert!(
        ours == first && ours == second,
        "{}, case {case}, {count} messages",
        K::NAME
    );
    count
}

/// Everything that `M` gives for the random inputs of `case`. Half the ciphertexts are changed.
fn transcript<K: MlKemParameters, M: MlKem<K>>(case: u64, count: usize) -> Vec<u8> {
    let (mut rng, mut seed, mut ms) = (Rng::with_seed(case), [0; 64], vec![[0; 32]; count]);
    rng.fill(&mut seed);
    rng.fill(ms.as_flattened_mut());
    let mut public = K::PublicKey::ZERO;
    let (private, generated) = M::key_pair(&seed, &mut public).unwrap();
    let imported = M::encapsulation_key(&public).unwrap();
    let keys: Vec<_> = (0..count).map(|i| [&imported, &generated][i % 2]).collect();

    let (mut ciphertexts, mut secrets) =
        (vec![K::Enc::ZERO; count], vec![Secret::zeroed(); 2 * count]);
    let (sent, received) = secrets.split_at_mut(count);
    M::encapsulate_batch(&keys, &ms, &mut ciphertexts, sent).unwrap();
    for ciphertext in &mut ciphertexts {
        ciphertext.as_mut()[rng.usize(..K::Enc::LEN)] ^= rng.u8(..) * u8::from(rng.bool());
    }
    M::decapsulate_batch(&private, &Vec::from_iter(&ciphertexts), received).unwrap();

    let mut parts = vec![public.as_ref()];
    parts.extend(ciphertexts.iter().map(AsRef::as_ref));
    parts.extend(secrets.iter().map(AsRef::as_ref));
    parts.concat()
}
