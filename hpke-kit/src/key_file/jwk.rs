//! JSON Web Keys (RFC 7517) of type `EC`, `OKP` and `AKP`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use base64ct::Base64UrlUnpadded;
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::algorithm::{Algorithm, KEY_PAIR};
use super::parts::{Parts, Wiped, fixed_width};
use super::point::UNCOMPRESSED;
use super::{base64, text};
use crate::KeyFileError;

pub(super) fn read(file: &[u8]) -> Result<Parts, KeyFileError> {
    let text = text::decode(file)?;
    let key = Object::parse(text.trim())?.only_key()?;
    let Some(kty) = key.string("kty")? else {
        return Err(match key.0.contains_key("ciphertext") {
            true => KeyFileError::Encrypted,
            false => KeyFileError::NotJwk,
        });
    };
    let [name, private, public] = members(kty.trim());
    let name = key.string(name)?.unwrap_or_default();
    let algorithm = Algorithm::from_jwk_names(kty.trim(), name.trim())?;

    let mut parts = Parts::new(algorithm);
    match (algorithm.curve(), key.bytes(public)?) {
        (None, Some(x)) => parts.add_public(&x),
        (None, None) => {}
        (Some(curve), x) => match (x, key.bytes("y")?) {
            (Some(x), Some(y)) => {
                let [x, y] = [x, y].map(|coordinate| fixed_width(&coordinate, curve.len));
                parts.add_public(&[&[UNCOMPRESSED], &x[..], &y[..]].concat());
            }
            (None, None) => {}
            _ => return Err(KeyFileError::Malformed),
        },
    }
    match key.bytes(private)? {
        Some(private) => parts.set_private(&private),
        None if parts.public.is_empty() => return Err(KeyFileError::Malformed),
        None => {}
    }
    Ok(parts)
}

/// Writes the members in order and without spaces, so a public key is in RFC 7638's form.
pub(super) fn write(
    algorithm: &Algorithm,
    private: Option<&[u8]>,
    public: &[u8],
) -> Zeroizing<String> {
    let (x, y) = match algorithm.curve() {
        Some(curve) => (public.get(1..=curve.len), public.get(1 + curve.len..)),
        None => (Some(public), None),
    };
    let [d, x, y] = [private, x, y].map(|bytes| bytes.map(base64::encode::<Base64UrlUnpadded>));
    let [d, x, y] = [&d, &x, &y].map(|value| value.as_ref().map(|value| value.as_str()));

    let kty = algorithm.kty();
    let [name, private, public] = members(kty);
    let mut rest = [(private, d), ("kty", Some(kty)), (public, x), ("y", y)];
    rest.sort_unstable_by_key(|(member, _)| *member);
    let mut pieces = Vec::from([r#"{""#, name, r#"":""#, algorithm.jwk_name]);
    for (member, value) in rest {
        if let Some(value) = value {
            pieces.extend([r#"",""#, member, r#"":""#, value]);
        }
    }
    pieces.push(r#""}"#);
    Zeroizing::new(pieces.concat())
}

/// The members that hold the algorithm's name, the private key and the public key.
fn members(kty: &str) -> [&'static str; 3] {
    match kty {
        KEY_PAIR => ["alg", "priv", "pub"],
        _ => ["crv", "d", "x"],
    }
}

/// A JSON object whose values stay in the wiped text until they are asked for.
struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    fn parse(json: &'a str) -> Result<Self, KeyFileError> {
        // A compact JWE is five base64url fields, of which the first encodes a JSON object.
        if json.starts_with("ey") && json.split('.').count() == 5 {
            return Err(KeyFileError::Encrypted);
        }
        if !json.is_empty() && !json.starts_with('{') {
            return Err(KeyFileError::NotJwk);
        }
        serde_json::from_str(json).map(Self).map_err(refusal)
    }

    /// This object or, if it is a JWK Set, its one key.
    fn only_key(self) -> Result<Self, KeyFileError> {
        let Some(keys) = self.0.get("keys").filter(|_| !self.0.contains_key("kty")) else {
            return Ok(self);
        };
        let keys: Vec<&RawValue> = serde_json::from_str(keys.get()).map_err(refusal)?;
        match keys[..] {
            [] => Err(KeyFileError::NotJwk),
            [key] => Self::parse(key.get()),
            _ => Err(KeyFileError::SeveralKeys),
        }
    }

    /// A member that is `null` counts as absent.
    fn string(&self, name: &str) -> Result<Option<Zeroizing<String>>, KeyFileError> {
        let json = self.0.get(name).map_or("null", |value| value.get());
        let value: Option<String> = serde_json::from_str(json).map_err(refusal)?;
        Ok(value.map(Zeroizing::new))
    }

    fn bytes(&self, name: &str) -> Result<Option<Wiped>, KeyFileError> {
        let decode = |value: Zeroizing<String>| base64::decode::<Base64UrlUnpadded>(value.trim());
        self.string(name)?.map(decode).transpose()
    }
}

/// Drops the parser's own error, which can quote the key.
fn refusal(error: serde_json::Error) -> KeyFileError {
    match error.is_eof() {
        true => KeyFileError::Truncated,
        false => KeyFileError::Malformed,
    }
}
