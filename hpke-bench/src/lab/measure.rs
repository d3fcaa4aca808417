//! Measuring one comparison.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use hpke_callgrind::Counts;
use itertools::Itertools;

use super::plan::Sampler;
use super::timing::{Budget, Samples, cycle_counter, interleave};
use super::{Comparison, Entry, Figure, Measure, counting, reference};
use crate::report::median;
use crate::results::{Role, Row, Unit};

#[derive(Default)]
pub(super) struct Instruments {
    pub(super) quick: bool,
    /// What could not be measured so far.
    pub(super) notes: BTreeSet<String>,
    /// Taken when first needed.
    counts: Option<BTreeMap<String, Counts>>,
}

impl Instruments {
    /// The rows, and the errors. A subject that fails its check costs only its own row.
    pub(super) fn measure(&mut self, comparison: &Comparison) -> (Vec<Row>, Vec<Error>) {
        let mut failed = Vec::new();
        let rows = panic::catch_unwind(AssertUnwindSafe(|| self.rows(comparison, &mut failed)));
        let rows = rows.unwrap_or_else(|_| Err(anyhow!("a subject panicked")));
        let mut rows = rows.map_err(|error| failed.push(error)).unwrap_or_default();
        if let Some((unit, ratio)) = comparison.target {
            let mut ours = rows.iter_mut().filter(|row| row.role == Role::Subject);
            if let Some(first) = ours.find(|row| row.unit == unit) {
                first.target = Some(ratio);
            }
        }
        (rows, failed)
    }

