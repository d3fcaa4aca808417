//! Runs every shared suite and mode, and prints the counts by KEM and peer.

use anyhow::Result;
use hpke_bench_peers::{Case, Mode, Peer};
use hpke_kit::dynamic::{Aead, Kdf, Kem, Suite};

use crate::{case, exchange};

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    shared: usize,
}

/// Takes each peer with the least number of cases that it must share, and returns the failures.
pub(crate) fn run(peers: &[(Peer, usize)]) -> Result<Vec<String>> {
    println!("Suites and modes that passed in both directions, of those shared:\n");
    let names: Vec<&str> = peers.iter().map(|(peer, _)| peer.name).collect();
    println!(
        "| {:<16} | {} |",
        "KEM",
        cells(&names, |at| names[at].to_owned())
    );
    println!(
        "|{:-<18}|-{}-|",
        "",
        cells(&names, |at| "-".repeat(width(names[at]))).replace(' ', "-")
    );
    let row = |title: &str, tallies: &[Tally]| {
        let counts = cells(&names, |at| match tallies[at] {
            Tally { shared: 0, .. } => "-".to_owned(),
            Tally { passed, shared } => format!("{passed}/{shared}"),
        });
        println!("| {title:<16} | {counts} |");
    };

    let mut failures = Vec::new();
    let mut totals = vec![Tally::default(); peers.len()];
    for kem in Kem::enabled() {
        let cases = cases(kem)?;
        let mut tallies = Vec::new();
        for ((peer, _), total) in peers.iter().zip(&mut totals) {
            let tally = check(peer, &cases, &mut failures)?;
            total.passed += tally.passed;
            total.shared += tally.shared;
            tallies.push(tally);
        }
        row(kem.name(), &tallies);
    }
    row("All", &totals);

    for ((peer, least), Tally { shared, .. }) in peers.iter().zip(totals) {
        if shared < *least {
            failures.push(format!(
                "{}: shares {shared} cases, expected {least}",
                peer.name
            ));
        }
    }
    Ok(failures)
}

fn cases(kem: Kem) -> Result<Vec<Case>> {
    Kdf::enabled()
        .flat_map(|kdf| Aead::enabled().map(move |aead| Suite::new(kem, kdf, aead)))
        .flat_map(|suite| Mode::ALL.map(|mode| (suite, mode)))
        .filter(|(_, mode)| kem.supports_auth() || !mode.has_auth())
        .enumerate()
        .map(|(serial, (suite, mode))| case::case(suite, mode, serial))
        .collect()
}

fn check(peer: &Peer, cases: &[Case], failures: &mut Vec<String>) -> Result<Tally> {
    let mut tally = Tally::default();
    for case in cases {
        if peer.party(case).is_none() {
            continue;
        }
        let mut outcome = exchange::both_ways(peer, case);
        if tally.shared == 0 {
            outcome = outcome
                .and_then(|()| exchange::derivation(peer, case, 66))
                // CIRCL takes a seed only as long as the key.
                .and_then(|()| exchange::derivation(peer, case, case.recipient.private.len()))
                .and_then(|()| exchange::control(peer, case));
        }
        tally.shared += 1;
        match outcome {
            Ok(()) => tally.passed += 1,
            Err(error) => failures.push(format!(
                "{}: {} {:?}: {error:#}",
                peer.name,
                case::suite(case)?,
                case.mode
            )),
        }
    }
    Ok(tally)
}

fn cells(names: &[&str], text: impl Fn(usize) -> String) -> String {
    let cell = |(at, name): (usize, &&str)| format!("{:>1$}", text(at), width(name));
    names
        .iter()
        .enumerate()
        .map(cell)
        .collect::<Vec<_>>()
        .join(" | ")
}

fn width(name: &str) -> usize {
    name.len().max("999/999".len())
}
