//! The report as Markdown.

use anyhow::{Context, Result};

use super::{Block, Section, html};
use crate::Table;
use crate::table::one_line;

pub(super) fn page(sections: &[Section], plots: &str) -> String {
    let mut text = String::from("# hpke-kit benchmarks\n");
    for section in sections {
        text += &format!(
            "\n## {}\n{}",
            escape(&section.title),
            body(&section.blocks, plots)
        );
    }
    text
}

/// `page` with each marked region replaced by the section that it names.
pub(super) fn fill(page: &str, sections: &[Section], plots: &str) -> Result<String> {
    const START: &str = "\n<!-- results: ";
    const END: &str = "<!-- end -->";
    let mut regions = page.split(START);
    let mut text = regions.next().unwrap_or_default().to_owned();
    for region in regions {
        let (name, rest) = region
            .split_once(" -->")
            .context("a `results` marker is not closed")?;
        let (_, after) = rest
            .split_once(END)
            .with_context(|| format!("the region `{name}` has no `{END}`"))?;
        let section = sections.iter().find(|section| section.name == name);
        let body = section.map_or("\nNot measured.\n".into(), |section| {
            body(&section.blocks, plots)
        });
        text += &format!("{START}{name} -->{body}{END}{after}");
    }
    Ok(text)
}

pub(super) fn body(blocks: &[Block], folder: &str) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(text) => format!("\n{}\n", escape(text)),
        Block::Heading(text) => format!("\n### {}\n", escape(text)),
        Block::Table(each) => format!("\n{}", table(each)),
        Block::Folded(title, blocks) => format!(
            "\n<details><summary>{}</summary>\n{}\n</details>\n",
            html::escape(title),
            body(blocks, folder)
        ),
        Block::Plots(plots) => plots
            .iter()
            .map(|plot| {
                format!(
                    "\n![{}]({folder}/{})\n",
                    escape(&plot.title),
                    plot.file_name
                )
            })
            .collect(),
    };
    blocks.iter().map(block).collect()
}

fn table(table: &Table) -> String {
    let line = |cells: &Vec<String>| {
        let cells: Vec<_> = cells.iter().map(|cell| escape(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let rule = "|---".repeat(table.head.len()) + "|\n";
    line(&table.head) + &rule + &table.rows.iter().map(line).collect::<String>()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '&' | '~' | '$' | '#' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
