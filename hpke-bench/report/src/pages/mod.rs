//! Reports: Markdown, one self-contained HTML page, and CSV.

mod content;
mod findings;
mod html;
mod markdown;
mod plot;
mod spreadsheet;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::{Results, Table, write_atomically};

/// A part of a report. All text is plain: each writer escapes it for its own format.
enum Block {
    Paragraph(String),
    Table(Table),
    /// A table that starts folded away.
    Details(Table),
    /// One plot for each machine.
    Plots(Vec<Plot>),
}

struct Plot {
    file_name: String,
    title: String,
    svg: String,
}

struct Section {
    name: String,
    blocks: Vec<Block>,
}

/// Writes `report.md` with its `plots` folder, `report.html` and `results.csv` into `folder`.
pub fn write_report(machines: &[Results], folder: &Path) -> Result<()> {
    let sections = content::sections(machines, content::Extent::Everything)?;
    write_plots(&sections, &folder.join("plots"))?;
    write_atomically(
        &folder.join("report.md"),
        &markdown::page(&sections, "plots"),
    )?;
    write_atomically(&folder.join("report.html"), &html::page(&sections))?;
    write_atomically(&folder.join("results.csv"), &spreadsheet::csv(machines)?)
}

/// Rewrites the marked regions of the Markdown file `page`, with plots in a folder of its name.
///
/// A region runs from `<!-- results: NAME -->` to `<!-- end -->`.
pub fn update_page(machines: &[Results], page: &Path) -> Result<()> {
    let old =
        fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let folder = page.with_extension("");
    let link = folder.file_name().unwrap_or_default().to_string_lossy();
    let sections = content::sections(machines, content::Extent::Highlights)?;
    let new = markdown::fill(&old, &sections, &link)
        .with_context(|| format!("cannot update {}", page.display()))?;
    write_plots(&sections, &folder)?;
    write_atomically(page, &new)
}

fn write_plots(sections: &[Section], folder: &Path) -> Result<()> {
    for block in sections.iter().flat_map(|section| &section.blocks) {
        if let Block::Plots(plots) = block {
            for plot in plots {
                write_atomically(&folder.join(&plot.file_name), &plot.svg)?;
            }
        }
    }
    Ok(())
}
