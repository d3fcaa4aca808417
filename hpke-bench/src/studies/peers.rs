//! The default provider against other HPKE libraries.

use super::{lineup, rows};
use crate::lab::Comparison;

pub(super) fn comparisons() -> Vec<Comparison> {
    let (ours, peers) = (lineup::default(), crate::peers::all());
    rows::shared("peers", &|task| {
        let peers = peers.iter().map(|peer| peer.entry(task).rival());
        std::iter::once(ours.entry(task).named("hpke-kit"))
            .chain(peers)
            .collect()
    })
}
