//! HPKE (RFC 9180 and its successor draft) over any [`Provider`](primitive::Provider) of primitives.
//!
//! Programs and outside backends depend on `hpke-kit`, which re-exports all that is documented here.
//!
//! Modules import only those listed before them: `sealed`, `error`, `bytes`, `secret`, `results`,
//! `entropy`, [`algorithm`], [`primitive`], `hkdf`, `labeled`, [`kem`], `schedule`, `context`,
//! `batch`, `suite`, `internal`.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod algorithm;
#[cfg(feature = "alloc")]
mod batch;
mod bytes;
mod context;
mod entropy;
mod error;
mod hkdf;
#[doc(hidden)]
pub mod internal;
pub mod kem;
mod labeled;
pub mod primitive;
#[cfg(feature = "alloc")]
mod results;
mod schedule;
mod sealed;
mod secret;
mod suite;

pub use bytes::ByteArray;
pub use context::Tag;
pub use entropy::{Entropy, Generator, SystemGenerator};
pub use error::{AlgorithmKind, Error, Field, KeyFileError, StreamError};
pub use labeled::Domain;
pub use schedule::{KdfFor, Psk};
pub use secret::Secret;
#[cfg(feature = "alloc")]
pub use secret::SecretBytes;
pub use suite::{AnySuite, CipherSuite, Hpke, Libraries, Receiver, Sender, Suite};
