//! The official vector files.

mod hpke;
mod kem;

use hpke_kit::Algorithm;
use hpke_kit::kem::{MlKem768P256, MlKem1024P384, XWing};
use serde_json::Value;

use self::hpke::Defect;
use crate::files::{Lookup, items};
use crate::provider::Algorithms;
use crate::report::Report;

/// Each file of whole HPKE exchanges, its number of vectors, and what is wrong with it upstream.
const HPKE_FILES: [(&str, usize, Option<Defect>); 5] = [
    ("rfc9180.json", 128, None),
    ("hpke-successor-edge-cases.json", 5, None),
    ("secp256k1.json", 18, Some(Defect::SenderKeyIsRecipients)),
    ("hpke-pq.json", 13, None),
    ("hpke-pq-2025-11.json", 13, Some(Defect::ClampedX448Key)),
];

/// Each file of one hybrid KEM, its number of vectors, the KEM, and the field with the randomness.
const HYBRID_FILES: [(&str, usize, u16, &str); 4] = [
    ("hybrid-mlkem768-x25519.json", 10, XWing::ID, "randomness"),
    (
        "hybrid-mlkem768-p256.json",
        10,
        MlKem768P256::ID,
        "randomness",
    ),
    (
        "hybrid-mlkem1024-p384.json",
        10,
        MlKem1024P384::ID,
        "randomness",
    ),
    ("xwing.json", 3, XWing::ID, "eseed"),
];

/// Each ACVP section, its number of cases, and its files of questions and of answers.
const ACVP_FILES: [(&str, usize, [&str; 2]); 2] = [
    (
        "acvp-mlkem-keyGen",
        75,
        [
            "acvp-mlkem-keyGen-prompt.json",
            "acvp-mlkem-keyGen-expectedResults.json",
        ],
    ),
    (
        "acvp-mlkem-encapDecap",
        105,
        [
            "acvp-mlkem-encapDecap-prompt.json",
            "acvp-mlkem-encapDecap-expectedResults.json",
        ],
    ),
];

pub(crate) fn run(provider: &Algorithms, lookup: &Lookup, report: &mut Report) {
    for (file, count, defect) in HPKE_FILES {
        let Some(vectors) = load(lookup, file, report) else {
            continue;
        };
        check_count(file, items(&vectors).len(), count, report);
        for (index, vector) in items(&vectors).iter().enumerate() {
            report.case(file, index, || hpke::check(provider, vector, defect));
        }
    }
    for (file, count, kem_id, randomness) in HYBRID_FILES {
        let Some(vectors) = load(lookup, file, report) else {
            continue;
        };
        check_count(file, items(&vectors).len(), count, report);
        for (index, vector) in items(&vectors).iter().enumerate() {
            report.case(file, index, || {
                kem::hybrid(provider, kem_id, vector, randomness)
            });
        }
    }
    for (section, count, files) in ACVP_FILES {
        let [Some(prompt), Some(results)] = files.map(|file| load(lookup, file, report)) else {
            continue;
        };
        let cases: Vec<_> = acvp_cases(&prompt).collect();
        check_count(section, cases.len(), count, report);
        for (group, test) in cases {
            report.case(section, &test["tcId"], || {
                let (_, answer) = acvp_cases(&results)
                    .find(|(other, answer)| {
                        other["tgId"] == group["tgId"] && answer["tcId"] == test["tcId"]
                    })
                    .ok_or("the results file lacks this case")?;
                kem::acvp(provider, group, test, answer)
            });
        }
    }
}

fn load(lookup: &Lookup, file: &'static str, report: &mut Report) -> Option<Value> {
    match lookup.load(file) {
        Ok(Some(contents)) => return Some(contents),
        Ok(None) => report.miss(file),
        Err(error) => report.fail(file, "loading", error),
    }
    None
}

/// A file with vectors left out must not pass for the whole.
fn check_count(section: &'static str, actual: usize, expected: usize, report: &mut Report) {
    if actual != expected {
        let why = format!("it holds {actual} vectors, expected {expected}");
        report.fail(section, "loading", why);
    }
}

/// Each test with its group.
fn acvp_cases(file: &Value) -> impl Iterator<Item = (&Value, &Value)> {
    items(&file["testGroups"])
        .iter()
        .flat_map(|group| items(&group["tests"]).iter().map(move |test| (group, test)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Scratch;

    #[test]
    fn missing_and_emptied_files_fail_a_run_that_requires_them() {
        let provider = crate::provider!(hpke_kit::Ring);
        let scratch = Scratch::new("official");
        scratch.write(".vectors/rfc9180.json", "[]");
        let mut report = Report::new(&provider, &provider);
        run(&provider, &scratch.lookup(true), &mut report);
        assert_eq!(report.failures().len(), 13, "{report}");
        assert!(report.failures()[0].ends_with("it holds 0 vectors, expected 128"));
        assert!(
            report.failures()[1..]
                .iter()
                .all(|line| line.contains("is missing"))
        );
    }
}
