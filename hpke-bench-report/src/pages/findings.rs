//! Each study's question, the answer that the results give, and published figures to set beside it.

use super::Block;
use crate::format::{change, three_digits};
use crate::grid::{Comparison, distinct, median, ratio};
use crate::summary::{self, gib_per_second, per_machine};
use crate::{Results, Row, Size, Unit};

pub(super) struct Study {
    pub(super) name: &'static str,
    pub(super) question: &'static str,
    /// The tables whose plots go into the docs.
    pub(super) highlights: &'static [&'static str],
    /// The headings of the answer, and its lines.
    answer: (&'static [&'static str], fn(&Lookup<'_>) -> Lines),
    /// The source of the published figures, and lines of measure, theirs and ours.
    published: (&'static str, fn(&Lookup<'_>) -> Vec<Beside>),
}

type Lines = Vec<Vec<String>>;
type Beside = (String, String, Option<String>);

pub(super) const STUDIES: [Study; 7] = [
    Study {
        name: "providers",
        question: "Which library for which algorithm?",
        highlights: &["Decapsulation", "Records, AES-128-GCM", "Batches, X25519"],
        answer: (
            &["Work", "Fastest library", "Next", "Default over fastest"],
            fastest_libraries,
        ),
        published: ("crypt-io 0.10, on Zen 5", beside_crypt_io),
    },
    Study {
        name: "dispatch",
        question: "What does the abstraction cost? Valgrind hides SHA-NI, ADX and VAES, which \
                   inflates instruction totals and flatters percentages, so read the extra \
                   instructions as a count too.",
        highlights: &["AWS-LC, AES-128-GCM, thin LTO"],
        answer: (
            &[
                "Extra instructions over by hand",
                "Provider",
                "enum",
                "dyn",
                "dynamic::Suite",
            ],
            extra_instructions,
        ),
        published: ("hpke-ng's announcement", beside_dropping_providers),
    },
    Study {
        name: "peers",
        question: "How does the default provider compare with other HPKE libraries, like against \
                   like? Ratios in the first two tables are our time over theirs.",
        highlights: &["Single shot of each KEM"],
        answer: (&[], |_| Vec::new()),
        published: ("hpke-ng, on Apple M-series", beside_hpke_ng),
    },
    Study {
        name: "pq-cost",
        question: "What does post-quantum cost?",
        highlights: &["Set-up"],
        answer: (
            &[
                "Whole exchange, against X25519",
                "ML-KEM-512",
                "ML-KEM-768",
                "X-Wing",
                "RSA-2048",
            ],
            exchanges,
        ),
        published: (
            "Anastasova, Kampanakis and Massimo, \"PQ-HPKE\", with Kyber-512",
            beside_pq_hpke,
        ),
    },
    Study {
        name: "key-schedule",
        question: "Is a one-stage schedule worth it?",
        highlights: &["Standard schedules"],
        answer: (
            &[
                "Against HKDF-SHA256",
                "SHAKE128",
                "SHAKE256",
                "TurboSHAKE128",
                "TurboSHAKE256",
            ],
            schedules,
        ),
        published: (
            "\"Benchmarking HPKE with SHA-3\", on M1 Pro: time over the RFC's schedule",
            beside_sha3_study,
        ),
    },
    Study {
        name: "primitives",
        question: "Where does the time go?",
        highlights: &["ML-KEM-768"],
        answer: (
            &[
                "Through hpke-kit over called directly",
                "64 B",
                "1 KiB",
                "64 KiB",
                "1 MiB",
            ],
            wrapping_costs,
        ),
        published: ("HPCrypt, on Zen 4", beside_hpcrypt),
    },
    Study {
        name: "footprint",
        question: "How much memory, code and build time does it take?",
        highlights: &["Stripped program"],
        answer: (&["Program", "Stripped", "Crates", "Clean build"], programs),
        published: ("hpke-ng", beside_hpke_ng_sizes),
    },
];

pub(super) fn blocks(study: &Study, machines: &[Results]) -> Vec<Block> {
    let (head, lines) = study.answer;
    let mut tables = match study.name {
        "peers" => vec![summary::score(machines), summary::losses(machines)],
        _ => vec![per_machine(machines, "Answer", head, |run| {
            lines(&Lookup::new(run, study.name))
        })],
    };
    let (source, figures) = study.published;
    let title = format!("Beside figures published for other hardware: {source}");
    tables.push(per_machine(
        machines,
        &title,
        &["Measure", "Published", "Here"],
        |run| {
            let figures = figures(&Lookup::new(run, study.name)).into_iter();
            figures
                .filter_map(|(measure, theirs, ours)| Some(vec![measure, theirs, ours?]))
                .collect()
        },
    ));
    tables.into_iter().flatten().map(Block::Table).collect()
}

