//! The key schedules, free of any particular suite.

mod inputs;
mod one_stage;
mod psk;
mod traits;
mod two_stage;

pub(crate) use inputs::Inputs;
pub use psk::Psk;
pub(crate) use traits::Outputs;
pub use traits::{KdfFor, KeySchedule};

/// The largest `Nh` of any KDF.
pub const MAX_HASH_LEN: usize = 64;
/// The largest `Nk` of any AEAD.
pub(crate) const MAX_KEY_LEN: usize = 32;
