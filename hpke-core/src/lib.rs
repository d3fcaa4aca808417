//! HPKE (RFC 9180 and its successor draft) over any [`Provider`](primitive::Provider) of primitives.
//!
//! Programs and outside backends depend on `hpke-kit`, which re-exports the supported part of this
//! crate. The rest is public only so that the other crates of the workspace can share it.
//!
//! Modules import only those listed before them: `error`, `bytes`, `secret`, `results`, `entropy`,
//! [`algorithm`], [`primitive`], `hkdf`, [`labeled`], [`kem`], [`schedule`], [`context`],
//! `batch`, `suite`.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod algorithm;
#[cfg(feature = "alloc")]
pub mod batch;
mod bytes;
pub mod context;
mod entropy;
mod error;
mod hkdf;
pub mod kem;
pub mod labeled;
pub mod primitive;
#[cfg(feature = "alloc")]
pub mod results;
pub mod schedule;
mod secret;
mod suite;

pub use bytes::ByteArray;
pub use entropy::{Entropy, Generator, SystemGenerator};
pub use error::{AlgorithmKind, Error, Field, KeyFileError, StreamError};
pub use secret::Secret;
#[cfg(feature = "alloc")]
pub use secret::SecretBytes;
pub use suite::{AnySuite, CipherSuite, Hpke, Libraries, Receiver, Sender, Suite};
