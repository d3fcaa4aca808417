//! The program behind `cargo xtask report`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hpke_bench_report::{Results, pages};

const USAGE: &str = "usage: cargo xtask report RESULTS... [--out FOLDER] [--docs]";

fn main() -> Result<()> {
    let (mut machines, mut folder, mut page) = (Vec::new(), None, None);
    let mut args = std::env::args_os().skip(1);
    while let Some(arg) = args.next() {
        let mut path = || args.next().map(PathBuf::from).context(USAGE);
        match arg.to_str() {
            Some("--out") => folder = Some(path()?),
            Some("--page") => page = Some(path()?),
            Some(flag) if flag.starts_with('-') => bail!("unknown flag `{flag}`\n{USAGE}"),
            _ => machines.push(Results::load(arg.as_ref())?),
        }
    }
    ensure!(!machines.is_empty(), "name a results file\n{USAGE}");
    let folder = folder.context(USAGE)?;
    pages::write_report(&machines, &folder)?;
    println!(
        "Wrote report.html, report.md and results.csv in {}",
        folder.display()
    );
    if let Some(page) = page {
        pages::update_page(&machines, &page)?;
        println!("Updated {}", page.display());
    }
    Ok(())
}
