//! Where results come from, and what they lack.

use super::{Block, list};
use crate::format::percent;
use crate::grid::{Comparison, distinct};
use crate::summary::machine_name;
use crate::{Peer, Results, Role, Spread, Table};

/// A paragraph of each machine's `sentences`, under its name if there are several machines.
pub(super) fn paragraphs(
    machines: &[Results],
    sentences: impl Fn(&Results) -> Vec<String>,
) -> Vec<Block> {
    let paragraph = |(index, run)| {
        let text = sentences(run).join(" ");
        let named = match machines.len() {
            1 => String::new(),
            _ => format!("On {}: ", machine_name(index)),
        };
        (!text.is_empty()).then(|| Block::Paragraph(named + &text))
    };
    machines.iter().enumerate().filter_map(paragraph).collect()
}

/// What a reader must know before trusting any answer.
pub(super) fn warnings(machines: &[Results]) -> Vec<Block> {
    paragraphs(machines, |run| {
        let busy = run
            .comparisons()
            .iter()
            .filter(|each| each.is_busy())
            .count();
        let mut sentences = vec![format!("Measured on {}.", run.machine.cpu)];
        sentences.extend(shortened(run));
        if busy > 0 {
            sentences.push(format!(
                "The host was busy during {busy} of the rows, which are marked and not fit to publish."
            ));
        }
        let failures = run.failures.iter();
        sentences.extend(failures.map(|(at, why)| format!("Failed: {at}: {why}.")));
        sentences.extend(not_run(run));
        sentences
    })
}

fn shortened(run: &Results) -> impl Iterator<Item = String> {
    let quick = run.quick.then_some("This was a quick run.");
    let stopped = (!run.complete).then_some("The run was interrupted.");
    quick.into_iter().chain(stopped).map(String::from)
}

pub(super) fn in_brief(machines: &[Results]) -> Vec<Block> {
    let mut blocks = paragraphs(machines, |run| {
        let (machine, build) = (&run.machine, &run.build);
        let mut sentences = vec![format!(
            "Measured on {} ({} cores; {}) under {}, with {}, at commit {}. A/A noise: {}.",
            machine.cpu,
            machine.cores,
            machine.features.join(", "),
            machine.os,
            build.compiler,
            build.commit,
            noise(run)
        )];
        sentences.extend(shortened(run).chain(run.notes.clone()));
        sentences
    });
    blocks.extend(paragraphs(machines, peers));
    blocks
}

pub(super) fn in_full(machines: &[Results]) -> Vec<Block> {
    type Fact = (&'static str, fn(&Results) -> String);
    let facts: [Fact; 9] = [
        ("CPU", |run| run.machine.cpu.clone()),
        ("Cores", |run| {
            format!("{}, {}", run.machine.cores, run.machine.arch)
        }),
        ("Features", |run| run.machine.features.join(" ")),
        ("System", |run| run.machine.os.clone()),
        ("Compiler", |run| run.build.compiler.clone()),
        ("Flags", |run| run.build.flags.clone()),
        ("Commit", |run| run.build.commit.clone()),
        ("Run", |run| {
            let budget = if run.quick { "quick" } else { "full" };
            let end = if run.complete { "" } else { ", interrupted" };
            format!("{budget}{end}, {} rows", run.rows.len())
        }),
        ("A/A noise", noise),
    ];
    let blank = |title: &str, first: &str| {
        let mut table = Table::new(title, &[first]);
        table.head.extend((0..machines.len()).map(machine_name));
        table
    };
    let line = |name: &str, fact: &dyn Fn(&Results) -> String| {
        std::iter::once(name.to_owned())
            .chain(machines.iter().map(fact))
            .collect()
    };
    let mut overview = blank("Where the figures come from", "Fact");
    overview.rows = facts.iter().map(|(name, fact)| line(name, fact)).collect();
    let mut crates = blank("Crate versions", "Crate");
    for name in distinct(machines.iter().flat_map(|run| run.build.crates.keys())) {
        let versions = |run: &Results| {
            run.build
                .crates
                .get(name)
                .map_or("–".into(), |all| all.join(", "))
        };
        crates.rows.push(line(name, &versions));
    }
    let mut blocks = vec![Block::Table(overview), Block::folded(crates)];
    blocks.extend(paragraphs(machines, peers));
    blocks.extend(paragraphs(machines, |run| {
        Vec::from_iter(run.notes.clone())
    }));
    blocks.push(Block::Paragraph(
        "A time is the minimum over interleaved rounds. A figure in brackets compares a cell \
         with the first of its line. A/A is how far that first subject differed from a second \
         copy of itself, so a smaller difference means nothing."
            .into(),
    ));
    blocks
}

fn peers(run: &Results) -> Vec<String> {
    let ran = run.peers.iter().filter(|peer| peer.not_run.is_none());
    let mut names: Vec<_> = ran
        .map(|peer| format!("{}: {}", peer.name, peer.version))
        .collect();
    // The first format does not list them.
    if run.peers.is_empty() {
        let rivals = run.rows.iter().filter(|row| row.role == Role::Rival);
        let rivals = rivals.filter(|row| row.place.study == "peers");
        names = distinct(rivals.map(|row| row.subject.clone()));
    }
    let ran = (!names.is_empty()).then(|| format!("The peers are {}.", names.join("; ")));
    let unmasked = excused(
        run,
        "Not masked, so free to use AVX-512 in the masked rows",
        |peer| peer.not_masked.as_ref().filter(|_| peer.not_run.is_none()),
    );
    let masked = run
        .rows
        .iter()
        .any(|row| row.place.masked && row.role == Role::Rival);
    let unmasked = unmasked.or_else(|| masked.then(|| "Every one of them could be masked.".into()));
    [ran, not_run(run), unmasked]
        .into_iter()
        .flatten()
        .collect()
}

pub(super) fn not_run(run: &Results) -> Option<String> {
    excused(run, "Not run", |peer| peer.not_run.as_ref())
}

/// Names the peers that have a `reason`, giving each reason once.
fn excused(run: &Results, what: &str, reason: fn(&Peer) -> Option<&String>) -> Option<String> {
    let with = |why| {
        let peers = run.peers.iter().filter(|peer| reason(peer) == Some(why));
        format!("{} ({why})", list(peers.map(|peer| &peer.name)))
    };
    let reasons = distinct(run.peers.iter().filter_map(reason));
    let groups: Vec<_> = reasons.into_iter().map(with).collect();
    (!groups.is_empty()).then(|| format!("{what}: {}.", groups.join("; ")))
}

fn noise(results: &Results) -> String {
    let all: Vec<_> = results
        .comparisons()
        .iter()
        .filter_map(Comparison::noise)
        .collect();
    Spread::of(&all).map_or("–".into(), |spread| {
        let worst = all.iter().copied().fold(0.0, f64::max);
        format!(
            "median {}, worst {}",
            percent(spread.median),
            percent(worst)
        )
    })
}
