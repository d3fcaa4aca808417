//! One provider against another. Vectors fix a sender's randomness, so only these cases reach the
//! one-use keys, the provider's generator and the batch hooks.

mod forms;
mod messages;
mod primitives;

use crate::exchange::Mode;
use crate::provider::{Algorithms, receives};
use crate::report::{Ran, Report};

const WITH_REFERENCE: &str = "cross-check: suites and modes";
const WITH_ITSELF: &str = "self-check: suites and modes";
const ONE_USE: &str = "single shots and batches";
const FORMS: &str = "other forms of the calls";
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

    // Each length fills the widest lanes that its stage has, and leaves a remainder.
    let kems = provider.each_kem().map(|suite| (suite, 9));
    for (suite, len) in kems.chain(provider.each_kdf().map(|suite| (suite, 19))) {
        let holder = Some(suite)
            .filter(|&suite| receives(suite))
            .or_else(|| reference.like(suite));
        report.case(FORMS, format_args!("{suite}, batches of {len}"), || {
            holder.map_or(Ok(Ran::Lacking), |holder| {
                forms::batches(suite, holder, len)
            })
        });
    }
    for suite in provider.each_kem() {
        report.case(FORMS, suite.kem(), || forms::keys_and_single_shots(suite));
    }
    for suite in provider.each_cipher() {
        report.case(FORMS, suite.aead(), || forms::records_under_a_key(suite));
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
