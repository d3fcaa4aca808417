//! One run of the laboratory: measure each comparison, retake the disturbed, save, and print the tables.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hpke_bench_report::{FORMAT, Place, Results, Row, summary};

use super::measure::Instruments;
use super::options::Options;
use super::plan::Comparison;
use super::progress::Progress;
use super::{counting, machine, mask, reference};

/// Runs those of `comparisons` that the command line chooses.
pub fn main(comparisons: Vec<Comparison>) -> Result<()> {
    run(&Options::from_env_or_exit(), || comparisons)
}

/// `describe` is called once any mask is in place.
pub(crate) fn run(options: &Options, describe: impl FnOnce() -> Vec<Comparison>) -> Result<()> {
    if options.masked && !mask::enter_environment()? {
        ensure!(options.list, "this CPU has no AVX-512 to mask");
        return Ok(());
    }
    let only_describes = options.list || options.under_callgrind;
    #[cfg(feature = "peer-libraries")]
    if !only_describes {
        crate::peers::all()
            .iter()
            .for_each(|rival| _ = rival.peer());
    }
    let partly_masked = options.masked && !mask::hide_from_rust();
    let comparisons = options.choose(describe())?;
    if only_describes {
        if options.under_callgrind {
            return counting::expose(&comparisons);
        }
        comparisons
            .iter()
            .for_each(|each| println!("{}", each.place));
        return Ok(());
    }

    let baseline = options.baseline.as_deref().map(Results::load).transpose()?;
    let mut session = Session::start(options, partly_masked)?;
    let start = Instant::now();
    let left_after = options.left_after.unwrap_or(0);
    let progress = Progress::new(
        options.done_before.unwrap_or(0),
        comparisons.len() as u64,
        left_after,
    )?;
    for comparison in &comparisons {
        progress.bar.set_message(comparison.place.to_string());
        if !options.retake || session.lacks(&comparison.place) {
            session.take(comparison)?;
        }
        progress.step();
    }
    progress.bar.finish_and_clear();
    session.retake_busy(&comparisons, start.elapsed() / 3)?;
    session.results.complete = left_after == 0;
    session.save()?;
    if left_after == 0 {
        conclude(&session.results, baseline.as_ref())?;
    }
    Ok(())
}

fn conclude(results: &Results, baseline: Option<&Results>) -> Result<()> {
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
    for note in &results.notes {
        println!("Note: {note}");
    }
    for peer in &results.peers {
        if let Some(reason) = &peer.not_run {
            println!("NOT RUN: {}: {reason}", peer.name);
        }
    }
    let busy = results.rows.iter().filter(|row| row.busy);
    let busy: BTreeSet<_> = busy.map(|row| row.place.to_string()).collect();
    if !busy.is_empty() {
        println!(
            "BUSY: the host was slow during {} rows. `--retake` takes them again.",
            busy.len()
        );
    }
    for (place, error) in &results.failures {
        eprintln!("FAILED: {place}: {error}");
    }
    ensure!(
        results.failures.is_empty(),
        "{} rows failed",
        results.failures.len()
    );
    ensure!(
        !results.rows.is_empty(),
        "no subject can do the chosen rows"
    );
    Ok(())
}

struct Session<'a> {
    options: &'a Options,
    results: Results,
    instruments: Instruments,
    saved: Instant,
}

impl<'a> Session<'a> {
    fn start(options: &'a Options, partly_masked: bool) -> Result<Self> {
        let (machine, build) = (machine::machine(), machine::build());
        let mut results = if options.retake || options.done_before.is_some_and(|rows| rows > 0) {
            let results = Results::load(
                options
                    .output
                    .as_deref()
                    .context("name the results with `--output`")?,
            )?;
            ensure!(
                results.format == FORMAT,
                "the results have an older format, with no reference times"
            );
            ensure!(
                results.machine.cpu == machine.cpu,
                "the results are from another CPU"
            );
            results
        } else {
            Results {
                format: FORMAT,
                complete: false,
                quick: options.quick,
                machine,
                build: build.clone(),
                notes: Default::default(),
                peers: Vec::new(),
                failures: Default::default(),
                rows: Vec::new(),
            }
        };
        results.complete = false;
        results.quick |= options.quick;
        let mut instruments = Instruments::new(results.quick);
        let mut note = |applies, note: &str| {
            if applies {
                instruments.notes.insert(note.into());
            }
        };
        note(
            cfg!(debug_assertions),
            "This is a debug build, so its times mean nothing.",
        );
        note(
            build.commit != results.build.commit,
            &format!("Some rows were taken at commit {}.", build.commit),
        );
        note(
            partly_masked,
            "`cpuid` cannot be trapped here, so hpke-kit's RustCrypto parts may use AVX-512 in the masked rows.",
        );
        #[cfg(feature = "peer-libraries")]
        machine::note_peers(&mut results, partly_masked);
        Ok(Self {
            options,
            results,
            instruments,
            saved: Instant::now(),
        })
    }

