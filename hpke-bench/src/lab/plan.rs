//! What a study asks the harness to measure. Describing it does no work.

use std::rc::Rc;

use anyhow::{Context, Error, Result};
use hpke_bench_report::{Place, Role, Size, Unit};

use crate::callgrind::Counts;
use crate::contender::Contender;
use crate::task::Task;
use crate::workload::Workload;

/// Subjects that do the same work, and are measured together.
pub struct Comparison {
    pub(crate) place: Place,
    pub(crate) entries: Vec<Entry>,
    pub(crate) measure: Measure,
    /// The most that the first subject may take of some unit, as a ratio to the best rival.
    pub(crate) target: Option<(Unit, f64)>,
}

/// How a comparison is measured.
pub(crate) enum Measure {
    /// Time, in so many separate runs.
    Time { runs: usize },
    /// Time, and cycles if the CPU counts them.
    TimeAndCycles,
    /// Time, and callgrind's counts, which the function audits.
    TimeAndCounts(fn(&[(&str, &Counts)]) -> Result<()>),
    /// Peak stack and allocations in Rust.
    Stack,
    /// The same, and callgrind's count of all allocations.
    Memory,
    /// Times that other processes take. The function gives one sample of each subject.
    Processes(Box<dyn Fn() -> Result<Vec<Figure>>>),
    /// Figures that need no workload. The function learns whether the run is quick.
    Figures(Box<dyn Fn(bool) -> Result<Vec<Figure>>>),
    /// Not on this machine, for the reason given.
    Impossible(String),
}

/// A value that is read off once.
pub(crate) struct Figure {
    pub(crate) subject: &'static str,
    pub(crate) role: Role,
    pub(crate) unit: Unit,
    pub(crate) value: f64,
}

impl Figure {
    pub(crate) fn bytes(subject: &'static str, value: usize) -> Self {
        Self {
            subject,
            role: Role::Subject,
            unit: Unit::Bytes,
            value: value as f64,
        }
    }
}

/// One subject of a comparison.
#[derive(Clone)]
pub struct Entry {
    pub(crate) subject: String,
    pub(crate) role: Role,
    pub(crate) libraries: String,
    /// The most time that it may take, as a ratio to the best rival.
    pub(crate) target: Option<f64>,
    make: Rc<dyn Fn() -> Result<Option<Workload>>>,
}

impl Comparison {
    pub(crate) fn new(
        study: &str,
        table: impl Into<String>,
        case: impl ToString,
        entries: impl IntoIterator<Item = Entry>,
    ) -> Self {
        Self {
            place: Place {
                study: study.into(),
                table: table.into(),
                case: case.to_string(),
                size: None,
                masked: false,
            },
            entries: entries.into_iter().collect(),
            measure: Measure::Time { runs: 1 },
            target: None,
        }
    }

    pub(crate) fn figures(
        study: &str,
        table: &str,
        case: &str,
        read: impl Fn(bool) -> Result<Vec<Figure>> + 'static,
    ) -> Self {
        Self::new(study, table, case, []).by(Measure::Figures(Box::new(read)))
    }

    pub(crate) fn sized(mut self, size: impl Into<Option<Size>>) -> Self {
        self.place.size = size.into();
        self
    }

    pub(crate) fn bytes(self, length: usize) -> Self {
        self.sized(Size::Bytes(length))
    }

    pub(crate) fn by(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    /// Leaves a note in place of the measurement if it is `impossible` here.
    pub(crate) fn unless(self, impossible: bool, note: String) -> Self {
        if impossible {
            self.by(Measure::Impossible(note))
        } else {
            self
        }
    }

    pub(crate) fn at_most(self, unit: Unit, ratio: f64) -> Self {
        Self {
            target: Some((unit, ratio)),
            ..self
        }
    }

    /// Its study, table, case and size.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The subjects that are timed.
    pub fn timed(&self) -> &[Entry] {
        match self.measure {
            Measure::Time { .. } | Measure::TimeAndCycles | Measure::TimeAndCounts(_) => {
                &self.entries
            }
            _ => &[],
        }
    }

    /// A checked workload for each subject that can do the work. Those that fail go to `failed`.
    pub(super) fn workloads(&self, failed: &mut Vec<Error>) -> Vec<(&Entry, Workload)> {
        let mut built = Vec::new();
        for entry in &self.entries {
            match entry.workload() {
                Ok(workload) => built.extend(workload.map(|workload| (entry, workload))),
                Err(error) => failed.push(error),
            }
        }
        built
    }
}

impl Entry {
    pub(crate) fn new(
        subject: impl Into<String>,
        make: impl Fn() -> Result<Workload> + 'static,
    ) -> Self {
        Self::if_able(subject, move || make().map(Some))
    }

    /// A subject that may turn out to lack the operation.
    pub(crate) fn if_able(
        subject: impl Into<String>,
        make: impl Fn() -> Result<Option<Workload>> + 'static,
    ) -> Self {
        Self {
            subject: subject.into(),
            role: Role::Subject,
            libraries: String::new(),
            target: None,
            make: Rc::new(make),
        }
    }

    pub(crate) fn at_most(self, target: impl Into<Option<f64>>) -> Self {
        Self {
            target: target.into(),
            ..self
        }
    }

    pub(crate) fn rival(self) -> Self {
        Self {
            role: Role::Rival,
            ..self
        }
    }

    pub(crate) fn named(self, subject: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            ..self
        }
    }

    /// The provider, peer or variant.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// Builds and checks the workload. There is none if the subject lacks the operation.
    pub fn workload(&self) -> Result<Option<Workload>> {
        (self.make)().with_context(|| format!("`{}` failed its check", self.subject))
    }
}

impl Contender {
    pub(crate) fn entry(&self, task: Task) -> Entry {
        let contender = self.clone();
        Entry {
            libraries: self.libraries(task.ids),
            ..Entry::if_able(self.name(), move || contender.workload(task))
        }
    }
}
