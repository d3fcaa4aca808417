//! Finding a study's rows.

use crate::grid::Comparison;
use crate::{Results, Row, Unit};

/// One machine's results, seen from one study.
pub(super) struct Lookup<'a> {
    pub(super) results: &'a Results,
    own: Vec<Comparison<'a>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(results: &'a Results, study: &str) -> Self {
        let mut own = results.comparisons();
        own.retain(|each| each.place().study == study);
        Self { results, own }
    }

    pub(super) fn all(&self, unit: Unit) -> impl Iterator<Item = &Comparison<'a>> {
        self.own.iter().filter(move |each| each.unit() == unit)
    }

    pub(super) fn row(
        &self,
        unit: Unit,
        table: &str,
        label: &str,
        subject: &str,
    ) -> Option<&'a Row> {
        let here =
            |each: &&Comparison<'_>| each.place().table == table && each.place().label() == label;
        self.all(unit).find(here)?.row(subject)
    }

    pub(super) fn time(&self, table: &str, label: &str, subject: &str) -> Option<f64> {
        Some(
            self.row(Unit::Nanoseconds, table, label, subject)?
                .spread
                .min,
        )
    }

    pub(super) fn over(&self, table: &str, label: &str, subject: &str, other: &str) -> Option<f64> {
        Some(self.time(table, label, subject)? / self.time(table, label, other)?)
    }
}

pub(super) fn times(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

pub(super) fn shown(row: &Row) -> String {
    row.unit.show(row.spread.min)
}
