//! The command line, and the rows that it chooses.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::plan::{Comparison, Measure};

xflags::xflags! {
    /// Runs the studies of this build. `cargo xtask bench` builds and runs all of them.
    cmd options {
        /// Run only these.
        repeated study: String
        /// Take the short time budget.
        optional --quick
        /// Print the name of every chosen row, and stop.
        optional --list
        /// Take only the rows whose name has this text.
        optional --filter text: String
        /// Hide AVX-512 from every subject.
        optional --masked
        /// The results file.
        optional --output file: PathBuf
        /// Take only the rows that the results file lacks, or has as busy or failed.
        optional --retake
        /// Print the changes since this results file.
        optional --baseline file: PathBuf
        /// For xtask: the rows of earlier passes, whose results file this one extends.
        optional --done-before rows: u64
        /// For xtask: the rows of later passes.
        optional --left-after rows: u64
        /// For this program: make the calls that callgrind counts.
        optional --under-callgrind
        /// For this program: time the first exchange of `KEM/SUBJECT`.
        optional --cold-start which: String
    }
}

impl Options {
    pub(super) fn choose(&self, mut all: Vec<Comparison>) -> Result<Vec<Comparison>> {
        let mut built: Vec<_> = all.iter().map(|each| each.place.study.clone()).collect();
        built.sort();
        built.dedup();
        if let Some(unknown) = self.study.iter().find(|study| !built.contains(study)) {
            bail!(
                "no study `{unknown}` in this build, which has: {}",
                built.join(", ")
            );
        }
        all.retain(|each| self.study.is_empty() || self.study.contains(&each.place.study));
        if self.masked {
            // The mask does not reach another process whole, and would add to a first call's time.
            all.retain(|each| {
                !each.timed().is_empty() && !matches!(each.measure, Measure::TimeAndCounts(_))
            });
            all.iter_mut().for_each(|each| each.place.masked = true);
        }
        let names: Vec<_> = all.iter().map(|each| each.place.to_string()).collect();
        let filter = self.filter.as_deref().unwrap_or_default();
        all.retain(|each| {
            each.place
                .to_string()
                .to_lowercase()
                .contains(&filter.to_lowercase())
        });
        ensure!(
            !all.is_empty(),
            "the rows are:\n{}\nand `{filter}` is in none of them",
            names.join("\n")
        );
        Ok(all)
    }
}
