//! Measuring one comparison.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use hpke_bench_report::{Role, Row, Spread, Unit};

use super::counting::Counted;
use super::cycles::CycleCounter;
use super::plan::{Comparison, Entry, Figure, Measure};
use super::timing::{Budget, Samples, interleave};
use super::{memory, reference};

const QUICK: Budget = Budget {
    time: Duration::from_millis(60),
    rounds: 3,
};
const FULL: Budget = Budget {
    time: Duration::from_millis(300),
    rounds: 7,
};

pub(super) struct Instruments {
    quick: bool,
    /// Taken when first needed. The inner `None` means that there is no valgrind.
    counted: Option<Option<Counted>>,
    /// What could not be measured so far.
    pub(super) notes: BTreeSet<String>,
}

impl Instruments {
    pub(super) fn new(quick: bool) -> Self {
        Self {
            quick,
            counted: None,
            notes: BTreeSet::new(),
        }
    }

    /// The rows, and the errors. A subject that fails its check costs only its own row.
    pub(super) fn measure(&mut self, comparison: &Comparison) -> (Vec<Row>, Vec<Error>) {
        let mut failed = Vec::new();
        let rows = panic::catch_unwind(AssertUnwindSafe(|| self.rows(comparison, &mut failed)));
        let rows = rows.unwrap_or_else(|_| Err(anyhow!("a subject panicked")));
        let mut rows = rows.map_err(|error| failed.push(error)).unwrap_or_default();
        if let Some((unit, ratio)) = comparison.target
            && let Some(ours) = rows
                .iter_mut()
                .find(|row| row.unit == unit && row.role == Role::Subject)
        {
            ours.target = Some(ratio);
        }
        (rows, failed)
    }

    fn rows(&mut self, comparison: &Comparison, failed: &mut Vec<Error>) -> Result<Vec<Row>> {
        match &comparison.measure {
            Measure::Time { runs } => self.time(comparison, *runs, None, failed),
            Measure::TimeAndCycles => {
                let mut counter = CycleCounter::open();
                if counter.is_none() {
                    self.note("No cycle counter could be read, so there are no cycle counts.");
                }
                self.time(comparison, 1, counter.as_mut(), failed)
            }
            Measure::TimeAndCounts(_) => Ok([
                self.time(comparison, 1, None, failed)?,
                self.count(comparison)?,
            ]
            .concat()),
            Measure::Processes(sample) => self.time_processes(comparison, sample),
            Measure::Impossible(reason) => {
                self.note(reason);
                Ok(Vec::new())
            }
            Measure::Stack | Measure::Memory => self.weigh(comparison, failed),
            Measure::Figures(read) => read(self.quick)?
                .into_iter()
                .map(|it| row(comparison, it.subject, it.role, it.unit, &[vec![it.value]]))
                .collect(),
        }
    }

    fn budget(&self) -> Budget {
        if self.quick { QUICK } else { FULL }
    }

    fn time(
        &self,
        comparison: &Comparison,
        runs: usize,
        mut counter: Option<&mut CycleCounter>,
        failed: &mut Vec<Error>,
    ) -> Result<Vec<Row>> {
        let mut budget = self.budget();
        if runs > 1 {
            budget.time /= 2;
        }
        let (mut measured, mut references) = (Vec::<(Entry, Vec<Samples>)>::new(), Vec::new());
        for run in 0..runs {
            let mut built: Vec<(Entry, _)> = Vec::new();
            if run == 0 {
                let able = comparison.workloads(failed).into_iter();
                built.extend(able.map(|(entry, workload)| (entry.clone(), workload)));
                let Some(mut repeat) = built.first().map(|(entry, _)| entry.clone()) else {
                    return Ok(Vec::new());
                };
                (repeat.role, repeat.target) = (Role::Repeat, None);
                measured.extend(built.iter().map(|(entry, _)| (entry.clone(), Vec::new())));
                measured.push((repeat, Vec::new()));
            }
            let mut workloads: Vec<_> = built.into_iter().map(|(_, workload)| workload).collect();
            for (entry, _) in &measured[workloads.len()..] {
                workloads.push(entry.workload()?.context("a subject came and went")?);
            }
            workloads.push(reference::workload()?);
            let mut samples = interleave(&mut workloads, budget, counter.as_deref_mut())?;
            references.extend(samples.pop().and_then(least));
            for ((_, runs), samples) in measured.iter_mut().zip(samples) {
                runs.push(samples);
            }
        }
        let mut rows = Vec::new();
        for (entry, runs) in measured {
            let (times, cycles): (Vec<_>, Vec<_>) = runs
                .into_iter()
                .map(|run| (run.nanoseconds, run.cycles))
                .unzip();
            rows.push(Row {
                target: entry.target,
                ..entry_row(comparison, &entry, Unit::Nanoseconds, &times)?
            });
            if counter.is_some() {
                rows.push(entry_row(comparison, &entry, Unit::Cycles, &cycles)?);
            }
        }
        Ok(beside(&references, rows))
    }

