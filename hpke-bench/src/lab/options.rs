//! The command line, and the rows that it chooses.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::plan::Comparison;

#[derive(Default)]
pub(super) struct Options {
    studies: Vec<String>,
    filter: String,
    pub(super) quick: bool,
    /// Print the name of every comparison of the chosen studies, and stop.
    pub(super) list: bool,
    /// The results file, which is extended if `done_before` is not zero.
    pub(super) output: Option<PathBuf>,
    pub(super) baseline: Option<PathBuf>,
    /// One run can span several builds of this program. These count the others' comparisons.
    pub(super) done_before: u64,
    pub(super) left_after: u64,
    pub(super) under_callgrind: bool,
}

impl Options {
    pub(super) fn parse(mut args: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self::default();
        while let Some(arg) = args.next() {
            let mut value = || {
                args.next()
                    .with_context(|| format!("`{arg}` needs a value"))
            };
            match arg.as_str() {
                "--quick" => options.quick = true,
                "--list" => options.list = true,
                "--filter" => options.filter = value()?,
                "--output" => options.output = Some(value()?.into()),
                "--baseline" => options.baseline = Some(value()?.into()),
                "--done-before" => options.done_before = value()?.parse()?,
                "--left-after" => options.left_after = value()?.parse()?,
                "--under-callgrind" => options.under_callgrind = true,
                flag if flag.starts_with('-') => bail!(
                    "unknown flag `{flag}`; use [STUDY...] [--quick] [--list] [--filter TEXT] \
                     [--output FILE] [--baseline FILE]"
                ),
                _ => options.studies.push(arg),
            }
        }
        Ok(options)
    }

    pub(super) fn choose(&self, mut all: Vec<Comparison>) -> Result<Vec<Comparison>> {
        let mut built: Vec<_> = all.iter().map(|each| each.place.study.clone()).collect();
        built.sort();
        built.dedup();
        if let Some(unknown) = self.studies.iter().find(|study| !built.contains(study)) {
            bail!(
                "no study `{unknown}` in this build, which has: {}",
                built.join(", ")
            );
        }
        all.retain(|each| self.studies.is_empty() || self.studies.contains(&each.place.study));
        let names: Vec<_> = all.iter().map(|each| each.place.to_string()).collect();
        let filter = self.filter.to_lowercase();
        all.retain(|each| each.place.to_string().to_lowercase().contains(&filter));
        ensure!(
            !all.is_empty(),
            "the rows are:\n{}\nand `{}` is in none of them",
            names.join("\n"),
            self.filter
        );
        Ok(all)
    }
}
