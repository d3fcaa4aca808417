//! Inputs that every provider must refuse, each with one particular error.

mod kem;
mod points;
mod symmetric;

use crate::provider::Algorithms;
use crate::report::Report;

const SECTION: &str = "rejections";

pub(crate) fn run(provider: &Algorithms, reference: &Algorithms, report: &mut Report) {
    for suite in provider.each_kem() {
        for (name, check) in kem::CHECKS {
            report.case(SECTION, format_args!("{}, {name}", suite.kem()), || {
                check(&kem::Subject::new(suite, reference)?)
            });
        }
    }
    for suite in provider.each_kdf() {
        report.case(SECTION, suite.kdf(), || symmetric::export_limit(suite));
    }
    for suite in provider.each_cipher() {
        report.case(SECTION, suite.aead(), || symmetric::damaged_messages(suite));
    }
}
