//! How much memory, code and build time does it take?

mod programs;
mod values;

use hpke_bench_report::Unit;

use super::lineup;
use super::rows::KIB;
use crate::contender::Contender;
use crate::lab::{Comparison, Measure};
use crate::task::{AES_128, Buffer, CHACHA, KEMS, ML_KEM_768, Mode, Op, Task, X_WING, X25519};

const STUDY: &str = "footprint";
const STACK: &str = "Peak stack";

pub(super) fn comparisons() -> Vec<Comparison> {
    let mut all = values::comparisons();
    let providers = lineup::providers();
    let entries = |task: Task| {
        let mut entries: Vec<_> = providers
            .iter()
            .map(|provider| provider.entry(task))
            .collect();
        // Go has stacks and a heap of its own, and callgrind cannot follow it.
        #[cfg(feature = "peer-libraries")]
        let linked = crate::peers::all()
            .into_iter()
            .filter(|rival| rival.kind != crate::peers::Kind::Shared);
        #[cfg(feature = "peer-libraries")]
        entries.extend(linked.map(|rival| rival.entry(task)));
        entries.push(Contender::new("dynamic").dynamic_by_ids().entry(task));
        entries
    };
    let set_ups = [Op::Sender(Mode::Base), Op::Receiver(Mode::Base)].map(|op| (X25519, op));
    let single_shots = [X25519, ML_KEM_768, X_WING].map(|kem| [(kem, Op::Seal), (kem, Op::Open)]);
    let set_ups = set_ups.iter().chain(single_shots.as_flattened());
    let set_ups =
        set_ups.map(|&(kem, op)| (format!("{} {op}", kem.1), Task::new(kem, AES_128, op, KIB)));
    let records = [
        Op::SealRecord(Buffer::Allocated),
        Op::SealRecord(Buffer::Callers),
        Op::OpenRecord(Buffer::InPlace),
        Op::Export,
    ];
    let records = records.map(|op| (format!("context {op}"), Task::new(X25519, CHACHA, op, 64)));
    for (case, task) in set_ups.chain(records) {
        all.push(Comparison::new(STUDY, STACK, case, entries(task)).by(Measure::Memory));
    }
    for kem in KEMS {
        for op in [Op::Generate, Op::Import] {
            let (case, task) = (format!("{} {op}", kem.1), Task::new(kem, AES_128, op, 0));
            all.push(Comparison::new(STUDY, STACK, case, entries(task)).by(Measure::Stack));
        }
    }
    let programs = Comparison::figures(
        STUDY,
        "Stripped program",
        "X25519, ChaCha20-Poly1305",
        programs::measure,
    );
    all.push(programs.at_most(Unit::Bytes, 1.0));
    all
}
