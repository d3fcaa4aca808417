//! Everything after the KEM, written once for typed and runtime suites.

mod keyed;
mod sequence;
mod setup;
mod symmetric;

pub use keyed::Tag;
#[cfg(feature = "alloc")]
pub use keyed::{aead_open, aead_seal};
pub use sequence::Context;
pub use setup::Setup;
pub use symmetric::{Parameters, Symmetric};
