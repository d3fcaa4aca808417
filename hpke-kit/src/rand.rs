//! The bridge from `rand_core`.

use hpke_core::{Entropy, Error};
use rand_core::TryCryptoRng;

/// Makes a `rand_core` 0.10 generator an [`Entropy`]: pass `&mut RandCore(rng)`.
///
/// It is a wrapper, not a blanket impl, so that a later `rand_core` can be supported beside it.
pub struct RandCore<R>(pub R);

impl<R: TryCryptoRng> Entropy for RandCore<R> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        self.0.try_fill_bytes(out).map_err(|_| Error::Entropy)
    }
}

impl<R> core::fmt::Debug for RandCore<R> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("RandCore(..)")
    }
}
