//! The `serde` feature, through JSON and CBOR. The forms here are stored, so they never change.

use std::fmt::Debug;

use ciborium::Value;
use hpke_kit::dynamic::{self, Aead, Kdf, Kem, Suite};
use hpke_kit::kem::{P256, X25519};
use hpke_kit::{Enc, ExposedKey, PrivateKey, PublicKey};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// `value` is written as `text` and as `bytes`, and comes back from both.
#[track_caller]
fn assert_forms<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    value: &T,
    text: &str,
    bytes: &[u8],
) {
    assert_eq!(serde_json::to_value(value).unwrap(), text);
    assert_eq!(
        &serde_json::from_str::<T>(&format!("{text:?}")).unwrap(),
        value
    );
    assert_eq!(&serde_json::from_value::<T>(text.into()).unwrap(), value);
    assert_eq!(Value::serialized(value).unwrap(), Value::from(bytes));
    assert_eq!(&Value::from(bytes).deserialized::<T>().unwrap(), value);
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(text: &str, bytes: &[u8], cause: &str) {
    let from_text = serde_json::from_value::<T>(text.into()).unwrap_err();
    let from_bytes = Value::from(bytes).deserialized::<T>().unwrap_err();
    for error in [from_text.to_string(), from_bytes.to_string()] {
        assert!(error.contains(cause) && !error.contains("abab"), "{error}");
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn suites_and_algorithms_are_their_names_or_ids() {
    let suite = Suite::from_ids(0x647a, 1, 3).unwrap();
    assert_forms(
        &suite,
        "X-Wing/HKDF-SHA256/ChaCha20Poly1305",
        &[0x64, 0x7a, 0, 1, 0, 3],
    );
    assert_forms(&suite.kem(), "X-Wing", &[0x64, 0x7a]);
    assert_forms(&suite.kdf(), "HKDF-SHA256", &[0, 1]);
    assert_forms(&suite.aead(), "ChaCha20Poly1305", &[0, 3]);
    assert_refused::<Kdf>("0x0004", &[0, 4], "unknown KDF id 0x0004");
    assert_refused::<Aead>("AES", &[0, 9], "unknown");
    for len in [0, 4, 5, 7] {
        assert!(
            Value::from(&[0, 0x20, 0, 1, 0, 1, 0][..len])
                .deserialized::<Suite>()
                .is_err()
        );
    }
}

#[test]
fn runtime_keys_carry_their_kem() {
    for kem in Kem::enabled() {
        let key = kem.derive_key(&[1; 66]).unwrap();
        let forms = |bytes: &[u8]| {
            (
                format!("{kem}:{}", hex(bytes)),
                [&kem.id().to_be_bytes(), bytes].concat(),
            )
        };
        let (text, bytes) = forms(key.public_key().as_ref());
        assert_forms(key.public_key(), &text, &bytes);
        let (enc, _) = Suite::from_ids(kem.id(), 1, 1)
            .unwrap()
            .encap(key.public_key())
            .unwrap();
        assert_forms(&enc, &hex(&enc), &enc);
        let (text, bytes) = forms(&key.to_bytes());
        assert_forms(&ExposedKey(key), &text, &bytes);
    }
    assert_refused::<dynamic::PublicKey>("X25519:abab", &[0, 0x20, 1], "wrong length");
    assert_refused::<ExposedKey<dynamic::PrivateKey>>("abab", &[0], "expected a KEM's");
    assert_refused::<dynamic::Enc>("abab", &[], "length");
}

#[test]
fn typed_keys_are_their_bytes() {
    let text = "ab".repeat(32);
    let key: ExposedKey<PrivateKey<X25519>> =
        serde_json::from_value(text.to_uppercase().into()).unwrap();
    assert_forms(&key, &text, &[0xab; 32]);
    let public = key.0.public_key();
    assert_forms(public, &hex(public.as_ref()), public.as_ref());
    let enc: Enc<X25519> = serde_json::from_value(text.clone().into()).unwrap();
    assert_forms(&enc, &text, &[0xab; 32]);

    assert_refused::<Enc<P256>>(&text, &[0xab; 32], "32 bytes, expected 65");
    assert_refused::<PublicKey<P256>>(&"04".repeat(65), &[4; 65], "invalid public key");
    assert_refused::<ExposedKey<PrivateKey<P256>>>(
        &"ff".repeat(32),
        &[0xff; 32],
        "invalid private key",
    );
    for damaged in [&text[1..], "ababzz"] {
        let error = serde_json::from_value::<ExposedKey<PrivateKey<X25519>>>(damaged.into());
        assert_eq!(
            error.unwrap_err().to_string(),
            "expected hex digits, two to a byte"
        );
    }
}
