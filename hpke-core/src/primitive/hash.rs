//! The primitives under the KDFs. HPKE hashes concatenations, so input arrives in pieces.

use super::Implements;
use crate::algorithm::kdf::KdfAlgorithm;
use crate::error::Error;

/// A keyed HMAC with the hash of the HKDF `F`. It should wipe itself on drop.
pub trait Hmac<F: KdfAlgorithm>: Implements<F> + Sized {
    /// Sets up a key of any length, zero included.
    fn new(key: &[u8]) -> Result<Self, Error>;

    /// Authenticates the concatenation of `pieces`. The key stays ready for the next message.
    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut F::Output,
    ) -> Result<(), Error>;
}

/// The extendable-output function of the one-stage KDF `F`.
pub trait Xof<F>: Implements<F> {
    /// Fills `out`, which may be empty, from the concatenation of `pieces`.
    fn derive<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error>;
}
