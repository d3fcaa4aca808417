//! Any bytes as a key, `enc` or ciphertext give a value or an `Error`, and the same on every provider.

use std::cell::Cell;
use std::fmt::Debug;

use hpke_kit::Error;
use hpke_kit::dynamic::{Aead, Kem, Suite};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::providers;
use crate::support::Counter;

/// Random bytes rarely get past the first check, so most inputs are `valid` with a few edits.
fn near(valid: &[u8]) -> impl Strategy<Value = Vec<u8>> + use<> {
    let len = valid.len();
    let (edited, resized) = (valid.to_vec(), valid.to_vec());
    // A hybrid's point is a small part of it, at the end.
    let position = prop_oneof![0..len, len.saturating_sub(100)..len];
    prop_oneof![
        1 => vec(any::<u8>(), 0..200),
        1 => vec(any::<u8>(), len),
        1 => prop_oneof![Just(0), Just(0xff), any::<u8>()].prop_map(move |byte| vec![byte; len]),
        1 => any::<Index>().prop_map(move |index| {
            resized.iter().copied().cycle().take(index.index(2 * len)).collect()
        }),
        4 => vec((position, any::<u8>()), 0..3).prop_map(move |edits| {
            let mut bytes = edited.clone();
            for (at, byte) in edits {
                bytes[at] = byte;
            }
            bytes
        }),
    ]
}

/// Requires that all of `suites`, which are one suite on several providers, answer alike.
fn agree<T: PartialEq + Debug>(
    suites: &[Suite],
    valid: &[u8],
    call: impl Fn(Suite, &[u8]) -> Result<T, Error>,
) {
    assert!(suites.len() > 1, "there is nothing to compare");
    let mut runner = TestRunner::new(Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(9180),
        failure_persistence: None,
        ..Config::default()
    });
    let (accepted, refused) = (Cell::new(false), Cell::new(false));
    let result = runner.run(&near(valid), |bytes| {
        let expected = call(suites[0], &bytes);
        if expected.is_ok() {
            &accepted
        } else {
            &refused
        }
        .set(true);
        for &suite in &suites[1..] {
            prop_assert_eq!(&call(suite, &bytes), &expected, "{}", suite.libraries());
        }
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{}: {error}", suites[0]));
    assert!(
        accepted.get() && refused.get(),
        "{}: the inputs are one-sided",
        suites[0]
    );
}

/// The suite on each provider that has it. The first is RustCrypto's.
fn everywhere(kem_id: u16, aead_id: u16) -> Vec<Suite> {
    let providers = providers::all().into_iter();
    providers
        .filter_map(|provider| provider.suite(kem_id, 0x0001, aead_id))
        .collect()
}

fn receiving(kem: Kem) -> Vec<Suite> {
    let mut suites = everywhere(kem.id(), 0x0003);
    suites.retain(|suite| suite.derive_key(b"").err() != Some(Error::SendOnly));
    suites
}

#[test]
fn as_a_public_key() {
    for kem in Kem::enabled() {
        let suites = everywhere(kem.id(), 0x0003);
        let key = suites[0].derive_key(b"recipient").unwrap();
        agree(&suites, key.public_key().as_ref(), |suite, bytes| {
            let key = suite.public_key(bytes)?;
            Ok((key.as_ref().to_vec(), suite.encap(&key).err()))
        });
        agree(
            &receiving(kem),
            key.public_key().as_ref(),
            |suite, bytes| {
                let (enc, secret) =
                    suite.encap_with_rng(&suite.public_key(bytes)?, &mut Counter(0))?;
                Ok((enc, secret.to_vec()))
            },
        );
    }
}

#[test]
fn as_a_private_key() {
    for suites in Kem::enabled().map(receiving) {
        let key = suites[0].derive_key(b"recipient").unwrap();
        agree(&suites, &key.to_bytes(), |suite, bytes| {
            let key = suite.private_key(bytes)?;
            Ok((key.to_bytes().to_vec(), key.public_key().as_ref().to_vec()))
        });
    }
}

#[test]
fn as_enc() {
    for suites in Kem::enabled().map(receiving) {
        let key = suites[0].derive_key(b"recipient").unwrap();
        let (enc, _) = suites[0]
            .encap_with_rng(key.public_key(), &mut Counter(0))
            .unwrap();
        agree(&suites, &enc, |suite, bytes| {
            Ok(suite.decap(&key, bytes)?.to_vec())
        });
    }
}

#[test]
fn as_a_ciphertext() {
    for aead in Aead::enabled().filter(|aead| !aead.is_export_only()) {
        let suites = everywhere(0x0020, aead.id());
        let key = suites[0].derive_key(b"recipient").unwrap();
        let hpke = suites[0].with_info(b"").unwrap();
        let (enc, mut sender) = hpke
            .sender_with_rng(key.public_key(), &mut Counter(0))
            .unwrap();
        let secret = suites[0].decap(&key, &enc).unwrap();
        agree(
            &suites,
            &sender.seal(b"", &[7; 70]).unwrap(),
            |suite, bytes| {
                let mut receiver = suite.with_info(b"")?.receiver_from_secret(&secret)?;
                let (body, tag) = bytes.split_at(bytes.len().saturating_sub(16));
                let mut buffer = body.to_vec();
                let in_place = receiver.open_in_place_at(0, b"", &mut buffer, tag);
                let opened = receiver.open(b"", bytes);
                assert_eq!(in_place.map(|()| buffer), opened);
                opened
            },
        );
    }
}
