//! `seal_batch` and `open_batch` against the one-by-one calls.

#![cfg(all(feature = "std", feature = "pq", feature = "rustcrypto"))]

use std::collections::HashSet;

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha384, Shake256};
use hpke_kit::kem::{MlKem768, P256, X25519, XWing};
use hpke_kit::{Error, Psk, RustCrypto, Suite, dynamic};

const INFO: &[u8] = b"batch tests";
/// Around the widths of a vector, a thread's share and a chunk.
const SIZES: &[usize] = &[
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 63, 64, 65, 131,
];
const FEW_SIZES: &[usize] = &[0, 3];

/// `enc`, the AAD and the ciphertext.
type Message = (Vec<u8>, Vec<u8>, Vec<u8>);
/// The recipient's public key, the AAD and the plaintext.
type Letter = (Vec<u8>, Vec<u8>, Vec<u8>);

/// One suite in one mode, typed or dynamic, with all keys as bytes.
#[expect(clippy::type_complexity, reason = "aliases would hide the signatures")]
struct Calls {
    /// Gives the private and the public key.
    derive: Box<dyn Fn(u8) -> (Vec<u8>, Vec<u8>)>,
    seal: Box<dyn Fn(&[Letter], Way) -> Vec<Result<Message, Error>>>,
    open: Box<dyn Fn(&[u8], &[Message], Way) -> Vec<Result<Vec<u8>, Error>>>,
}

#[derive(Clone, Copy)]
enum Way {
    Batch,
    OneByOne,
}

/// Typed and dynamic suites have the same words but share no trait. `$call` leads up to one.
macro_rules! calls {
    ($psk:expr, $($call:tt)+) => {{
        let hpke = move || {
            let hpke = $($call)+ with_info(INFO).unwrap();
            if $psk { hpke.with_psk(Psk::new(&[7; 32], b"id").unwrap()).unwrap() } else { hpke }
        };
        Calls {
            derive: Box::new(move |seed| {
                let key = $($call)+ derive_key(&[seed; 66]).unwrap();
                (key.to_bytes().as_ref().to_vec(), key.public_key().as_ref().to_vec())
            }),
            seal: Box::new(move |letters, way| {
                let keys: Vec<_> = letters.iter().map(|(key, ..)| $($call)+ public_key(key).unwrap()).collect();
                let (hpke, items) = (hpke(), keys.iter().zip(letters).map(|(key, (_, aad, pt))| (key, aad, pt)));
                let sealed = match way {
                    Way::Batch => hpke.seal_batch(items),
                    Way::OneByOne => items.map(|(key, aad, pt)| hpke.seal(key, aad, pt)).collect(),
                };
                assert_eq!(sealed.len(), letters.len());
                let results = sealed.into_iter().zip(letters);
                results.map(|(sealed, (_, aad, _))| sealed.map(|(enc, ct)| (enc.as_ref().to_vec(), aad.clone(), ct))).collect()
            }),
            open: Box::new(move |key, messages, way| {
                let (hpke, key) = (hpke(), $($call)+ private_key(key).unwrap());
                let items = messages.iter().map(|(enc, aad, ct)| (enc, aad, ct));
                match way {
                    Way::Batch => hpke.open_batch(&key, items),
                    Way::OneByOne => items.map(|(enc, aad, ct)| hpke.open(&key, enc, aad, ct)).collect(),
                }
            }),
        }
    }};
}

/// A typed suite in Base and PSK modes.
macro_rules! typed {
    ($suite:ty) => {
        [false, true].map(|psk| calls!(psk, <$suite>::))
    };
}

fn dynamic(kem: u16, kdf: u16, aead: u16) -> [Calls; 2] {
    let suite = dynamic::Suite::from_ids(kem, kdf, aead).unwrap();
    [false, true].map(|psk| calls!(psk, suite.))
}

/// Unoptimized ML-KEM is slow, so X-Wing gets one mode of each kind of suite, and fewer sizes.
fn x_wing() -> Vec<Calls> {
    let [base, _] = typed!(Suite<XWing, Shake256, ChaCha20Poly1305>);
    let [_, psk] = dynamic(0x647a, 0x0001, 0x0001);
    vec![base, psk]
}

/// The suites whose batches run on vector lanes with the `simd` feature.
fn on_lanes() -> impl Iterator<Item = Calls> {
    x25519().into_iter().chain(x_wing())
}

