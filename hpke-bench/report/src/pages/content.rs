//! What a report says, and in what order.

use anyhow::Result;

use super::findings::{self, STUDIES};
use super::{Block, Plot, Section, machines, plot};
use crate::grid::distinct;
use crate::summary::{self, Sheet, machine_name};
use crate::{Results, Table, Unit};

/// The full report: the answers, then each study with all its tables, then the machines.
pub(super) fn report(machines: &[Results]) -> Result<Vec<Section>> {
    let mut answers = machines::warnings(machines);
    answers.push(Block::Paragraph(
        "A ratio is our time over the other side's, so lower is better. Default is hpke-kit's \
         default features, and simd adds that feature. Masked rows ran with AVX-512 hidden."
            .into(),
    ));
    answers.extend(findings::plot(machines)?);
    let mut sections = Vec::new();
    let rows = machines.iter().flat_map(|results| &results.rows);
    let measured = rows.map(|row| row.place.study.as_str());
    for name in distinct(STUDIES.iter().map(|study| study.name).chain(measured)) {
        let sheets = summary::sheets(machines, name);
        if sheets.is_empty() {
            continue;
        }
        let (mut title, mut blocks) = (name.to_owned(), Vec::new());
        if let Some(study) = STUDIES.iter().find(|study| study.name == name) {
            answers.push(Block::Heading(study.question.into()));
            answers.extend(study.answer(machines));
            title = format!("{name}: {}", study.question);
            blocks = study.evidence(machines);
            blocks.extend(study.appendix(machines).into_iter().map(Block::folded));
        }
        for (index, sheet) in sheets.iter().enumerate() {
            let plots = plots(sheet, &format!("{}-{index}", slug(name)))?;
            let inside = plots.into_iter().chain([Block::Table(sheet.table())]);
            blocks.push(Block::Folded(sheet.title(), inside.collect()));
        }
        blocks.extend(libraries(&sheets).map(Block::folded));
        sections.push(Section::new(name, &title, blocks));
    }
    sections.insert(0, Section::new("answers", "The answers", answers));
    let origin = machines::in_full(machines);
    sections.push(Section::new(
        "machines",
        "Where the figures come from",
        origin,
    ));
    Ok(sections)
}

/// The regions of the manual: for each study, its answer and one plot or table.
pub(super) fn highlights(machines: &[Results]) -> Result<Vec<Section>> {
    let mut sections = vec![
        Section::new("machines", "", machines::in_brief(machines)),
        Section::new("speed", "", findings::readme(machines)?),
    ];
    for study in &STUDIES {
        let mut blocks = study.answer(machines);
        if study.name == findings::TARGETS.name {
            blocks.extend(findings::plot(machines)?);
        } else {
            blocks.extend(study.evidence(machines));
        }
        sections.push(Section::new(study.name, study.question, blocks));
    }
    sections.retain(|section| !section.blocks.is_empty());
    Ok(sections)
}

fn plots(sheet: &Sheet<'_>, prefix: &str) -> Result<Option<Block>> {
    if !matches!(sheet.unit, Unit::Nanoseconds | Unit::Bytes) {
        return Ok(None);
    }
    let mut plots = Vec::new();
    let measured = sheet.machines.iter().enumerate();
    for (machine, comparisons) in measured.filter(|(_, each)| !each.is_empty()) {
        let stem = format!("{prefix}-{}", slug(sheet.name));
        let draw = |title: &str| plot::draw(title, comparisons, &sheet.subjects());
        let count = sheet.machines.len();
        plots.push(Plot::of_machine(
            machine,
            count,
            &stem,
            sheet.heading(),
            draw,
        )?);
    }
    Ok(Some(Block::Plots(plots)))
}

impl Plot {
    /// The plot of the `index`th of `count` machines, which `draw` makes under a title.
    pub(super) fn of_machine(
        index: usize,
        count: usize,
        stem: &str,
        mut title: String,
        draw: impl FnOnce(&str) -> Result<String>,
    ) -> Result<Self> {
        if count > 1 {
            title = format!("{title}, on {}", machine_name(index));
        }
        let file_name = match index {
            0 => format!("{stem}.svg"),
            _ => format!("{stem}-{}.svg", index + 1),
        };
        let svg = draw(&title)?;
        Ok(Self {
            file_name,
            title,
            svg,
        })
    }
}

/// A file name's worth of `text`, which cannot leave its folder.
pub(super) fn slug(text: &str) -> String {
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
