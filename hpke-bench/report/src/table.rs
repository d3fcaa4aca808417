//! A table of text, and its form on a terminal.

use std::fmt;

/// A table whose cells are plain text. `Display` aligns it for a terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The title.
    pub title: String,
    /// The column headings.
    pub head: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(title: impl Into<String>, head: &[&str]) -> Self {
        Self {
            title: title.into(),
            head: head.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn unless_empty(self) -> Option<Self> {
        (!self.rows.is_empty()).then_some(self)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = || std::iter::once(&self.head).chain(&self.rows);
        let width = |column: usize| {
            let cells = lines().filter_map(|line| line.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.head.len()).map(width).collect();
        writeln!(f, "{}", one_line(&self.title))?;
        for line in lines() {
            let cells = line.iter().zip(&widths);
            let text: String = cells
                .map(|(cell, &width)| format!("  {:width$}", one_line(cell)))
                .collect();
            writeln!(f, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

/// `text` with spaces for control characters, which would act on a terminal or break a table.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
