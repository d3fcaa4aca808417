//! Key files: PEM, DER and JWK for the dynamic keys.
//!
//! Each format is parsed to [`Parts`], and the providers then check those as they would raw keys.

mod algorithm;
mod base64;
mod ber;
mod der;
mod expanded;
mod json;
mod jwk;
mod parts;
mod pem;
mod point;
mod text;

use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use hpke_core::internal::wiping::{CALL_STACK, scrubbed};
use zeroize::Zeroizing;

use self::algorithm::{Algorithm, Family};
use self::parts::{Half, Parts};
use crate::dynamic::{Kem, PrivateKey, PublicKey};
use crate::{Error, KeyFileError};

const MAX_FILE_LEN: usize = 1 << 20;

/// Key files. Reading fails with [`Error::KeyFile`], [`Error::OutOfMemory`], or as the raw key would.
/// Writing fails with [`KeyFileError::NoEncoding`] for MLKEM768-P256 and MLKEM1024-P384 as
/// PEM or DER, and with [`Error::MismatchedKeyPair`] if `key_pair` was given a wrong public half.
impl PrivateKey {
    /// Reads the one PKCS#8 or SEC1 private key in a PEM file, and ignores the rest of the file.
    pub fn from_pem(file: &[u8]) -> Result<Self, Error> {
        read(file, || private_key(pem::read(file, Half::Private)?))
    }

    /// Reads PKCS#8 or SEC1, in DER or BER.
    pub fn from_der(file: &[u8]) -> Result<Self, Error> {
        read(file, || private_key(der::read(file)?))
    }

    /// Reads a JSON Web Key, or a JWK Set of one key.
    pub fn from_jwk(file: &[u8]) -> Result<Self, Error> {
        read(file, || private_key(jwk::read(file)?))
    }

    /// Writes unencrypted PKCS#8 as PEM.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        Ok(pem::write("PRIVATE KEY", &self.to_der()?))
    }

    /// Writes unencrypted PKCS#8. An ML-KEM or X-Wing key is written as its seed.
    pub fn to_der(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let algorithm = Algorithm::from_kem_id(self.kem_id())?;
        Ok(der::write_pkcs8(
            algorithm,
            self.to_bytes().as_ref(),
            self.checked_public_key()?.as_ref(),
        )?)
    }

    /// Writes a JSON Web Key with both halves.
    pub fn to_jwk(&self) -> Result<Zeroizing<String>, Error> {
        let algorithm = Algorithm::from_kem_id(self.kem_id())?;
        Ok(jwk::write(
            algorithm,
            Some(self.to_bytes().as_ref()),
            self.checked_public_key()?.as_ref(),
        ))
    }
}

/// Key files. Reading fails with [`Error::KeyFile`], [`Error::OutOfMemory`], or as the raw key would.
/// Writing fails with [`KeyFileError::NoEncoding`] for MLKEM768-P256 and MLKEM1024-P384 as
/// PEM or DER.
impl PublicKey {
    /// Reads the one SubjectPublicKeyInfo in a PEM file, and ignores the rest of the file.
    pub fn from_pem(file: &[u8]) -> Result<Self, Error> {
        read(file, || public_key(pem::read(file, Half::Public)?))
    }

    /// Reads a SubjectPublicKeyInfo, in DER or BER.
    pub fn from_der(file: &[u8]) -> Result<Self, Error> {
        read(file, || public_key(der::read(file)?))
    }

    /// Reads a JSON Web Key that has no private half, or a JWK Set of one such key.
    pub fn from_jwk(file: &[u8]) -> Result<Self, Error> {
        read(file, || public_key(jwk::read(file)?))
    }

    /// Reads a point of P-256, P-384, P-521 or secp256k1 in any of SEC1's forms, the compressed one
    /// included. [`Kem::public_key`] takes only the uncompressed form, as RFC 9180 says.
    ///
    /// ```
    /// use hpke_kit::dynamic::{Kem, PublicKey};
    ///
    /// let p256: Kem = "P-256".parse()?;
    /// let secret = p256.private_key(&[7; 32])?;
    /// let point = secret.public_key().as_ref();
    /// let compressed = [&[2 + (point[64] & 1)], &point[1..33]].concat();
    /// assert_eq!(&PublicKey::from_sec1(p256, &compressed)?, secret.public_key());
    /// # Ok::<(), hpke_kit::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Kem::public_key`], and [`KeyFileError::NoEncoding`] for any other KEM.
    pub fn from_sec1(kem: Kem, bytes: &[u8]) -> Result<Self, Error> {
        let kem_id = kem.id();
        let curve = Algorithm::from_kem_id(kem_id)?.curve();
        let curve = curve.ok_or(KeyFileError::NoEncoding { kem_id })?;
        curve.check_compressed_len(bytes)?;
        kem.public_key(&curve.uncompressed(bytes)?)
    }

    /// Writes a SubjectPublicKeyInfo as PEM.
    pub fn to_pem(&self) -> Result<String, Error> {
        Ok(mem::take(&mut pem::write("PUBLIC KEY", &self.to_der()?)))
    }

    /// Writes a SubjectPublicKeyInfo.
    pub fn to_der(&self) -> Result<Vec<u8>, Error> {
        let algorithm = Algorithm::from_kem_id(self.kem_id())?;
        Ok(mem::take(&mut *der::write_spki(algorithm, self.as_ref())?))
    }

    /// Writes a JSON Web Key, in the form that RFC 7638 hashes for a thumbprint.
    pub fn to_jwk(&self) -> Result<String, Error> {
        let algorithm = Algorithm::from_kem_id(self.kem_id())?;
        Ok(mem::take(&mut *jwk::write(algorithm, None, self.as_ref())))
    }
}

/// Runs `parse` unless `file` is too large. The parsers leave pieces of the file on the stack, and
/// even one that should hold a public key may hold a private one.
fn read<Key>(file: &[u8], parse: impl FnOnce() -> Result<Key, Error>) -> Result<Key, Error> {
    if file.len() > MAX_FILE_LEN {
        return Err(KeyFileError::TooLarge.into());
    }
    scrubbed::<CALL_STACK, _>(parse)
}

fn private_key(parts: Parts) -> Result<PrivateKey, Error> {
    let kem_id = parts.algorithm.kem_id;
    let private = parts.private.ok_or(KeyFileError::ExpectedPrivateKey)?;
    if matches!(parts.algorithm.family, Family::MlKem { .. })
        && expanded::LENS.contains(&private.len())
    {
        return Err(KeyFileError::MissingSeed.into());
    }
    let key = Kem::from_id(kem_id)?.private_key(&private)?;
    if parts
        .public
        .iter()
        .any(|public| **public != key.public_key().as_ref())
    {
        return Err(KeyFileError::MismatchedHalves.into());
    }
    if let Some(expanded) = parts.expanded {
        expanded::check(kem_id, &private, &expanded)?;
    }
    Ok(key)
}

fn public_key(parts: Parts) -> Result<PublicKey, Error> {
    match (parts.private, &parts.public[..]) {
        (None, [public]) => Kem::from_id(parts.algorithm.kem_id)?.public_key(public),
        _ => Err(KeyFileError::ExpectedPublicKey.into()),
    }
}