    fn rows(&mut self, comparison: &Comparison, failed: &mut Vec<Error>) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        match &comparison.measure {
            Measure::Time { runs } => return self.time(comparison, *runs, failed),
            Measure::TimeAndCycles => return self.time(comparison, 1, failed),
            Measure::Processes(sample) => return self.time_processes(comparison, sample),
            Measure::Figures(read) => return Ok(figures(comparison, read(self.quick)?)),
            Measure::Impossible(reason) => self.note(reason),
            Measure::TimeAndCounts(audit) => {
                rows = self.time(comparison, 1, failed)?;
                let mut all = BTreeMap::new();
                for entry in &comparison.entries {
                    let Some(counts) = self.counts(comparison, entry)? else {
                        return Ok(rows);
                    };
                    let mut values = vec![
                        (Unit::Instructions, counts.instructions),
                        (Unit::Allocations, counts.allocations),
                    ];
                    values.extend(counts.code_bytes.map(|bytes| (Unit::CodeBytes, bytes)));
                    for (unit, value) in values {
                        rows.extend(row(comparison, entry, unit, &[vec![value as f64]]));
                    }
                    all.insert(&*entry.subject, counts);
                }
                if let Err(fault) = audit(&all) {
                    self.note(&format!("DO NOT TRUST {}: {fault}.", comparison.place));
                }
            }
            Measure::Readings { read, counted } => {
                for (entry, mut workload) in comparison.workloads(failed) {
                    let mut readings = read(&mut workload)?;
                    if *counted && let Some(counts) = self.counts(comparison, &entry)? {
                        let all = counts.allocations as usize;
                        readings.push(("Allocations in Rust and C", Unit::Allocations, all));
                    }
                    for (table, unit, value) in readings {
                        let row = row(comparison, &entry, unit, &[vec![value as f64]]);
                        rows.extend(row.into_iter().update(|row| row.place.table = table.into()));
                    }
                }
            }
        }
        Ok(rows)
    }

    fn budget(&self) -> Budget {
        let (milliseconds, rounds) = if self.quick { (60, 3) } else { (300, 7) };
        let time = Duration::from_millis(milliseconds);
        Budget { time, rounds }
    }

    fn time(
        &mut self,
        comparison: &Comparison,
        runs: usize,
        failed: &mut Vec<Error>,
    ) -> Result<Vec<Row>> {
        let mut budget = self.budget();
        if runs > 1 {
            budget.time /= 2;
        }
        let mut counter = matches!(comparison.measure, Measure::TimeAndCycles).then(cycle_counter);
        if counter.as_mut().is_some_and(|read| read().is_none()) {
            self.note("No cycle counter could be read, so there are no cycle counts.");
        }
        let (mut entries, mut workloads): (Vec<_>, Vec<_>) =
            comparison.workloads(failed).into_iter().unzip();
        let Some(mut repeat) = entries.first().cloned() else {
            return Ok(Vec::new());
        };
        (repeat.role, repeat.target) = (Role::Repeat, None);
        entries.push(repeat);
        let (mut all, mut references) = (Vec::new(), Vec::new());
        for _ in 0..runs {
            for entry in &entries[workloads.len()..] {
                workloads.push(entry.workload()?.context("a subject came and went")?);
            }
            workloads.push(reference::workload()?);
            let mut samples = interleave(&mut workloads, budget, &mut || counter.as_mut()?())?;
            references.extend(samples.pop());
            all.push(samples);
            workloads.clear();
        }
        let mut rows = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let own = all.iter().map(|run| run[index].clone());
            let (times, cycles): (Vec<_>, Vec<_>) =
                own.map(|run| (run.nanoseconds, run.cycles)).unzip();
            rows.extend(row(comparison, entry, Unit::Nanoseconds, &times));
            rows.extend(row(comparison, entry, Unit::Cycles, &cycles));
        }
        Ok(beside(references, rows))
    }

    fn time_processes(&self, comparison: &Comparison, sample: &Sampler) -> Result<Vec<Row>> {
        let (mut samples, mut references) = (Vec::new(), Vec::new());
        let (time, rounds) = (Duration::from_millis(5), 3);
        for _ in 0..self.budget().rounds {
            samples.extend(sample()?);
            let alone = &mut [reference::workload()?];
            references.extend(interleave(alone, Budget { time, rounds }, &mut || None)?);
        }
        Ok(beside(references, figures(comparison, samples)))
    }

    /// `None` without valgrind. It does not run on Windows or Apple Silicon, so only Linux is asked.
    fn counts(&mut self, comparison: &Comparison, entry: &Entry) -> Result<Option<Counts>> {
        if self.counts.is_none() && cfg!(target_os = "linux") && hpke_callgrind::installed() {
            self.counts = Some(counting::take()?);
        }
        let Some(all) = &self.counts else {
            self.note("SKIPPED, for want of Linux and valgrind: counts of instructions, of code run and of allocations in C.");
            return Ok(None);
        };
        let key = counting::key(comparison, entry);
        let counts = all
            .get(&key)
            .with_context(|| format!("callgrind did not count `{key}`"))?;
        Ok(Some(counts.clone()))
    }

    pub(super) fn note(&mut self, note: &str) {
        self.notes.insert(note.into());
    }
}

/// A ratio is the median over the runs, so the reference's time is too.
fn beside(references: Vec<Samples>, mut rows: Vec<Row>) -> Vec<Row> {
    let least = |run: Samples| run.nanoseconds.into_iter().reduce(f64::min);
    let reference = median(references.into_iter().filter_map(least)).map(f64::round);
    rows.iter_mut().for_each(|row| row.reference = reference);
    rows
}

/// A row for each subject and unit. Each figure is a run, so that a ratio compares those of one round.
fn figures(comparison: &Comparison, all: Vec<Figure>) -> Vec<Row> {
    let key = |&(subject, role, unit, _): &Figure| (subject, role, unit);
    let row = |own @ (subject, role, unit)| {
        let figures = all.iter().filter(|each| key(each) == own);
        let runs = figures.map(|(.., value)| vec![*value as f64]).collect_vec();
        Row::new(comparison.place.clone(), subject, role, unit, &runs)
    };
    all.iter().map(key).unique().filter_map(row).collect()
}

fn row(comparison: &Comparison, entry: &Entry, unit: Unit, runs: &[Vec<f64>]) -> Option<Row> {
    let place = comparison.place.clone();
    Some(Row {
        libraries: entry.libraries.clone(),
        target: entry.target.filter(|_| unit == Unit::Nanoseconds),
        ..Row::new(place, &entry.subject, entry.role, unit, runs)?
    })
}
