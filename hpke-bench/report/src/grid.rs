//! Rows gathered into the comparisons that they were measured in.

use crate::{Place, Results, Role, Row, Spread, Unit};

/// The rows of one place and unit. There is at least one besides the repeat.
pub(crate) struct Comparison<'a> {
    pub(crate) rows: Vec<&'a Row>,
    repeat: Option<&'a Row>,
}

impl Results {
    pub(crate) fn comparisons(&self) -> Vec<Comparison<'_>> {
        let mut all: Vec<Comparison<'_>> = Vec::new();
        for row in &self.rows {
            let mut known = all.iter_mut().rev();
            let own = known.find(|own| own.unit() == row.unit && *own.place() == row.place);
            match (own, row.role) {
                (Some(own), Role::Repeat) => own.repeat = Some(row),
                (Some(own), _) => own.rows.push(row),
                (None, Role::Repeat) => {}
                (None, _) => all.push(Comparison {
                    rows: vec![row],
                    repeat: None,
                }),
            }
        }
        all
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn first(&self) -> &'a Row {
        self.rows[0]
    }

    pub(crate) fn place(&self) -> &'a Place {
        &self.first().place
    }

    pub(crate) fn unit(&self) -> Unit {
        self.first().unit
    }

    pub(crate) fn row(&self, subject: &str) -> Option<&'a Row> {
        self.rows.iter().copied().find(|row| row.subject == subject)
    }

    /// The rival against which the first subject does worst.
    pub(crate) fn best_rival(&self) -> Option<&'a Row> {
        let rivals = self.rows.iter().filter(|row| row.role == Role::Rival);
        // Only a rival that counts nothing gives no ratio.
        let lead = |rival: &Row| ratio(self.first(), rival).unwrap_or(f64::INFINITY);
        rivals.copied().max_by(|a, b| lead(a).total_cmp(&lead(b)))
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.rows.iter().chain(&self.repeat).any(|row| row.busy)
    }

    /// How far the first subject strays from its own repeat: the median over the runs.
    pub(crate) fn noise(&self) -> Option<f64> {
        let strays = ratios(self.repeat?, self.first()).map(|ratio| (ratio - 1.0).abs());
        median(strays)
    }
}

/// `ours` over `theirs`: the median over the runs of the ratio of their minima.
pub(crate) fn ratio(ours: &Row, theirs: &Row) -> Option<f64> {
    median(ratios(ours, theirs))
}

fn ratios<'a>(ours: &'a Row, theirs: &'a Row) -> impl Iterator<Item = f64> + 'a {
    let pairs = ours.runs.iter().zip(&theirs.runs);
    pairs.map(|(a, b)| a / b).filter(|ratio| ratio.is_finite())
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    Spread::of(&values.collect::<Vec<_>>()).map(|spread| spread.median)
}

/// `items` without repeats, in order of first appearance.
pub(crate) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
