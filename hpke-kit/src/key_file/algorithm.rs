//! The KEMs that have key files, and what each format calls them.

use pkcs8::ObjectIdentifier;

use super::point::{self, Curve};
use crate::KeyFileError;

pub(super) struct Algorithm {
    pub(super) kem_id: u16,
    /// The algorithm's OID or, for [`Family::Weierstrass`], the curve's.
    pub(super) oid: ObjectIdentifier,
    pub(super) family: Family,
}

/// Algorithms whose files have the same layout. `crv` is the curve's name in a JWK.
pub(super) enum Family {
    /// RFC 8410 and RFC 8037.
    Montgomery { crv: &'static str },
    /// RFC 5480, RFC 5915 and RFC 7518.
    Weierstrass { crv: &'static str, curve: Curve },
    /// RFC 9935.
    MlKem,
}

/// The algorithm of every Weierstrass key. Its parameter names the curve.
pub(super) const EC_PUBLIC_KEY: ObjectIdentifier = oid("1.2.840.10045.2.1");

const PKCS1_ARC: ObjectIdentifier = oid("1.2.840.113549.1.1");
const ED25519: ObjectIdentifier = oid("1.3.101.112");
const ED448: ObjectIdentifier = oid("1.3.101.113");

static ALGORITHMS: [Algorithm; 9] = [
    weierstrass(0x0010, "1.2.840.10045.3.1.7", "P-256", point::P256),
    weierstrass(0x0011, "1.3.132.0.34", "P-384", point::P384),
    weierstrass(0x0012, "1.3.132.0.35", "P-521", point::P521),
    weierstrass(0x0016, "1.3.132.0.10", "secp256k1", point::SECP256K1),
    row(0x0020, "1.3.101.110", Family::Montgomery { crv: "X25519" }),
    row(0x0021, "1.3.101.111", Family::Montgomery { crv: "X448" }),
    row(0x0040, "2.16.840.1.101.3.4.4.1", Family::MlKem),
    row(0x0041, "2.16.840.1.101.3.4.4.2", Family::MlKem),
    row(0x0042, "2.16.840.1.101.3.4.4.3", Family::MlKem),
];

impl Algorithm {
    pub(super) fn from_kem_id(kem_id: u16) -> Result<&'static Self, KeyFileError> {
        let found = ALGORITHMS.iter().find(|known| known.kem_id == kem_id);
        found.ok_or(KeyFileError::NoEncoding { kem_id })
    }

    /// Looks up an algorithm other than [`EC_PUBLIC_KEY`].
    pub(super) fn from_oid(oid: ObjectIdentifier) -> Result<&'static Self, KeyFileError> {
        match oid {
            ED25519 => Err(KeyFileError::Ed25519),
            ED448 => Err(KeyFileError::Ed448),
            _ if oid.parent() == Some(PKCS1_ARC) => Err(KeyFileError::Rsa),
            _ => Self::find(|known| known.oid == oid && known.curve().is_none()),
        }
    }

    pub(super) fn from_curve_oid(oid: ObjectIdentifier) -> Result<&'static Self, KeyFileError> {
        Self::find(|known| known.oid == oid && known.curve().is_some())
    }

    pub(super) fn from_jwk_names(kty: &str, crv: &str) -> Result<&'static Self, KeyFileError> {
        match (kty, crv) {
            ("RSA", _) => Err(KeyFileError::Rsa),
            ("OKP", "Ed25519") => Err(KeyFileError::Ed25519),
            ("OKP", "Ed448") => Err(KeyFileError::Ed448),
            ("OKP" | "EC", "") => Err(KeyFileError::UnnamedCurve),
            names => Self::find(|known| known.jwk_names() == Some(names)),
        }
    }

    /// The `kty` and `crv` members of this algorithm's JWKs, if it has any.
    pub(super) fn jwk_names(&self) -> Option<(&str, &str)> {
        match self.family {
            Family::Montgomery { crv } => Some(("OKP", crv)),
            Family::Weierstrass { crv, .. } => Some(("EC", crv)),
            Family::MlKem => None,
        }
    }

    pub(super) fn curve(&self) -> Option<&Curve> {
        match &self.family {
            Family::Weierstrass { curve, .. } => Some(curve),
            _ => None,
        }
    }

    fn find(matches: impl Fn(&Self) -> bool) -> Result<&'static Self, KeyFileError> {
        let found = ALGORITHMS.iter().find(|known| matches(known));
        found.ok_or(KeyFileError::UnsupportedAlgorithm)
    }
}

const fn weierstrass(kem_id: u16, dotted: &str, crv: &'static str, curve: Curve) -> Algorithm {
    row(kem_id, dotted, Family::Weierstrass { crv, curve })
}

const fn row(kem_id: u16, dotted: &str, family: Family) -> Algorithm {
    let oid = oid(dotted);
    Algorithm {
        kem_id,
        oid,
        family,
    }
}

const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}
