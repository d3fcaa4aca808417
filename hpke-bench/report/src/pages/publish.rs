//! Putting results into the manual.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Block, content, findings, markdown, write_plots};
use crate::grid::distinct;
use crate::{Results, summary, write_atomically};

/// Rewrites the marked regions of the Markdown file `page`, with plots in a folder of its name.
///
/// A region runs from `<!-- results: NAME -->` to `<!-- end -->`.
///
/// # Errors
/// A row was taken on a busy host, or a subject failed. Nothing is written then.
pub fn update_page(machines: &[Results], page: &Path) -> Result<()> {
    update(machines, page, None)
}

/// As [`update_page`], for the region `speed` of `readme` too. The results themselves, the table
/// of `targets` and the list of every lost row join the plots.
///
/// It returns reminders: the losses whose cause `page` does not state, in a list item that starts
/// with their names in bold, and the causes that it states for no loss.
pub fn publish(machines: &[Results], page: &Path, readme: Option<&Path>) -> Result<Vec<String>> {
    update(machines, page, readme)?;
    let folder = page.with_extension("");
    let mut stems = Vec::new();
    for results in machines {
        let stem = content::slug(&results.machine.arch);
        let name = match stems.iter().filter(|earlier| **earlier == stem).count() {
            0 => format!("{stem}.json"),
            earlier => format!("{stem}-{}.json", earlier + 1),
        };
        results.save(&folder.join(name))?;
        stems.push(stem);
    }
    let rows = summary::losses(machines).map_or(Block::Paragraph("None.".into()), Block::Table);
    let fastest = findings::TARGETS.evidence(machines);
    for (name, title, blocks) in [
        ("losses.md", "Every row lost by more than 3%", &[rows][..]),
        ("fastest.md", "Our time over the fastest peer's", &fastest),
    ] {
        let text = format!(
            "# {title}\n\nGenerated with the benchmarks page, which has the method and the causes of losses.\n{}",
            markdown::body(blocks, "")
        );
        write_atomically(&folder.join(name), &text)?;
    }
    Ok(reminders(machines, &read(page)?))
}

fn update(machines: &[Results], page: &Path, readme: Option<&Path>) -> Result<()> {
    machines.iter().try_for_each(fit_to_publish)?;
    let folder = page.with_extension("");
    let sections = content::highlights(machines)?;
    let fill = |file: &Path, old: &str| {
        let beside = file.parent().unwrap_or(Path::new(""));
        let link = folder.strip_prefix(beside).unwrap_or(&folder);
        markdown::fill(old, &sections, &link.to_string_lossy().replace('\\', "/"))
            .with_context(|| format!("cannot update {}", file.display()))
    };
    let mut files = vec![(page, fill(page, &read(page)?)?)];
    if let Some(readme) = readme {
        let old = read(readme)?;
        ensure!(
            old.contains("\n<!-- results: speed -->"),
            "{} has no line `<!-- results: speed -->` to say where the table goes",
            readme.display()
        );
        files.push((readme, fill(readme, &old)?));
    }
    for section in &sections {
        write_plots(&section.blocks, &folder)?;
    }
    files
        .iter()
        .try_for_each(|(file, text)| write_atomically(file, text))
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

fn fit_to_publish(results: &Results) -> Result<()> {
    let busy = results.rows.iter().filter(|row| row.busy);
    let busy = distinct(busy.map(|row| row.place.to_string()));
    ensure!(
        busy.is_empty(),
        "not published, since the host was busy during these rows; take them again with \
         `cargo xtask bench --retake NAME`:\n{}",
        busy.join("\n")
    );
    let failures = results.failures.iter();
    let failures: Vec<_> = failures.map(|(at, why)| format!("{at}: {why}")).collect();
    ensure!(
        failures.is_empty(),
        "not published, since these rows failed:\n{}",
        failures.join("\n")
    );
    Ok(())
}

fn reminders(machines: &[Results], page: &str) -> Vec<String> {
    let lost = distinct(machines.iter().flat_map(findings::kinds_of_loss));
    let causes = page
        .split_once("<!-- results: peers -->")
        .and_then(|(_, rest)| rest.split("\n#").next())
        .unwrap_or_default();
    let stated: Vec<_> = causes
        .lines()
        .filter_map(|line| line.strip_prefix("- **")?.split("**").next())
        .flat_map(|names| names.split("; "))
        .map(|name| name.trim_end_matches([':', '.']).to_owned())
        .collect();
    let remind = |what: &str, these: &[String], those: &[String]| {
        let missing = these.iter().filter(|each| !those.contains(each));
        let missing: Vec<_> = missing.map(String::as_str).collect();
        (!missing.is_empty()).then(|| format!("{what}: {}", missing.join("; ")))
    };
    let unexplained = remind("Lost, with no cause stated", &lost, &stated);
    let stale = remind("No longer lost, yet with a cause stated", &stated, &lost);
    unexplained.into_iter().chain(stale).collect()
}
