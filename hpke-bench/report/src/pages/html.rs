//! The report as one HTML page that loads nothing.

use super::{Block, Section};
use crate::Table;
use crate::table::one_line;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<title>hpke-kit benchmarks</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n<h1>hpke-kit benchmarks</h1>\n",
);

pub(super) fn page(sections: &[Section]) -> String {
    let (mut links, mut body) = (String::new(), String::new());
    for (index, section) in sections.iter().enumerate() {
        let (name, title) = (escape(&section.name), escape(&section.title));
        links += &format!("<a href=\"#s{index}\">{name}</a>\n");
        body += &format!("<h2 id=\"s{index}\">{title}</h2>\n");
        body.extend(section.blocks.iter().map(block));
    }
    format!("{HEAD}<nav>\n{links}</nav>\n{body}</html>\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(text) => format!("<p>{}</p>\n", escape(text)),
        Block::Heading(text) => format!("<h3>{}</h3>\n", escape(text)),
        Block::Table(each) => table(each),
        Block::Folded(title, blocks) => format!(
            "<details><summary>{}</summary>\n{}</details>\n",
            escape(title),
            blocks.iter().map(self::block).collect::<String>()
        ),
        Block::Plots(plots) => {
            let figures = plots.iter().map(|plot| {
                let label = escape(&plot.title);
                format!(
                    "<figure role=\"img\" aria-label=\"{label}\">{}</figure>\n",
                    plot.svg
                )
            });
            format!(
                "<div class=\"plots\">\n{}</div>\n",
                figures.collect::<String>()
            )
        }
    }
}

fn table(table: &Table) -> String {
    let line = |tag: &str, cells: &[String]| {
        let cells = cells
            .iter()
            .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let rows: String = table.rows.iter().map(|row| line("td", row)).collect();
    let head = line("th", &table.head);
    format!("<div class=\"scroll\"><table>\n{head}{rows}</table></div>\n")
}

pub(super) fn escape(text: &str) -> String {
    one_line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
