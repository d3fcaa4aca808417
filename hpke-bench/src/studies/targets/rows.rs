//! The project's speed targets, each as a ratio to its rivals.

use std::iter::{once, zip};

use hpke_backend_simd::{Avx2, Path, Simd};
use hpke_kit::{AwsLc, RustCrypto, kem};
use itertools::iproduct;

use super::{BATCH, EXPORT, KEY_PAIR, PREPARED, RECEIVERS, RECORD, SINGLE_SHOT, STUDY};
use crate::lab::{Comparison, Entry, Measure, Plan, machine, mask};
use crate::report::TIME;
use crate::results::Role;
use crate::studies::BUILDS;
use crate::work::task::Framing::{CopiedRecords, LentStream, Records, Stream};
use crate::work::task::Handover::{Batch, BatchOnTwoCores, OneByOne};
use crate::work::task::*;
use crate::work::{Contender, lineup, peers, release};

inventory::submit!(Plan(STUDY.name, comparisons));

/// The ratio to the fastest peer: with the default features, with `simd` and IFMA, and with `simd` and AVX2.
type Goals = [Option<f64>; 3];
const NONE: Goals = [None; 3];

/// A target holds for the median ratio of so many runs.
const RUNS: Measure = Measure::Time { runs: 5 };

/// Each with AES-128-GCM and 1 KiB, against the peers' plain seal or open.
#[rustfmt::skip]
const MESSAGES: &[(&str, Named, Op, Goals)] = &[
    (SINGLE_SHOT, X25519, Op::Seal, [Some(1.0), Some(0.60), None]),
    (SINGLE_SHOT, X25519, Op::Open, [Some(1.0), Some(0.65), None]),
    (SINGLE_SHOT, P256, Op::Seal, [Some(1.0), None, None]),
    (SINGLE_SHOT, P256, Op::Open, [Some(1.0), None, None]),
    (SINGLE_SHOT, ML_KEM_768, Op::Seal, [Some(0.95), Some(0.45), Some(0.75)]),
    (SINGLE_SHOT, ML_KEM_768, Op::Open, [Some(1.0), Some(0.50), Some(0.75)]),
    (SINGLE_SHOT, X_WING, Op::Seal, [None, Some(0.34), None]),
    (SINGLE_SHOT, X_WING, Op::Open, [None, Some(0.42), None]),
    (SINGLE_SHOT, X448, Op::Seal, [Some(1.8), Some(1.0), Some(0.70)]),
    (SINGLE_SHOT, X448, Op::Open, [Some(1.6), Some(1.0), Some(0.85)]),
    (SINGLE_SHOT, P384, Op::Seal, NONE),
    (SINGLE_SHOT, P384, Op::Open, NONE),
    (SINGLE_SHOT, P521, Op::Seal, NONE),
    (SINGLE_SHOT, P521, Op::Open, NONE),
    (KEY_PAIR, X25519, Op::OpenFromBytes(Halves::Both), [Some(1.0), None, None]),
    (KEY_PAIR, P256, Op::OpenFromBytes(Halves::Both), [Some(1.05), None, None]),
    (PREPARED, X25519, Op::SealPrepared, [Some(0.60), Some(0.25), Some(0.40)]),
    (PREPARED, X_WING, Op::SealPrepared, [None, Some(0.16), Some(0.25)]),
    (PREPARED, P256, Op::SealPrepared, [None, Some(0.30), Some(0.55)]),
    (PREPARED, P384, Op::SealPrepared, [None, Some(0.25), None]),
    (BATCH, X25519, Op::SealMany(64, Batch), [None, Some(0.17), Some(0.62)]),
    (BATCH, X25519, Op::OpenMany(64, Batch), [None, Some(0.18), Some(0.62)]),
    (BATCH, ML_KEM_768, Op::SealMany(64, Batch), [None, Some(0.25), None]),
    (BATCH, ML_KEM_768, Op::OpenMany(64, Batch), [None, Some(0.22), None]),
    (BATCH, X_WING, Op::SealMany(64, Batch), [None, Some(0.12), None]),
    (BATCH, X_WING, Op::OpenMany(64, Batch), [None, Some(0.14), None]),
    (BATCH, P256, Op::SealMany(64, Batch), [None, Some(0.35), None]),
    (BATCH, P256, Op::OpenMany(64, Batch), [None, Some(0.36), None]),
    (BATCH, P384, Op::SealMany(64, Batch), [None, Some(0.30), None]),
    (BATCH, P384, Op::OpenMany(64, Batch), [None, Some(0.30), None]),
    (RECEIVERS, X25519, Op::ReceiveMany(64), [None, Some(0.20), None]),
];

