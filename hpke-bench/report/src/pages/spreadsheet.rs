//! Results as CSV, a line per row.

use anyhow::Result;
use serde::Serialize;

use crate::{Results, Role, Size, Unit};

#[derive(Serialize)]
struct Line {
    format: u32,
    cpu: String,
    os: String,
    compiler: String,
    flags: String,
    commit: String,
    study: String,
    table: String,
    case: String,
    bytes: Option<usize>,
    batch: Option<usize>,
    subject: String,
    role: Role,
    libraries: String,
    unit: Unit,
    min: f64,
    median: f64,
    iqr: f64,
    samples: usize,
    target: Option<f64>,
    masked: bool,
    busy: bool,
}

pub(super) fn csv(machines: &[Results]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for run in machines {
        for row in &run.rows {
            let (bytes, batch) = match row.place.size {
                Some(Size::Bytes(count)) => (Some(count), None),
                Some(Size::Batch(count)) => (None, Some(count)),
                None => (None, None),
            };
            writer.serialize(Line {
                format: run.format,
                cpu: text(&run.machine.cpu),
                os: text(&run.machine.os),
                compiler: text(&run.build.compiler),
                flags: text(&run.build.flags),
                commit: text(&run.build.commit),
                study: text(&row.place.study),
                table: text(&row.place.table),
                case: text(&row.place.case),
                bytes,
                batch,
                subject: text(&row.subject),
                role: row.role,
                libraries: text(&row.libraries),
                unit: row.unit,
                min: row.spread.min,
                median: row.spread.median,
                iqr: row.spread.iqr,
                samples: row.spread.samples,
                target: row.target,
                masked: row.place.masked,
                busy: row.busy,
            })?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// `cell`, behind an apostrophe if a spreadsheet would take it for a formula.
fn text(cell: &str) -> String {
    let cell = crate::table::one_line(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}")
    } else {
        cell
    }
}
