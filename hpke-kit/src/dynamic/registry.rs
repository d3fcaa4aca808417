//! The built-in algorithms: which are enabled, and finding one by id or name.

use core::str::FromStr;

use hpke_core::{AlgorithmKind, Error};

use super::algorithms::{Aead, Kdf, Kem};
use crate::DefaultProvider;

/// A built-in algorithm. Ids and names are spelled out because a disabled one may have no marker.
struct Row<T> {
    id: u16,
    name: &'static str,
    /// The algorithm, or the features that would enable it.
    enabled: Result<T, &'static str>,
}

/// One row per marker, enabled under the group's condition.
macro_rules! rows {
    ($kind:ident in $module:ident; $($condition:meta, $features:literal: $($id:literal $name:literal $marker:ident),+;)+) => {
        &[$($(Row {
            id: $id,
            name: $name,
            #[cfg($condition)]
            enabled: Ok($kind::of::<crate::$module::$marker, DefaultProvider>()),
            #[cfg(not($condition))]
            enabled: Err($features),
        }),+),+]
    };
}

const KEMS: &[Row<Kem>] = rows! { Kem in kem;
    any(feature = "aws-lc", feature = "rustcrypto", feature = "ring"), "aws-lc or rustcrypto":
        0x0020 "X25519" X25519, 0x0010 "P-256" P256, 0x0011 "P-384" P384;
    any(feature = "aws-lc", feature = "rustcrypto"), "aws-lc or rustcrypto":
        0x0012 "P-521" P521, 0x0016 "secp256k1" Secp256k1;
    feature = "rustcrypto", "rustcrypto":
        0x0021 "X448" X448;
    all(feature = "pq", any(feature = "aws-lc", feature = "rustcrypto", feature = "libcrux")),
    "pq and either aws-lc or rustcrypto":
        0x0040 "ML-KEM-512" MlKem512, 0x0041 "ML-KEM-768" MlKem768, 0x0042 "ML-KEM-1024" MlKem1024;
    all(feature = "pq", any(feature = "aws-lc", feature = "rustcrypto", all(feature = "libcrux", feature = "ring"))),
    "pq and either aws-lc or rustcrypto":
        0x647a "X-Wing" XWing, 0x0050 "MLKEM768-P256" MlKem768P256, 0x0051 "MLKEM1024-P384" MlKem1024P384;
};

const KDFS: &[Row<Kdf>] = rows! { Kdf in kdf;
    any(feature = "aws-lc", feature = "rustcrypto", feature = "ring"), "aws-lc or rustcrypto":
        0x0001 "HKDF-SHA256" HkdfSha256, 0x0002 "HKDF-SHA384" HkdfSha384, 0x0003 "HKDF-SHA512" HkdfSha512;
    any(feature = "aws-lc", feature = "rustcrypto"), "aws-lc or rustcrypto":
        0x0010 "SHAKE128" Shake128, 0x0011 "SHAKE256" Shake256;
    feature = "rustcrypto", "rustcrypto":
        0x0012 "TurboSHAKE128" TurboShake128, 0x0013 "TurboSHAKE256" TurboShake256;
};

const AEADS: &[Row<Aead>] = rows! { Aead in aead;
    any(feature = "aws-lc", feature = "rustcrypto", feature = "ring"), "aws-lc or rustcrypto":
        0x0001 "AES-128-GCM" Aes128Gcm, 0x0002 "AES-256-GCM" Aes256Gcm, 0x0003 "ChaCha20Poly1305" ChaCha20Poly1305;
    all(), "":
        0xFFFF "Export-only" ExportOnly;
};

/// What the IANA registry, RFC 9180 and the drafts call an algorithm, where that is not its name here.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("DHKEM(P-256, HKDF-SHA256)", "P-256"),
    ("DHKEM(P-384, HKDF-SHA384)", "P-384"),
    ("DHKEM(P-521, HKDF-SHA512)", "P-521"),
    ("DHKEM(secp256k1, HKDF-SHA256)", "secp256k1"),
    ("DHKEM(X25519, HKDF-SHA256)", "X25519"),
    ("DHKEM(X448, HKDF-SHA512)", "X448"),
    ("MLKEM768-X25519", "X-Wing"),
    ("Export-Only AEAD", "Export-only"),
];

