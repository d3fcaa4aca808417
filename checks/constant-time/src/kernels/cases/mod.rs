//! One file for each primitive. A case's name starts with its primitive's, for the filter.

mod keccak;
#[cfg(target_arch = "x86_64")]
mod ml_kem;
mod x25519;

use crate::case::Cases;

pub(crate) fn all() -> Cases {
    let mut cases = Cases::default();
    x25519::add(&mut cases);
    keccak::add(&mut cases);
    #[cfg(target_arch = "x86_64")]
    ml_kem::add(&mut cases);
    cases
}
