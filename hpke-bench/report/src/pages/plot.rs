//! SVG plots: curves where a case has several sizes, bars otherwise.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::colours::colour;
use crate::format::{length, three_digits};
use crate::grid::{Comparison, distinct};
use crate::standing::Standing;
use crate::summary::gib_per_second;
use crate::table::one_line;
use crate::{Row, Size, Unit};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const WIDTH: u32 = 900;
const TITLE: u32 = 36;
const LEGEND_LINE: u32 = 22;
const LEGEND_COLUMNS: usize = 4;
const PANEL: u32 = 290;
const BAR: u32 = 16;
const BAR_AXIS: u32 = 46;

const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
const RULE: RGBColor = RGBColor(0xD8, 0xDE, 0xE4);
/// Swaps the three colours above for a reader who prefers dark.
const DARK: &str = "<style>@media (prefers-color-scheme: dark) {\
    [fill='#FFFFFF']{fill:#0D1117} [fill='#1F2328']{fill:#E6EDF3} \
    [stroke='#1F2328']{stroke:#E6EDF3} [stroke='#D8DEE4']{stroke:#30363D}}</style>\n</svg>";
/// Not quite [`PAPER`], so that it stays light.
const ON_BAR: RGBColor = RGBColor(0xFE, 0xFE, 0xFE);

/// Plots `comparisons`, which share a unit. `subjects` orders the legend.
pub(super) fn draw(
    title: &str,
    comparisons: &[Comparison<'_>],
    subjects: &[&str],
) -> Result<String> {
    let cases = distinct(comparisons.iter().map(|each| each.place().case.as_str()));
    // On a curve of throughput, a single shot's short messages would all lie at zero.
    let sized = |each: &Comparison<'_>| {
        let place = each.place();
        each.unit() == Unit::Nanoseconds
            && place.size.is_some()
            && !place.table.starts_with("Single shot")
    };
    let curved = comparisons.iter().all(sized) && comparisons.len() >= 3 * cases.len();
    let legend = subjects.len().div_ceil(LEGEND_COLUMNS) as u32 * LEGEND_LINE;
    let panel_rows = cases.len().div_ceil(2);
    let height = if curved {
        legend + panel_rows as u32 * PANEL
    } else {
        slots(comparisons) as u32 * BAR + BAR_AXIS
    };
    on_paper(title, height, |body| {
        if !curved {
            return draw_bars(body, comparisons, subjects);
        }
        let (top, panels) = body.split_vertically(legend);
        draw_legend(&top, subjects)?;
        let panels = panels.split_evenly((panel_rows, cases.len().min(2)));
        for (case, panel) in cases.iter().zip(&panels) {
            let own = comparisons.iter().filter(|each| each.place().case == *case);
            let rows: Vec<_> = own.flat_map(|each| &each.rows).copied().collect();
            draw_curves(panel, case, &rows, subjects)?;
        }
        Ok(())
    })
}

/// A named line of [`draw_standings`]: for seal and for open, each of our builds.
pub(super) type Duel<'a> = (String, [Vec<Standing<'a>>; 2]);

