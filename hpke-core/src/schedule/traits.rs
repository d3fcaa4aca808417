//! What the two kinds of key schedule have in common.

use super::inputs::Inputs;
use super::psk::Psk;
use crate::algorithm::kdf::KdfAlgorithm;
use crate::error::Error;
use crate::labeled::SuiteId;

/// A KDF that the provider `P` has. It follows from [`Provider`](crate::primitive::Provider).
#[diagnostic::on_unimplemented(
    message = "the provider `{P}` has no implementation of `{Self}`",
    note = "hpke-kit's `rustcrypto` feature supplies every KDF, and `aws-lc` all but TurboSHAKE"
)]
pub trait KdfFor<P>: KdfAlgorithm {
    /// The key schedule over the provider's implementation.
    #[doc(hidden)]
    type Schedule: KeySchedule + 'static;
    /// The one value of that type.
    #[doc(hidden)]
    const SCHEDULE: &'static Self::Schedule;
    /// The library behind it.
    #[doc(hidden)]
    const LIBRARY: &'static str;
}

/// Where a key schedule writes. An output that is empty is not wanted.
pub struct Outputs<'a> {
    pub(crate) key: &'a mut [u8],
    pub(crate) base_nonce: &'a mut [u8],
    pub(crate) exporter_secret: &'a mut [u8],
}

/// A key schedule over one KDF. Runtime suites hold it as a trait object.
pub trait KeySchedule: Sync {
    /// Whether it has [`extract`](Self::extract) and [`expand`](Self::expand).
    fn is_two_stage(&self) -> bool;

    /// Checks `info` and does the work that depends on it alone.
    fn with_info<'a>(&self, suite: SuiteId, info: &'a [u8]) -> Result<Inputs<'a>, Error>;

    /// Likewise for a PSK, which replaces any that `inputs` has.
    fn with_psk<'a>(
        &self,
        suite: SuiteId,
        inputs: &Inputs<'a>,
        psk: Psk<'a>,
    ) -> Result<Inputs<'a>, Error>;

    /// `KeySchedule`.
    fn derive(
        &self,
        suite: SuiteId,
        inputs: &Inputs<'_>,
        auth: bool,
        shared_secret: &[u8],
        out: Outputs<'_>,
    ) -> Result<(), Error>;

    /// `Context.Export`.
    fn export(
        &self,
        suite: SuiteId,
        exporter_secret: &[u8],
        context: &[u8],
        out: &mut [u8],
    ) -> Result<(), Error>;

    /// The bare `Extract`, into exactly `Nh` bytes.
    fn extract(&self, salt: &[u8], ikm: &[u8], prk: &mut [u8]) -> Result<(), Error>;

    /// The bare `Expand`.
    fn expand(&self, prk: &[u8], info: &[u8], out: &mut [u8]) -> Result<(), Error>;
}