fn x25519() -> Vec<Calls> {
    let mut all = Vec::new();
    all.extend(typed!(Suite<X25519, HkdfSha256, Aes128Gcm>));
    all.extend(dynamic(0x0020, 0x0001, 0x0003));
    #[cfg(feature = "simd")]
    {
        #[cfg(not(target_arch = "aarch64"))]
        use hpke_kit::simd::Avx2 as Lanes;
        #[cfg(target_arch = "aarch64")]
        use hpke_kit::simd::Neon as Lanes;
        use hpke_kit::simd::Simd;

        struct Narrow;
        hpke_kit::provide!(Narrow: Simd<RustCrypto, Lanes> => X25519);
        hpke_kit::provide!(Narrow: RustCrypto => HkdfSha256, Aes128Gcm);
        all.extend(typed!(Suite<X25519, HkdfSha256, Aes128Gcm, Narrow>));
    }
    all
}

/// Letter i goes to `recipients[i % recipients.len()]`. The first has no AAD and no plaintext.
fn letters(count: usize, recipients: &[&Vec<u8>]) -> Vec<Letter> {
    (0..count)
        .map(|i| {
            (
                recipients[i % recipients.len()].clone(),
                vec![i as u8; i % 5],
                vec![!i as u8; i],
            )
        })
        .collect()
}

fn plaintexts(letters: &[Letter]) -> Vec<Result<Vec<u8>, Error>> {
    letters.iter().map(|(.., pt)| Ok(pt.clone())).collect()
}

