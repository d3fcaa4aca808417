//! Tests of `hpke-kit` with every backend at once. They live here so that its own examples build
//! with only the features that a user asks for.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/batches.md")]
struct Batches;