/// Sealing and opening into the caller's buffer.
const RECORDS: [(Named, usize, Goals); 6] = [
    (AES_128, 64, [Some(1.1), Some(1.0), Some(1.0)]),
    (AES_128, KIB, [None, Some(1.0), Some(1.0)]),
    (AES_128, 16 * KIB, [Some(1.03); 3]),
    (CHACHA, 64, [Some(1.1), Some(1.0), None]),
    (CHACHA, KIB, [None, Some(1.0), None]),
    (CHACHA, 16 * KIB, [Some(1.03), Some(0.90), None]),
];

fn comparisons() -> Vec<Comparison> {
    let ours = lineup::ours();
    let parts = [
        against_peers(&ours),
        choices(&ours[0]),
        batches(&ours[1]),
        short_batches(),
    ];
    parts.into_iter().flatten().collect()
}

fn has_avx2() -> bool {
    Simd::<AwsLc, Avx2>::batch_path() == Path::Avx2
}

/// A KEM's goals on this CPU. Those for IFMA were set on Zen 5, and those for AVX2 on AMD's cores.
fn carried_over([default, ifma, avx2]: Goals, table: &str, core: Option<&str>) -> Goals {
    let fills_lanes = [BATCH, RECEIVERS, PREPARED].contains(&table);
    let [for_ifma, for_avx2] = match core {
        Some("Zen 4" | "Ice Lake") if fills_lanes => [1.25, 1.0],
        Some("Skylake") => [1.0, 1.4],
        _ => [1.0; 2],
    };
    let times = |goal: Option<f64>, factor| goal.map(|goal| goal * factor);
    [default, times(ifma, for_ifma), times(avx2, for_avx2)]
}

fn against_peers(ours: &[Contender; 2]) -> Vec<Comparison> {
    let compare = |table, case: String, task: Task, [default, ifma, avx2]: Goals| {
        // The `aarch64` study has the targets for NEON.
        let avx2 = avx2.filter(|_| has_avx2());
        let goals = [default, if mask::has_ifma() { ifma } else { avx2 }];
        let ours = zip(ours, goals).map(|(ours, goal)| ours.entry(task).at_most(goal));
        let op = task.op.plain();
        let entries = ours.chain(peers::rivals(Task { op, ..task }));
        Comparison::new(table, case, entries).by(RUNS)
    };
    let (mut all, core) = (Vec::new(), machine::machine().core());
    for &(table, kem, op, goals) in MESSAGES {
        let (task, goals) = (Task::message(kem, op), carried_over(goals, table, core));
        all.push(match table {
            BATCH | RECEIVERS => compare(table, format!("{kem} {op}"), task, goals).batch(64),
            _ => compare(table, format!("{kem} {}", op.plain()), task, goals).bytes(KIB),
        });
    }
    let records = [Op::SealRecord, Op::OpenRecord].map(|op| op(Buffer::Callers));
    for (op, (aead, length, goals)) in iproduct!(records, RECORDS) {
        let task = Task::new(X25519, aead, op, length);
        all.push(compare(RECORD, format!("{aead} {op}"), task, goals).bytes(length));
    }
    let task = Task::new(X25519, AES_128, Op::Export, 32);
    let goals = [Some(1.03), None, None];
    all.push(compare(EXPORT, "HKDF-SHA256".into(), task, goals).bytes(32));
    all
}

/// `ours` may take at most `ratio` of the time of the fastest of `rivals`.
fn target(table: &str, case: String, ours: Entry, rivals: Vec<Entry>, ratio: f64) -> Comparison {
    let rivals = rivals.into_iter().map(Entry::rival);
    let entries = once(ours.at_most(Some(ratio))).chain(rivals);
    Comparison::new(table, case, entries).by(RUNS)
}

/// What a choice within hpke-kit may cost.
fn choices(ours: &Contender) -> Vec<Comparison> {
    let rustcrypto = Contender::new("hpke-kit")
        .single_shots::<Aes<kem::X25519, RustCrypto>>()
        .single_shots::<ChaCha<RustCrypto>>();
    let mut all = Vec::new();
    for (aead, op) in iproduct!([AES_128, CHACHA], [Op::Seal, Op::Open]) {
        let task = Task::new(X25519, aead, op, KIB);
        let rival = peers::rivals(task).filter(|rival| rival.subject == "hpke-ng");
        let (case, ours) = (format!("X25519, {aead} {op}"), rustcrypto.entry(task));
        all.push(target("RustCrypto alone", case, ours, rival.collect(), 1.0).bytes(KIB));
    }
    for (kem, op) in iproduct!([X25519, ML_KEM_768, X_WING], [Op::Seal, Op::Open]) {
        let (case, task) = (format!("{kem} {op}"), Task::message(kem, op));
        let dynamic = Contender::dynamic_by_ids().entry(task);
        let typed = ours.entry(task).named("typed");
        all.push(target("Runtime suite", case, dynamic, vec![typed], 1.02).bytes(KIB));
    }
    #[rustfmt::skip]
    let streams = [
        ("Stream", Op::Write(Stream), Op::Write(Records), "bare records"),
        ("Stream", Op::Read(Stream), Op::Read(Records), "bare records"),
        ("Stream, with zero_copy", Op::Read(LentStream), Op::Read(Records), "bare records"),
        ("Stream, with the copy on both sides", Op::Read(Stream), Op::Read(CopiedRecords), "records from an io::Read"),
    ];
    for (aead, (table, op, bare, name)) in iproduct!([AES_128, CHACHA], streams) {
        let entry = |op| ours.entry(Task::new(X25519, aead, op, MIB));
        let (case, rival) = (format!("{aead} {op}"), vec![entry(bare).named(name)]);
        all.push(target(table, case, entry(op), rival, 1.0 / 0.9).bytes(MIB));
    }
    all
}

