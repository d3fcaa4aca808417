//! What the unit tests share.

use std::io::Write;

use aws_lc_rs::agreement::{PrivateKey, UnparsedPublicKey, X25519, agree};
use num_bigint::BigUint;

use crate::Bytes;

/// Says so, past the test harness's capture, if the CPU lacks the instructions `name`.
pub(crate) fn or_skip<T>(name: &str, detected: Option<T>) -> Option<T> {
    if detected.is_none() {
        writeln!(
            std::io::stderr(),
            "SKIPPED on hardware: this CPU has no {name}"
        )
        .unwrap();
    }
    detected
}

pub(crate) fn p() -> BigUint {
    (BigUint::from(1u8) << 255) - 19u8
}

/// X25519 by AWS-LC, which refuses only an all-zero result.
pub(crate) fn aws_lc(scalar: &Bytes, point: &Bytes) -> Bytes {
    let key = PrivateKey::from_private_key(&X25519, scalar).unwrap();
    let peer = UnparsedPublicKey::new(&X25519, point);
    agree(&key, peer, (), |shared| Ok(shared.try_into().unwrap())).unwrap_or([0; 32])
}

/// SplitMix64.
pub(crate) struct Seeded(pub(crate) u64);

impl Seeded {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub(crate) fn strings(&mut self, count: usize) -> std::vec::Vec<Bytes> {
        (0..count)
            .map(|_| core::array::from_fn(|_| self.next() as u8))
            .collect()
    }
}
