//! What a report says, and in what order.

use anyhow::Result;

use super::findings::{self, STUDIES};
use super::{Block, Plot, Section, plot};
use crate::format::percent;
use crate::grid::{Comparison, distinct};
use crate::summary::{self, Sheet, machine_name};
use crate::{Results, Spread, Table, Unit};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Everything,
    /// Every table, but only each study's chosen plots.
    Highlights,
}

pub(super) fn sections(machines: &[Results], extent: Extent) -> Result<Vec<Section>> {
    let mut sections = vec![Section {
        name: "machines".into(),
        blocks: describe(machines),
    }];
    if let Some(table) = summary::targets(machines) {
        let mut blocks = vec![Block::Table(table)];
        let sheets = summary::sheets(machines, "targets");
        for sheet in sheets.iter().filter(|sheet| sheet.name == "Single shot") {
            blocks.extend(plots(sheet, "targets")?);
        }
        let name = "targets".into();
        sections.push(Section { name, blocks });
    }
    let rows = machines.iter().flat_map(|results| &results.rows);
    let measured = rows.map(|row| row.place.study.as_str());
    for name in distinct(STUDIES.iter().map(|study| study.name).chain(measured)) {
        let sheets = summary::sheets(machines, name);
        if name != "targets" && !sheets.is_empty() {
            sections.push(study(machines, name, &sheets, extent)?);
        }
    }
    Ok(sections)
}

fn study(
    machines: &[Results],
    name: &str,
    sheets: &[Sheet<'_>],
    extent: Extent,
) -> Result<Section> {
    let known = STUDIES.iter().find(|study| study.name == name);
    let mut blocks = Vec::new();
    if let Some(study) = known {
        if extent == Extent::Everything {
            blocks.push(Block::Paragraph(study.question.into()));
        }
        blocks.extend(findings::blocks(study, machines));
    }
    for (index, sheet) in sheets.iter().enumerate() {
        let chosen = known.is_some_and(|study| study.highlights.contains(&sheet.name));
        if extent == Extent::Everything {
            blocks.extend(plots(sheet, &format!("{}-{index}", slug(name)))?);
        } else if chosen {
            blocks.extend(plots(sheet, name)?);
        }
        blocks.push(Block::Details(sheet.table()));
    }
    blocks.extend(libraries(sheets).map(Block::Details));
    let name = name.to_owned();
    Ok(Section { name, blocks })
}

fn plots(sheet: &Sheet<'_>, prefix: &str) -> Result<Option<Block>> {
    if !matches!(sheet.unit, Unit::Nanoseconds | Unit::Bytes) {
        return Ok(None);
    }
    let mut plots = Vec::new();
    let measured = sheet.machines.iter().enumerate();
    for (machine, comparisons) in measured.filter(|(_, each)| !each.is_empty()) {
        let (mut title, mut stem) = (sheet.name.to_owned(), slug(sheet.name));
        if sheet.unit == Unit::Bytes {
            stem += "-bytes";
        }
        if sheet.machines.len() > 1 {
            title = format!("{title}, on {}", machine_name(machine));
        }
        if machine > 0 {
            stem = format!("{stem}-{}", machine + 1);
        }
        plots.push(Plot {
            file_name: format!("{prefix}-{stem}.svg"),
            svg: plot::draw(&title, comparisons, &sheet.subjects())?,
            title,
        });
    }
    Ok(Some(Block::Plots(plots)))
}

/// A file name's worth of `text`, which cannot leave its folder.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase().chars().take(60).collect()
}

fn libraries(sheets: &[Sheet<'_>]) -> Option<Table> {
    let comparisons = sheets
        .iter()
        .flat_map(|sheet| sheet.machines.iter().flatten());
    let rows = comparisons.flat_map(|each| &each.rows);
    let named = rows.filter(|row| !row.libraries.is_empty());
    let mut table = Table::new(
        "The libraries behind each subject",
        &["Subject", "Libraries"],
    );
    table.rows = distinct(named.map(|row| vec![row.subject.clone(), row.libraries.clone()]));
    table.rows.sort();
    table.unless_empty()
}

fn describe(machines: &[Results]) -> Vec<Block> {
    type Fact = (&'static str, fn(&Results) -> String);
    let facts: [Fact; 9] = [
        ("CPU", |run| run.machine.cpu.clone()),
        ("Cores", |run| {
            format!("{}, {}", run.machine.cores, run.machine.arch)
        }),
        ("Features", |run| run.machine.features.join(" ")),
        ("System", |run| run.machine.os.clone()),
        ("Compiler", |run| run.build.compiler.clone()),
        ("Flags", |run| run.build.flags.clone()),
        ("Commit", |run| run.build.commit.clone()),
        ("Run", |run| {
            let budget = if run.quick { "quick" } else { "full" };
            let end = if run.complete { "" } else { ", interrupted" };
            format!("{budget}{end}, {} rows", run.rows.len())
        }),
        ("A/A noise", noise),
    ];
    let blank = |title: &str, first: &str| {
        let mut table = Table::new(title, &[first]);
        table.head.extend((0..machines.len()).map(machine_name));
        table
    };
    let line = |name: &str, fact: &dyn Fn(&Results) -> String| {
        std::iter::once(name.to_owned())
            .chain(machines.iter().map(fact))
            .collect()
    };
    let mut overview = blank("Where the figures come from", "Fact");
    overview.rows = facts.iter().map(|(name, fact)| line(name, fact)).collect();
    let mut crates = blank("Crate versions", "Crate");
    for name in distinct(machines.iter().flat_map(|run| run.build.crates.keys())) {
        let versions = |run: &Results| {
            run.build
                .crates
                .get(name)
                .map_or("–".into(), |all| all.join(", "))
        };
        crates.rows.push(line(name, &versions));
    }
    let mut blocks = vec![
        Block::Table(overview),
        Block::Details(crates),
        Block::Paragraph(
            "A time is the minimum over interleaved rounds. A figure in brackets compares a cell \
             with the first of its line. A/A is how far that first subject differed from a second \
             copy of itself, so a smaller difference means nothing."
                .into(),
        ),
    ];
    for (machine, run) in machines.iter().enumerate() {
        let note = |note| Block::Paragraph(format!("{}: {note}", machine_name(machine)));
        blocks.extend(run.notes.iter().map(note));
    }
    blocks
}

fn noise(results: &Results) -> String {
    let all: Vec<_> = results
        .comparisons()
        .iter()
        .filter_map(Comparison::noise)
        .collect();
    Spread::of(&all).map_or("–".into(), |spread| {
        let worst = all.iter().copied().fold(0.0, f64::max);
        format!(
            "median {}, worst {}",
            percent(spread.median),
            percent(worst)
        )
    })
}
