//! PKCS#8, SEC1 and SubjectPublicKeyInfo in DER.

use alloc::vec;
use alloc::vec::Vec;

use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, ErrorKind, Reader, SliceReader, Tag, TagNumber, Tagged};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use sec1::EcPrivateKey;
use yasna::ASN1ErrorKind;
use zeroize::Zeroizing;

use super::algorithm::{Algorithm, EC_DH, EC_PUBLIC_KEY, Family};
use super::parts::{Parts, Wiped, concat};
use super::{ber, expanded};
use crate::{Error, KeyFileError};

const SEED_LEN: usize = 64;
const HYBRID_SEED_LEN: usize = 32;
/// It takes this many to tell a PKCS#1 private key, and fewer for every other structure.
const MOST_FIELDS: usize = 9;

/// Marks an ML-KEM key in seed form.
const SEED: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};
/// Marks the curve in a SEC1 key.
const EC_PARAMETERS: Tag = Tag::ContextSpecific {
    constructed: true,
    number: TagNumber(0),
};

/// Tells the structures apart by the types of their fields, and reads those that are keys.
pub(super) fn read(file: &[u8]) -> Result<Parts, Error> {
    use Tag::{BitString, Integer, OctetString, Sequence};

    // Text may start with `0` too, which is the tag of a SEQUENCE.
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if file.first().is_some_and(|&tag| tag != 0x30) || file.len() > 4 && file.iter().all(is_text) {
        return Err(KeyFileError::NotDer.into());
    }
    // What cannot be a key is still looked at, to say what it is.
    let rewritten = ber::to_der(file);
    let file = rewritten.as_deref().map_or(file, Vec::as_slice);
    let outer = AnyRef::from_der(file).map_err(|error| match (error.kind(), &rewritten) {
        (ErrorKind::Incomplete { .. }, _) => KeyFileError::Truncated,
        (_, Err(error)) if error.kind() == ASN1ErrorKind::Eof => KeyFileError::Truncated,
        _ => KeyFileError::Malformed,
    })?;
    let tags: Vec<_> = fields(outer.value())?.iter().map(Tagged::tag).collect();
    match tags[..] {
        [Integer, Sequence, OctetString, ..] => read_pkcs8(file),
        [Integer, OctetString, ..] => read_sec1(file, None, None),
        [Sequence, BitString] => read_spki(file),
        // EncryptedPrivateKeyInfo, and PKCS#12.
        [Sequence, OctetString] | [Integer, Sequence, Sequence] => {
            Err(KeyFileError::Encrypted.into())
        }
        [Sequence, Sequence, BitString] => Err(KeyFileError::Certificate.into()),
        // OpenSSL's own DSA keys are six integers; PKCS#1 keys are two, or nine and more.
        [Integer, Integer, _, _, _, _] => Err(KeyFileError::UnsupportedAlgorithm.into()),
        [Integer, Integer] | [Integer, Integer, _, _, _, _, _, _, _, ..] => {
            Err(KeyFileError::Rsa.into())
        }
        _ => Err(KeyFileError::NotDer.into()),
    }
}

fn read_spki(file: &[u8]) -> Result<Parts, Error> {
    let info = SubjectPublicKeyInfoRef::from_der(file).map_err(malformed)?;
    let mut parts = Parts::new(identify(info.algorithm)?);
    parts.add_public(whole_bytes(info.subject_public_key)?)?;
    Ok(parts)
}

fn read_pkcs8(file: &[u8]) -> Result<Parts, Error> {
    let info = PrivateKeyInfoRef::from_der(file).map_err(malformed)?;
    let algorithm = identify(info.algorithm)?;
    let public = info.public_key.map(whole_bytes).transpose()?;
    let inner = info.private_key.as_bytes();
    let rewritten = ber::to_der(inner);
    let inner_der = rewritten.as_deref().map_or(inner, Vec::as_slice);
    if algorithm.curve().is_some() {
        return read_sec1(inner_der, Some(algorithm), public);
    }

    let mut parts = Parts::new(algorithm);
    if let Some(public) = public {
        parts.add_public(public)?;
    }
    if is_bare(inner, algorithm, info.algorithm.parameters.is_some()) {
        parts.set_private(inner)?;
        return Ok(parts);
    }
    let inner = AnyRef::from_der(inner_der).map_err(malformed)?;
    match (&algorithm.family, inner.tag()) {
        // RFC 9935 keeps the OCTET STRING for an expanded key, but its drafts put the seed there.
        (Family::MlKem { .. }, Tag::OctetString) if inner.value().len() != SEED_LEN => {
            return Err(KeyFileError::MissingSeed.into());
        }
        (_, Tag::OctetString) | (Family::MlKem { .. }, SEED) => parts.set_private(inner.value())?,
        (Family::MlKem { .. }, Tag::Sequence) => match fields(inner.value())?[..] {
            [seed, expanded] if [seed.tag(), expanded.tag()] == [Tag::OctetString; 2] => {
                parts.set_private(seed.value())?;
                parts.expanded = Some(concat(&[expanded.value()])?);
            }
            _ => return Err(KeyFileError::Malformed.into()),
        },
        _ => return Err(KeyFileError::Malformed.into()),
    }
    Ok(parts)
}

