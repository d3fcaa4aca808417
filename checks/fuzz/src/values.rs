//! Any text or bytes as a name, a `serde` form or a bare point: what is read is written and read
//! again unchanged, and a private key that is written is no public one.

use std::fmt::Debug;

use hpke_kit::ExposedKey;
use hpke_kit::dynamic::{Aead, Enc, Kdf, Kem, PrivateKey, PublicKey, Suite};
use hpke_kit::kem::{P256, X25519};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::input::Input;

const READERS: [fn(&[u8]); 10] = [
    |data| _ = read::<Suite>(data),
    |data| _ = read::<Kem>(data),
    |data| _ = read::<Kdf>(data),
    |data| _ = read::<Aead>(data),
    |data| _ = read::<Enc>(data),
    |data| _ = read::<PublicKey>(data),
    |data| _ = read::<hpke_kit::PublicKey<P256>>(data),
    private_key::<PrivateKey, PublicKey>,
    private_key::<hpke_kit::PrivateKey<X25519>, hpke_kit::PublicKey<X25519>>,
    bare_point,
];

trait Value: Serialize + DeserializeOwned + PartialEq + Debug {}

impl<T: Serialize + DeserializeOwned + PartialEq + Debug> Value for T {}

pub fn check(data: &[u8]) {
    let mut input = Input(data);
    input.pick(&READERS)(input.0);
}

/// What `data` gives as a string in a text format, and as bytes in a binary one.
fn parse<T: Value>(data: &[u8]) -> [Option<T>; 2] {
    let text = str::from_utf8(data).ok();
    let mut binary = Vec::new();
    ciborium::into_writer(&ciborium::Value::from(data), &mut binary).unwrap();
    [
        text.and_then(|text| serde_json::from_value(text.into()).ok()),
        ciborium::from_reader(&binary[..]).ok(),
    ]
}

/// That string and those bytes.
fn forms(value: &impl Serialize) -> [Vec<u8>; 2] {
    let text = serde_json::to_value(value).unwrap();
    let binary = ciborium::Value::serialized(value).unwrap();
    [text.as_str().unwrap().into(), binary.into_bytes().unwrap()]
}

fn read<T: Value>(data: &[u8]) -> Vec<T> {
    let values = Vec::from_iter(parse::<T>(data).into_iter().flatten());
    for value in &values {
        for (format, form) in forms(value).iter().enumerate() {
            assert_eq!(parse::<T>(form)[format].as_ref(), Some(value));
        }
    }
    values
}

fn private_key<Private, Public: Value>(data: &[u8])
where
    ExposedKey<Private>: Value,
{
    for form in read::<ExposedKey<Private>>(data).iter().flat_map(forms) {
        assert_eq!(parse::<Public>(&form), [None, None]);
    }
}

fn bare_point(data: &[u8]) {
    for kem in Kem::enabled() {
        if let Ok(key) = PublicKey::from_sec1(kem, data) {
            let x = 1..=key.as_ref().len() / 2;
            assert_eq!(key.as_ref()[x.clone()], data[x]);
            assert_eq!(kem.public_key(key.as_ref()).unwrap(), key);
        }
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut all = vec![b"DHKEM(X25519, HKDF-SHA256), 0x0001, 1".to_vec()];
    for kem in Kem::enabled() {
        let suite = Suite::from_ids(kem.id(), 1, 1).unwrap();
        let key = suite.derive_key(&[1; 66]).unwrap();
        let public = key.public_key().as_ref();
        all.extend([forms(&suite), forms(&kem), forms(key.public_key())].concat());
        all.extend(forms(&ExposedKey(&key)));
        all.push(public.to_vec());
        all.push([&[2], &public[1..=public.len() / 2]].concat());
    }
    let for_each_reader =
        |seed: Vec<u8>| (0..READERS.len() as u8).map(move |at| [&[at], &seed[..]].concat());
    all.into_iter().flat_map(for_each_reader).collect()
}