/// One machine's results, seen from one study.
struct Lookup<'a> {
    results: &'a Results,
    own: Vec<Comparison<'a>>,
}

impl<'a> Lookup<'a> {
    fn new(results: &'a Results, study: &str) -> Self {
        let mut own = results.comparisons();
        own.retain(|each| each.place().study == study);
        Self { results, own }
    }

    fn all(&self, unit: Unit) -> impl Iterator<Item = &Comparison<'a>> {
        self.own.iter().filter(move |each| each.unit() == unit)
    }

    fn row(&self, unit: Unit, table: &str, label: &str, subject: &str) -> Option<&'a Row> {
        let here =
            |each: &&Comparison<'_>| each.place().table == table && each.place().label() == label;
        self.all(unit).find(here)?.row(subject)
    }

    fn time(&self, table: &str, label: &str, subject: &str) -> Option<f64> {
        Some(
            self.row(Unit::Nanoseconds, table, label, subject)?
                .spread
                .min,
        )
    }

    fn over(&self, table: &str, label: &str, subject: &str, other: &str) -> Option<f64> {
        Some(self.time(table, label, subject)? / self.time(table, label, other)?)
    }
}

fn beside(measure: &str, theirs: &str, ours: Option<String>) -> Beside {
    (measure.into(), theirs.into(), ours)
}

fn times(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

fn shown(row: &Row) -> String {
    row.unit.show(row.spread.min)
}

fn line(name: String, cells: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
    let cells = cells
        .into_iter()
        .map(|cell| cell.unwrap_or_else(|| "–".into()));
    std::iter::once(name).chain(cells).collect()
}

/// A line for `comparison`, with `cell` of each subject and the first.
fn against_first(
    comparison: &Comparison<'_>,
    subjects: [&str; 4],
    cell: fn(&Row, &Row) -> Option<String>,
) -> Vec<String> {
    let place = comparison.place();
    let cells = subjects.map(|subject| cell(comparison.row(subject)?, comparison.first()));
    line(format!("{}: {}", place.table, place.label()), cells)
}

fn fastest_libraries(study: &Lookup<'_>) -> Lines {
    let telling = study.all(Unit::Nanoseconds).filter(|each| {
        let place = each.place();
        let record = ["seal into, 64 B", "seal into, 16 KiB", "export, 32 B"];
        place.table.ends_with("capsulation") || record.contains(&place.label().as_str())
    });
    let answer = |each: &Comparison<'_>| {
        let mut libraries = each.rows[1..].to_vec();
        libraries.sort_by(|a, b| a.spread.min.total_cmp(&b.spread.min));
        let best = *libraries.first()?;
        let next = libraries
            .get(1)
            .and_then(|next| Some(format!("{}, {}", next.subject, times(ratio(next, best)?))));
        let cells = [
            Some(format!("{}, {}", best.subject, shown(best))),
            next,
            ratio(each.first(), best).map(times),
        ];
        Some(line(
            format!("{}: {}", each.place().table, each.place().label()),
            cells,
        ))
    };
    telling.filter_map(answer).collect()
}

fn beside_crypt_io(study: &Lookup<'_>) -> Vec<Beside> {
    let mut lines = Vec::new();
    for aead in ["AES-256-GCM", "ChaCha20-Poly1305"] {
        let time =
            |table: &str, label: &str| study.time(&format!("{table}, {aead}"), label, "Default");
        let rate = |time: f64| format!("{} GiB/s", three_digits(gib_per_second(1 << 20, time)));
        let allocating = time("Records", "seal, 1 MiB");
        let gain = allocating
            .zip(time("Records", "seal into, 1 MiB"))
            .map(|(a, b)| change(a / b));
        lines.extend([
            beside(
                &format!("{aead} record, 1 MiB"),
                "1.4 to 1.6 GiB/s",
                allocating.map(rate),
            ),
            beside(
                &format!("{aead} stream, 1 MiB"),
                "1.4 to 1.6 GiB/s",
                time("Streams", "write, 1 MiB").map(rate),
            ),
            beside(
                &format!("{aead}, gain from the caller's buffer"),
                "+38% to +55%",
                gain,
            ),
        ]);
    }
    lines
}

