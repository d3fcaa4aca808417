//! The sentences and the table that answer the question of each study of our own code.

use super::Lines;
use super::lookup::{Lookup, line, range, shown, times};
use crate::format::{change, three_digits};
use crate::grid::{Comparison, distinct, median, ratio};
use crate::pages::list;
use crate::standing::{TIE, tally};
use crate::{Role, Row, Size, Unit};

const TIME: Unit = Unit::Nanoseconds;

/// A line for `comparison`, with `cell` of each subject and the first.
fn against_first(
    comparison: &Comparison<'_>,
    subjects: [&str; 4],
    cell: fn(&Row, &Row) -> Option<String>,
) -> Vec<String> {
    let cells = subjects.map(|subject| cell(comparison.row(subject)?, comparison.first()));
    line(comparison.place().label(), cells)
}

/// X-Wing here and the peers' X25519: sealing, then opening.
fn beside_x25519<'s, 'a>(study: &'s Lookup<'a>) -> Option<[&'s Comparison<'a>; 2]> {
    let find = |label| study.find(TIME, "Beside X25519 elsewhere", label);
    Some([find("seal, 1 KiB")?, find("open, 1 KiB")?])
}

fn over_fastest(each: &Comparison<'_>, subject: &str) -> Option<f64> {
    ratio(each.row(subject)?, each.best_rival()?)
}

pub(super) fn x_wing_beside_x25519(study: &Lookup<'_>) -> Option<String> {
    let [seal, open] = beside_x25519(study)?;
    let cost = |subject| {
        let [seal, open] = [seal, open].map(|each| {
            Some(match over_fastest(each, subject)? - 1.0 {
                more if more > TIE => format!("{:.0}% more time", more * 100.0),
                more if more < -TIE => format!("{:.0}% less time", more * -100.0),
                _ => "the same time".into(),
            })
        });
        Some(format!("{} to seal and {} to open", seal?, open?))
    };
    let peers = [seal.best_rival()?, open.best_rival()?].map(|row| &row.subject);
    let mut text = format!(
        "Beside the fastest plain X25519 in any other library ({}), X-Wing here takes {} with the default features",
        list(distinct(peers)),
        cost("X-Wing")?
    );
    if let Some(simd) = cost("X-Wing, simd") {
        text += &format!("; with simd, {simd}");
    }
    Some(text + ".")
}

pub(super) fn x_wing_here(study: &Lookup<'_>) -> Option<String> {
    let exchange = |kem| {
        study.over(
            "Exchange, AES-256-GCM",
            "all four steps, 1 KB",
            kem,
            "X25519",
        )
    };
    let added = |kem| study.row(Unit::Bytes, "On the wire", "added to a message", kem);
    Some(format!(
        "Beside our own X25519, a 1 KB exchange takes {:.2} times as long with X-Wing and {:.2} with \
         ML-KEM-768 alone, and X-Wing adds {} to a message where X25519 adds {}.",
        exchange("X-Wing")?,
        exchange("ML-KEM-768")?,
        shown(added("X-Wing")?),
        shown(added("X25519")?),
    ))
}

pub(super) fn x_wing_variants(study: &Lookup<'_>) -> Lines {
    let Some(both) = beside_x25519(study) else {
        return Lines::new();
    };
    let ours = both[0].rows.iter().filter(|row| row.role == Role::Subject);
    let describe = |row: &&Row| {
        let cells = both.map(|each| over_fastest(each, &row.subject).map(times));
        line(row.subject.clone(), cells)
    };
    ours.map(describe).collect()
}

/// The fastest row among the backends. `Default` and `simd` are mixtures of them.
fn fastest_backend<'a>(each: &Comparison<'a>) -> Option<&'a Row> {
    let backends = ["AWS-LC", "RustCrypto", "ring", "libcrux"];
    let rows = backends.into_iter().filter_map(|name| each.row(name));
    rows.min_by(|a, b| a.spread.min.total_cmp(&b.spread.min))
}

