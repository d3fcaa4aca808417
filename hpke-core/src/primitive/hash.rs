//! The primitives under the KDFs. HPKE hashes concatenations, so input arrives in pieces.

use super::Implements;
use crate::algorithm::kdf::KdfAlgorithm;
use crate::error::Error;
use crate::secret::Secret;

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

    /// Fills each `outs[i]` with the MAC of the pieces `message(i)` under `keys[i % keys.len()]`.
    ///
    /// `outs.len()` is a multiple of `keys.len()`, which is not zero. Override it to hash several
    /// messages at once.
    fn mac_batch<'a, M: Iterator<Item = &'a [u8]>>(
        keys: &[&[u8]],
        message: impl Fn(usize) -> M,
        outs: &mut [Secret<F::Output>],
    ) -> Result<(), Error> {
        for (first, key) in keys.iter().enumerate() {
            let mut hmac = Self::new(key)?;
            for (index, out) in outs.iter_mut().enumerate().skip(first).step_by(keys.len()) {
                hmac.mac(message(index), out.array_mut())?;
            }
        }
        Ok(())
    }
}

/// The extendable-output function of the one-stage KDF `F`.
pub trait Xof<F>: Implements<F> {
    /// Fills `out`, which may be empty, from the concatenation of `pieces`.
    fn derive<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error>;

    /// Fills each `outs[i]` from the pieces `input(i)`. Override it to hash several inputs at once.
    fn derive_batch<'a, M: Iterator<Item = &'a [u8]>>(
        input: impl Fn(usize) -> M,
        outs: &mut [&mut [u8]],
    ) -> Result<(), Error> {
        let mut outs = outs.iter_mut().enumerate();
        outs.try_for_each(|(index, out)| Self::derive(input(index), out))
    }
}
