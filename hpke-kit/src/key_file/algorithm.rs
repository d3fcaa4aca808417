//! The KEMs that have key files, and what each format calls them.

use pkcs8::ObjectIdentifier;

use super::point::{self, Curve};
use crate::KeyFileError;

pub(super) struct Algorithm {
    pub(super) kem_id: u16,
    /// The algorithm's OID or, for [`Family::Weierstrass`], the curve's. Without one it has no DER.
    oid: Option<ObjectIdentifier>,
    /// A JWK's `crv`, or its `alg` if it is of type `AKP`.
    pub(super) jwk_name: &'static str,
    pub(super) family: Family,
}

/// Algorithms whose files have the same layout.
pub(super) enum Family {
    /// RFC 8410 and RFC 8037, with keys of `len` bytes.
    Montgomery { len: usize },
    /// RFC 5480, RFC 5915 and RFC 7518.
    Weierstrass(Curve),
    /// RFC 9935, and Web Crypto's JWK.
    MlKem { public_len: usize },
    /// Web Crypto's JWK, and for X-Wing the DER of its draft.
    Hybrid { public_len: usize },
}

/// The algorithm of every Weierstrass key. Its parameter names the curve.
pub(super) const EC_PUBLIC_KEY: ObjectIdentifier = oid("1.2.840.10045.2.1");

/// The same for a key that may only be used for Diffie-Hellman (RFC 5480, section 2.1.2).
pub(super) const EC_DH: ObjectIdentifier = oid("1.3.132.1.12");

/// The JWK type "Algorithm Key Pair", whose members are `alg`, `pub` and `priv`.
pub(super) const KEY_PAIR: &str = "AKP";

const PKCS1_ARC: ObjectIdentifier = oid("1.2.840.113549.1.1");
const ED25519: ObjectIdentifier = oid("1.3.101.112");
const ED448: ObjectIdentifier = oid("1.3.101.113");

#[rustfmt::skip]
static ALGORITHMS: [Algorithm; 12] = [
    row(0x0010, Some("1.2.840.10045.3.1.7"), "P-256", Family::Weierstrass(point::P256)),
    row(0x0011, Some("1.3.132.0.34"), "P-384", Family::Weierstrass(point::P384)),
    row(0x0012, Some("1.3.132.0.35"), "P-521", Family::Weierstrass(point::P521)),
    row(0x0016, Some("1.3.132.0.10"), "secp256k1", Family::Weierstrass(point::SECP256K1)),
    row(0x0020, Some("1.3.101.110"), "X25519", Family::Montgomery { len: 32 }),
    row(0x0021, Some("1.3.101.111"), "X448", Family::Montgomery { len: 56 }),
    row(0x0040, Some("2.16.840.1.101.3.4.4.1"), "ML-KEM-512", Family::MlKem { public_len: 800 }),
    row(0x0041, Some("2.16.840.1.101.3.4.4.2"), "ML-KEM-768", Family::MlKem { public_len: 1184 }),
    row(0x0042, Some("2.16.840.1.101.3.4.4.3"), "ML-KEM-1024", Family::MlKem { public_len: 1568 }),
    row(0x0050, None, "MLKEM768-P256", Family::Hybrid { public_len: 1249 }),
    row(0x0051, None, "MLKEM1024-P384", Family::Hybrid { public_len: 1665 }),
    row(0x647a, Some("1.3.6.1.4.1.62253.25722"), "MLKEM768-X25519", Family::Hybrid { public_len: 1216 }),
];

impl Algorithm {
    pub(super) fn from_kem_id(kem_id: u16) -> Result<&'static Self, KeyFileError> {
        let found = ALGORITHMS.iter().find(|known| known.kem_id == kem_id);
        found.ok_or(KeyFileError::NoEncoding { kem_id })
    }

    /// Looks up an algorithm other than [`EC_PUBLIC_KEY`] and [`EC_DH`].
    pub(super) fn from_oid(oid: ObjectIdentifier) -> Result<&'static Self, KeyFileError> {
        match oid {
            ED25519 => Err(KeyFileError::Ed25519),
            ED448 => Err(KeyFileError::Ed448),
            _ if oid.parent() == Some(PKCS1_ARC) => Err(KeyFileError::Rsa),
            _ => Self::find(|known| known.oid == Some(oid) && known.curve().is_none()),
        }
    }

    pub(super) fn from_curve_oid(oid: ObjectIdentifier) -> Result<&'static Self, KeyFileError> {
        Self::find(|known| known.oid == Some(oid) && known.curve().is_some())
    }

    /// `name` is the `crv` member, or the `alg` member if `kty` is [`KEY_PAIR`].
    pub(super) fn from_jwk_names(kty: &str, name: &str) -> Result<&'static Self, KeyFileError> {
        match (kty, name) {
            ("RSA", _) => Err(KeyFileError::Rsa),
            ("OKP", "Ed25519") => Err(KeyFileError::Ed25519),
            ("OKP", "Ed448") => Err(KeyFileError::Ed448),
            ("OKP" | "EC", "") => Err(KeyFileError::UnnamedCurve),
            (KEY_PAIR, "") => Err(KeyFileError::Malformed),
            (KEY_PAIR, _) => {
                // Earlier drafts wrote `MLKEM768`, and JOSE may add a key wrap: `ML-KEM-768+A192KW`.
                let kem = name.split_once("+A").map_or(name, |(kem, _)| kem);
                let letters = |name| str::bytes(name).filter(|&byte| byte != b'-');
                let same = |known| letters(known).eq(letters(kem));
                Self::find(|known| known.kty() == kty && same(known.jwk_name))
            }
            _ => Self::find(|known| known.kty() == kty && known.jwk_name == name),
        }
    }

    /// The KEM of an `AKP` key whose `alg` is a JOSE HPKE suite. The drafts number those differently.
    pub(super) fn from_public_key_len(len: usize) -> Result<&'static Self, KeyFileError> {
        Self::find(|known| match known.family {
            Family::MlKem { public_len } | Family::Hybrid { public_len } => public_len == len,
            _ => false,
        })
    }

    /// The type of this algorithm's JWKs.
    pub(super) fn kty(&self) -> &'static str {
        match self.family {
            Family::Montgomery { .. } => "OKP",
            Family::Weierstrass(_) => "EC",
            Family::MlKem { .. } | Family::Hybrid { .. } => KEY_PAIR,
        }
    }

    pub(super) fn oid(&self) -> Result<&ObjectIdentifier, KeyFileError> {
        let kem_id = self.kem_id;
        self.oid.as_ref().ok_or(KeyFileError::NoEncoding { kem_id })
    }

    pub(super) fn curve(&self) -> Option<&Curve> {
        match &self.family {
            Family::Weierstrass(curve) => Some(curve),
            _ => None,
        }
    }

    fn find(matches: impl Fn(&Self) -> bool) -> Result<&'static Self, KeyFileError> {
        let found = ALGORITHMS.iter().find(|known| matches(known));
        found.ok_or(KeyFileError::UnsupportedAlgorithm)
    }
}

const fn row(
    kem_id: u16,
    dotted: Option<&str>,
    jwk_name: &'static str,
    family: Family,
) -> Algorithm {
    let oid = match dotted {
        Some(dotted) => Some(oid(dotted)),
        None => None,
    };
    Algorithm {
        kem_id,
        oid,
        jwk_name,
        family,
    }
}

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}
