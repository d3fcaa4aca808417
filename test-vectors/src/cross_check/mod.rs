//! One provider against another. Vectors fix a sender's randomness, so only these cases reach the
//! one-use keys, the provider's generator and the batch hooks.

mod messages;
mod primitives;

use crate::exchange::Mode;
use crate::provider::Algorithms;
use crate::report::{Ran, Report};

const WITH_REFERENCE: &str = "cross-check: suites and modes";
const WITH_ITSELF: &str = "self-check: suites and modes";
const ONE_USE: &str = "single shots and batches";
const PRIMITIVES: &str = "cross-check: primitives";

pub(crate) fn run(provider: &Algorithms, reference: &Algorithms, report: &mut Report) {
    for kem in provider.each_kem() {
        let peer = reference.with_kem(kem.kem_id()).unwrap_or(kem);
        let mut keys = None;
        report.case(ONE_USE, kem.kem(), || {
            let keys = keys.insert(messages::Keys::generate(kem, peer)?);
            messages::one_use(kem, reference.like(kem), keys)
        });
        // If there are no keys, the case above has failed.
        let Some(keys) = keys else { continue };
        for suite in provider.suites().filter(|suite| suite.kem() == kem.kem()) {
            let peer = reference.like(suite);
            let section = peer.map_or(WITH_ITSELF, |_| WITH_REFERENCE);
            for mode in Mode::of(suite) {
                report.case(section, format_args!("{suite} {mode:?}"), || {
                    messages::contexts(suite, peer, mode, &keys)
                });
            }
        }
    }

    for suite in provider.each_kem() {
        let peer = reference.with_kem(suite.kem_id());
        report.case(PRIMITIVES, suite.kem(), || {
            peer.map_or(Ok(Ran::Lacking), |peer| primitives::kem(suite, peer))
        });
    }
    for suite in provider.each_kdf() {
        let peer = reference.each_kdf().find(|peer| peer.kdf() == suite.kdf());
        report.case(PRIMITIVES, suite.kdf(), || {
            peer.map_or(Ok(Ran::Lacking), |peer| primitives::kdf(suite, peer.kdf()))
        });
    }
    for suite in provider.each_cipher() {
        let peer = reference
            .each_cipher()
            .find(|peer| peer.aead() == suite.aead());
        report.case(PRIMITIVES, suite.aead(), || {
            peer.map_or(Ok(Ran::Lacking), |peer| primitives::aead(suite, peer))
        });
    }
}
