//! One run of the laboratory: measure each comparison, save, and print the tables.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hpke_bench_report::{FORMAT, Results, Role, Row, Spread, Unit, summary};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::counting::{self, Counted};
use super::cycles::CycleCounter;
use super::options::Options;
use super::plan::{Comparison, Entry, Measure};
use super::timing::{Budget, Samples, interleave};
use super::{machine, memory};

const QUICK: Budget = Budget {
    time: Duration::from_millis(100),
    rounds: 3,
};
const FULL: Budget = Budget {
    time: Duration::from_millis(400),
    rounds: 7,
};

/// Runs those of `comparisons` that the command line chooses.
pub fn main(comparisons: Vec<Comparison>) -> Result<()> {
    let options = Options::parse(std::env::args().skip(1))?;
    let comparisons = options.choose(comparisons)?;
    if options.under_callgrind {
        return counting::expose(&comparisons);
    }
    if options.list {
        comparisons
            .iter()
            .for_each(|each| println!("{}", each.place));
        return Ok(());
    }
    let baseline = options.baseline.as_deref().map(Results::load).transpose()?;
    let mut session = Session::start(&options)?;
    let progress = Progress::new(&options, comparisons.len() as u64)?;
    for comparison in &comparisons {
        progress.bar.set_message(comparison.place.to_string());
        session
            .measure(comparison)
            .with_context(|| format!("in `{}`", comparison.place))?;
        session.save(&options)?;
        progress.step();
    }
    progress.bar.finish_and_clear();
    if options.left_after == 0 {
        session.results.complete = true;
        session.save(&options)?;
        print(&session.results, baseline.as_ref());
        ensure!(
            !session.results.rows.is_empty(),
            "no subject can do the chosen rows"
        );
    }
    Ok(())
}

fn print(results: &Results, baseline: Option<&Results>) {
    for table in summary::terminal(results) {
        println!("{table}");
    }
    if let Some(baseline) = baseline {
        match summary::changes(results, baseline) {
            Some(table) => println!("{table}"),
            None => println!("The baseline has none of these rows."),
        }
        if baseline.machine != results.machine {
            println!("The baseline is from another machine or system, so the changes say little.");
        }
    }
    results
        .notes
        .iter()
        .for_each(|note| println!("Note: {note}"));
}

struct Session {
    results: Results,
    /// Taken when first needed. The inner `None` means that there is no valgrind.
    counted: Option<Option<Counted>>,
}

impl Session {
    fn start(options: &Options) -> Result<Self> {
        let mut results = match &options.output {
            Some(path) if options.done_before > 0 => Results::load(path)?,
            _ => Results {
                format: FORMAT,
                complete: false,
                quick: options.quick,
                machine: machine::machine(),
                build: machine::build(),
                notes: Default::default(),
                peers: Vec::new(),
                failures: Default::default(),
                rows: Vec::new(),
            },
        };
        if cfg!(debug_assertions) {
            results
                .notes
                .insert("This is a debug build, so its times mean nothing.".into());
        }
        Ok(Self {
            results,
            counted: None,
        })
    }

    fn save(&self, options: &Options) -> Result<()> {
        options
            .output
            .as_deref()
            .map_or(Ok(()), |path| self.results.save(path))
    }

    fn measure(&mut self, comparison: &Comparison) -> Result<()> {
        let rows = match &comparison.measure {
            Measure::Time { runs } => self.time(comparison, *runs, None)?,
            Measure::TimeAndCycles => {
                let mut counter = CycleCounter::open();
                if counter.is_none() {
                    self.note("No cycle counter could be read, so there are no cycle counts.");
                }
                self.time(comparison, 1, counter.as_mut())?
            }
            Measure::TimeAndCounts(_) => {
                [self.time(comparison, 1, None)?, self.count(comparison)?].concat()
            }
            Measure::Impossible(reason) => {
                self.note(reason);
                Vec::new()
            }
            Measure::Memory => self.weigh(comparison)?,
            Measure::Figures(read) => {
                let figures = read(self.results.quick)?.into_iter();
                figures
                    .map(|it| row(comparison, it.subject, it.role, it.unit, &[vec![it.value]]))
                    .collect::<Result<_>>()?
            }
        };
        let first = self.results.rows.len();
        self.results.rows.extend(rows);
        if let Some((unit, ratio)) = comparison.target
            && let Some(ours) = self.results.rows[first..]
                .iter_mut()
                .find(|row| row.unit == unit && row.role == Role::Subject)
        {
            ours.target = Some(ratio);
        }
        Ok(())
    }

