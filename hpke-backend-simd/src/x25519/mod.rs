//! X25519.

mod base;
mod engine;
mod field;
mod kernel;
mod ladder;
mod provider;
mod scalar;
mod spread;
#[cfg(test)]
mod testing;

/// A scalar or a u-coordinate, encoded as in RFC 7748.
type Bytes = [u8; 32];

const BASE_POINT: Bytes = {
    let mut u = [0; 32];
    u[0] = 9;
    u
};
