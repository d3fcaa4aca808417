//! Tables computed from results.

use crate::format::{change, percent, three_digits};
use crate::grid::{Comparison, distinct, median, ratio};
use crate::standing::{Features, against_peers, tally};
use crate::{Results, Role, Row, Size, Table, Unit};

/// Everything that a run prints when it ends.
pub fn terminal(results: &Results) -> Vec<Table> {
    let machines = std::slice::from_ref(results);
    let studies = distinct(results.rows.iter().map(|row| row.place.study.as_str()));
    let details = studies.into_iter().filter(|study| *study != "targets");
    let mut tables: Vec<_> = details
        .flat_map(|study| sheets(machines, study))
        .map(|sheet| Table {
            title: format!("{}: {}", sheet.study, sheet.title()),
            ..sheet.table()
        })
        .collect();
    tables.extend(
        [score(machines), losses(machines), targets(machines)]
            .into_iter()
            .flatten(),
    );
    tables
}

/// The comparisons of one table and unit, masked or not, on each machine.
pub(crate) struct Sheet<'a> {
    pub(crate) study: &'a str,
    pub(crate) name: &'a str,
    pub(crate) unit: Unit,
    pub(crate) masked: bool,
    pub(crate) machines: Vec<Vec<Comparison<'a>>>,
}

pub(crate) fn sheets<'a>(machines: &'a [Results], study: &'a str) -> Vec<Sheet<'a>> {
    let mut sheets: Vec<Sheet<'a>> = Vec::new();
    for (machine, results) in machines.iter().enumerate() {
        for comparison in results.comparisons() {
            let (place, unit) = (comparison.place(), comparison.unit());
            if place.study != study {
                continue;
            }
            let own = |sheet: &Sheet<'_>| {
                (sheet.name, sheet.unit, sheet.masked) == (&place.table, unit, place.masked)
            };
            let index = sheets.iter().position(own).unwrap_or_else(|| {
                sheets.push(Sheet {
                    study,
                    name: &place.table,
                    unit,
                    masked: place.masked,
                    machines: machines.iter().map(|_| Vec::new()).collect(),
                });
                sheets.len() - 1
            });
            sheets[index].machines[machine].push(comparison);
        }
    }
    sheets
}

impl<'a> Sheet<'a> {
    pub(crate) fn heading(&self) -> String {
        let masked = if self.masked { ", masked" } else { "" };
        format!("{}{masked}", self.name)
    }

    pub(crate) fn title(&self) -> String {
        format!("{} ({})", self.heading(), self.unit.name())
    }

    pub(crate) fn subjects(&self) -> Vec<&'a str> {
        let rows = self.machines.iter().flatten().flat_map(|each| &each.rows);
        distinct(rows.map(|row| row.subject.as_str()))
    }

    /// A column per subject and a line per case, with each machine's lines next to each other.
    pub(crate) fn table(&self) -> Table {
        let subjects = self.subjects();
        let several = self.machines.len() > 1;
        let all = || self.machines.iter().flatten();
        let timed = all().any(|comparison| comparison.noise().is_some());
        let mut head = vec!["Case"];
        head.extend(several.then_some("Machine"));
        head.extend(&subjects);
        head.extend(timed.then_some("A/A"));
        let mut table = Table::new(self.title(), &head);
        for place in distinct(all().map(Comparison::place)) {
            for (machine, comparisons) in self.machines.iter().enumerate() {
                let found = comparisons.iter().find(|each| each.place() == place);
                let busy = found.is_some_and(Comparison::is_busy);
                let mut line = vec![place.label() + if busy { " (busy host)" } else { "" }];
                line.extend(several.then(|| machine_name(machine)));
                line.extend(subjects.iter().map(|subject| {
                    let text = found.and_then(|each| Some(cell(each.row(subject)?, each.first())));
                    text.unwrap_or_else(|| "–".into())
                }));
                line.extend(timed.then(|| noise(found)));
                table.rows.push(line);
            }
        }
        table
    }
}

/// A value, and how it stands to the first of its line.
fn cell(row: &Row, first: &Row) -> String {
    let value = row.unit.show(row.spread.min);
    let Some(ratio) = ratio(row, first).filter(|_| !std::ptr::eq(row, first)) else {
        return value + &throughput(row).unwrap_or_default();
    };
    match row.unit {
        Unit::Nanoseconds | Unit::Cycles => format!("{value} ({ratio:.2}×)"),
        Unit::Instructions => {
            let extra = row.spread.min - first.spread.min;
            format!("{value} ({extra:+.0}, {})", change(ratio))
        }
        _ => value,
    }
}

fn throughput(row: &Row) -> Option<String> {
    let Some(Size::Bytes(bytes @ 16_000..)) = row.place.size else {
        return None;
    };
    let rate = gib_per_second(bytes, row.spread.min);
    (row.unit == Unit::Nanoseconds).then(|| format!(" ({} GiB/s)", three_digits(rate)))
}

pub(crate) fn gib_per_second(bytes: usize, nanoseconds: f64) -> f64 {
    bytes as f64 / nanoseconds * 1e9 / f64::from(1 << 30)
}

fn noise(comparison: Option<&Comparison<'_>>) -> String {
    let noise = comparison.and_then(Comparison::noise);
    noise.map_or("–".into(), |noise| format!("±{}", percent(noise)))
}

/// The short name that tables and plots give to the machine of the `index`th file.
pub(crate) fn machine_name(index: usize) -> String {
    format!("machine {}", index + 1)
}