/// Batches of X25519, on each x86 path, of few messages, and on two cores.
fn batches(simd: &Contender) -> Vec<Comparison> {
    let entry = |of: &Contender, op| of.entry(Task::message(X25519, op));
    let simd = &simd.clone().named("batch");
    let (mut all, core) = (Vec::new(), machine::machine().core());
    let paths = [
        ("AVX-512 IFMA", mask::has_ifma(), simd, 1),
        ("AVX2", has_avx2(), &lineup::on_avx2(), 2),
    ];
    // The `Batch` table has the masked rows.
    for (path, present, ours, column) in paths.into_iter().filter(|_| !mask::is_on()) {
        for &(_, _, op, goals) in MESSAGES
            .iter()
            .filter(|row| (row.0, row.1) == (BATCH, X25519))
        {
            let ratio = carried_over(goals, BATCH, core)[column].expect("each path has a goal");
            let (case, ours) = (format!("{path} {op}"), entry(ours, op));
            let peers = peers::rivals(Task::message(X25519, op.plain())).collect();
            let row = target("Batch against peers", case, ours, peers, ratio);
            let note = format!("This CPU has no {path}, so the targets for it were not measured.");
            all.push(row.batch(64).only_if(present, &note));
        }
    }
    for op in [Op::SealMany, Op::OpenMany] {
        let case = || op(1, Batch).to_string();
        let entry = |count, how| entry(simd, op(count, how));
        // A vector's cost is fixed, so the sizes at risk are those that fill few of its lanes.
        for count in [1, 2, 3, 4, 9] {
            let ours = entry(count, Batch);
            let rival = vec![entry(count, OneByOne).named("one by one")];
            all.push(target("Batch against one by one", case(), ours, rival, 1.03).batch(count));
        }
        let two = entry(1024, BatchOnTwoCores);
        let one = vec![entry(1024, Batch).named("one core")];
        let row = target("Two cores against one", case(), two, one, 1.0 / 1.8);
        let note = "There is one core, so two were not measured.";
        all.push(row.batch(1024).only_if(machine::cores() >= 2, note));
    }
    all
}

/// What lies around the kernels weighs most in a batch of short ML-KEM messages. Each seal has its own key.
fn short_batches() -> Vec<Comparison> {
    let ops = [
        (Op::SealMany(64, Batch), 0.85),
        (Op::OpenMany(64, Batch), 0.90),
    ];
    // A busy server keeps the code in its caches, so the last has no target.
    let caches = [
        ("warm", "keys in the cache", true),
        ("cold-keys", "keys out of the cache", true),
        ("cold", "keys and code out of the cache", false),
    ];
    let compare = |((op, ratio), (mode, cache, has_target)): (_, (_, _, bool))| {
        let task = Task::new(ML_KEM_768, AES_128, op, 64);
        let sample = move || {
            let [ours, theirs] = release::times(task, mode)?.map(|time| time / 64);
            Ok(vec![
                (BUILDS[1], Role::Subject, TIME, ours),
                (release::COMMIT, Role::Rival, TIME, theirs),
            ])
        };
        let case = format!("{ML_KEM_768} {op}, 64 B, {cache}");
        let mut row = Comparison::new("Short batch against the release", case, []).batch(64);
        row.target = has_target.then_some((TIME, ratio));
        let note = format!(
            "Git or the commit {} is missing, so nothing was measured against it.",
            release::COMMIT
        );
        row.by(Measure::Processes(Box::new(sample)))
            .only_if(release::is_at_hand(), &note)
    };
    iproduct!(ops, caches).map(compare).collect()
}

#[test]
fn goals_carry_over_to_other_cores() {
    let goals = |table, core| carried_over([Some(1.0); 3], table, Some(core)).map(Option::unwrap);
    assert_eq!(goals(BATCH, "Zen 4"), [1.0, 1.25, 1.0]);
    assert_eq!(goals(SINGLE_SHOT, "Ice Lake"), [1.0; 3]);
    assert_eq!(goals(PREPARED, "Skylake"), [1.0, 1.0, 1.4]);
    assert_eq!(goals(PREPARED, "Zen 3"), [1.0; 3]);
}