fn seal_all(calls: &Calls, letters: &[Letter], way: Way) -> Vec<Message> {
    (calls.seal)(letters, way)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn check_against_one_by_one(calls: &Calls, sizes: &[usize]) {
    let keys = [1, 2, 3].map(&calls.derive);
    for &size in sizes {
        let mixed = letters(size, &keys.each_ref().map(|(_, public)| public));
        let sealed = seal_all(calls, &mixed, Way::Batch);
        for (first, (private, _)) in keys.iter().enumerate() {
            let own: Vec<_> = sealed
                .iter()
                .skip(first)
                .step_by(keys.len())
                .cloned()
                .collect();
            let expected: Vec<_> = plaintexts(&mixed)
                .into_iter()
                .skip(first)
                .step_by(keys.len())
                .collect();
            assert_eq!(
                (calls.open)(private, &own, Way::OneByOne),
                expected,
                "sealing {size}"
            );
        }

        let (private, public) = &keys[0];
        let letters = letters(size, &[public]);
        let sealed = seal_all(calls, &letters, Way::OneByOne);
        assert_eq!(
            (calls.open)(private, &sealed, Way::Batch),
            plaintexts(&letters),
            "opening {size}"
        );
    }
}

#[test]
fn x25519_and_x_wing_batches_equal_one_by_one_calls_at_every_boundary() {
    for calls in x25519() {
        check_against_one_by_one(&calls, SIZES);
    }
    for calls in x_wing() {
        check_against_one_by_one(&calls, &[0, 1, 9]);
    }
}

#[test]
fn other_typed_batches_equal_one_by_one_calls() {
    let suites = [
        typed!(Suite<P256, HkdfSha256, Aes128Gcm>),
        typed!(Suite<MlKem768, HkdfSha384, Aes256Gcm>),
        typed!(Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>),
    ];
    for calls in suites.iter().flatten() {
        check_against_one_by_one(calls, &[0, 1, 17]);
    }
}

#[test]
fn dynamic_batches_equal_one_by_one_calls_for_every_algorithm() {
    let kems = [
        0x10, 0x11, 0x12, 0x16, 0x20, 0x21, 0x40, 0x41, 0x42, 0x50, 0x51, 0x647a,
    ];
    let kdfs = [0x01, 0x02, 0x03, 0x10, 0x11, 0x12, 0x13];
    for (i, kem) in kems.into_iter().enumerate() {
        for calls in dynamic(kem, kdfs[i % kdfs.len()], 1 + i as u16 % 3) {
            check_against_one_by_one(&calls, FEW_SIZES);
        }
    }
}

#[test]
fn a_batch_sealed_with_a_psk_does_not_open_without_it() {
    for [base, psk] in [
        typed!(Suite<X25519, HkdfSha256, Aes128Gcm>),
        dynamic(0x0020, 0x0001, 0x0001),
    ] {
        let (private, public) = (base.derive)(1);
        let sealed = seal_all(&psk, &letters(9, &[&public]), Way::Batch);
        assert_eq!(
            (base.open)(&private, &sealed, Way::Batch),
            vec![Err(Error::Open); 9]
        );
    }
}

/// Both KEMs end their keys and their `enc` with the X25519 point.
fn make_low_order(bytes: &mut [u8]) {
    *bytes.last_chunk_mut().unwrap() = [0; 32];
}

/// A full vector and a remainder, on every path.
const WITH_REMAINDER: usize = 9;

#[test]
fn a_bad_message_fails_alone_in_every_lane() {
    /// How to spoil a message, and whether an error is the right one for that.
    type Fault = (fn(&mut Message), fn(Error) -> bool);
    let faults: [Fault; 5] = [
        (
            |(enc, ..)| make_low_order(enc),
            |error| error == Error::ZeroSharedSecret,
        ),
        (
            |(enc, ..)| enc.truncate(31),
            |error| matches!(error, Error::Length { actual: 31, .. }),
        ),
        (|(enc, ..)| enc[3] ^= 1, |error| error == Error::Open),
        (|(_, aad, _)| aad.push(0), |error| error == Error::Open),
        (|(.., ct)| ct.truncate(15), |error| error == Error::Open),
    ];
    for calls in on_lanes() {
        let (private, public) = (calls.derive)(1);
        let letters = letters(WITH_REMAINDER, &[&public]);
        let intact = seal_all(&calls, &letters, Way::OneByOne);
        // X-Wing gets the two faults that change what reaches the lanes.
        let kinds = if public.len() == 32 { faults.len() } else { 2 };
        for (spoil, is_right) in &faults[..kinds] {
            for lane in 0..intact.len() {
                let (mut messages, mut expected) = (intact.clone(), plaintexts(&letters));
                spoil(&mut messages[lane]);
                expected[lane] =
                    (calls.open)(&private, &messages[lane..=lane], Way::OneByOne).remove(0);
                assert!(
                    matches!(expected[lane], Err(error) if is_right(error)),
                    "{:?}",
                    expected[lane]
                );
                assert_eq!(
                    (calls.open)(&private, &messages, Way::Batch),
                    expected,
                    "lane {lane}"
                );
            }
        }
    }
}

#[test]
fn a_low_order_recipient_fails_alone_in_every_lane() {
    for calls in on_lanes() {
        let (private, public) = (calls.derive)(1);
        for lane in 0..WITH_REMAINDER {
            let mut letters = letters(WITH_REMAINDER, &[&public]);
            make_low_order(&mut letters[lane].0);
            let mut sealed = (calls.seal)(&letters, Way::Batch);
            assert_eq!(sealed.remove(lane), Err(Error::ZeroSharedSecret));
            letters.remove(lane);
            let others: Vec<_> = sealed.into_iter().map(Result::unwrap).collect();
            assert_eq!(
                (calls.open)(&private, &others, Way::OneByOne),
                plaintexts(&letters),
                "lane {lane}"
            );
        }
    }
}

#[test]
fn results_keep_their_order_across_chunks_and_threads() {
    for calls in [
        &typed!(Suite<X25519, HkdfSha256, Aes128Gcm>)[0],
        &dynamic(0x0020, 0x0001, 0x0001)[0],
    ] {
        let (private, public) = (calls.derive)(1);
        let letters = letters(1100, &[&public]);
        let (mut messages, mut expected) =
            (seal_all(calls, &letters, Way::Batch), plaintexts(&letters));
        for i in (0..letters.len()).step_by(63) {
            make_low_order(&mut messages[i].0);
            expected[i] = Err(Error::ZeroSharedSecret);
        }
        assert_eq!((calls.open)(&private, &messages, Way::Batch), expected);
    }
}

#[test]
fn every_item_has_its_own_ephemeral_key() {
    let mut seen = HashSet::new();
    for calls in on_lanes() {
        let (_, public) = (calls.derive)(1);
        let same = vec![(public, Vec::new(), Vec::new()); 73];
        for (enc, ..) in [
            seal_all(&calls, &same, Way::Batch),
            seal_all(&calls, &same[..9], Way::Batch),
        ]
        .concat()
        {
            // Both halves of X-Wing's `enc` must be fresh.
            assert!(seen.insert(enc.last_chunk::<32>().unwrap().to_vec()));
            assert!(enc.len() == 32 || seen.insert(enc[..32].to_vec()));
        }
    }
}

#[test]
fn the_default_provider_uses_lanes_exactly_with_the_simd_feature() {
    let x25519 = Suite::<X25519, HkdfSha256, Aes128Gcm>::libraries().kem;
    let x_wing = Suite::<XWing, HkdfSha256, Aes128Gcm>::libraries().kem;
    for libraries in [x25519, x_wing] {
        let wrapped = libraries.iter().any(|name| name.starts_with("simd over "));
        assert_eq!(wrapped, cfg!(feature = "simd"), "{libraries:?}");
    }
}