    fn save(&mut self) -> Result<()> {
        self.saved = Instant::now();
        self.results
            .notes
            .extend(self.instruments.notes.iter().cloned());
        let path = self.options.output.as_deref();
        path.map_or(Ok(()), |path| self.results.save(path))
    }

    fn first_row(&self, place: &Place) -> Option<&Row> {
        self.results.rows.iter().find(|row| row.place == *place)
    }

    /// Whether there is no row at `place` that is fit to publish.
    fn lacks(&self, place: &Place) -> bool {
        self.results.failures.contains_key(&place.to_string())
            || self.first_row(place).is_none_or(|row| row.busy)
    }

    fn take(&mut self, comparison: &Comparison) -> Result<()> {
        let (rows, errors) = self.instruments.measure(comparison);
        let name = comparison.place.to_string();
        let failed_before = self.results.failures.remove(&name).is_some();
        if !errors.is_empty() {
            let errors: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
            self.results.failures.insert(name, errors.join("; "));
        }
        // Of two takes, the reference alone says which is kept, and never the subjects' luck.
        let before = self
            .first_row(&comparison.place)
            .and_then(|row| row.reference);
        let now = rows.first().and_then(|row| row.reference);
        if failed_before || before.zip(now).is_none_or(|(before, now)| now < before) {
            let all = &mut self.results.rows;
            let replaced = |old: &Row| {
                old.place == comparison.place || rows.iter().any(|new| new.place == old.place)
            };
            let at = all.iter().position(replaced).unwrap_or(all.len());
            all.retain(|old| !replaced(old));
            all.splice(at..at, rows);
            reference::flag_busy(all);
        }
        // Writing the whole file after every row would take as long as a row.
        if self.results.rows.len() < 500 || self.saved.elapsed() > Duration::from_secs(5) {
            self.save()?;
        }
        Ok(())
    }

    /// Goes round the busy rows until there are none, or `allowance` is spent.
    fn retake_busy(&mut self, comparisons: &[Comparison], allowance: Duration) -> Result<()> {
        let start = Instant::now();
        loop {
            let is_busy =
                |each: &&Comparison| self.first_row(&each.place).is_some_and(|row| row.busy);
            let busy: Vec<_> = comparisons.iter().filter(is_busy).collect();
            if busy.is_empty() {
                return Ok(());
            }
            eprintln!("Retaking {} rows that met a busy host.", busy.len());
            for comparison in busy {
                if start.elapsed() > allowance {
                    return Ok(());
                }
                self.take(comparison)?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::lab::Entry;
    use crate::workload::{Workload, boxed};

    fn entry(name: &'static str, output: u8) -> Entry {
        Entry::new(name, move || {
            let call = boxed(move |_, out| {
                out.put([output]);
                Ok(())
            });
            Workload::expecting(call, Vec::new(), &[1])
        })
    }

    #[test]
    fn a_wrong_subject_costs_only_its_own_row_until_it_is_retaken() {
        let options = Options::from_vec(vec!["--quick".into()]).unwrap();
        let mut session = Session::start(&options, false).unwrap();
        let output = Cell::new(0);
        let comparison = || {
            Comparison::new(
                "study",
                "table",
                "case",
                [entry("right", 1), entry("other", output.get())],
            )
        };
        let subjects = |session: &Session<'_>| {
            let rows = session.results.rows.iter();
            rows.map(|row| row.subject.clone()).collect::<Vec<_>>()
        };
        session.take(&comparison()).unwrap();
        assert_eq!(subjects(&session), ["right", "right"]);
        assert!(
            session.results.failures["study / table / case"].contains("`other` failed its check")
        );
        assert!(session.lacks(&comparison().place) && conclude(&session.results, None).is_err());

        output.set(1);
        session.take(&comparison()).unwrap();
        assert_eq!(subjects(&session), ["right", "other", "right"]);
        assert!(!session.lacks(&comparison().place) && session.results.failures.is_empty());
    }

    #[test]
    fn a_busy_row_is_replaced_where_it_stood() {
        let options = Options::from_vec(vec!["--quick".into()]).unwrap();
        let mut session = Session::start(&options, false).unwrap();
        let comparisons = ["first", "second"]
            .map(|case| Comparison::new("study", "table", case, [entry("ours", 1)]));
        comparisons
            .iter()
            .for_each(|each| session.take(each).unwrap());
        for row in &mut session.results.rows[..2] {
            (row.reference, row.busy) = (Some(1e15), true);
        }
        assert!(session.lacks(&comparisons[0].place));
        session.take(&comparisons[0]).unwrap();
        let rows = &session.results.rows;
        assert!(
            rows.iter()
                .map(|row| &row.place.case)
                .eq(["first", "first", "second", "second"])
        );
        assert!(rows[0].reference.unwrap() < 1e15);
    }
}