pub(super) fn default_provider(study: &Lookup<'_>) -> Option<String> {
    let one = |each: &Comparison<'_>| {
        let best = fastest_backend(each)?;
        let place = each.place();
        let at = format!("{} at {}: {}", best.subject, place.table, place.label());
        Some((ratio(each.row("Default")?, best)?, at))
    };
    let all: Vec<_> = study.all(TIME).filter_map(one).collect();
    let (worst, at) = all.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let [wins, ties, _] = tally(&Vec::from_iter(all.iter().map(|(ratio, _)| *ratio)));
    Some(format!(
        "The default provider's mixture is within 3% of the fastest single backend, or ahead of it, \
         on {} of {} rows; at worst it takes {worst:.2} times as long ({at}).",
        wins + ties,
        all.len()
    ))
}

pub(super) fn fastest_libraries(study: &Lookup<'_>) -> Lines {
    let winner = |each: &Comparison<'_>| {
        let place = each.place();
        let work = match (place.table.strip_prefix("Records, "), &*place.label()) {
            (Some(aead), "seal into, 16 KiB") => format!("{aead} on 16 KiB"),
            (_, "export, 32 B") => "HKDF-SHA256".into(),
            (_, kem) if place.table == "Decapsulation" => kem.into(),
            _ => return None,
        };
        Some((fastest_backend(each)?.subject.clone(), work))
    };
    let winners: Vec<_> = study.all(TIME).filter_map(winner).collect();
    let describe = |library: &String| {
        let own = winners.iter().filter(|(winner, _)| winner == library);
        vec![library.clone(), list(own.map(|(_, work)| work))]
    };
    let libraries = distinct(winners.iter().map(|(library, _)| library));
    libraries.into_iter().map(describe).collect()
}

pub(super) fn abstraction(study: &Lookup<'_>) -> Option<String> {
    let cost = |subject, labels: &[&str]| {
        let own = study.all(TIME).filter(|each| {
            let place = each.place();
            place.table.ends_with("thin LTO") && labels.contains(&place.label().as_str())
        });
        let ratios = own.filter_map(|each| ratio(each.row(subject)?, each.row("by hand")?));
        median(ratios).map(change)
    };
    let (message, record) = (["seal, 1 KiB", "open, 1 KiB"], ["seal into, 64 B"]);
    Some(format!(
        "Against the same primitives called by hand, the time of a typed suite differs by {} for a \
         message and {} for a 64 B record, and that of a runtime suite by {} and {} (medians over \
         backends and AEADs).",
        cost("Provider", &message)?,
        cost("Provider", &record)?,
        cost("dynamic::Suite", &message)?,
        cost("dynamic::Suite", &record)?,
    ))
}

pub(super) fn extra_instructions(study: &Lookup<'_>) -> Lines {
    let extra = |row: &Row, hand: &Row| {
        let count = row.spread.min - hand.spread.min;
        Some(format!("{count:+.0} ({})", change(ratio(row, hand)?)))
    };
    let subjects = ["Provider", "enum", "dyn", "dynamic::Suite"];
    study
        .all(Unit::Instructions)
        .filter(|each| each.place().table == "AWS-LC, AES-128-GCM, thin LTO")
        .map(|each| against_first(each, subjects, extra))
        .collect()
}

const ONE_STAGE: [&str; 4] = ["SHAKE128", "SHAKE256", "TurboSHAKE128", "TurboSHAKE256"];

pub(super) fn best_schedule(study: &Lookup<'_>) -> Option<String> {
    let over = |label, kdf| study.over("Standard schedules", label, kdf, "HKDF-SHA256");
    let alone = |kdf| Some((kdf, over("alone, short inputs", kdf)?));
    let measured = ONE_STAGE.into_iter().filter_map(alone);
    let (kdf, alone) = measured.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(format!(
        "The fastest one-stage schedule, {kdf}, takes {alone:.2} of HKDF-SHA256's time on short \
         inputs, which makes a sender's set-up {:.2} as long with ML-KEM-768 and {:.2} with X25519.",
        over("ML-KEM-768 sender", kdf)?,
        over("X25519 sender", kdf)?,
    ))
}

pub(super) fn schedules(study: &Lookup<'_>) -> Lines {
    let cell = |row: &Row, first: &Row| ratio(row, first).map(times);
    study
        .all(TIME)
        .filter(|each| each.place().table == "Standard schedules")
        .map(|each| against_first(each, ONE_STAGE, cell))
        .collect()
}

