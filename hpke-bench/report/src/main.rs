//! The program behind `cargo xtask report`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hpke_bench_report::{Results, pages};

fn main() -> Result<()> {
    let flags = xflags::parse_or_exit! {
        /// A results file for each machine.
        repeated results: PathBuf
        /// Where to write report.html, report.md and results.csv.
        required --out folder: PathBuf
        /// Also publish: rewrite this page's marked regions, and keep the results beside its plots.
        optional --page page: PathBuf
        /// With --page, also rewrite the speed table of this file.
        optional --readme readme: PathBuf
    };
    ensure!(!flags.results.is_empty(), "name a results file");
    ensure!(
        flags.page.is_some() || flags.readme.is_none(),
        "--readme needs --page"
    );
    let machines = flags.results.iter().map(|path| Results::load(path));
    let machines = machines.collect::<Result<Vec<_>>>()?;
    pages::write_report(&machines, &flags.out)?;
    println!(
        "Wrote report.html, report.md and results.csv in {}",
        flags.out.display()
    );
    if let Some(page) = flags.page {
        let reminders = pages::publish(&machines, &page, flags.readme.as_deref())?;
        for file in std::iter::once(page).chain(flags.readme) {
            println!("Updated {}", file.display());
        }
        reminders.iter().for_each(|line| println!("{line}"));
    }
    Ok(())
}
