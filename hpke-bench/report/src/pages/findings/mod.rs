//! Each study's question, the answer that the results give, and published figures to set beside it.

mod answers;
mod lookup;
mod published;

use super::Block;
use crate::Results;
use crate::summary::{self, per_machine};
use lookup::Lookup;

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
            answers::fastest_libraries,
        ),
        published: ("crypt-io 0.10, on Zen 5", published::beside_crypt_io),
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
            answers::extra_instructions,
        ),
        published: (
            "hpke-ng's announcement",
            published::beside_dropping_providers,
        ),
    },
    Study {
        name: "peers",
        question: "How does the default provider compare with other HPKE libraries, like against \
                   like? Ratios in the first two tables are our time over theirs.",
        highlights: &["Single shot of each KEM"],
        answer: (&[], |_| Vec::new()),
        published: ("hpke-ng, on Apple M-series", published::beside_hpke_ng),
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
            answers::exchanges,
        ),
        published: (
            "Anastasova, Kampanakis and Massimo, \"PQ-HPKE\", with Kyber-512",
            published::beside_pq_hpke,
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
            answers::schedules,
        ),
        published: (
            "\"Benchmarking HPKE with SHA-3\", on M1 Pro: time over the RFC's schedule",
            published::beside_sha3_study,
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
            answers::wrapping_costs,
        ),
        published: ("HPCrypt, on Zen 4", published::beside_hpcrypt),
    },
    Study {
        name: "footprint",
        question: "How much memory, code and build time does it take?",
        highlights: &["Stripped program"],
        answer: (
            &["Program", "Stripped", "Crates", "Clean build"],
            answers::programs,
        ),
        published: ("hpke-ng", published::beside_hpke_ng_sizes),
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