/// Our time over the fastest peer's, with seal on the left and open on the right.
pub(super) fn draw_standings(title: &str, duels: &[Duel<'_>]) -> Result<String> {
    const NAMES: u32 = 190;
    /// Past this ratio a bar is cut short. Its label still gives the value.
    const LONGEST: f64 = 2.0;
    const HEADING: u32 = 24;
    let all = || duels.iter().flat_map(|(_, sides)| sides.iter().flatten());
    let subjects = distinct(all().map(|each| each.ours.subject.as_str()));
    let longest = all()
        .map(|each| each.ratio)
        .fold(1.0, f64::max)
        .min(LONGEST);
    let pitch = subjects.len() + 1;
    let top = (duels.len() * pitch) as f64;
    let height = LEGEND_LINE + HEADING + top as u32 * BAR + BAR_AXIS;
    on_paper(title, height, |body| {
        let (legend, body) = body.split_vertically(LEGEND_LINE);
        draw_legend(&legend, &subjects)?;
        let (left, right) = body.split_horizontally((WIDTH + NAMES) / 2);
        for (side, (name, panel)) in [("Seal", left), ("Open", right)].iter().enumerate() {
            let margin = if side == 0 { NAMES } else { 0 };
            panel.draw(&label(name, (margin as i32, 12), 18, HPos::Left))?;
            let mut chart = ChartBuilder::on(panel)
                .margin_top(HEADING)
                .margin_left(margin + 4)
                .margin_right(40)
                .x_label_area_size(BAR_AXIS)
                .build_cartesian_2d(0.0..longest * 1.2, 0.0..top)?;
            chart
                .configure_mesh()
                .disable_y_mesh()
                .max_light_lines(0)
                .bold_line_style(RULE)
                .axis_style(INK)
                .label_style(font(15))
                .x_labels(7)
                .x_label_formatter(&|x| format!("{x:.1}×"))
                .x_desc("time over the fastest peer's (lower is better)")
                .draw()?;
            chart.draw_series([PathElement::new([(1.0, 0.0), (1.0, top)], INK)])?;
            for (index, (work, sides)) in duels.iter().enumerate() {
                let first = top - (index * pitch) as f64 - 1.0;
                if side == 0 {
                    let middle = first - (pitch as f64 - 2.0) / 2.0;
                    let name = label(work, (-8, 0), 16, HPos::Right);
                    chart.draw_series([EmptyElement::at((0.0, middle)) + name])?;
                }
                for (bar, each) in sides[side].iter().enumerate() {
                    let (y, end) = (first - bar as f64, each.ratio.min(longest));
                    let style = colour(&subjects, &each.ours.subject).filled();
                    let corners = [(0.0, y + 0.45), (end, y - 0.45)];
                    chart.draw_series([Rectangle::new(corners, style)])?;
                    // A label that would cross the peer's line goes inside its bar.
                    let value = format!("{:.2}", each.ratio);
                    let text = if (1.0 - 0.14 * longest..1.0).contains(&end) {
                        let style = font(14).color(&ON_BAR);
                        Text::new(
                            value,
                            (-4, 0),
                            style.pos(Pos::new(HPos::Right, VPos::Center)),
                        )
                    } else {
                        label(&value, (4, 0), 14, HPos::Left)
                    };
                    chart.draw_series([EmptyElement::at((end, y)) + text])?;
                }
            }
        }
        Ok(())
    })
}

/// An SVG with `title` above `height` pixels that `draw` fills.
fn on_paper(
    title: &str,
    height: u32,
    draw: impl FnOnce(&Area<'_>) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (WIDTH, TITLE + height)).into_drawing_area();
        page.fill(&PAPER)?;
        page.draw(&label(title, (8, 18), 21, HPos::Left))?;
        draw(&page.split_vertically(TITLE).1)?;
        page.present()?;
    }
    Ok(svg.replace("</svg>", DARK))
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn label<At>(text: &str, at: At, size: u32, side: HPos) -> Text<'static, At, String> {
    Text::new(
        one_line(text),
        at,
        font(size).pos(Pos::new(side, VPos::Center)),
    )
}

fn draw_legend(area: &Area<'_>, subjects: &[&str]) -> Result<()> {
    for (index, subject) in subjects.iter().enumerate() {
        let x = (10 + index % LEGEND_COLUMNS * (WIDTH as usize / LEGEND_COLUMNS)) as i32;
        let y = (8 + (index / LEGEND_COLUMNS) as u32 * LEGEND_LINE) as i32;
        let swatch = [(x, y - 4), (x + 18, y + 4)];
        area.draw(&Rectangle::new(swatch, colour(subjects, subject).filled()))?;
        area.draw(&label(subject, (x + 24, y), 16, HPos::Left))?;
    }
    Ok(())
}

/// One case against its size, on a base-2 logarithmic axis.
fn draw_curves(area: &Area<'_>, case: &str, rows: &[&Row], subjects: &[&str]) -> Result<()> {
    let size = |row: &Row| match row.place.size {
        Some(Size::Bytes(count) | Size::Batch(count)) => count.max(1),
        None => 1,
    };
    let batch = rows
        .iter()
        .any(|row| matches!(row.place.size, Some(Size::Batch(_))));
    let bulk = !batch && rows.iter().any(|row| size(row) >= 16_000);
    let point = |row: &Row| {
        let y = if bulk {
            gib_per_second(size(row), row.spread.min.max(0.01))
        } else {
            row.spread.min / 1000.0
        };
        ((size(row) as f64).log2(), y)
    };
    let (x_name, y_name) = match (batch, bulk) {
        (true, _) => (
            "messages in a batch (log scale)",
            "µs per message (lower is better)",
        ),
        (_, true) => ("length in bytes (log scale)", "GiB/s (higher is better)"),
        _ => (
            "length in bytes (log scale)",
            "µs per call (lower is better)",
        ),
    };
    let (mut left, mut right, mut top) = (f64::MAX, 0.0, 1e-6);
    for (x, y) in rows.iter().map(|row| point(row)) {
        (left, right, top) = (left.min(x), x.max(right), y.max(top));
    }
    let mut chart = ChartBuilder::on(area)
        .caption(one_line(case), font(18))
        .margin(6)
        .margin_right(26)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(left - 0.3..right + 0.3, 0.0..top * 1.08)?;
    // Ticks fall on whole exponents, unless the sizes are very close together.
    let tick = |x: &f64| match x.exp2().round() as usize {
        _ if x.fract() != 0.0 => String::new(),
        count if batch => count.to_string(),
        count => length(count),
    };
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(RULE)
        .axis_style(INK)
        .label_style(font(14))
        .x_labels(8)
        .y_labels(7)
        .x_label_formatter(&tick)
        .y_label_formatter(&|y| three_digits(*y))
        .x_desc(x_name)
        .y_desc(y_name)
        .draw()?;
    // Backwards, so that the first subject lies on top.
    for subject in subjects.iter().rev() {
        let own = rows.iter().filter(|row| row.subject == *subject);
        let mut points: Vec<_> = own.map(|row| point(row)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let style = colour(subjects, subject).filled().stroke_width(2);
        chart.draw_series(LineSeries::new(points, style).point_size(3))?;
    }
    Ok(())
}

/// A slot for each bar, and a gap after each comparison.
fn slots(comparisons: &[Comparison<'_>]) -> usize {
    comparisons.iter().map(|each| each.rows.len() + 1).sum()
}

/// A group of bars per comparison, scaled to its best so that cases of any cost share an axis.
fn draw_bars(area: &Area<'_>, comparisons: &[Comparison<'_>], subjects: &[&str]) -> Result<()> {
    const NAMES: u32 = 250;
    /// Past this ratio a bar is cut short, or it would flatten all the others.
    const LONGEST: f64 = 12.0;
    let timed = comparisons
        .iter()
        .all(|each| each.unit() == Unit::Nanoseconds);
    let extent = |comparison: &Comparison<'_>, row: &Row| {
        let values = comparison.rows.iter().map(|row| row.spread.min);
        let best = values.fold(f64::MAX, f64::min).max(0.01);
        if timed {
            row.spread.min / best
        } else {
            row.spread.min
        }
    };
    let extents = comparisons
        .iter()
        .flat_map(|each| each.rows.iter().map(|row| extent(each, row)));
    let longest = extents
        .fold(1.0, f64::max)
        .min(if timed { LONGEST } else { f64::MAX });
    let top = slots(comparisons) as f64;
    let mut chart = ChartBuilder::on(area)
        .margin_left(NAMES)
        .margin_right(20)
        .x_label_area_size(BAR_AXIS)
        .build_cartesian_2d(0.0..longest * 1.65, 0.0..top)?;
    let tick = |x: &f64| {
        if timed {
            format!("{x:.1}×")
        } else {
            Unit::Bytes.show(*x)
        }
    };
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .bold_line_style(RULE)
        .axis_style(INK)
        .label_style(font(15))
        .x_labels(8)
        .x_label_formatter(&tick)
        .x_desc(if timed {
            "time over the fastest of its group (lower is better)"
        } else {
            "bytes (lower is better)"
        })
        .draw()?;
    let mut y = top - 0.5;
    for comparison in comparisons {
        let name = label(&comparison.place().label(), (-8, 0), 15, HPos::Right);
        chart.draw_series([EmptyElement::at((0.0, y)) + name])?;
        for row in &comparison.rows {
            let extent = extent(comparison, row);
            let (end, cut) = (
                extent.min(longest),
                if extent > longest { " (cut)" } else { "" },
            );
            let style = colour(subjects, &row.subject).filled();
            chart.draw_series([Rectangle::new([(0.0, y + 0.42), (end, y - 0.42)], style)])?;
            let text = format!("{}: {}{cut}", row.subject, row.unit.show(row.spread.min));
            chart
                .draw_series([EmptyElement::at((end, y)) + label(&text, (5, 0), 14, HPos::Left)])?;
            y -= 1.0;
        }
        y -= 1.0;
    }
    Ok(())
}
