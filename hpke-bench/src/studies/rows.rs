//! The rows that `providers` and `peers` share.

use hpke_bench_report::{Size, Unit};

use crate::lab::{Comparison, Entry, Measure};
use crate::task::{AES_128, AES_256, Buffer, CHACHA, KEMS, Mode, Op, Task, X25519};

pub(super) const KIB: usize = 1 << 10;
pub(super) const MIB: usize = 1 << 20;

/// A comparison for each shared row, between the `entries` for its task.
pub(super) fn shared(study: &str, entries: &dyn Fn(Task) -> Vec<Entry>) -> Vec<Comparison> {
    let mut all = Vec::new();
    let mut add = |table: &str, case: String, sized: bool, task: Task| {
        let size = sized.then_some(Size::Bytes(task.length));
        all.push(Comparison::new(study, table, case, entries(task)).sized(size));
    };
    let kem_tables = [
        ("Key generation", Op::Generate),
        ("Key derivation", Op::Derive),
        ("Encapsulation", Op::Encap),
        ("Decapsulation", Op::Decap),
    ];
    for (table, op) in kem_tables {
        for kem in KEMS {
            add(table, kem.1.into(), false, Task::new(kem, AES_128, op, 0));
        }
    }
    for mode in [Mode::Base, Mode::Psk, Mode::Auth, Mode::AuthPsk] {
        for op in [Op::Sender(mode), Op::Receiver(mode)] {
            add(
                "Set-up, X25519",
                op.to_string(),
                false,
                Task::new(X25519, AES_128, op, 64),
            );
        }
    }
    for kem in KEMS {
        for op in [Op::Seal, Op::Open] {
            add(
                "Single shot of each KEM",
                format!("{} {op}", kem.1),
                true,
                Task::new(kem, AES_128, op, KIB),
            );
        }
    }
    for aead in [AES_128, CHACHA] {
        let table = format!("Single shot, X25519, {}", aead.1);
        for op in [Op::Seal, Op::Open, Op::RoundTrip] {
            for length in [16, KIB, 16 * KIB, 256 * KIB] {
                add(
                    &table,
                    op.to_string(),
                    true,
                    Task::new(X25519, aead, op, length),
                );
            }
        }
    }
    for aead in [AES_128, AES_256, CHACHA] {
        let table = format!("Records, {}", aead.1);
        for buffer in [Buffer::Allocated, Buffer::Callers, Buffer::InPlace] {
            for op in [Op::SealRecord(buffer), Op::OpenRecord(buffer)] {
                for length in [64, KIB, 16 * KIB, MIB] {
                    add(
                        &table,
                        op.to_string(),
                        true,
                        Task::new(X25519, aead, op, length),
                    );
                }
            }
        }
    }
    for length in [16, 32, 64, 128, 256] {
        add(
            "Export",
            "export".into(),
            true,
            Task::new(X25519, AES_128, Op::Export, length),
        );
    }
    all
}

/// A speed target: the median over five runs of `ours` over the fastest of `rivals` is at most `ratio`.
pub(super) fn target(
    table: &str,
    case: impl ToString,
    ours: Entry,
    rivals: impl IntoIterator<Item = Entry>,
    ratio: f64,
) -> Comparison {
    let entries = std::iter::once(ours).chain(rivals.into_iter().map(Entry::rival));
    Comparison::new("targets", table, case, entries)
        .by(Measure::Time { runs: 5 })
        .at_most(Unit::Nanoseconds, ratio)
}
