//! Which library does which part of a suite.

use core::fmt;

/// The libraries behind a suite. It prints as `KEM: AWS-LC + RustCrypto, KDF: RustCrypto, AEAD: AWS-LC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Libraries {
    /// One name for each primitive in the KEM: the curve and then its HKDF, or ML-KEM and then any curve.
    pub kem: &'static [&'static str],
    /// The library behind the key schedule.
    pub kdf: &'static str,
    /// The library behind the AEAD, or `"none"` in an export-only suite.
    pub aead: &'static str,
}

/// Not a method, so that programs cannot make one and it can gain fields.
pub fn libraries(kem: &'static [&'static str], kdf: &'static str, aead: &'static str) -> Libraries {
    Libraries { kem, kdf, aead }
}

impl fmt::Display for Libraries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KEM: ")?;
        for (index, library) in self.kem.iter().enumerate() {
            if !self.kem[..index].contains(library) {
                write!(f, "{}{library}", if index == 0 { "" } else { " + " })?;
            }
        }
        write!(f, ", KDF: {}, AEAD: {}", self.kdf, self.aead)
    }
}
