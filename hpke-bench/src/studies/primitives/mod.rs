//! Where does the time go?

mod aead;
mod hash;
mod ml_kem;
#[cfg(feature = "references")]
mod references;

use super::rows::{KIB, MIB};
use crate::lab::Comparison;

const STUDY: &str = "primitives";
const LENGTHS: [usize; 4] = [64, KIB, 64 * KIB, MIB];

pub(super) fn comparisons() -> Vec<Comparison> {
    let providers = super::lineup::providers();
    let parts = [
        aead::comparisons(&providers),
        hash::comparisons(),
        ml_kem::comparisons(&providers),
        #[cfg(feature = "references")]
        references::comparisons(),
    ];
    parts.into_iter().flatten().collect()
}