    fn time_processes(
        &self,
        comparison: &Comparison,
        sample: &dyn Fn() -> Result<Vec<Figure>>,
    ) -> Result<Vec<Row>> {
        let (mut rounds, mut references) = (Vec::new(), Vec::new());
        for _ in 0..self.budget().rounds {
            rounds.push(sample()?);
            let short = Budget {
                time: Duration::from_millis(5),
                rounds: 3,
            };
            let mut samples = interleave(&mut [reference::workload()?], short, None)?;
            references.extend(samples.pop().and_then(least));
        }
        let rows = rounds[0].iter().map(|first| {
            let own = rounds
                .iter()
                .flatten()
                .filter(|it| it.subject == first.subject);
            let samples = own.map(|it| it.value).collect();
            row(
                comparison,
                first.subject,
                first.role,
                first.unit,
                &[samples],
            )
        });
        Ok(beside(&references, rows.collect::<Result<_>>()?))
    }

    fn count(&mut self, comparison: &Comparison) -> Result<Vec<Row>> {
        let Some(counted) = self.counted()? else {
            return Ok(Vec::new());
        };
        let (mut rows, mut named) = (Vec::new(), Vec::new());
        for entry in &comparison.entries {
            let counts = counted.of(comparison, entry)?;
            named.push((entry.subject(), counts));
            let values = [
                Some((Unit::Instructions, counts.instructions)),
                Some((Unit::Allocations, counts.allocations)),
                counts.code_bytes.map(|bytes| (Unit::CodeBytes, bytes)),
            ];
            for (unit, value) in values.into_iter().flatten() {
                rows.push(entry_row(comparison, entry, unit, &[vec![value as f64]])?);
            }
        }
        if let Measure::TimeAndCounts(audit) = comparison.measure
            && let Err(fault) = audit(&named)
        {
            self.note(&format!("DO NOT TRUST {}: {fault}.", comparison.place));
        }
        Ok(rows)
    }

    fn weigh(&mut self, comparison: &Comparison, failed: &mut Vec<Error>) -> Result<Vec<Row>> {
        let counted = match comparison.measure {
            Measure::Memory => self.counted()?,
            _ => None,
        };
        let mut rows = Vec::new();
        for (entry, mut workload) in comparison.workloads(failed) {
            let mut figures = vec![
                (
                    comparison.place.table.as_str(),
                    Unit::Bytes,
                    memory::peak_stack(&mut workload)? as f64,
                ),
                (
                    "Allocations in Rust",
                    Unit::Allocations,
                    memory::allocations(&mut workload)? as f64,
                ),
            ];
            if let Some(counted) = counted {
                let all = counted.of(comparison, entry)?.allocations;
                figures.push(("Allocations in Rust and C", Unit::Allocations, all as f64));
            }
            for (table, unit, value) in figures {
                let mut row = entry_row(comparison, entry, unit, &[vec![value]])?;
                row.place.table = table.into();
                rows.push(row);
            }
        }
        Ok(rows)
    }

    fn counted(&mut self) -> Result<Option<&Counted>> {
        if self.counted.is_none() {
            let counted = Counted::take()?;
            if counted.is_none() {
                self.note("Without valgrind, instructions, code run and allocations in C were not counted.");
            }
            self.counted = Some(counted);
        }
        Ok(self.counted.as_ref().and_then(Option::as_ref))
    }

    fn note(&mut self, note: &str) {
        self.notes.insert(note.into());
    }
}

fn least(samples: Samples) -> Option<f64> {
    Spread::of(&samples.nanoseconds).map(|spread| spread.min)
}

/// A ratio is the median over the runs, so the reference's time is too.
fn beside(references: &[f64], mut rows: Vec<Row>) -> Vec<Row> {
    let reference = Spread::of(references).map(|spread| spread.median.round());
    rows.iter_mut().for_each(|row| row.reference = reference);
    rows
}

fn entry_row(comparison: &Comparison, entry: &Entry, unit: Unit, runs: &[Vec<f64>]) -> Result<Row> {
    let row = row(comparison, &entry.subject, entry.role, unit, runs)?;
    Ok(Row {
        libraries: entry.libraries.clone(),
        ..row
    })
}

pub(super) fn row(
    comparison: &Comparison,
    subject: &str,
    role: Role,
    unit: Unit,
    runs: &[Vec<f64>],
) -> Result<Row> {
    // Digits past a thousandth of a nanosecond would only swell the file.
    let round = |value: f64| (value * 1e3).round() / 1e3;
    let all = Spread::of(&runs.concat()).context("no sample was taken")?;
    Ok(Row {
        place: comparison.place.clone(),
        subject: subject.into(),
        role,
        libraries: String::new(),
        unit,
        spread: Spread {
            min: round(all.min),
            median: round(all.median),
            iqr: round(all.iqr),
            ..all
        },
        runs: runs
            .iter()
            .filter_map(|run| Spread::of(run))
            .map(|run| round(run.min))
            .collect(),
        target: None,
        reference: None,
        busy: false,
    })
}
