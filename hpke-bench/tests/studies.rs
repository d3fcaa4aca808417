//! The studies' workloads, and the program that runs them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hpke_bench_report::{Results, Role, Size, Unit};

fn program(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hpke-bench"));
    command.args(args.split(' '));
    command
}

fn new_file(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_file(&path);
    path
}

#[test]
fn every_short_workload_passes_its_check() {
    let mut names = BTreeSet::new();
    for comparison in hpke_bench::studies::all() {
        let place = comparison.place();
        assert!(
            names.insert(place.to_string()),
            "two comparisons are called `{place}`"
        );
        // Longer messages run the same code. RSA's keys take seconds to make.
        if matches!(place.size, Some(Size::Bytes(1025..) | Size::Batch(9..))) {
            continue;
        }
        for (index, entry) in comparison.timed().iter().enumerate() {
            if !["RSA-3072", "RSA-4096"].contains(&entry.subject()) {
                let workload = entry
                    .workload()
                    .unwrap_or_else(|error| panic!("{place}: {error:#}"));
                assert!(
                    workload.is_some() || index > 0,
                    "`{place}` lacks its first subject"
                );
                // A call must also work again, as when it is timed.
                if let Some(mut workload) = workload {
                    workload.run(1, &mut |calls| calls()).unwrap();
                }
            }
        }
    }
    assert!(names.len() > 250);
}

#[test]
fn a_run_saves_each_subject_and_a_repeat() {
    let path = new_file("run.json");
    let output = program("providers --quick --filter")
        .args(["EXPORT, 32 B", "--output"])
        .arg(&path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let results = Results::load(&path).unwrap();
    assert!(results.complete && results.quick && results.build.compiler.starts_with("rustc"));
    let subjects: Vec<_> = results
        .rows
        .iter()
        .map(|row| (row.subject.as_str(), row.role))
        .collect();
    let own = Role::Subject;
    assert_eq!(
        subjects,
        [
            ("Default", own),
            ("AWS-LC", own),
            ("RustCrypto", own),
            ("Default", Role::Repeat)
        ]
    );
    for row in &results.rows {
        assert!(
            row.unit == Unit::Nanoseconds
                && 0.0 < row.spread.min
                && row.spread.min <= row.spread.median
        );
    }
}

#[test]
fn an_interrupted_run_keeps_its_finished_rows() {
    let path = new_file("interrupted.json");
    let mut command = program("providers --filter Records --output");
    let mut run = command.arg(&path).stderr(Stdio::piped()).spawn().unwrap();
    let progress = BufReader::new(run.stderr.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(progress.ends_with("left"), "{progress}");
    let results = Results::load(&path).unwrap();
    assert!(!results.complete && !results.rows.is_empty());
}

#[test]
fn a_wrong_choice_lists_the_right_ones() {
    for (args, choice) in [
        ("provider", "pq-cost"),
        (
            "providers --filter nonesuch",
            "providers / Export / export, 32 B",
        ),
    ] {
        let output = program(args).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(choice),
            "{output:?}"
        );
    }
}

/// The studies wrap `DefaultProvider` themselves, so that one program can time it with and without `simd`.
#[test]
fn the_simd_subject_wraps_what_the_feature_wraps() {
    let listed = |source: &'static str, start, end| -> BTreeSet<&str> {
        let lists = source.split(start).skip(1);
        let lists =
            lists.filter_map(|rest: &str| rest.split_inclusive(";").next()?.split_once(end));
        let names = lists.flat_map(|(list, _)| list.split(','));
        names
            .map(|name| name.trim().trim_start_matches("kem::"))
            .collect()
    };
    let lineup = include_str!("../src/studies/lineup.rs");
    let wrapped = listed(lineup, "Simd<DefaultProvider> =>", ")");
    let plain = listed(lineup, "WithSimd: DefaultProvider =>", ")");
    let table = include_str!("../../hpke-kit/src/default_provider.rs");
    let mut by_feature = listed(table, "first_of!([", "] in Lanes");
    by_feature.retain(|name| wrapped.contains(name) || plain.contains(name));
    assert!(wrapped.contains("X25519"));
    assert_eq!(
        wrapped, by_feature,
        "`WithSimd` in lineup.rs must follow `DefaultProvider`"
    );
}