const AEADS: [&str; 2] = ["AES-128-GCM", "ChaCha20-Poly1305"];

pub(super) fn break_even(study: &Lookup<'_>) -> Option<String> {
    let set_up = Lookup::new(study.results, "pq-cost").time("Set-up", "sender", "X25519")?;
    let [aes, chacha] = AEADS.map(|aead| {
        let per_kib = study.time("AEADs", &format!("{aead}, 64 KiB"), "AWS-LC")? / 64.0;
        Some(format!(
            "{} KiB with {aead}",
            three_digits(set_up / per_kib)
        ))
    });
    Some(format!(
        "In the KEM, until a message is long: an X25519 sender's set-up takes as long as sealing {} or {}.",
        aes?, chacha?
    ))
}

pub(super) fn wrapping_cost(study: &Lookup<'_>) -> Option<String> {
    let mut ratios = Vec::new();
    for each in study.all(TIME) {
        let direct = |row: &&Row| ratio(row, each.row(&format!("{}, direct", row.subject))?);
        ratios.extend(each.rows.iter().filter_map(direct));
    }
    Some(format!(
        "Through hpke-kit a primitive takes {} of the time of its library's own call, with a median of {:.2}.",
        range(ratios.iter().copied())?,
        median(ratios.into_iter())?
    ))
}

pub(super) fn aead_times(study: &Lookup<'_>) -> Lines {
    let mut lines = Lines::new();
    for aead in AEADS {
        for library in ["AWS-LC", "simd"] {
            let cells = [64, 1 << 10, 64 << 10, 1 << 20].map(|bytes| {
                let label = format!("{aead}, {}", Size::Bytes(bytes));
                study.row(TIME, "AEADs", &label, library).map(shown)
            });
            if cells.iter().any(Option::is_some) {
                lines.push(line(format!("{aead}, {library}"), cells));
            }
        }
    }
    lines
}

const PROGRAM: (&str, &str) = ("Stripped program", "X25519, ChaCha20-Poly1305");

pub(super) fn program_sizes(study: &Lookup<'_>) -> Option<String> {
    let size = |subject| {
        Some(
            study
                .row(Unit::Bytes, PROGRAM.0, PROGRAM.1, subject)?
                .spread
                .min,
        )
    };
    let added = |subject| Some((size(subject)? - size("no HPKE")?) / 1024.0);
    Some(format!(
        "hpke-kit adds {:.0} KiB to a program on RustCrypto, and {:.0} KiB on AWS-LC.",
        added("hpke-kit, rustcrypto")?,
        added("hpke-kit, aws-lc")?
    ))
}

pub(super) fn memory(study: &Lookup<'_>) -> Option<String> {
    let stacks = study
        .all(Unit::Bytes)
        .filter(|each| each.place().table == "Peak stack");
    let ours = stacks.flat_map(|each| ["Default", "simd", "dynamic"].map(|name| each.row(name)));
    let deepest = ours
        .flatten()
        .max_by(|a, b| a.spread.min.total_cmp(&b.spread.min))?;
    let held = |label| {
        let [inline, heap] = ["Inline size", "Heap size"]
            .map(|table| Some(study.row(Unit::Bytes, table, label, "Default")?.spread.min));
        Some(Unit::Bytes.show(inline? + heap?))
    };
    Some(format!(
        "An AES-128-GCM context holds {} and an X-Wing private key {}, heap included, and the \
         deepest call with the default features or simd needs {:.0} KiB of stack ({}).",
        held("AES-128-GCM context")?,
        held("X-Wing private key")?,
        (deepest.spread.min / 1024.0).ceil(),
        deepest.place.case
    ))
}

pub(super) fn programs(study: &Lookup<'_>) -> Lines {
    let describe = |size: &&Row| {
        let cell = |unit| {
            study
                .row(unit, PROGRAM.0, PROGRAM.1, &size.subject)
                .map(shown)
        };
        line(
            size.subject.clone(),
            [Unit::Bytes, Unit::Crates, TIME].map(cell),
        )
    };
    let sizes = study.find(Unit::Bytes, PROGRAM.0, PROGRAM.1);
    sizes
        .iter()
        .flat_map(|each| &each.rows)
        .map(describe)
        .collect()
}
