//! What several test modules need.

use hpke_kit::{Entropy, Error};

pub(crate) const INFO: &[u8] = b"info";
pub(crate) const PSK: &[u8] = &[0x5a; 32];
pub(crate) const PSK_ID: &[u8] = b"psk id";

/// A generator that counts up from this byte.
pub(crate) struct Counter(pub(crate) u8);

impl Entropy for Counter {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        for byte in out {
            *byte = self.0;
            self.0 = self.0.wrapping_add(1);
        }
        Ok(())
    }
}

/// The 40 bytes that `export` writes.
pub(crate) fn exported<E: std::fmt::Debug>(
    export: impl FnOnce(&mut [u8]) -> Result<(), E>,
) -> [u8; 40] {
    let mut out = [0; 40];
    export(&mut out).unwrap();
    out
}
