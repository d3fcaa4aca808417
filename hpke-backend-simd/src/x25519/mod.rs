//! X25519.

mod batch;
mod comb;
mod direct;
mod edwards;
mod engine;
mod field;
mod ladder;
mod provider;
mod scalar;
mod single;
mod spread;
mod table;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

/// A scalar or a u-coordinate, encoded as in RFC 7748.
type Bytes = [u8; 32];
