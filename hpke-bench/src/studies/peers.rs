//! The default features and `simd` against other HPKE libraries.

use super::rows::KIB;
use super::{cold_start, lineup, rows};
use crate::lab::{Comparison, Entry, Measure};
use crate::task::{AES_128, Halves, KEMS, Op, Task};

pub(super) fn comparisons() -> Vec<Comparison> {
    let ours = lineup::ours();
    let entries = |task| -> Vec<Entry> {
        let ours = ours.iter().map(|ours| ours.entry(task));
        ours.chain(crate::peers::rivals(task)).collect()
    };
    let mut all = rows::shared("peers", &entries);
    for kem in KEMS {
        let opens = [Halves::Private, Halves::Both].map(Op::OpenFromBytes);
        for op in [Op::SealFromBytes].into_iter().chain(opens) {
            let (case, task) = (format!("{} {op}", kem.1), Task::new(kem, AES_128, op, KIB));
            all.push(Comparison::new("peers", "From bytes", case, entries(task)).bytes(KIB));
        }
    }
    // In a single run, a row's noise is often as large as the 3% that make a loss.
    let thrice = |each: Comparison| each.by(Measure::Time { runs: 3 });
    let mut all: Vec<_> = all.into_iter().map(thrice).collect();
    all.extend(cold_start::comparisons());
    all
}
