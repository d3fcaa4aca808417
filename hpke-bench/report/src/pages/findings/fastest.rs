//! The work that programs do most, set against the fastest peer of each row.

use anyhow::Result;

use super::lookup::{Lookup, line, range, shown};
use super::{Lines, without_empty_columns};
use crate::grid::{Comparison, distinct};
use crate::pages::machines::{not_run, paragraphs};
use crate::pages::{Block, Plot, list, plot};
use crate::standing::{Features, against_peers};
use crate::summary::per_machine;
use crate::{Results, Size};

pub(super) const HEAD: [&str; 7] = [
    "Seal / open",
    "Fastest peer",
    "Default",
    "simd",
    "Fastest peer, masked",
    "Default, masked",
    "simd, masked",
];

const COMMON: [&str; 4] = ["X25519", "P-256", "ML-KEM-768", "X-Wing"];
const RARE: [&str; 3] = ["X448", "P-384", "P-521"];

/// A line of the table.
struct Work {
    name: String,
    table: &'static str,
    /// Sealing then opening, or the only one that there is.
    cases: Vec<String>,
    size: Size,
}

impl Work {
    fn new(name: String, table: &'static str, algorithm: &str, steps: &[&str]) -> Self {
        let cases = steps.iter().map(|step| format!("{algorithm} {step}"));
        Self {
            name,
            table,
            cases: cases.collect(),
            size: Size::Bytes(1024),
        }
    }

    fn message(kem: &str) -> Self {
        Self::new(kem.into(), "Single shot", kem, &["seal", "open"])
    }

    fn batch(kem: &str) -> Self {
        let name = format!("{kem}, batch of 64");
        Self::new(name, "Batch", kem, &["seal", "open"]).of(Size::Batch(64))
    }

    fn prepared(kem: &str) -> Self {
        let name = format!("{kem}, seal to a prepared key");
        Self::new(name, "Prepared key", kem, &["seal"])
    }

    fn of(self, size: Size) -> Self {
        Self { size, ..self }
    }

    fn all() -> Vec<Self> {
        let mut all = Vec::from_iter(COMMON.into_iter().chain(RARE).map(Self::message));
        for (name, table, steps) in [
            ("from bytes", "From bytes", &["seal", "open"][..]),
            ("open from both halves' bytes", "Key pair", &["open"]),
            ("cold start", "Cold start", &["first"]),
        ] {
            all.extend(COMMON.map(|kem| Self::new(format!("{kem}, {name}"), table, kem, steps)));
        }
        all.extend(COMMON.map(Self::prepared));
        all.extend(COMMON.map(Self::batch));
        let name = "X25519, 64 receivers, each an open and an export".into();
        let receivers = Self::new(name, "Batch of receivers", "X25519", &["open and export"]);
        all.push(receivers.of(Size::Batch(64)));
        for aead in ["AES-128-GCM", "ChaCha20-Poly1305"] {
            all.extend([64, 1 << 10, 16 << 10].map(Size::Bytes).map(|size| {
                let name = format!("{aead} record of {size}");
                Self::new(name, "Record", aead, &["seal into", "open into"]).of(size)
            }));
        }
        all
    }

    /// The comparison of each case.
    fn find<'c, 'a>(&self, all: &'c [Comparison<'a>], masked: bool) -> Found<'c, 'a> {
        let find = |case: &String| {
            all.iter().find(|each| {
                let place = each.place();
                (place.table.as_str(), &place.case, place.masked) == (self.table, case, masked)
                    && place.size.is_none_or(|size| size == self.size)
            })
        };
        Found(self.cases.iter().map(find).collect())
    }
}

struct Found<'c, 'a>(Vec<Option<&'c Comparison<'a>>>);