impl<T: Copy> Row<T> {
    fn get(&self, kind: AlgorithmKind) -> Result<T, Error> {
        self.enabled.map_err(|features| Error::Disabled {
            kind,
            id: self.id,
            name: self.name,
            features,
        })
    }
}

fn by_id<T: Copy>(rows: &[Row<T>], kind: AlgorithmKind, id: u16) -> Result<T, Error> {
    rows.iter()
        .find(|row| row.id == id)
        .ok_or(Error::UnknownId { kind, id })?
        .get(kind)
}

/// Finds an algorithm by its name, one of its [`OTHER_NAMES`] or its id.
fn by_name<T: Copy>(rows: &[Row<T>], kind: AlgorithmKind, text: &str) -> Result<T, Error> {
    if let Some(id) = parse_id(text.trim()) {
        return by_id(rows, kind, id);
    }
    let other = OTHER_NAMES
        .iter()
        .find(|(other, _)| letters(other).eq(letters(text)));
    let name = other.map_or(text, |(_, name)| name);
    rows.iter()
        .find(|row| letters(row.name).eq(letters(name)))
        .ok_or(Error::UnknownName { kind })?
        .get(kind)
}

/// Hex after `0x`, or decimal. `0016` is neither, since it could be meant as either.
fn parse_id(text: &str) -> Option<u16> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'1'..=b'9', ..] => (text, 10),
        _ => return None,
    };
    u16::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

/// What counts in a name, so that `x-wing`, `XWing` and `X_WING` are one.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.trim()
        .bytes()
        .filter(|byte| !b"-_ (),".contains(byte))
        .map(|byte| byte.to_ascii_lowercase())
}

impl Kem {
    /// The KEMs that this build has.
    pub fn enabled() -> impl Iterator<Item = Self> + Clone {
        KEMS.iter().filter_map(|row| row.enabled.ok())
    }

    /// The KEM with this code point, or [`Error::UnknownId`] or [`Error::Disabled`].
    pub fn from_id(id: u16) -> Result<Self, Error> {
        by_id(KEMS, AlgorithmKind::Kem, id)
    }
}

/// Takes the name that it prints, the standards' name, or the id in decimal or as in `0x0001`.
/// Case, spaces, hyphens and underscores in a name do not matter.
impl FromStr for Kem {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(KEMS, AlgorithmKind::Kem, name)
    }
}

impl Kdf {
    /// The KDFs that this build has.
    pub fn enabled() -> impl Iterator<Item = Self> + Clone {
        KDFS.iter().filter_map(|row| row.enabled.ok())
    }

    /// The KDF with this code point, or [`Error::UnknownId`] or [`Error::Disabled`].
    pub fn from_id(id: u16) -> Result<Self, Error> {
        by_id(KDFS, AlgorithmKind::Kdf, id)
    }
}

/// Takes the name that it prints, the standards' name, or the id in decimal or as in `0x0001`.
/// Case, spaces, hyphens and underscores in a name do not matter.
impl FromStr for Kdf {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(KDFS, AlgorithmKind::Kdf, name)
    }
}

impl Aead {
    /// The AEADs that this build has.
    pub fn enabled() -> impl Iterator<Item = Self> + Clone {
        AEADS.iter().filter_map(|row| row.enabled.ok())
    }

    /// The AEAD with this code point, or [`Error::UnknownId`] or [`Error::Disabled`].
    pub fn from_id(id: u16) -> Result<Self, Error> {
        by_id(AEADS, AlgorithmKind::Aead, id)
    }
}

/// Takes the name that it prints, the standards' name, or the id in decimal or as in `0x0001`.
/// Case, spaces, hyphens and underscores in a name do not matter.
impl FromStr for Aead {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(AEADS, AlgorithmKind::Aead, name)
    }
}
