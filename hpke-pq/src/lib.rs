//! ML-KEM and its hybrids with curves (draft-ietf-hpke-pq), as HPKE KEMs over any provider.
//!
//! Programs depend on `hpke-kit`, which re-exports this crate behind its `pq` feature.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;

mod hybrid;
#[cfg(feature = "libcrux")]
mod libcrux;
mod markers;
mod primitive;
mod pure;

#[cfg(feature = "libcrux")]
pub use libcrux::{Libcrux, LibcruxPortable};
pub use markers::{
    MlKem512, MlKem768, MlKem768P256, MlKem1024, MlKem1024P384, MlKemParameters, XWing,
};
pub use primitive::MlKem;