/// A table of each machine's `lines`. The first cell names the line.
pub(crate) fn per_machine(
    machines: &[Results],
    title: &str,
    head: &[&str],
    lines: impl Fn(&Results) -> Vec<Vec<String>>,
) -> Option<Table> {
    let mut table = Table::new(title, head);
    let several = machines.len() > 1;
    if several {
        table.head.insert(1, "Machine".into());
    }
    for (machine, results) in machines.iter().enumerate() {
        for mut line in lines(results) {
            let mut at = table.rows.len();
            if several {
                line.insert(1, machine_name(machine));
                let twin = table.rows.iter().rposition(|other| other[0] == line[0]);
                at = twin.map_or(at, |twin| twin + 1);
            }
            table.rows.insert(at, line);
        }
    }
    table.unless_empty()
}

/// Every row that has a target, with its ratio to the best rival and a verdict.
pub fn targets(machines: &[Results]) -> Option<Table> {
    let head = [
        "Work", "Ours", "Against", "Ratio", "At most", "A/A", "Verdict",
    ];
    let line = |comparison: &Comparison<'_>, ours: &Row| {
        let target = ours.target?;
        let rival = comparison.best_rival()?;
        let ratio = ratio(ours, rival)?;
        let verdict = match comparison.noise() {
            _ if ratio <= target => "met",
            Some(noise) if ratio <= target * (1.0 + noise) => "within noise",
            _ => "MISSED",
        };
        let show = |row: &Row| match row.unit {
            Unit::Instructions => row.unit.show(row.spread.min) + " instructions",
            _ => row.unit.show(row.spread.min),
        };
        Some(vec![
            work(ours),
            show(ours),
            format!("{}, {}", rival.subject, show(rival)),
            format!("{ratio:.3}"),
            format!("{target:.2}"),
            noise(Some(comparison)),
            verdict.into(),
        ])
    };
    per_machine(machines, "Targets", &head, |results| {
        let comparisons = results.comparisons();
        let lines = comparisons
            .iter()
            .flat_map(|each| each.rows.iter().filter_map(|row| line(each, row)));
        lines.collect()
    })
}

/// Names one of our rows among those of every table and build.
fn work(row: &Row) -> String {
    let simd = row.subject == Features::Simd.subject();
    let features = if simd { ", simd" } else { "" };
    format!("{}: {}{features}", row.place.table, row.place.label())
}

/// Our wins, ties and losses in `peers`: against each peer, and against the fastest of each row.
pub fn score(machines: &[Results]) -> Option<Table> {
    let head = ["Against", "Rows", "Wins", "Ties", "Losses", "Median ratio"];
    let line = |name: &str, ratios: Vec<f64>| {
        let mut line = vec![name.to_owned(), ratios.len().to_string()];
        line.extend(tally(&ratios).map(|count| count.to_string()));
        line.push(format!("{:.2}", median(ratios.into_iter())?));
        Some(line)
    };
    let lines = |results: &Results| {
        let mut comparisons = against_peers(results);
        comparisons.retain(|each| each.place().study == "peers" && !each.place().masked);
        let rows = comparisons.iter().flat_map(|each| &each.rows);
        let rivals = rows.filter(|row| row.role == Role::Rival);
        let mut lines = Vec::new();
        for peer in distinct(rivals.map(|row| &row.subject)) {
            let one = |each: &Comparison<'_>| ratio(each.ours(Features::Default)?, each.row(peer)?);
            lines.extend(line(peer, comparisons.iter().filter_map(one).collect()));
        }
        for (name, features) in [
            ("the fastest peer of each row", Features::Default),
            ("the fastest peer, with simd", Features::Simd),
        ] {
            let one = |each: &Comparison<'_>| Some(each.standing(features)?.ratio);
            lines.extend(line(name, comparisons.iter().filter_map(one).collect()));
        }
        lines
    };
    per_machine(machines, "Wins, ties within 3%, and losses", &head, lines)
}

/// Every row on which either of our builds loses to the fastest peer by more than a tie.
pub fn losses(machines: &[Results]) -> Option<Table> {
    let head = ["Work", "Ours", "Fastest peer", "Ratio", "A/A"];
    let line = |comparison: &Comparison<'_>, features| {
        let lost = comparison
            .standing(features)
            .filter(|each| each.is_loss())?;
        let show = |row: &Row| row.unit.show(row.spread.min);
        Some(vec![
            work(lost.ours),
            show(lost.ours),
            format!("{}, {}", lost.peer.subject, show(lost.peer)),
            format!("{:.2}", lost.ratio),
            noise(Some(comparison)),
        ])
    };
    per_machine(machines, "Losses", &head, |results| {
        let comparisons = against_peers(results);
        let lines = comparisons
            .iter()
            .flat_map(|each| Features::BOTH.map(|features| line(each, features)));
        lines.flatten().collect()
    })
}

/// Each row of `now` that `baseline` has too, with its change.
pub fn changes(now: &Results, baseline: &Results) -> Option<Table> {
    let head = ["Row", "Subject", "Unit", "Baseline", "Now", "Change"];
    let mut table = Table::new("Against the baseline", &head);
    for row in now.rows.iter().filter(|row| row.role != Role::Repeat) {
        let same = |old: &&Row| {
            (&old.place, &old.subject, old.unit, old.role)
                == (&row.place, &row.subject, row.unit, row.role)
        };
        let Some(old) = baseline.rows.iter().find(same) else {
            continue;
        };
        let (before, after) = (old.spread.min, row.spread.min);
        table.rows.push(vec![
            row.place.to_string(),
            row.subject.clone(),
            row.unit.name().into(),
            row.unit.show(before),
            row.unit.show(after),
            if before > 0.0 {
                change(after / before)
            } else {
                format!("{after:+.0}")
            },
        ]);
    }
    table.unless_empty()
}
