//! Loads the fixtures, and takes them apart.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use hpke_kit::Error;
use hpke_kit::dynamic::{PrivateKey, PublicKey};

/// A key's raw bytes, as OpenSSL prints them.
pub(crate) struct Key {
    pub(crate) name: String,
    pub(crate) kem_id: u16,
    pub(crate) private: Vec<u8>,
    pub(crate) public: Vec<u8>,
}

impl Key {
    /// The keys of every KEM that the enabled features provide.
    pub(crate) fn all() -> Vec<Self> {
        let parse = |line: &str| {
            let words: Vec<_> = line.split(' ').collect();
            Self {
                name: words[0].to_owned(),
                kem_id: u16::from_str_radix(words[1], 16).unwrap(),
                private: hex(words[2]),
                public: hex(words[3]),
            }
        };
        let mut keys: Vec<_> = (text("raw.txt") + &text("raw.hybrids.txt"))
            .lines()
            .map(parse)
            .collect();
        assert_eq!(keys.len(), 12);
        keys.retain(|key| match key.name.as_str() {
            "x448" | "secp256k1" => cfg!(feature = "rustcrypto"),
            _ => cfg!(feature = "pq") || key.kem_id < 0x0040,
        });
        keys
    }

    /// Those of them that have PEM and DER files.
    pub(crate) fn with_der() -> impl Iterator<Item = Self> {
        Self::all()
            .into_iter()
            .filter(|key| !matches!(key.kem_id, 0x0050 | 0x0051))
    }

    pub(crate) fn named(name: &str) -> Self {
        Self::all()
            .into_iter()
            .find(|key| key.name == name)
            .unwrap()
    }

    pub(crate) fn is_weierstrass(&self) -> bool {
        self.kem_id < 0x0020
    }

    pub(crate) fn is_ml_kem(&self) -> bool {
        (0x0040..=0x0042).contains(&self.kem_id)
    }

    pub(crate) fn text(&self, suffix: &str) -> String {
        text(&format!("{}.{suffix}", self.name))
    }

    pub(crate) fn der(&self, suffix: &str) -> Vec<u8> {
        der(&self.text(suffix))
    }

    #[track_caller]
    pub(crate) fn assert_private(&self, read: Result<PrivateKey, Error>, case: &str) {
        let key = read.unwrap_or_else(|error| panic!("{}, {case}: {error}", self.name));
        assert_eq!(
            key.to_bytes().as_ref(),
            self.private,
            "{}, {case}",
            self.name
        );
        self.assert_public(Ok(key.public_key().clone()), case);
    }

    #[track_caller]
    pub(crate) fn assert_public(&self, read: Result<PublicKey, Error>, case: &str) {
        let key = read.unwrap_or_else(|error| panic!("{}, {case}: {error}", self.name));
        assert_eq!(key.kem_id(), self.kem_id, "{}, {case}", self.name);
        assert_eq!(key.as_ref(), self.public, "{}, {case}", self.name);
    }
}

pub(crate) fn bytes(name: &str) -> Vec<u8> {
    let path = format!(
        "{}/tests/fixtures/key_files/{name}",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::read(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

pub(crate) fn text(name: &str) -> String {
    String::from_utf8(bytes(name)).unwrap()
}

/// The contents of the last block of a tidy PEM file.
pub(crate) fn der(pem: &str) -> Vec<u8> {
    let block = pem.rsplit("-----BEGIN").next().unwrap();
    let body: String = block.lines().filter(|line| !line.ends_with('-')).collect();
    Base64::decode_vec(&body).unwrap()
}

/// A DER value of fewer than 256 bytes.
pub(crate) fn tlv(tag: u8, contents: &[&[u8]]) -> Vec<u8> {
    let contents = contents.concat();
    match u8::try_from(contents.len()).unwrap() {
        len @ ..0x80 => [vec![tag, len], contents].concat(),
        len => [vec![tag, 0x81, len], contents].concat(),
    }
}

/// An X25519 key in PKCS#8 version 2, which carries the public half.
pub(crate) fn x25519_pkcs8_v2(private: &[u8], public: &[u8]) -> Vec<u8> {
    let private = tlv(0x04, &[&tlv(0x04, &[private])]);
    tlv(
        0x30,
        &[
            &hex("020101300506032b656e"),
            &private,
            &tlv(0x81, &[&[0], public]),
        ],
    )
}

pub(crate) fn base64url(bytes: &[u8]) -> String {
    Base64UrlUnpadded::encode_string(bytes)
}

pub(crate) fn hex(digits: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}
