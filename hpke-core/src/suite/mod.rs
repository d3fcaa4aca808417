//! Suites chosen at compile time.

mod hpke;
mod inherent;
pub(crate) mod libraries;
mod receiver;
mod sender;
mod traits;
mod typed;

pub use hpke::Hpke;
pub use inherent::Suite;
pub use libraries::Libraries;
pub use receiver::Receiver;
pub use sender::Sender;
pub use traits::{AnySuite, CipherSuite};
