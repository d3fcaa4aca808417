//! Each format gives the bytes that OpenSSL prints, and is written as the fixtures have it.

use hpke_kit::dynamic::{Kem, PrivateKey, PublicKey};
use hpke_kit::{Error, Field, KeyFileError};

use crate::fixtures::{Key, der};

#[test]
fn reads_pem_and_der() {
    for key in Key::with_der() {
        let (private, public): (&[&str], &[&str]) = match key.name.as_str() {
            "p256" => (
                &[
                    "pem",
                    "sec1.pem",
                    "compressed.sec1.pem",
                    "no-public.sec1.pem",
                ],
                &["pub.pem", "compressed.pub.pem", "hybrid.pub.pem"],
            ),
            "x25519" | "x448" => (&["pem", "java11.pem"], &["pub.pem", "java11.pub.pem"]),
            "mlkem768" => (&["pem", "both.pem", "octets.pem", "bare.pem"], &["pub.pem"]),
            _ if key.is_weierstrass() => (&["pem", "sec1.pem"], &["pub.pem", "compressed.pub.pem"]),
            _ if key.is_ml_kem() => (&["pem", "both.pem"], &["pub.pem"]),
            _ => (&["pem"], &["pub.pem"]),
        };
        for form in private {
            key.assert_private(PrivateKey::from_pem(key.text(form).as_bytes()), form);
            key.assert_private(PrivateKey::from_der(&key.der(form)), form);
        }
        for form in public {
            key.assert_public(PublicKey::from_pem(key.text(form).as_bytes()), form);
            key.assert_public(PublicKey::from_der(&key.der(form)), form);
        }
    }
}

#[test]
fn writes_pem_and_der_byte_for_byte() {
    for key in Key::with_der() {
        let pem = key.text("pem");
        let private = PrivateKey::from_pem(pem.as_bytes()).unwrap();
        assert_eq!(*private.to_pem().unwrap(), pem);
        assert_eq!(*private.to_der().unwrap(), der(&pem));
        assert_eq!(private.public_key().to_pem().unwrap(), key.text("pub.pem"));
        assert_eq!(private.public_key().to_der().unwrap(), key.der("pub.pem"));
    }
}

#[test]
fn reads_and_writes_jwk() {
    for key in Key::all() {
        let (private, public) = (key.text("jwk"), key.text("pub.jwk"));
        key.assert_private(PrivateKey::from_jwk(private.as_bytes()), "jwk");
        key.assert_public(PublicKey::from_jwk(public.as_bytes()), "pub.jwk");

        let read = Kem::from_id(key.kem_id)
            .unwrap()
            .private_key(&key.private)
            .unwrap();
        assert_eq!(*read.to_jwk().unwrap(), private);
        assert_eq!(read.public_key().to_jwk().unwrap(), public);
    }
}

#[test]
fn a_written_private_key_is_not_shown_by_debug() {
    let key = PrivateKey::from_der(&Key::named("x25519").der("pem")).unwrap();
    let shown = format!("{:?}{:?}{:?}", key.to_pem(), key.to_der(), key.to_jwk());
    assert_eq!(shown, "Ok(Zeroizing { .. })".repeat(3));
}

#[test]
fn a_compressed_point_and_its_negation_differ_in_the_parity_of_y() {
    for key in Key::all().iter().filter(|key| key.is_weierstrass()) {
        let x_len = key.private.len();
        let mut negated = key.der("compressed.pub.pem");
        let tag = negated.len() - x_len - 1;
        negated[tag] ^= 1;
        let negated = PublicKey::from_der(&negated).unwrap();
        assert_eq!(negated.as_ref()[..=x_len], key.public[..=x_len]);
        assert_ne!(negated.as_ref()[2 * x_len] & 1, key.public[2 * x_len] & 1);
    }
}

#[test]
fn reads_a_bare_point_in_each_of_sec1s_forms() {
    for key in Key::all() {
        let (kem_id, len) = (key.kem_id, key.private.len());
        let kem = Kem::from_id(kem_id).unwrap();
        let read = |point: &[u8]| PublicKey::from_sec1(kem, point);
        if !key.is_weierstrass() {
            assert_eq!(
                read(&key.public),
                Err(KeyFileError::NoEncoding { kem_id }.into())
            );
            continue;
        }
        let parity = key.public[2 * len] & 1;
        let compressed = [&[2 + parity], &key.public[1..=len]].concat();
        key.assert_public(read(&compressed), "compressed");
        key.assert_public(read(&key.public), "uncompressed");
        key.assert_public(read(&[&[6 + parity], &key.public[1..]].concat()), "hybrid");
        assert!(kem.public_key(&compressed).is_err());

        let short = Error::Length {
            field: Field::PublicKey,
            expected: len + 1,
            actual: len,
        };
        assert_eq!(read(&compressed[..len]), Err(short));
        assert_eq!(
            read(&[vec![2], vec![0xff; len]].concat()),
            Err(Error::InvalidPublicKey)
        );
        assert!(read(&[]).is_err() && read(&[0]).is_err());
    }
}