/// Whether PKCS#8's `privateKey` is the key itself, with no ASN.1 around it. Its length tells,
/// since a key's first bytes may look like ASN.1 by chance.
fn is_bare(private: &[u8], algorithm: &Algorithm, null_parameters: bool) -> bool {
    match algorithm.family {
        // As Java 11 writes it. Without Java's NULL, ASN.1 around a short key is the likelier.
        Family::Montgomery { len } => {
            private.len() == len
                && (null_parameters || <&OctetStringRef>::from_der(private).is_err())
        }
        // As drafts of RFC 9935 had it.
        Family::MlKem { .. } => {
            private.len() == SEED_LEN || expanded::LENS.contains(&private.len())
        }
        Family::Hybrid { .. } => private.len() == HYBRID_SEED_LEN,
        Family::Weierstrass(_) => false,
    }
}

/// The `outer_` arguments are what a PKCS#8 wrapper says about the same key.
fn read_sec1(
    file: &[u8],
    outer_algorithm: Option<&'static Algorithm>,
    outer_public: Option<&[u8]>,
) -> Result<Parts, Error> {
    // The curve comes first, since `sec1` would call explicit parameters a syntax error.
    let fields = fields(AnyRef::from_der(file).map_err(malformed)?.value())?;
    let parameters = fields.iter().find(|field| field.tag() == EC_PARAMETERS);
    let inner_algorithm = parameters
        .map(|field| named_curve(AnyRef::from_der(field.value()).map_err(malformed)?))
        .transpose()?;
    let algorithm = match (outer_algorithm, inner_algorithm) {
        (Some(outer), Some(inner)) if outer.kem_id != inner.kem_id => {
            return Err(KeyFileError::Malformed.into());
        }
        (outer, inner) => outer.or(inner).ok_or(KeyFileError::UnnamedCurve)?,
    };

    let key = EcPrivateKey::from_der(file).map_err(malformed)?;
    let mut parts = Parts::new(algorithm);
    for public in [outer_public, key.public_key].into_iter().flatten() {
        parts.add_public(public)?;
    }
    parts.set_private(key.private_key)?;
    Ok(parts)
}

fn identify(identifier: AlgorithmIdentifierRef<'_>) -> Result<&'static Algorithm, KeyFileError> {
    if [EC_PUBLIC_KEY, EC_DH].contains(&identifier.oid) {
        return named_curve(identifier.parameters.ok_or(KeyFileError::UnnamedCurve)?);
    }
    let algorithm = Algorithm::from_oid(identifier.oid)?;
    // The parameters should be absent, but Java 11 writes a NULL.
    match identifier.parameters {
        Some(parameters) if !parameters.is_null() => Err(KeyFileError::Malformed),
        _ => Ok(algorithm),
    }
}

fn named_curve(parameters: AnyRef<'_>) -> Result<&'static Algorithm, KeyFileError> {
    let oid = parameters.decode_as();
    Algorithm::from_curve_oid(oid.map_err(|_| KeyFileError::UnnamedCurve)?)
}

/// Splits the contents of a SEQUENCE. It checks every field, and keeps the first [`MOST_FIELDS`].
fn fields(contents: &[u8]) -> Result<Vec<AnyRef<'_>>, KeyFileError> {
    let mut reader = SliceReader::new(contents).map_err(malformed)?;
    let mut fields = Vec::new();
    while !reader.is_finished() {
        let field = reader.decode().map_err(malformed)?;
        if fields.len() < MOST_FIELDS {
            fields.push(field);
        }
    }
    Ok(fields)
}

fn whole_bytes(bits: BitStringRef<'_>) -> Result<&[u8], KeyFileError> {
    bits.as_bytes().ok_or(KeyFileError::Malformed)
}

/// Writes PKCS#8 version 1, the only one that every reader knows.
pub(super) fn write_pkcs8(
    algorithm: &Algorithm,
    private: &[u8],
    public: &[u8],
) -> Result<Wiped, KeyFileError> {
    let identifier = identifier(algorithm)?;
    let inner = match algorithm.family {
        Family::Montgomery { .. } => encode(AnyRef::new(Tag::OctetString, private)),
        Family::MlKem { .. } => encode(AnyRef::new(SEED, private)),
        Family::Hybrid { .. } => Ok(Zeroizing::new(private.to_vec())),
        Family::Weierstrass(_) => encode(Ok(EcPrivateKey {
            private_key: private,
            parameters: None,
            public_key: Some(public),
        })),
    }?;
    encode(OctetStringRef::new(&inner).map(|key| PrivateKeyInfoRef::new(identifier, key)))
}

pub(super) fn write_spki(algorithm: &Algorithm, public: &[u8]) -> Result<Wiped, KeyFileError> {
    let algorithm = identifier(algorithm)?;
    encode(
        BitStringRef::from_bytes(public).map(|key| SubjectPublicKeyInfoRef {
            algorithm,
            subject_public_key: key,
        }),
    )
}

fn identifier(algorithm: &Algorithm) -> Result<AlgorithmIdentifierRef<'_>, KeyFileError> {
    let (oid, parameters) = match algorithm.curve() {
        Some(_) => (EC_PUBLIC_KEY, Some(AnyRef::from(algorithm.oid()?))),
        None => (*algorithm.oid()?, None),
    };
    Ok(AlgorithmIdentifierRef { oid, parameters })
}

fn encode(value: der::Result<impl Encode>) -> Result<Wiped, KeyFileError> {
    let encoded = value.and_then(|value| {
        let mut bytes = Zeroizing::new(vec![0; value.encoded_len()?.try_into()?]);
        value.encode_to_slice(&mut bytes)?;
        Ok(bytes)
    });
    encoded.map_err(malformed)
}

/// Drops the parser's own error, which can quote bytes of the key.
fn malformed(_: der::Error) -> KeyFileError {
    KeyFileError::Malformed
}
