//! One file for each primitive. A case's name starts with its primitive's, for the filter.

mod x25519;

use crate::case::Cases;

pub(crate) fn all() -> Cases {
    let mut cases = Cases::default();
    x25519::add(&mut cases);
    cases
}
