//! The table that answers each study's question.

use super::Lines;
use super::lookup::{Lookup, shown, times};
use crate::format::change;
use crate::grid::{Comparison, distinct, ratio};
use crate::{Row, Size, Unit};

fn line(name: String, cells: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
    let cells = cells
        .into_iter()
        .map(|cell| cell.unwrap_or_else(|| "–".into()));
    std::iter::once(name).chain(cells).collect()
}

/// A line for `comparison`, with `cell` of each subject and the first.
fn against_first(
    comparison: &Comparison<'_>,
    subjects: [&str; 4],
    cell: fn(&Row, &Row) -> Option<String>,
) -> Vec<String> {
    let place = comparison.place();
    let cells = subjects.map(|subject| cell(comparison.row(subject)?, comparison.first()));
    line(format!("{}: {}", place.table, place.label()), cells)
}

pub(super) fn fastest_libraries(study: &Lookup<'_>) -> Lines {
    let telling = study.all(Unit::Nanoseconds).filter(|each| {
        let place = each.place();
        let record = ["seal into, 64 B", "seal into, 16 KiB", "export, 32 B"];
        place.table.ends_with("capsulation") || record.contains(&place.label().as_str())
    });
    let answer = |each: &Comparison<'_>| {
        let mut libraries = each.rows[1..].to_vec();
        libraries.sort_by(|a, b| a.spread.min.total_cmp(&b.spread.min));
        let best = *libraries.first()?;
        let next = libraries
            .get(1)
            .and_then(|next| Some(format!("{}, {}", next.subject, times(ratio(next, best)?))));
        let cells = [
            Some(format!("{}, {}", best.subject, shown(best))),
            next,
            ratio(each.first(), best).map(times),
        ];
        Some(line(
            format!("{}: {}", each.place().table, each.place().label()),
            cells,
        ))
    };
    telling.filter_map(answer).collect()
}

pub(super) fn extra_instructions(study: &Lookup<'_>) -> Lines {
    let extra = |row: &Row, hand: &Row| {
        let count = row.spread.min - hand.spread.min;
        Some(format!("{count:+.0} ({})", change(ratio(row, hand)?)))
    };
    let subjects = ["Provider", "enum", "dyn", "dynamic::Suite"];
    let linked = study
        .all(Unit::Instructions)
        .filter(|each| each.place().table.ends_with("thin LTO"));
    linked
        .map(|each| against_first(each, subjects, extra))
        .collect()
}

fn time_ratio(row: &Row, first: &Row) -> Option<String> {
    ratio(row, first).map(times)
}

pub(super) fn exchanges(study: &Lookup<'_>) -> Lines {
    let whole = study
        .all(Unit::Nanoseconds)
        .filter(|each| each.place().case == "all four steps");
    let subjects = ["ML-KEM-512", "ML-KEM-768", "X-Wing", "RSA-2048"];
    whole
        .map(|each| against_first(each, subjects, time_ratio))
        .collect()
}

pub(super) fn schedules(study: &Lookup<'_>) -> Lines {
    let standard = study
        .all(Unit::Nanoseconds)
        .filter(|each| each.place().table == "Standard schedules");
    let subjects = ["SHAKE128", "SHAKE256", "TurboSHAKE128", "TurboSHAKE256"];
    standard
        .map(|each| against_first(each, subjects, time_ratio))
        .collect()
}

pub(super) fn wrapping_costs(study: &Lookup<'_>) -> Lines {
    let timed = || study.all(Unit::Nanoseconds);
    let mut lines = Lines::new();
    for (table, case) in distinct(timed().map(|each| (&each.place().table, &each.place().case))) {
        for library in ["AWS-LC", "RustCrypto", "ring"] {
            let cells = [64, 1 << 10, 64 << 10, 1 << 20].map(|bytes| {
                let label = format!("{case}, {}", Size::Bytes(bytes));
                study
                    .over(table, &label, library, &format!("{library}, direct"))
                    .map(times)
            });
            if cells.iter().any(Option::is_some) {
                lines.push(line(format!("{case}, {library}"), cells));
            }
        }
    }
    lines
}

pub(super) fn programs(study: &Lookup<'_>) -> Lines {
    let sizes = study
        .all(Unit::Bytes)
        .filter(|each| each.place().table == "Stripped program");
    let describe = |size: &&Row| {
        let other = |unit| {
            study
                .row(unit, &size.place.table, &size.place.label(), &size.subject)
                .map(shown)
        };
        line(
            size.subject.clone(),
            [Unit::Bytes, Unit::Crates, Unit::Nanoseconds].map(other),
        )
    };
    sizes.flat_map(|each| &each.rows).map(describe).collect()
}
