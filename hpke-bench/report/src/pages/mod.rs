//! Reports: Markdown, one self-contained HTML page, and CSV.

mod colours;
mod content;
mod findings;
mod html;
mod machines;
mod markdown;
mod plot;
mod publish;
mod spreadsheet;

use std::path::Path;

use anyhow::Result;

use crate::{Results, Table, write_atomically};
pub use publish::{publish, update_page};

/// A part of a report. All text is plain: each writer escapes it for its own format.
enum Block {
    Heading(String),
    Paragraph(String),
    /// A table, without its title.
    Table(Table),
    /// Blocks that start folded away under a title.
    Folded(String, Vec<Block>),
    /// One plot for each machine.
    Plots(Vec<Plot>),
}

impl Block {
    fn folded(table: Table) -> Self {
        Self::Folded(table.title.clone(), vec![Self::Table(table)])
    }
}

struct Plot {
    file_name: String,
    title: String,
    svg: String,
}

struct Section {
    /// What a link or a page's marker calls it.
    name: String,
    title: String,
    blocks: Vec<Block>,
}

impl Section {
    fn new(name: &str, title: &str, blocks: Vec<Block>) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            blocks,
        }
    }
}

/// Writes `report.md` with its `plots` folder, `report.html` and `results.csv` into `folder`.
pub fn write_report(machines: &[Results], folder: &Path) -> Result<()> {
    let sections = content::report(machines)?;
    for section in &sections {
        write_plots(&section.blocks, &folder.join("plots"))?;
    }
    write_atomically(
        &folder.join("report.md"),
        &markdown::page(&sections, "plots"),
    )?;
    write_atomically(&folder.join("report.html"), &html::page(&sections))?;
    write_atomically(&folder.join("results.csv"), &spreadsheet::csv(machines)?)
}

fn write_plots(blocks: &[Block], folder: &Path) -> Result<()> {
    blocks.iter().try_for_each(|block| match block {
        Block::Folded(_, blocks) => write_plots(blocks, folder),
        Block::Plots(plots) => plots
            .iter()
            .try_for_each(|plot| write_atomically(&folder.join(&plot.file_name), &plot.svg)),
        _ => Ok(()),
    })
}

/// `items` as a sentence lists them.
fn list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let items: Vec<String> = items.into_iter().map(Into::into).collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
