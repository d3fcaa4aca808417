//! Finding a study's rows.

use crate::grid::{Comparison, distinct};
use crate::{Results, Row, Unit};

/// One machine's results, seen from one study. Masked rows are left out.
pub(super) struct Lookup<'a> {
    pub(super) results: &'a Results,
    own: Vec<Comparison<'a>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(results: &'a Results, study: &str) -> Self {
        let mut own = results.comparisons();
        own.retain(|each| each.place().study == study && !each.place().masked);
        Self { results, own }
    }

    pub(super) fn all(&self, unit: Unit) -> impl Iterator<Item = &Comparison<'a>> {
        self.own.iter().filter(move |each| each.unit() == unit)
    }

    pub(super) fn find(&self, unit: Unit, table: &str, label: &str) -> Option<&Comparison<'a>> {
        self.all(unit)
            .find(|each| each.place().table == table && each.place().label() == label)
    }

    pub(super) fn row(
        &self,
        unit: Unit,
        table: &str,
        label: &str,
        subject: &str,
    ) -> Option<&'a Row> {
        self.find(unit, table, label)?.row(subject)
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

/// The least and the greatest of `ratios`, or one figure if they print alike.
pub(super) fn range(ratios: impl IntoIterator<Item = f64>) -> Option<String> {
    let mut sorted: Vec<_> = ratios.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let ends = [sorted.first()?, sorted.last()?].map(|end| format!("{end:.2}"));
    Some(distinct(ends).join(" to "))
}

/// A table's line: `name`, then `cells` with a dash for each that is missing.
pub(super) fn line(name: String, cells: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
    let cells = cells
        .into_iter()
        .map(|cell| cell.unwrap_or_else(|| "–".into()));
    std::iter::once(name).chain(cells).collect()
}

pub(super) fn shown(row: &Row) -> String {
    row.unit.show(row.spread.min)
}
