//! What the unit tests share.

use aws_lc_rs::agreement::{PrivateKey, UnparsedPublicKey, X25519, agree};
use num_bigint::BigUint;

use super::Bytes;

pub(super) fn p() -> BigUint {
    (BigUint::from(1u8) << 255) - 19u8
}

/// X25519 by AWS-LC, which refuses only an all-zero result.
pub(super) fn aws_lc(scalar: &Bytes, point: &Bytes) -> Bytes {
    let key = PrivateKey::from_private_key(&X25519, scalar).unwrap();
    let peer = UnparsedPublicKey::new(&X25519, point);
    agree(&key, peer, (), |shared| Ok(shared.try_into().unwrap())).unwrap_or([0; 32])
}
