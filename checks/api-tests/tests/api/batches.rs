//! What the conformance kit cannot see of batches and their neighbours: the typed calls, and errors
//! that only a runtime suite can give.

use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305, ExportOnly};
use hpke_kit::kdf::{HkdfSha256, HkdfSha512, Shake256};
use hpke_kit::kem::{MlKem768X25519, P256, X25519};
use hpke_kit::{AwsLc, Error, Field, RustCrypto, Suite, dynamic};

use crate::support::*;

type App = Suite<X25519, HkdfSha256, Aes128Gcm>;

/// An iterator whose `size_hint` is false.
struct Claiming<I>(usize, I);

impl<I: Iterator> Iterator for Claiming<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.1.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0, None)
    }
}

#[test]
fn a_false_size_hint_costs_little() {
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    for claim in [0, 1_000_000_000, usize::MAX] {
        let items = std::iter::repeat_n((key.public_key(), b"", b"hi"), 100);
        let sealed = hpke.seal_batch(Claiming(claim, items));
        let encs = sealed.iter().flatten().map(|(enc, _)| enc);
        let receivers = hpke.receiver_batch(&key, Claiming(claim, encs));
        assert_eq!(receivers.iter().flatten().count(), 100);
        assert!(sealed.capacity().max(receivers.capacity()) <= 1600);
    }
}

#[test]
fn one_batch_of_secrets_serves_several_suites() {
    type Other = Suite<X25519, Shake256, ChaCha20Poly1305>;
    let key = App::generate_key().unwrap();
    let [first, second] = App::encap_batch([key.public_key(); 2]).try_into().unwrap();
    let ((first_enc, first), (second_enc, second)) = (first.unwrap(), second.unwrap());
    assert_eq!(format!("{first:?}"), "SenderSecret(..)");
    let secrets = App::decap_batch(&key, [&first_enc, &second_enc]);
    assert_eq!(**secrets[0].as_ref().unwrap(), *first.as_ref());

    let other = Other::with_info(b"other").unwrap();
    let mut sender = other.sender_from_secret(second).unwrap();
    let ciphertext = sender.seal(b"", b"hi").unwrap();
    assert_eq!(
        other.open(&key, &second_enc, b"", &ciphertext).unwrap(),
        b"hi"
    );
    assert_eq!(Vec::from(second_enc.clone()), *second_enc);
}

#[test]
fn a_runtime_suite_refuses_what_would_not_compile() {
    let suite = dynamic::Suite::of::<App>();
    let x_wing = dynamic::Suite::of::<Suite<MlKem768X25519, HkdfSha512, ExportOnly>>();
    let (key, other) = (
        suite.kem().generate_key().unwrap(),
        x_wing.generate_key().unwrap(),
    );
    let mismatch = Error::KemMismatch {
        expected: 0x20,
        actual: 0x647a,
    };

    let hpke = suite.with_info(b"").unwrap();
    let (enc, secret) = x_wing.encap_batch([other.public_key()]).remove(0).unwrap();
    assert_eq!(hpke.sender_from_secret(secret).err(), Some(mismatch));
    let senders = hpke.sender_batch([other.public_key(), key.public_key()]);
    assert!(matches!(senders[..], [Err(error), Ok(_)] if error == mismatch));
    assert_eq!(suite.decap_batch(&other, [[9; 32]]), [Err(mismatch)]);

    let no_auth = Some(Error::AuthUnsupported { kem_id: 0x647a });
    let (public, hpke) = (other.public_key(), x_wing.with_info(b"").unwrap());
    assert_eq!(hpke.auth_receiver_from_secret(&[1; 32]).err(), no_auth);
    assert_eq!(
        x_wing
            .auth_decap_from_dh(public, &enc, public, &[1; 32], &[1; 32])
            .err(),
        no_auth
    );
    assert_eq!(x_wing.aead_sender(b"", b"").err(), Some(Error::ExportOnly));
    assert_eq!(
        hpke.seal_combined(public, b"", b"").err(),
        Some(Error::ExportOnly)
    );
}

#[test]
fn bad_lengths_and_results_name_their_cause() {
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let length = |field, expected, actual| {
        Some(Error::Length {
            field,
            expected,
            actual,
        })
    };
    let message = hpke.seal_combined(key.public_key(), b"", b"").unwrap();
    assert_eq!(hpke.open_combined(&key, b"", &message), Ok(vec![]));
    assert_eq!(
        hpke.open_combined(&key, b"", &message[..47]),
        Err(Error::Open)
    );
    assert_eq!(
        hpke.open_combined(&key, b"", &message[..31]).err(),
        length(Field::Enc, 32, 31)
    );
    assert_eq!(
        App::aead_sender(&[1; 15], &[2; 12]).err(),
        length(Field::AeadKey, 16, 15)
    );
    assert_eq!(
        App::aead_receiver(&[1; 16], &[2; 13]).err(),
        length(Field::Nonce, 12, 13)
    );

    let (public, enc) = (key.public_key(), &message[..32]);
    for (bad, error) in [
        (&[0; 32][..], Some(Error::ZeroSharedSecret)),
        (&[1; 33], length(Field::Dh, 32, 33)),
    ] {
        assert_eq!(
            App::auth_decap_from_dh(public, enc, public, bad, &[1; 32]).err(),
            error
        );
        assert_eq!(
            App::auth_decap_from_dh(public, enc, public, &[1; 32], bad).err(),
            error
        );
    }
}

#[test]
fn a_private_keys_clone_outlives_it() {
    for suite in each_kem() {
        let key = suite.generate_key().unwrap().clone();
        let (enc, secret) = suite.encap(key.public_key()).unwrap();
        assert_eq!(suite.decap(&key, &enc).unwrap(), secret);
    }

    type Pure = Suite<P256, HkdfSha256, Aes128Gcm, RustCrypto>;
    let key = Pure::generate_key().unwrap().clone();
    let (enc, secret) = Pure::encap(key.public_key()).unwrap();
    assert_eq!(Pure::decap(&key, &enc).unwrap(), secret);
    let key = Suite::<X25519, HkdfSha256, Aes128Gcm, AwsLc>::generate_key().unwrap();
    assert_eq!(key.clone(), key);
}
