//! The studies: lists of comparisons, which `docs/benchmarks.md` explains.

#[cfg(feature = "batches")]
mod batches;
#[cfg(feature = "peers")]
mod cold_start;
#[cfg(feature = "dispatch")]
mod dispatch;
#[cfg(feature = "footprint")]
mod footprint;
#[cfg(feature = "key-schedule")]
mod key_schedule;
mod lineup;
#[cfg(feature = "peers")]
mod peers;
#[cfg(feature = "pq-cost")]
mod pq_cost;
#[cfg(feature = "primitives")]
mod primitives;
#[cfg(feature = "providers")]
pub(crate) mod providers;
mod rows;
#[cfg(feature = "targets")]
mod targets;

use crate::lab::{self, Comparison, Options};

/// Runs the rows of this build that the command line chooses.
pub fn main() -> anyhow::Result<()> {
    let options = Options::from_env_or_exit();
    #[cfg(feature = "peers")]
    if let Some(which) = &options.cold_start {
        return cold_start::child(which);
    }
    lab::run(&options, all)
}

/// The comparisons of every study that this build has.
pub fn all() -> Vec<Comparison> {
    let studies: &[fn() -> Vec<Comparison>] = &[
        #[cfg(feature = "providers")]
        providers::comparisons,
        #[cfg(feature = "dispatch")]
        dispatch::comparisons,
        #[cfg(feature = "peers")]
        peers::comparisons,
        #[cfg(feature = "pq-cost")]
        pq_cost::comparisons,
        #[cfg(feature = "key-schedule")]
        key_schedule::comparisons,
        #[cfg(feature = "primitives")]
        primitives::comparisons,
        #[cfg(feature = "footprint")]
        footprint::comparisons,
        #[cfg(feature = "targets")]
        targets::comparisons,
        #[cfg(feature = "batches")]
        batches::comparisons,
    ];
    studies.iter().flat_map(|study| study()).collect()
}