fn extra_instructions(study: &Lookup<'_>) -> Lines {
    let extra = |row: &Row, hand: &Row| {
        let count = row.spread.min - hand.spread.min;
        Some(format!("{count:+.0} ({})", change(ratio(row, hand)?)))
    };
    let subjects = ["Provider", "enum", "dyn", "dynamic::Suite"];
    let linked = study
        .all(Unit::Instructions)
        .filter(|each| each.place().table.ends_with("thin LTO"));
    linked
        .map(|each| against_first(each, subjects, extra))
        .collect()
}

fn beside_dropping_providers(study: &Lookup<'_>) -> Vec<Beside> {
    let saving = |subject, other| {
        let table = "RustCrypto, ChaCha20-Poly1305, thin LTO";
        study
            .over(table, "export, 32 B", subject, other)
            .map(change)
    };
    let peers = Lookup::new(study.results, "peers");
    let between_peers = peers.over("Export", "export, 32 B", "hpke-ng", "hpke-rs (RustCrypto)");
    vec![
        beside(
            "Export time, hpke-ng against hpke-rs",
            "-72% to -76%",
            between_peers.map(change),
        ),
        beside(
            "Export time, by hand against Provider",
            "–",
            saving("by hand", "Provider"),
        ),
        beside(
            "Export time, by hand against dyn",
            "–",
            saving("by hand", "dyn"),
        ),
    ]
}

fn beside_hpke_ng(study: &Lookup<'_>) -> Vec<Beside> {
    let round_trip = |other| {
        let table = "Single shot, X25519, ChaCha20-Poly1305";
        study
            .over(table, "round trip, 1 KiB", "hpke-ng", other)
            .map(change)
    };
    let mut ratios = Vec::new();
    for each in study.all(Unit::Nanoseconds) {
        let against = |other| ratio(each.row("hpke-ng")?, each.row(other)?);
        ratios.extend(
            ["hpke", "hpke-rs (RustCrypto)"]
                .into_iter()
                .filter_map(against),
        );
    }
    let wins = ratios.iter().filter(|&&ratio| ratio < 0.97).count();
    let losses = ratios.iter().filter(|&&ratio| ratio > 1.03).count();
    let score = format!("{wins}, {}, {losses}", ratios.len() - wins - losses);
    vec![
        beside(
            "hpke-ng's wins, ties and losses against hpke and hpke-rs",
            "103, 19, 4",
            (!ratios.is_empty()).then_some(score),
        ),
        beside(
            "Round trip time, hpke-ng against hpke",
            "-30%",
            round_trip("hpke"),
        ),
        beside(
            "Round trip time, hpke-ng against hpke-rs",
            "-30%",
            round_trip("hpke-rs (RustCrypto)"),
        ),
    ]
}

fn time_ratio(row: &Row, first: &Row) -> Option<String> {
    ratio(row, first).map(times)
}

fn exchanges(study: &Lookup<'_>) -> Lines {
    let whole = study
        .all(Unit::Nanoseconds)
        .filter(|each| each.place().case == "all four steps");
    let subjects = ["ML-KEM-512", "ML-KEM-768", "X-Wing", "RSA-2048"];
    whole
        .map(|each| against_first(each, subjects, time_ratio))
        .collect()
}

fn beside_pq_hpke(study: &Lookup<'_>) -> Vec<Beside> {
    let over = |size: &str, subject, other| {
        study.over(
            "Exchange, AES-256-GCM",
            &format!("all four steps, {size}"),
            subject,
            other,
        )
    };
    vec![
        beside(
            "Hybrid (here X-Wing) against X25519, 1 KB",
            "+52%",
            over("1 KB", "X-Wing", "X25519").map(change),
        ),
        beside(
            "The same, 1 MB",
            "+17%",
            over("1 MB", "X-Wing", "X25519").map(change),
        ),
        beside(
            "X25519 over ML-KEM-512 alone, 1 KB",
            "1.9×",
            over("1 KB", "X25519", "ML-KEM-512").map(times),
        ),
        beside(
            "That ratio at 1 MB",
            "1.03×",
            over("1 MB", "X25519", "ML-KEM-512").map(times),
        ),
    ]
}

fn schedules(study: &Lookup<'_>) -> Lines {
    let standard = study
        .all(Unit::Nanoseconds)
        .filter(|each| each.place().table == "Standard schedules");
    let subjects = ["SHAKE128", "SHAKE256", "TurboSHAKE128", "TurboSHAKE256"];
    standard
        .map(|each| against_first(each, subjects, time_ratio))
        .collect()
}

