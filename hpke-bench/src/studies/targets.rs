//! The project's speed targets, each as a ratio to its rivals. `batches` has those for batches.

use hpke_bench_report::Size;
use hpke_kit::aead::ChaCha20Poly1305;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{RustCrypto, Suite, kem};

use super::lineup::{self, Aes};
use super::rows::{KIB, MIB, target};
use crate::contender::Contender;
use crate::lab::{Comparison, Measure, mask};
use crate::peers;
use crate::task::{
    AES_128, Buffer, CHACHA, Framing, Halves, Handover, ML_KEM_768, Many, Named, Op, P256, P384,
    P521, Task, X_WING, X448, X25519,
};

type ChaCha<P> = Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305, P>;

/// The ratio to the fastest peer: with the default features, with `simd` and IFMA, and with `simd` and AVX2.
type Goals = [Option<f64>; 3];
const NONE: Goals = [None; 3];

const BATCH: Many = Many {
    count: 64,
    how: Handover::Batch,
};

/// Each with AES-128-GCM and 1 KiB, against the peers' plain seal or open.
#[rustfmt::skip]
const MESSAGES: &[(&str, Named, Op, Goals)] = &[
    ("Single shot", X25519, Op::Seal, [Some(1.0), Some(0.60), None]),
    ("Single shot", X25519, Op::Open, [Some(1.0), Some(0.65), None]),
    ("Single shot", P256, Op::Seal, [Some(1.0), None, None]),
    ("Single shot", P256, Op::Open, [Some(1.0), None, None]),
    ("Single shot", ML_KEM_768, Op::Seal, [Some(0.95), Some(0.45), Some(0.75)]),
    ("Single shot", ML_KEM_768, Op::Open, [Some(1.0), Some(0.50), Some(0.75)]),
    ("Single shot", X_WING, Op::Seal, [None, Some(0.34), None]),
    ("Single shot", X_WING, Op::Open, [None, Some(0.42), None]),
    ("Single shot", X448, Op::Seal, [Some(1.8), Some(1.0), None]),
    ("Single shot", X448, Op::Open, [Some(1.6), Some(1.0), None]),
    ("Single shot", P384, Op::Seal, NONE),
    ("Single shot", P384, Op::Open, NONE),
    ("Single shot", P521, Op::Seal, NONE),
    ("Single shot", P521, Op::Open, NONE),
    ("Key pair", X25519, Op::OpenFromBytes(Halves::Both), [Some(1.0), None, None]),
    ("Key pair", P256, Op::OpenFromBytes(Halves::Both), [Some(1.05), None, None]),
    ("Prepared key", X25519, Op::SealPrepared, [Some(0.60), Some(0.25), None]),
    ("Prepared key", X_WING, Op::SealPrepared, [None, Some(0.16), None]),
    ("Prepared key", P256, Op::SealPrepared, [None, Some(0.30), None]),
    ("Batch", X25519, Op::SealMany(BATCH), [None, Some(0.17), Some(0.62)]),
    ("Batch", X25519, Op::OpenMany(BATCH), [None, Some(0.18), Some(0.62)]),
    ("Batch", ML_KEM_768, Op::SealMany(BATCH), [None, Some(0.25), None]),
    ("Batch", ML_KEM_768, Op::OpenMany(BATCH), [None, Some(0.22), None]),
    ("Batch", X_WING, Op::SealMany(BATCH), [None, Some(0.12), None]),
    ("Batch", X_WING, Op::OpenMany(BATCH), [None, Some(0.14), None]),
    ("Batch", P256, Op::SealMany(BATCH), [None, Some(0.35), None]),
    ("Batch", P256, Op::OpenMany(BATCH), [None, Some(0.36), None]),
    ("Batch of receivers", X25519, Op::ReceiveMany(BATCH.count), [None, Some(0.20), None]),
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

pub(super) fn comparisons() -> Vec<Comparison> {
    let ours = lineup::ours();
    let mut all = against_peers(&ours);
    all.extend(choices(&ours[0]));
    all
}

fn against_peers(ours: &[Contender]) -> Vec<Comparison> {
    let compare = |table, case: String, task: Task, plain: Op, [default, ifma, avx2]: Goals| {
        let goals = [default, if mask::has_ifma() { ifma } else { avx2 }];
        let ours = ours
            .iter()
            .zip(goals)
            .map(|(ours, goal)| ours.entry(task).at_most(goal));
        let entries = ours.chain(peers::rivals(Task { op: plain, ..task }));
        Comparison::new("targets", table, case, entries)
            .by(Measure::Time { runs: 5 })
            .bytes(task.length)
    };
    let mut all = Vec::new();
    for &(table, kem, op, goals) in MESSAGES {
        let plain = match op {
            Op::Seal | Op::SealPrepared | Op::SealMany(_) => Op::Seal,
            _ => Op::Open,
        };
        let (named, size) = match op {
            Op::SealMany(_) | Op::OpenMany(_) | Op::ReceiveMany(_) => {
                (op, Size::Batch(BATCH.count))
            }
            _ => (plain, Size::Bytes(KIB)),
        };
        let (case, task) = (
            format!("{} {named}", kem.1),
            Task::new(kem, AES_128, op, KIB),
        );
        all.push(compare(table, case, task, plain, goals).sized(size));
    }
    for op in [Op::SealRecord, Op::OpenRecord].map(|op| op(Buffer::Callers)) {
        for (aead, length, goals) in RECORDS {
            let (case, task) = (
                format!("{} {op}", aead.1),
                Task::new(X25519, aead, op, length),
            );
            all.push(compare("Record", case, task, op, goals));
        }
    }
    let export = Task::new(X25519, AES_128, Op::Export, 32);
    all.push(compare(
        "Export",
        "HKDF-SHA256".into(),
        export,
        Op::Export,
        [Some(1.03), None, None],
    ));
    all
}

/// What a choice within hpke-kit may cost.
fn choices(ours: &Contender) -> Vec<Comparison> {
    let rustcrypto = Contender::new("hpke-kit")
        .single_shots::<Aes<kem::X25519, RustCrypto>>()
        .single_shots::<ChaCha<RustCrypto>>();
    let dynamic = Contender::new("dynamic").dynamic_by_ids();
    let mut all = Vec::new();
    for aead in [AES_128, CHACHA] {
        for op in [Op::Seal, Op::Open] {
            let (task, case) = (
                Task::new(X25519, aead, op, KIB),
                format!("X25519, {} {op}", aead.1),
            );
            all.push(
                target(
                    "RustCrypto alone",
                    case,
                    rustcrypto.entry(task),
                    peers::rivals(task).filter(|rival| rival.subject() == "hpke-ng"),
                    1.0,
                )
                .bytes(KIB),
            );
        }
    }
    for kem in [X25519, ML_KEM_768, X_WING] {
        for op in [Op::Seal, Op::Open] {
            let (task, case) = (Task::new(kem, AES_128, op, KIB), format!("{} {op}", kem.1));
            all.push(
                target(
                    "Runtime suite",
                    case,
                    dynamic.entry(task),
                    [ours.entry(task).named("typed")],
                    1.02,
                )
                .bytes(KIB),
            );
        }
    }
    for aead in [AES_128, CHACHA] {
        for op in [Op::Write, Op::Read] {
            let entry = |framing| ours.entry(Task::new(X25519, aead, op(framing), MIB));
            let (case, bare) = (
                format!("{} {}", aead.1, op(Framing::Stream)),
                entry(Framing::Records).named("bare records"),
            );
            all.push(target("Stream", &case, entry(Framing::Stream), [bare], 1.0 / 0.9).bytes(MIB));
            if op(Framing::Stream) == Op::Read(Framing::Stream) {
                let (lent, bare) = (
                    entry(Framing::LentStream),
                    entry(Framing::Records).named("bare records"),
                );
                all.push(
                    target("Stream, with zero_copy", &case, lent, [bare], 1.0 / 0.9).bytes(MIB),
                );
                let copied = entry(Framing::CopiedRecords).named("records from an io::Read");
                all.push(
                    target(
                        "Stream, with the copy on both sides",
                        case,
                        entry(Framing::Stream),
                        [copied],
                        1.0 / 0.9,
                    )
                    .bytes(MIB),
                );
            }
        }
    }
    all
}
