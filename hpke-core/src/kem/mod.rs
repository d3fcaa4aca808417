//! KEMs: the trait that each implements, DHKEM, and the keys that users hold.

mod checked_dh;
mod dhkem;
mod keys;
pub(crate) mod ops;
mod traits;

pub use checked_dh::CheckedDh;
pub use keys::{Enc, PrivateKey, PublicKey};
pub use traits::{Encapsulation, Kem, KemFor};
