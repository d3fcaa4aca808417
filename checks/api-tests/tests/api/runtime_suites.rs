//! Ids, names and keys of runtime suites.

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::dynamic::{self, Aead, Kdf, Kem, Suite};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::{P256, Secp256k1};
use hpke_kit::{AlgorithmKind, Error, PrivateKey, PublicKey, RustCrypto};

use crate::support::*;

#[test]
fn every_suite_round_trips_through_its_ids_and_its_name() {
    let mut count = 0;
    for (kem, kdf) in Kem::enabled().flat_map(|kem| Kdf::enabled().map(move |kdf| (kem, kdf))) {
        for suite in Aead::enabled().map(|aead| Suite::new(kem, kdf, aead)) {
            assert_eq!(
                Suite::from_ids(suite.kem_id(), suite.kdf_id(), suite.aead_id()),
                Ok(suite)
            );
            assert_eq!(suite.to_string().parse(), Ok(suite));
            count += 1;
        }
    }
    assert_eq!(count, 336);
}

#[test]
fn predicates_single_out_the_right_algorithms() {
    let auth: Vec<_> = Kem::enabled()
        .filter(|kem| kem.supports_auth())
        .map(Kem::id)
        .collect();
    assert_eq!(auth, [0x20, 0x10, 0x11, 0x12, 0x16, 0x21]);
    assert!(
        Kdf::enabled()
            .filter(|kdf| kdf.is_two_stage())
            .map(Kdf::id)
            .eq(1..=3)
    );
    assert!(
        Aead::enabled()
            .filter(|aead| aead.is_export_only())
            .map(Aead::id)
            .eq([0xFFFF])
    );
}

#[test]
fn the_standards_names_and_ids_parse() {
    let id = |name: &str| name.parse().map(Kem::id);
    for (name, expected) in [
        ("DHKEM(P-256, HKDF-SHA256)", 0x10),
        ("dhkem(p-384,hkdf-sha384)", 0x11),
        ("DHKEM_P521_HKDF_SHA512", 0x12),
        ("DHKEM(secp256k1, HKDF-SHA256)", 0x16),
        ("DHKEM(X25519, HKDF-SHA256)", 0x20),
        ("DHKEM(X448, HKDF-SHA512)", 0x21),
        ("mlkem768-x25519", 0x647a),
        (" 0x0020\n", 0x20),
        ("0X647A", 0x647a),
        ("32", 0x20),
    ] {
        assert_eq!(id(name), Ok(expected), "{name}");
    }
    let kind = AlgorithmKind::Kem;
    // TLS's X25519MLKEM768 is another construction, and 0016 could be P-256 or secp256k1.
    for name in [
        "DHKEM(X25519, HKDF-SHA512)",
        "X25519MLKEM768",
        "0016",
        "0x",
        "0x+20",
        "0x10020",
    ] {
        assert_eq!(id(name), Err(Error::UnknownName { kind }), "{name}");
    }
    assert_eq!(id("0x004d"), Err(Error::UnknownId { kind, id: 0x4d }));

    for names in [
        "DHKEM(X25519, HKDF-SHA256), HKDF-SHA256, Export-Only AEAD",
        "DHKEM(X25519, HKDF-SHA256)/1/0xFFFF",
    ] {
        assert_eq!(names.parse(), Suite::from_ids(0x20, 1, 0xffff));
    }
}

#[test]
fn an_unknown_names_error_lists_the_known_ones() {
    fn check<T: std::str::FromStr<Err = Error>>(names: impl Iterator<Item = &'static str>) {
        let message = "?".parse::<T>().err().unwrap().to_string();
        let (_, list) = message.split_once("; give ").unwrap();
        let listed: Vec<_> = list
            .split(", ")
            .take_while(|name| !name.contains(' '))
            .collect();
        assert!(
            listed.iter().all(|name| name.parse::<T>().is_ok()),
            "{message}"
        );
        names.for_each(|name| assert!(listed.contains(&name), "{name}: {message}"));
    }
    check::<Kem>(Kem::enabled().map(Kem::name));
    check::<Kdf>(Kdf::enabled().map(Kdf::name));
    check::<Aead>(Aead::enabled().map(Aead::name));
}

