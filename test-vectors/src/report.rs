//! What the kit ran, what it could not run, and what failed.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::provider::{Algorithms, receives};
use crate::verify::Outcome;

/// The most failures that a report prints.
const SHOWN_FAILURES: usize = 20;

/// The result of [`check`](crate::check). It prints as a table.
#[derive(Clone, Debug)]
#[must_use = "a report may hold failures: call `assert_passed`"]
pub struct Report {
    provider: &'static str,
    reference: &'static str,
    lacking: Vec<&'static str>,
    send_only: Vec<&'static str>,
    sections: Vec<(&'static str, Tally)>,
    missing: Vec<&'static str>,
    failures: Vec<String>,
}

/// The cases of one section of a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Those that passed in full.
    pub passed: usize,
    /// Those that passed as far as a provider without private keys can take them.
    pub partly: usize,
    /// Those that need something that the provider lacks.
    pub lacking: usize,
    /// Those that failed.
    pub failed: usize,
}

/// How far a case that did not fail went.
#[derive(Clone, Copy)]
pub(crate) enum Ran {
    Fully,
    Partly,
    Lacking,
}

impl From<()> for Ran {
    fn from((): ()) -> Self {
        Self::Fully
    }
}

impl Report {
    /// Prints the report.
    ///
    /// # Panics
    /// If anything failed.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.failures.is_empty(), "{self}");
        println!("{self}");
    }

    /// One line for each failure, with its section and its case.
    pub fn failures(&self) -> &[String] {
        &self.failures
    }

    /// The names of the built-in algorithms that the provider lacks.
    pub fn lacking(&self) -> &[&'static str] {
        &self.lacking
    }

    /// The official files that were not found.
    pub fn missing_files(&self) -> &[&'static str] {
        &self.missing
    }

    /// The counts of a section, by the name that the report prints, if it had any case.
    pub fn section(&self, name: &str) -> Option<Tally> {
        let found = self.sections.iter().find(|(known, _)| *known == name);
        found.map(|&(_, tally)| tally)
    }

    pub(crate) fn new(provider: &Algorithms, reference: &Algorithms) -> Self {
        let send_only = provider.each_kem().filter(|&suite| !receives(suite));
        let mut report = Self {
            provider: provider.name,
            reference: reference.name,
            lacking: provider.lacking.clone(),
            send_only: send_only.map(|suite| suite.kem().name()).collect(),
            sections: Vec::new(),
            missing: Vec::new(),
            failures: Vec::new(),
        };
        if provider.suites().next().is_none() {
            let advice = "it has no whole suite to test: add a KEM and a KDF with `provide!`";
            report.fail("provider", provider.name, advice);
        }
        report
    }

    /// Runs one case. A panic in it is a failure like any other.
    pub(crate) fn case<T: Into<Ran>>(
        &mut self,
        section: &'static str,
        name: impl fmt::Display,
        case: impl FnOnce() -> Outcome<T>,
    ) {
        match catch_unwind(AssertUnwindSafe(case)) {
            Ok(Ok(ran)) => match ran.into() {
                Ran::Fully => self.tally(section).passed += 1,
                Ran::Partly => self.tally(section).partly += 1,
                Ran::Lacking => self.tally(section).lacking += 1,
            },
            Ok(Err(error)) => self.fail(section, name, error),
            Err(panic) => {
                let owned = panic.downcast_ref::<String>().map(String::as_str);
                let message = owned.or(panic.downcast_ref().copied()).unwrap_or("");
                self.fail(section, name, format_args!("panicked: {message}"));
            }
        }
    }

    pub(crate) fn fail(
        &mut self,
        section: &'static str,
        name: impl fmt::Display,
        why: impl fmt::Display,
    ) {
        self.tally(section).failed += 1;
        self.failures.push(format!("{section}: {name}: {why}"));
    }

    pub(crate) fn miss(&mut self, file: &'static str) {
        self.missing.push(file);
    }

    fn tally(&mut self, section: &'static str) -> &mut Tally {
        let known = self.sections.iter().position(|(name, _)| *name == section);
        let index = known.unwrap_or_else(|| {
            self.sections.push((section, Tally::default()));
            self.sections.len() - 1
        });
        &mut self.sections[index].1
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}, cross-checked with {}",
            self.provider, self.reference
        )?;
        writeln!(f, "  {:<36} passed  partly lacking  failed", "")?;
        for (name, tally) in &self.sections {
            let Tally {
                passed,
                partly,
                lacking,
                failed,
            } = tally;
            writeln!(
                f,
                "  {name:<36}{passed:>7} {partly:>7} {lacking:>7} {failed:>7}"
            )?;
        }
        for (heading, names) in [
            ("Lacks", &self.lacking),
            ("Only sends with", &self.send_only),
            ("NOT RUN, for want of the file", &self.missing),
        ] {
            if !names.is_empty() {
                writeln!(f, "  {heading}: {}", names.join(", "))?;
            }
        }
        for failure in self.failures.iter().take(SHOWN_FAILURES) {
            writeln!(f, "  FAILED {failure}")?;
        }
        if self.failures.len() > SHOWN_FAILURES {
            writeln!(f, "  and {} more", self.failures.len() - SHOWN_FAILURES)?;
        }
        Ok(())
    }
}
