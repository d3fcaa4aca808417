//! X448's kernels. A seal runs the comb, and the ladder that an open runs.

use hpke_core::algorithm::kem::X448;
use hpke_core::primitive::Provider;
use hpke_kit::RustCrypto;

use super::dh::Peers;
use crate::case::{Cases, Needs};

/// AWS-LC has no X448.
type Items<const N: usize> = Peers<X448, <RustCrypto as Provider<X448>>::Impl, N>;

pub(super) fn add(cases: &mut Cases) {
    cases.trace("x448, seal one", Needs::Ifma, Items::<1>::seal);
    cases.trace("x448, seal a batch", Needs::Ifma, Items::<8>::seal);
    cases.compare("x448, one", Needs::Ifma, Items::<1>::compare);
    cases.compare("x448, batches", Needs::Ifma, Items::<8>::compare);
}
