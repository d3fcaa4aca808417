//! Figures that others published, each beside the nearest of ours.

use super::Beside;
use super::lookup::{Lookup, shown, times};
use crate::Unit;
use crate::format::{change, three_digits};
use crate::grid::{median, ratio};
use crate::standing::tally;
use crate::summary::gib_per_second;

fn beside(measure: &str, theirs: &str, ours: Option<String>) -> Beside {
    (measure.into(), theirs.into(), ours)
}

pub(super) fn beside_crypt_io(study: &Lookup<'_>) -> Vec<Beside> {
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

pub(super) fn beside_dropping_providers(study: &Lookup<'_>) -> Vec<Beside> {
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

pub(super) fn beside_hpke_ng(study: &Lookup<'_>) -> Vec<Beside> {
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
    let score = tally(&ratios).map(|count| count.to_string()).join(", ");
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

pub(super) fn beside_pq_hpke(study: &Lookup<'_>) -> Vec<Beside> {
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

pub(super) fn beside_sha3_study(study: &Lookup<'_>) -> Vec<Beside> {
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

pub(super) fn beside_hpcrypt(study: &Lookup<'_>) -> Vec<Beside> {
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

pub(super) fn beside_hpke_ng_sizes(study: &Lookup<'_>) -> Vec<Beside> {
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
