//! Every row that a peer wins, gathered into kinds that are likely to share a cause.

use super::Lines;
use super::lookup::{Lookup, line, range};
use crate::grid::distinct;
use crate::pages::list;
use crate::standing::{Features, Standing, against_peers, tally};
use crate::{Place, Results, Unit};

pub(super) const HEAD: [&str; 7] = [
    "Lost by over 3%",
    "Rows",
    "To",
    "Default",
    "simd",
    "Default, masked",
    "simd, masked",
];

/// The kind of work at `place`, and what tells its row from the others of that kind.
fn classify(place: &Place) -> (String, String) {
    let (table, case) = (place.table.as_str(), place.case.as_str());
    let (algorithm, step) = case.split_once(' ').unwrap_or((case, ""));
    let size = || place.size.map_or(case.into(), |size| size.to_string());
    if let Some(aead) = table.strip_prefix("Records, ") {
        return (format!("{aead} records"), size());
    }
    let (kind, row) = match table {
        "Record" => ("records", size()),
        "Key generation" | "Key derivation" => ("keys", table["Key ".len()..].into()),
        "Encapsulation" | "Decapsulation" => ("messages", table.to_lowercase()),
        "Single shot" | "Single shot of each KEM" => ("messages", step.into()),
        "From bytes" if step == "open, both halves" => ("messages", "open (key pair)".into()),
        "From bytes" => ("messages", format!("{step} from bytes")),
        "Key pair" | "Prepared key" | "Batch" | "Batch of receivers" => {
            ("messages", format!("{step} ({})", table.to_lowercase()))
        }
        "Cold start" => return (table.into(), case.into()),
        _ => return (table.into(), size()),
    };
    (format!("{algorithm} {kind}"), row)
}

fn all(results: &Results) -> Vec<(Features, Standing<'_>)> {
    let mut lost = Vec::new();
    for each in against_peers(results) {
        for features in Features::BOTH {
            let standing = each.standing(features).filter(Standing::is_loss);
            lost.extend(standing.map(|standing| (features, standing)));
        }
    }
    lost
}

/// The first cell of each of [`lines`].
pub(in crate::pages) fn kinds(results: &Results) -> Vec<String> {
    let lost = all(results);
    distinct(lost.iter().map(|(_, each)| classify(&each.ours.place).0))
}

pub(super) fn lines(study: &Lookup<'_>) -> Lines {
    let lost = all(study.results);
    let describe = |kind: String| {
        let own = || {
            lost.iter()
                .filter(|(_, each)| classify(&each.ours.place).0 == kind)
        };
        let rows = distinct(own().map(|(_, each)| classify(&each.ours.place).1));
        let peers = distinct(own().map(|(_, each)| each.peer.subject.as_str()));
        let mut cells = vec![Some(rows.join(", ")), Some(peers.join(", "))];
        for masked in [false, true] {
            cells.extend(Features::BOTH.map(|wanted| {
                let column = own().filter(|(features, each)| {
                    (*features, each.ours.place.masked) == (wanted, masked)
                });
                range(column.map(|(_, each)| each.ratio))
            }));
        }
        line(kind.clone(), cells)
    };
    kinds(study.results).into_iter().map(describe).collect()
}

pub(super) fn counts(study: &Lookup<'_>) -> Option<String> {
    let count = |features| {
        let standings = study
            .all(Unit::Nanoseconds)
            .filter_map(|each| each.standing(features));
        let ratios: Vec<_> = standings.map(|each| each.ratio).collect();
        (!ratios.is_empty()).then(|| (ratios.len(), tally(&ratios)))
    };
    let (rows, [wins, ties, losses]) = count(Features::Default)?;
    let mut text = format!(
        "Of {rows} rows against the fastest peer of each, the default features win {wins}, tie {ties} within 3% and lose {losses}"
    );
    if let Some((_, [wins, ties, losses])) = count(Features::Simd) {
        text += &format!("; simd wins {wins}, ties {ties} and loses {losses}");
    }
    Some(text + ".")
}

pub(super) fn worst(study: &Lookup<'_>) -> Option<String> {
    let lost = all(study.results);
    let of = |wanted: Features, how: &str| {
        let own = lost.iter().filter(|(features, _)| *features == wanted);
        let (_, worst) = own.max_by(|a, b| a.1.ratio.total_cmp(&b.1.ratio))?;
        let (kind, row) = classify(&worst.ours.place);
        let masked = if worst.ours.place.masked {
            ", masked"
        } else {
            ""
        };
        Some(format!(
            "{:.2} times the time of {} {how} ({kind}: {row}{masked})",
            worst.ratio, worst.peer.subject
        ))
    };
    let both = [
        of(Features::Default, "by default"),
        of(Features::Simd, "with simd"),
    ];
    let both: Vec<_> = both.into_iter().flatten().collect();
    (!both.is_empty()).then(|| format!("The worst loss is {}.", list(both)))
}