    fn time(
        &self,
        comparison: &Comparison,
        runs: usize,
        mut counter: Option<&mut CycleCounter>,
    ) -> Result<Vec<Row>> {
        let mut budget = if self.results.quick { QUICK } else { FULL };
        if runs > 1 {
            budget.time /= 2;
        }
        let mut measured: Vec<(Entry, Vec<Samples>)> = Vec::new();
        for _ in 0..runs {
            let (entries, mut workloads) = comparison.workloads()?;
            let mut entries: Vec<Entry> = entries.into_iter().cloned().collect();
            let Some(mut repeat) = entries.first().cloned() else {
                return Ok(Vec::new());
            };
            repeat.role = Role::Repeat;
            workloads.extend(repeat.workload()?);
            entries.push(repeat);
            if measured.is_empty() {
                measured.extend(entries.into_iter().map(|entry| (entry, Vec::new())));
            }
            let samples = interleave(&mut workloads, budget, counter.as_deref_mut())?;
            measured
                .iter_mut()
                .zip(samples)
                .for_each(|((_, runs), samples)| runs.push(samples));
        }
        let mut rows = Vec::new();
        for (entry, runs) in measured {
            let (times, cycles): (Vec<_>, Vec<_>) = runs
                .into_iter()
                .map(|run| (run.nanoseconds, run.cycles))
                .unzip();
            rows.push(entry_row(comparison, &entry, Unit::Nanoseconds, &times)?);
            if counter.is_some() {
                rows.push(entry_row(comparison, &entry, Unit::Cycles, &cycles)?);
            }
        }
        Ok(rows)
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
                counted
                    .code_bytes(counts)
                    .map(|bytes| (Unit::CodeBytes, bytes)),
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

    fn weigh(&mut self, comparison: &Comparison) -> Result<Vec<Row>> {
        let counted = self.counted()?;
        let (entries, workloads) = comparison.workloads()?;
        let mut rows = Vec::new();
        for (entry, mut workload) in entries.into_iter().zip(workloads) {
            let mut figures = vec![
                (
                    "Peak stack",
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
        self.results.notes.insert(note.into());
    }
}

fn entry_row(comparison: &Comparison, entry: &Entry, unit: Unit, runs: &[Vec<f64>]) -> Result<Row> {
    let row = row(comparison, &entry.subject, entry.role, unit, runs)?;
    Ok(Row {
        libraries: entry.libraries.clone(),
        ..row
    })
}

fn row(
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

/// A bar on a terminal, and a line at every tenth of the way in a log.
struct Progress {
    bar: ProgressBar,
    start: Instant,
    done_before: u64,
}

impl Progress {
    fn new(options: &Options, own: u64) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {prefix} {wide_msg}")?;
        let bar = ProgressBar::new(options.done_before + own + options.left_after);
        let bar = bar.with_style(style).with_position(options.done_before);
        Ok(Self {
            bar,
            start: Instant::now(),
            done_before: options.done_before,
        })
    }

    fn step(&self) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(1));
        let left = self
            .start
            .elapsed()
            .mul_f64((total - done) as f64 / (done - self.done_before) as f64);
        let left = format!("about {} left", HumanDuration(left));
        if self.bar.is_hidden() && done * 10 / total > (done - 1) * 10 / total {
            eprintln!("{done}/{total}, {left}");
        }
        self.bar.set_prefix(left);
    }
}