fn beside_sha3_study(study: &Lookup<'_>) -> Vec<Beside> {
    const RFC_MICROSECONDS: f64 = 13.02;
    let published = [
        ("RFC, SHA3-256", 10.62),
        ("label, SHAKE128", 4.40),
        ("label, TurboSHAKE128", 2.42),
        ("label, HKDF-SHA256*", 10.15),
        ("length, SHAKE128", 3.53),
        ("length, TurboSHAKE128", 1.90),
        ("length, HKDF-SHA256*", 8.71),
    ];
    let figure = |(variant, microseconds): (&str, f64)| {
        let ours = study.over(
            "Experimental schedules",
            "alone, long inputs",
            variant,
            "RFC, SHA-256",
        );
        beside(
            variant,
            &times(microseconds / RFC_MICROSECONDS),
            ours.map(times),
        )
    };
    published.map(figure).into()
}

fn wrapping_costs(study: &Lookup<'_>) -> Lines {
    let timed = || study.all(Unit::Nanoseconds);
    let mut lines = Lines::new();
    for (table, case) in distinct(timed().map(|each| (&each.place().table, &each.place().case))) {
        for library in ["AWS-LC", "RustCrypto", "ring"] {
            let cells = [64, 1 << 10, 64 << 10, 1 << 20].map(|bytes| {
                let label = format!("{case}, {}", Size::Bytes(bytes));
                study
                    .over(table, &label, library, &format!("{library}, direct"))
                    .map(times)
            });
            if cells.iter().any(Option::is_some) {
                lines.push(line(format!("{case}, {library}"), cells));
            }
        }
    }
    lines
}

fn beside_hpcrypt(study: &Lookup<'_>) -> Vec<Beside> {
    let three = |table: &str, labels: [&str; 3], subject: &str| {
        let times =
            labels.map(|label| Some(three_digits(study.time(table, label, subject)? / 1000.0)));
        Some(times.into_iter().collect::<Option<Vec<_>>>()?.join(" / ") + " µs")
    };
    let steps = ["generate", "encap", "decap"];
    let gains = steps
        .into_iter()
        .filter_map(|step| study.over("ML-KEM-768", step, "libcrux, portable", "libcrux"));
    vec![
        beside(
            "ML-KEM-768 generate / encap / decap",
            "21.2 / 29.1 / 30.5 µs",
            three("ML-KEM-768", steps, "Default"),
        ),
        beside(
            "ML-KEM-768, portable over vector code",
            "1.9×",
            median(gains).map(times),
        ),
        beside(
            "ML-DSA-65 generate / sign / verify",
            "38.7 / 74.4 / 40.9 µs",
            three(
                "For reference: ML-DSA",
                ["generate", "sign", "verify"],
                "ML-DSA-65",
            ),
        ),
    ]
}

fn programs(study: &Lookup<'_>) -> Lines {
    let sizes = study
        .all(Unit::Bytes)
        .filter(|each| each.place().table == "Stripped program");
    let describe = |size: &&Row| {
        let other = |unit| {
            study
                .row(unit, &size.place.table, &size.place.label(), &size.subject)
                .map(shown)
        };
        line(
            size.subject.clone(),
            [Unit::Bytes, Unit::Crates, Unit::Nanoseconds].map(other),
        )
    };
    sizes.flat_map(|each| &each.rows).map(describe).collect()
}

fn beside_hpke_ng_sizes(study: &Lookup<'_>) -> Vec<Beside> {
    let inline = |label| {
        let size = |subject| {
            study
                .row(Unit::Bytes, "Inline size", label, subject)
                .map(shown)
        };
        Some(format!(
            "{}; hpke-kit on RustCrypto {}",
            size("hpke-ng")?,
            size("RustCrypto")?
        ))
    };
    let program = study.row(
        Unit::Bytes,
        "Stripped program",
        "X25519, ChaCha20-Poly1305",
        "hpke-ng",
    );
    vec![
        beside(
            "ChaCha20-Poly1305 context, without its heap",
            "88 B",
            inline("ChaCha20-Poly1305 context"),
        ),
        beside(
            "AES-128-GCM context, without its heap",
            "792 B",
            inline("AES-128-GCM context"),
        ),
        beside("Stripped program", "392 KB", program.map(shown)),
    ]
}
