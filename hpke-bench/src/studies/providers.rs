//! Which library for which algorithm?

use anyhow::Result;

use super::lineup;
use super::rows::{self, MIB};
use crate::contender::Contender;
use crate::lab::{self, Comparison};
use crate::task::{AES_128, AES_256, CHACHA, Framing, Op, Task, X25519};

/// Runs the `providers` study with `others` beside the project's own providers.
///
/// It takes `--quick`, `--filter TEXT` and `--output FILE` from the command line.
/// `examples/outside_provider.rs` is a whole program.
pub fn compare_providers(others: impl IntoIterator<Item = Contender>) -> Result<()> {
    lab::main(between(
        &lineup::providers()
            .into_iter()
            .chain(others)
            .collect::<Vec<_>>(),
    ))
}

pub(super) fn comparisons() -> Vec<Comparison> {
    between(&lineup::providers())
}

fn between(providers: &[Contender]) -> Vec<Comparison> {
    let entries = |task| {
        providers
            .iter()
            .map(|provider| provider.entry(task))
            .collect::<Vec<_>>()
    };
    let mut all = rows::shared("providers", &entries);
    for aead in [AES_128, AES_256, CHACHA] {
        for op in [Op::Write, Op::Read] {
            for length in [MIB, 10 * MIB] {
                let task = |framing| Task::new(X25519, aead, op(framing), length);
                let mut entries = entries(task(Framing::Stream));
                entries.push(
                    providers[0]
                        .entry(task(Framing::Records))
                        .named("Default, bare records"),
                );
                let table = format!("Streams, {}", aead.1);
                all.push(
                    Comparison::new("providers", table, op(Framing::Stream), entries).bytes(length),
                );
            }
        }
    }
    all
}
