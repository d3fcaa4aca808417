//! Each provider through the kit, with the counts that show that nothing was left out.

use test_vectors::{Algorithms, Report, check};

use crate::providers;

/// Six KEMs with four modes and six with two, for each KDF and AEAD.
const SUITES_AND_MODES: usize = (6 * 4 + 6 * 2) * 7 * 4;

const KNOWN_ANSWERS: &str = "known answers: suites and modes";
const CROSS_CHECK: &str = "cross-check: suites and modes";
const SELF_CHECK: &str = "self-check: suites and modes";

/// The official vectors of each section. ACVP's 30 decapsulations need a key that is not a seed.
const CLASSICAL: [(&str, usize); 3] = [
    ("rfc9180.json", 128),
    ("hpke-successor-edge-cases.json", 5),
    ("secp256k1.json", 18),
];
const POST_QUANTUM: [(&str, usize); 2] = [("hpke-pq.json", 13), ("hpke-pq-2025-11.json", 13)];
const KEMS_ALONE: [(&str, usize); 6] = [
    ("hybrid-mlkem768-x25519.json", 10),
    ("hybrid-mlkem768-p256.json", 10),
    ("hybrid-mlkem1024-p384.json", 10),
    ("xwing.json", 3),
    ("acvp-mlkem-keyGen", 75),
    ("acvp-mlkem-encapDecap", 75),
];

fn passes(provider: Algorithms, reference: Algorithms) -> Report {
    let report = check(&provider, &reference);
    report.assert_passed();
    report
}

/// Each section passed that many cases in full, or else its file was reported missing.
#[track_caller]
fn passed(report: &Report, sections: &[(&str, usize)]) {
    for &(section, count) in sections {
        match report.section(section) {
            Some(tally) => assert_eq!(tally.passed, count, "{section}"),
            None => assert!(
                report
                    .missing_files()
                    .iter()
                    .any(|file| file.starts_with(section)),
                "{section} did not run"
            ),
        }
    }
}

fn has_everything(provider: Algorithms) {
    assert_eq!(provider.suites().count(), 336);
    let report = passes(provider, providers::aws_lc());
    for sections in [&CLASSICAL[..], &POST_QUANTUM, &KEMS_ALONE] {
        passed(&report, sections);
    }
    // No second library has X448 or TurboSHAKE.
    let shared = (5 * 4 + 6 * 2) * 5 * 4;
    let alone = SUITES_AND_MODES - shared;
    passed(
        &report,
        &[
            (KNOWN_ANSWERS, SUITES_AND_MODES),
            (CROSS_CHECK, shared),
            (SELF_CHECK, alone),
        ],
    );
}

#[test]
fn rust_crypto() {
    has_everything(providers::rust_crypto());
}

#[test]
fn default_provider() {
    has_everything(providers::default());
}

#[test]
fn aws_lc() {
    // `rust_crypto` has already crossed the two pure providers, in both directions.
    let report = passes(providers::aws_lc(), providers::default());
    assert_eq!(report.lacking(), ["X448", "TurboSHAKE128", "TurboSHAKE256"]);
    passed(&report, &[("rfc9180.json", 96), CLASSICAL[1], CLASSICAL[2]]);
    passed(&report, &POST_QUANTUM.map(|(file, _)| (file, 10)));
    passed(&report, &KEMS_ALONE);
    passed(&report, &[(KNOWN_ANSWERS, 640), (CROSS_CHECK, 640)]);
}

#[test]
fn ring() {
    let report = passes(providers::ring(), providers::aws_lc());
    // Three curves, three HKDFs and four AEADs, in the Base and PSK modes.
    for section in [KNOWN_ANSWERS, CROSS_CHECK] {
        assert_eq!(report.section(section).unwrap().partly, 3 * 3 * 4 * 2);
    }
    assert!(
        report
            .to_string()
            .contains("Only sends with: X25519, P-256, P-384\n")
    );
}

#[test]
fn libcrux() {
    for provider in [providers::libcrux(), providers::libcrux_portable()] {
        let report = passes(provider, providers::aws_lc());
        passed(&report, &KEMS_ALONE);
        passed(&report, &POST_QUANTUM.map(|(file, _)| (file, 12))); // One needs X448.
    }
}

#[test]
fn hybrids_that_only_send() {
    let report = passes(providers::ring_with_libcrux(), providers::aws_lc());
    // X25519, P-256 and three hybrids, with two AEADs in two modes.
    assert_eq!(report.section(CROSS_CHECK).unwrap().partly, 5 * 2 * 2);
}
