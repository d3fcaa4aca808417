//! The KDF calls with HPKE's domain separation: `LabeledExtract`, `LabeledExpand`, `LabeledDerive`.

use crate::algorithm::kdf::KdfAlgorithm;
use crate::error::{Error, Field};
use crate::hkdf;
use crate::primitive::{Hmac, Xof};
use crate::secret::Secret;

/// The version string `"HPKE-v1"` and a `suite_id`, which every labeled call hashes.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    bytes: [u8; 17],
    len: usize,
}

impl Domain {
    /// The domain inside a KEM.
    pub const fn kem(kem_id: u16) -> Self {
        let mut bytes = *b"HPKE-v1KEM\0\0\0\0\0\0\0";
        [bytes[10], bytes[11]] = kem_id.to_be_bytes();
        Self { bytes, len: 12 }
    }

    /// The domain of a suite's key schedule and exports.
    #[inline]
    pub const fn suite(kem_id: u16, kdf_id: u16, aead_id: u16) -> Self {
        let mut bytes = *b"HPKE-v1HPKE\0\0\0\0\0\0";
        [bytes[11], bytes[12]] = kem_id.to_be_bytes();
        [bytes[13], bytes[14]] = kdf_id.to_be_bytes();
        [bytes[15], bytes[16]] = aead_id.to_be_bytes();
        Self { bytes, len: 17 }
    }

    /// `LabeledExtract(salt, label, ikm)`, where `salt` is already the HMAC's key.
    #[inline]
    pub fn extract<F: KdfAlgorithm>(
        &self,
        salt: &mut impl Hmac<F>,
        label: &[u8],
        ikm: &[&[u8]],
    ) -> Result<Secret<F::Output>, Error> {
        hkdf::extract(salt, [self.as_bytes(), label].iter().chain(ikm).copied())
    }

    /// `LabeledExpand(prk, label, info, out.len())`, where `prk` is already the HMAC's key.
    #[inline]
    pub fn expand<F: KdfAlgorithm>(
        &self,
        prk: &mut impl Hmac<F>,
        label: &[u8],
        info: &[&[u8]],
        out: &mut [u8],
    ) -> Result<(), Error> {
        // HKDF's own limit is lower than 16 bits, so it refuses any length that saturates here.
        let len = u16::try_from(out.len()).unwrap_or(u16::MAX).to_be_bytes();
        hkdf::expand(
            prk,
            [&len, self.as_bytes(), label].iter().chain(info).copied(),
            out,
        )
    }

    /// `LabeledDerive(ikm, label, context, out.len())`.
    #[inline]
    pub fn derive<F, X: Xof<F>>(
        &self,
        ikm: &[&[u8]],
        label: &[u8],
        context: &[&[u8]],
        out: &mut [u8],
    ) -> Result<(), Error> {
        let label_len = length_prefix(Field::Label, label)?;
        let len = length_prefix(Field::KdfOutput, out)?;
        let labeling = [self.as_bytes(), &label_len, label, &len];
        X::derive(ikm.iter().chain(&labeling).chain(context).copied(), out)
    }

    #[inline]
    fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// The ids of a suite's KEM, KDF and AEAD. A key schedule takes these and not a [`Domain`], so that
/// even behind a pointer it knows the length of what it hashes.
#[derive(Clone, Copy, Debug)]
pub struct SuiteId(pub u16, pub u16, pub u16);

impl SuiteId {
    #[inline]
    pub(crate) const fn domain(self) -> Domain {
        Domain::suite(self.0, self.1, self.2)
    }
}

/// The length of `bytes` as two big-endian bytes, or an error if it does not fit.
#[inline]
pub(crate) fn length_prefix(field: Field, bytes: &[u8]) -> Result<[u8; 2], Error> {
    u16::try_from(bytes.len())
        .map(u16::to_be_bytes)
        .map_err(|_| Error::TooLong {
            field,
            max: u16::MAX.into(),
            actual: bytes.len(),
        })
}
