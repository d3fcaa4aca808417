//! What `hpke-kit` and `hpke-pq` share with this crate. It is not API, and any release may change it.
//!
//! These items skip the rules that the types enforce: they can seal twice under one nonce.

#[cfg(feature = "alloc")]
pub use crate::bytes::allocate;
pub use crate::context::{Context, Parameters, Setup, Symmetric};
#[cfg(feature = "alloc")]
pub use crate::context::{aead_open, aead_seal};
pub use crate::labeled::SuiteId;
pub use crate::schedule::{KeySchedule, MAX_HASH_LEN};
pub use crate::suite::libraries::libraries;

#[cfg(feature = "alloc")]
pub mod batch {
    pub use crate::batch::*;
}

pub mod ops {
    pub use crate::kem::ops::*;
}

#[cfg(feature = "alloc")]
pub mod results {
    pub use crate::results::*;
}
