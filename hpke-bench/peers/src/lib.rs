//! Other HPKE libraries, each wrapped once, for the studies and for interoperation.
//!
//! A [`Peer`] makes a [`Party`] for a [`Case`], and a party answers [`Request`]s with only the calls
//! that the library's own interface offers. Nothing here depends on hpke-kit.

// The interface's helpers serve the libraries.
#![cfg_attr(not(feature = "timed"), allow(dead_code))]

mod abi;
mod case;
#[cfg(feature = "libraries")]
pub mod foreign;
#[cfg(feature = "libraries")]
pub mod hpke;
#[cfg(feature = "libraries")]
pub mod hpke_ng;
#[cfg(feature = "libraries")]
pub mod hpke_rs;
mod party;
mod request;
#[cfg(feature = "timed")]
pub mod rustls;

pub use case::{Case, Ids, Keys, Mode};
pub use party::{Party, Peer, Refusal};
pub use request::{Buffer, Output, Request, Verb};