impl Found<'_, '_> {
    /// `cell` of each case, unless none has one.
    fn each(&self, cell: impl Fn(&Comparison<'_>) -> Option<String>) -> Option<Vec<String>> {
        let cells: Vec<_> = self.0.iter().map(|each| cell((*each)?)).collect();
        cells.iter().any(Option::is_some).then(|| {
            let cells = cells.into_iter();
            cells.map(|cell| cell.unwrap_or("–".into())).collect()
        })
    }

    fn ratios(&self, features: Features) -> Option<String> {
        let ratios = self.each(|each| Some(format!("{:.2}", each.standing(features)?.ratio)))?;
        Some(ratios.join(" / "))
    }

    fn peers(&self) -> Option<String> {
        let names = self.each(|each| Some(each.best_rival()?.subject.clone()))?;
        Some(distinct(names).join(" / "))
    }

    fn peers_with_times(&self) -> Option<String> {
        let times = self.each(|each| each.best_rival().map(shown))?;
        Some(format!("{}, {}", self.peers()?, times.join(" / ")))
    }
}

pub(super) fn lines(study: &Lookup<'_>) -> Lines {
    let all = against_peers(study.results);
    let describe = |work: Work| {
        let [plain, masked] = [false, true].map(|masked| work.find(&all, masked));
        let cells = [
            Some(plain.peers_with_times()?),
            plain.ratios(Features::Default),
            plain.ratios(Features::Simd),
            masked.peers(),
            masked.ratios(Features::Default),
            masked.ratios(Features::Simd),
        ];
        Some(line(work.name, cells))
    };
    Work::all().into_iter().filter_map(describe).collect()
}

pub(super) fn one_message(study: &Lookup<'_>) -> Option<String> {
    let all = against_peers(study.results);
    let measured = |kem: &&str| Work::message(kem).find(&all, false).peers().is_some();
    let kems: Vec<_> = COMMON.into_iter().filter(measured).collect();
    let span = |work: fn(&str) -> Work, features| {
        let found = kems.iter().flat_map(|kem| work(kem).find(&all, false).0);
        range(found.filter_map(|each| Some(each?.standing(features)?.ratio)))
    };
    let mut text = format!(
        "For one message with {}, hpke-kit takes {} of the fastest peer's time with the default features",
        list(kems.iter().copied()),
        span(Work::message, Features::Default)?
    );
    if let Some(simd) = span(Work::message, Features::Simd) {
        text += &format!(", and {simd} with simd");
    }
    if let Some(batch) = span(Work::batch, Features::Simd) {
        text += &format!("; in batches of 64 with simd, {batch}");
    }
    Some(text + ".")
}

pub(super) fn cold_start(study: &Lookup<'_>) -> Option<String> {
    let all = against_peers(study.results);
    let mut slowdowns = Vec::new();
    for kem in COMMON {
        let work = Work::new(String::new(), "Cold start", kem, &["first", "warm"]);
        if let [Some(first), Some(warm)] = work.find(&all, false).0[..] {
            slowdowns.extend(Features::BOTH.into_iter().filter_map(|features| {
                Some(first.ours(features)?.spread.min / warm.ours(features)?.spread.min)
            }));
        }
    }
    let most = slowdowns.into_iter().reduce(f64::max)?;
    Some(format!(
        "A new process's first key and message take at most {most:.1} times their warm time."
    ))
}

/// One message and batches on the common KEMs, for each machine that measured them.
pub(in crate::pages) fn plot(machines: &[Results]) -> Result<Option<Block>> {
    let mut plots = Vec::new();
    for (index, results) in machines.iter().enumerate() {
        let all = against_peers(results);
        let duel = |work: Work| {
            let found = work.find(&all, false).0;
            let sides = [found[0]?, found[1]?].map(|side| {
                let builds = Features::BOTH.into_iter();
                Vec::from_iter(builds.filter_map(|features| side.standing(features)))
            });
            Some((work.name, sides))
        };
        let works = COMMON
            .map(Work::message)
            .into_iter()
            .chain(COMMON.map(Work::batch));
        let duels: Vec<_> = works.filter_map(duel).collect();
        if !duels.is_empty() {
            let title = "A 1 KiB message, beside the fastest other library".into();
            let draw = |title: &str| plot::draw_standings(title, &duels);
            plots.push(Plot::of_machine(
                index,
                machines.len(),
                "fastest-peer",
                title,
                draw,
            )?);
        }
    }
    Ok((!plots.is_empty()).then_some(Block::Plots(plots)))
}

/// The README's speed table, with what a reader needs to take it rightly.
pub(in crate::pages) fn readme(machines: &[Results]) -> Result<Vec<Block>> {
    let head = [
        "Seal / open",
        "Default features",
        "With simd",
        "Fastest other",
    ];
    let table = per_machine(machines, "", &head, |results| {
        let all = against_peers(results);
        let mut works = Vec::from(COMMON.map(Work::message));
        works.extend(["X25519", "X-Wing"].map(Work::batch));
        works.push(Work::prepared("X25519"));
        let describe = |work: Work| {
            let found = work.find(&all, false);
            let [default, simd] = Features::BOTH.map(|features| found.ratios(features));
            Some(line(work.name, [default, simd, Some(found.peers()?)]))
        };
        works.into_iter().filter_map(describe).collect()
    });
    let Some(table) = table else {
        return Ok(Vec::new());
    };
    let mut blocks = paragraphs(machines, |run| {
        let scale = format!(
            "Our time over the fastest other library's, per message of 1 KiB on one core of {}. Lower is better. Against a batch or a prepared key, the others make their plain call.",
            run.machine.cpu
        );
        [Some(scale), not_run(run)].into_iter().flatten().collect()
    });
    blocks.push(Block::Table(without_empty_columns(table)));
    blocks.extend(paragraphs(machines, |run| {
        Vec::from_iter(super::losses::counts(&Lookup::new(run, "peers")))
    }));
    blocks.extend(plot(machines)?);
    Ok(blocks)
}
