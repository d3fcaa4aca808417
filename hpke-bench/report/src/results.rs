//! The stored format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::format;

/// The version of the format that this crate reads and writes.
pub const FORMAT: u32 = 1;

/// One run of the laboratory on one machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// Always [`FORMAT`].
    pub format: u32,
    /// False if the run stopped early.
    pub complete: bool,
    /// Whether the run took the short time budget.
    pub quick: bool,
    /// Where it ran.
    pub machine: Machine,
    /// What ran.
    pub build: Build,
    /// What could not be measured, and why.
    pub notes: BTreeSet<String>,
    /// The measurements, in the order taken.
    pub rows: Vec<Row>,
}

/// The hardware and operating system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The CPU's model name.
    pub cpu: String,
    /// The architecture, as Rust names it.
    pub arch: String,
    /// The number of cores that the process may use.
    pub cores: usize,
    /// The CPU features that matter to cryptography.
    pub features: Vec<String>,
    /// The operating system and its version.
    pub os: String,
}

/// The code and the compiler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// The output of `rustc -V`.
    pub compiler: String,
    /// The optimization level and `RUSTFLAGS`.
    pub flags: String,
    /// The commit, with `-dirty` if the work tree differed from it.
    pub commit: String,
    /// The locked versions of each measured crate.
    pub crates: BTreeMap<String, Vec<String>>,
}

/// Where a row belongs. Rows of one place and unit were measured interleaved, and compare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The study, such as `peers`.
    pub study: String,
    /// The table within it.
    pub table: String,
    /// The work that was done.
    pub case: String,
    /// How much of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
}

impl Place {
    /// The case with its size.
    pub fn label(&self) -> String {
        match self.size {
            Some(size) => format!("{}, {size}", self.case),
            None => self.case.clone(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} / {} / {}", self.study, self.table, self.label())
    }
}

/// The size of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Size {
    /// The length of a message or an output.
    Bytes(usize),
    /// The number of messages in a batch. Values are then per message.
    Batch(usize),
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bytes(count) => f.write_str(&format::length(count)),
            Self::Batch(count) => write!(f, "batch of {count}"),
        }
    }
}

/// A subject's part in its comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// Something to measure.
    Subject,
    /// What a subject with a target is judged against.
    Rival,
    /// The first subject once more: the A/A row, which shows the noise.
    Repeat,
}

/// What a row counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unit {
    /// Wall time.
    Nanoseconds,
    /// CPU cycles, from the hardware counter.
    Cycles,
    /// Instructions, from callgrind.
    Instructions,
    /// Calls to the allocator.
    Allocations,
    /// Memory, or data on the wire or on disk.
    Bytes,
    /// The size of the functions that a call runs.
    CodeBytes,
    /// Crates in a dependency tree.
    Crates,
}

/// A summary of samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The smallest sample, which noise disturbs least.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The interquartile range.
    pub iqr: f64,
    /// The number of samples.
    pub samples: usize,
}

impl Spread {
    /// Summarizes `samples`, unless there are none.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let min = *sorted.first()?;
        let quantile = |fraction: f64| {
            let at = fraction * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
            below + (above - below) * at.fract()
        };
        Some(Self {
            min,
            median: quantile(0.5),
            iqr: quantile(0.75) - quantile(0.25),
            samples: sorted.len(),
        })
    }
}

/// One subject's measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The comparison that it belongs to.
    #[serde(flatten)]
    pub place: Place,
    /// The provider, peer or variant.
    pub subject: String,
    /// Its part in the comparison.
    pub role: Role,
    /// The libraries that did the work, where the subject's name does not say.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub libraries: String,
    /// What the values count.
    pub unit: Unit,
    /// The values, per call.
    #[serde(flatten)]
    pub spread: Spread,
    /// The minimum of each run. Every run builds its workloads afresh.
    pub runs: Vec<f64>,
    /// The most that this row may be, as a ratio to the best rival.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
}

impl Results {
    /// Reads a results file.
    pub fn load(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&text).with_context(|| format!("cannot use {} as results", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let Version { format } = serde_json::from_str(text)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this version reads format {FORMAT}"
        );
        let results: Self = serde_json::from_str(text)?;
        for row in &results.rows {
            let values = [row.spread.min, row.spread.median, row.spread.iqr];
            let plausible = |value: &f64| (0.0..1e18).contains(value);
            ensure!(
                !row.runs.is_empty() && values.iter().chain(&row.runs).all(plausible),
                "`{}` of `{}` has no run, or a value out of range",
                row.subject,
                row.place
            );
        }
        Ok(results)
    }

    /// Writes a results file. An interruption leaves the old file whole.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, &(serde_json::to_string(self)? + "\n"))
    }
}

/// Replaces the file at `path` in one step, making its folder if need be.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.tmp", std::process::id()));
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&draft, text))
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate() {
        let spread = Spread::of(&[40.0, 10.0, 30.0, 20.0]).unwrap();
        assert_eq!((spread.min, spread.median, spread.iqr), (10.0, 25.0, 15.0));
        assert_eq!(Spread::of(&[]), None);
    }
}
