//! Each study's question, the answer that the results give, and published figures to set beside it.
//!
//! Every word of an answer that depends on a measurement is computed.

mod answers;
mod fastest;
mod lookup;
mod losses;
mod published;

use super::Block;
use super::machines::paragraphs;
use crate::summary::{self, per_machine};
use crate::{Results, Table};
pub(super) use fastest::{plot, readme};
use lookup::Lookup;
pub(super) use losses::kinds as kinds_of_loss;

pub(super) struct Study {
    pub(super) name: &'static str,
    pub(super) question: &'static str,
    /// The answer. A sentence is left out when its rows were not measured.
    sentences: &'static [fn(&Lookup<'_>) -> Option<String>],
    /// The headings of the table that bears the answer out, and its lines.
    evidence: (&'static [&'static str], fn(&Lookup<'_>) -> Lines),
    published: Option<Published>,
}

type Lines = Vec<Vec<String>>;
/// The source of published figures, and lines of measure, theirs and ours.
type Published = (&'static str, fn(&Lookup<'_>) -> Vec<Beside>);
type Beside = (String, String, Option<String>);

pub(super) const TARGETS: Study = Study {
    name: "targets",
    question: "How fast is it beside the fastest other library?",
    sentences: &[fastest::one_message, fastest::cold_start],
    evidence: (&fastest::HEAD, fastest::lines),
    published: None,
};

pub(super) const STUDIES: [Study; 8] = [
    TARGETS,
    Study {
        name: "peers",
        question: "Where does it lose?",
        sentences: &[losses::counts, losses::worst],
        evidence: (&losses::HEAD, losses::lines),
        published: Some(("hpke-ng, on Apple M-series", published::beside_hpke_ng)),
    },
    Study {
        name: "pq-cost",
        question: "What does post-quantum cost?",
        sentences: &[answers::x_wing_beside_x25519, answers::x_wing_here],
        evidence: (
            &["Time over the fastest X25519 elsewhere", "Seal", "Open"],
            answers::x_wing_variants,
        ),
        published: Some((
            "Anastasova, Kampanakis and Massimo, \"PQ-HPKE\", with Kyber-512",
            published::beside_pq_hpke,
        )),
    },
    Study {
        name: "providers",
        question: "Which library for which algorithm?",
        sentences: &[answers::default_provider],
        evidence: (
            &["Library", "Is the fastest backend at"],
            answers::fastest_libraries,
        ),
        published: Some(("crypt-io 0.10, on Zen 5", published::beside_crypt_io)),
    },
    Study {
        name: "dispatch",
        question: "What does the abstraction cost?",
        sentences: &[answers::abstraction],
        evidence: (
            &[
                "Extra instructions over by hand",
                "Provider",
                "enum",
                "dyn",
                "dynamic::Suite",
            ],
            answers::extra_instructions,
        ),
        published: Some((
            "hpke-ng's announcement",
            published::beside_dropping_providers,
        )),
    },
    Study {
        name: "key-schedule",
        question: "Is a one-stage schedule worth it?",
        sentences: &[answers::best_schedule],
        evidence: (
            &[
                "Time over HKDF-SHA256",
                "SHAKE128",
                "SHAKE256",
                "TurboSHAKE128",
                "TurboSHAKE256",
            ],
            answers::schedules,
        ),
        published: Some((
            "\"Benchmarking HPKE with SHA-3\", on M1 Pro: time over the RFC's schedule",
            published::beside_sha3_study,
        )),
    },
    Study {
        name: "primitives",
        question: "Where does the time go?",
        sentences: &[answers::break_even, answers::wrapping_cost],
        evidence: (
            &["Time to seal", "64 B", "1 KiB", "64 KiB", "1 MiB"],
            answers::aead_times,
        ),
        published: Some(("HPCrypt, on Zen 4", published::beside_hpcrypt)),
    },
    Study {
        name: "footprint",
        question: "How much memory, code and build time does it take?",
        sentences: &[answers::program_sizes, answers::memory],
        evidence: (
            &["Program", "Stripped", "Crates", "Clean build"],
            answers::programs,
        ),
        published: Some(("hpke-ng", published::beside_hpke_ng_sizes)),
    },
];

impl Study {
    pub(super) fn answer(&self, machines: &[Results]) -> Vec<Block> {
        paragraphs(machines, |run| {
            let study = Lookup::new(run, self.name);
            let sentences = self.sentences.iter();
            sentences.filter_map(|sentence| sentence(&study)).collect()
        })
    }

    pub(super) fn evidence(&self, machines: &[Results]) -> Vec<Block> {
        let (head, lines) = self.evidence;
        let table = per_machine(machines, "", head, |run| {
            lines(&Lookup::new(run, self.name))
        });
        Vec::from_iter(table.map(without_empty_columns).map(Block::Table))
    }

    /// The tables that only the full report has.
    pub(super) fn appendix(&self, machines: &[Results]) -> Vec<Table> {
        let mut tables = match self.name {
            "peers" => vec![summary::score(machines), summary::losses(machines)],
            "targets" => vec![summary::targets(machines)],
            _ => Vec::new(),
        };
        if let Some((source, figures)) = self.published {
            let title = format!("Beside figures published for other hardware: {source}");
            let head = ["Measure", "Published", "Here"];
            tables.push(per_machine(machines, &title, &head, |run| {
                let figures = figures(&Lookup::new(run, self.name)).into_iter();
                figures
                    .filter_map(|(measure, theirs, ours)| Some(vec![measure, theirs, ours?]))
                    .collect()
            }));
        }
        tables.into_iter().flatten().collect()
    }
}

/// A CPU without AVX-512 has no masked rows, and an old run none with `simd`.
fn without_empty_columns(mut table: Table) -> Table {
    for column in (0..table.head.len()).rev() {
        if table.rows.iter().all(|line| line[column] == "–") {
            for line in table.rows.iter_mut().chain([&mut table.head]) {
                line.remove(column);
            }
        }
    }
    table
}
