//! SHA-3, SHAKE and TurboSHAKE: eight messages at once with AVX-512, and four with AVX2.

mod engine;
mod permutation;
mod provider;
mod sponge;
#[cfg(test)]
mod tests;

#[cfg(any(feature = "pq", test))]
pub(crate) use {
    engine::Engine,
    permutation::LANES,
    sponge::{Function, Hashing, Sponges},
};
