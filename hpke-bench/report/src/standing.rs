//! How our two builds stand to the fastest other library, row by row.

use crate::grid::{Comparison, ratio};
use crate::{Results, Role, Row, Unit};

/// Ratios this close to 1 are ties.
pub(crate) const TIE: f64 = 0.03;

/// The tables of `targets` that set our two builds against every peer.
const AGAINST_EVERY_PEER: [&str; 7] = [
    "Single shot",
    "Record",
    "Export",
    "Key pair",
    "Prepared key",
    "Batch",
    "Batch of receivers",
];

/// The features that hpke-kit is built with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Features {
    Default,
    Simd,
}

impl Features {
    pub(crate) const BOTH: [Self; 2] = [Self::Default, Self::Simd];

    /// The subject of its rows.
    pub(crate) fn subject(self) -> &'static str {
        match self {
            Self::Default => "hpke-kit",
            Self::Simd => "hpke-kit, simd",
        }
    }
}

/// One of our rows beside the fastest peer's.
#[derive(Clone, Copy)]
pub(crate) struct Standing<'a> {
    pub(crate) ours: &'a Row,
    pub(crate) peer: &'a Row,
    /// Our time over the peer's.
    pub(crate) ratio: f64,
}

impl Standing<'_> {
    pub(crate) fn is_loss(&self) -> bool {
        self.ratio > 1.0 + TIE
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn ours(&self, features: Features) -> Option<&'a Row> {
        let first = self.first();
        match features {
            Features::Default => Some(first)
                .filter(|row| row.role == Role::Subject && row.subject != Features::Simd.subject()),
            Features::Simd => self.row(features.subject()),
        }
    }

    pub(crate) fn standing(&self, features: Features) -> Option<Standing<'a>> {
        let (ours, peer) = (self.ours(features)?, self.best_rival()?);
        let ratio = ratio(ours, peer)?;
        Some(Standing { ours, peer, ratio })
    }
}

/// Every timed comparison with other libraries, masked or not.
pub(crate) fn against_peers(results: &Results) -> Vec<Comparison<'_>> {
    let mut comparisons = results.comparisons();
    comparisons.retain(|each| {
        let place = each.place();
        let target = place.study == "targets" && AGAINST_EVERY_PEER.contains(&place.table.as_str());
        each.unit() == Unit::Nanoseconds && (target || place.study == "peers")
    });
    comparisons
}

/// How many of `ratios` are wins, ties and losses.
pub(crate) fn tally(ratios: &[f64]) -> [usize; 3] {
    let wins = ratios.iter().filter(|&&ratio| ratio < 1.0 - TIE).count();
    let losses = ratios.iter().filter(|&&ratio| ratio > 1.0 + TIE).count();
    [wins, ratios.len() - wins - losses, losses]
}