#[test]
fn names_forgive_case_and_separators_only() {
    assert_eq!(
        "xwing / hkdf_sha256 / chacha20-poly1305".parse(),
        Suite::from_ids(0x647a, 1, 3)
    );
    let unknown = |kind| Err(Error::UnknownName { kind });
    assert_eq!("".parse::<Suite>(), unknown(AlgorithmKind::Kem));
    assert_eq!(
        "X25519/SHA256/AES-128-GCM".parse::<Suite>(),
        unknown(AlgorithmKind::Kdf)
    );
    assert_eq!(
        "X25519/SHAKE128".parse::<Suite>(),
        unknown(AlgorithmKind::Aead)
    );
    assert_eq!(
        "X25519/SHAKE128/AES-128-GCM/x".parse::<Suite>(),
        unknown(AlgorithmKind::Aead)
    );
    assert_eq!(
        Suite::from_ids(0x20, 4, 1).unwrap_err().to_string(),
        "unknown KDF id 0x0004"
    );
    assert_eq!(
        Suite::from_ids(0x20, 1, 0).unwrap_err().to_string(),
        "unknown AEAD id 0x0000"
    );
}

#[test]
fn a_key_of_another_kem_is_never_reinterpreted() {
    // These two KEMs have the same lengths, and nearly the same range of scalars.
    let (suite, other) = (
        Suite::from_ids(0x10, 1, 1).unwrap(),
        Suite::from_ids(0x16, 1, 1).unwrap(),
    );
    let (own, foreign) = (suite.generate_key().unwrap(), other.generate_key().unwrap());
    let hpke = suite.with_info(b"").unwrap();
    let (enc, ciphertext) = hpke.seal(own.public_key(), b"", b"").unwrap();
    let mut batch = hpke.seal_batch([
        (foreign.public_key(), b"", b""),
        (own.public_key(), b"", b""),
    ]);
    assert!(batch.pop().unwrap().is_ok());
    let errors = [
        batch.remove(0).err(),
        hpke.sender(foreign.public_key()).err(),
        hpke.receiver(&foreign, &enc).err(),
        hpke.auth_sender(own.public_key(), &foreign).err(),
        hpke.auth_receiver(&own, &enc, foreign.public_key()).err(),
        hpke.open_batch(&foreign, [(&enc, b"", &ciphertext)])
            .remove(0)
            .err(),
        PrivateKey::<P256>::try_from(&foreign).err(),
        PublicKey::<P256>::try_from(foreign.public_key()).err(),
    ];
    assert_eq!(
        errors,
        [Some(Error::KemMismatch {
            expected: 0x10,
            actual: 0x16
        }); 8]
    );
    assert_eq!(
        *PrivateKey::<Secp256k1>::try_from(&foreign)
            .unwrap()
            .to_bytes(),
        *foreign.to_bytes()
    );
}

#[test]
fn keys_move_between_providers_and_to_typed_suites() {
    type Typed = hpke_kit::Suite<P256, HkdfSha256, Aes128Gcm, RustCrypto>;
    let key = dynamic::PrivateKey::from(Typed::generate_key().unwrap());
    let hpke = Suite::from_ids(0x10, 1, 1).unwrap().with_info(b"").unwrap();
    let (enc, ciphertext) = hpke.seal(key.public_key(), b"", b"hi").unwrap();
    assert_eq!(hpke.open(&key, &enc, b"", &ciphertext).unwrap(), b"hi");
    assert_eq!(
        Typed::with_info(b"")
            .unwrap()
            .open(&key.try_into().unwrap(), &enc, b"", &ciphertext)
            .unwrap(),
        b"hi"
    );
}

#[test]
fn what_a_suite_lacks_is_an_error() {
    for suite in each_send_only_kem() {
        assert_eq!(suite.generate_key().err(), Some(Error::SendOnly));
    }
    for suite in each_xof() {
        assert_eq!(suite.extract(b"", b"").err(), Some(Error::OneStageKdf));
        assert_eq!(
            suite.expand(&[0; 64], b"", &mut []),
            Err(Error::OneStageKdf)
        );
    }
    for suite in each_kem_of(&[0x41, 0x647a]) {
        let key = suite.generate_key().unwrap();
        let result = suite.decap_from_dh(key.public_key(), &vec![0; suite.enc_len()], &[1; 32]);
        assert_eq!(
            result.err(),
            Some(Error::NotDhKem {
                kem_id: suite.kem_id()
            })
        );
    }
}
