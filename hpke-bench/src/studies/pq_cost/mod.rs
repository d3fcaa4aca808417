//! What does post-quantum cost?

mod rsa;

use anyhow::Result;
use hpke_kit::aead::{Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{Suite, kem};

use crate::contender::Contender;
use crate::fixture::{Fixture, TAG};
use crate::lab::{Comparison, Entry, Figure, Measure};
use crate::task::{
    AES_256, Buffer, CHACHA, ML_KEM_512, ML_KEM_768, Mode, Named, Op, Task, X_WING, X25519,
};

const STUDY: &str = "pq-cost";
const KEMS: [Named; 4] = [X25519, ML_KEM_512, ML_KEM_768, X_WING];
const LENGTHS: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];

type Aes<K> = Suite<K, HkdfSha256, Aes256Gcm>;
type ChaCha<K> = Suite<K, HkdfSha256, ChaCha20Poly1305>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let ours = Contender::new("any KEM")
        .suite::<Aes<kem::X25519>>()
        .suite::<ChaCha<kem::X25519>>()
        .single_shots::<Aes<kem::MlKem512>>()
        .single_shots::<ChaCha<kem::MlKem512>>()
        .single_shots::<Aes<kem::MlKem768>>()
        .single_shots::<ChaCha<kem::MlKem768>>()
        .single_shots::<Aes<kem::XWing>>()
        .single_shots::<ChaCha<kem::XWing>>();
    let each_kem = |aead, op, length| -> Vec<Entry> {
        let hpke = KEMS.map(|kem| ours.entry(Task::new(kem, aead, op, length)).named(kem.1));
        hpke.into_iter()
            .chain(rsa::entries(aead, op, length))
            .collect()
    };
    let mut all = Vec::new();
    for (case, op) in [
        ("sender", Op::Sender(Mode::Base)),
        ("receiver", Op::Receiver(Mode::Base)),
    ] {
        all.push(Comparison::new(
            STUDY,
            "Set-up",
            case,
            each_kem(AES_256, op, 64),
        ));
    }
    for aead in [AES_256, CHACHA] {
        for length in LENGTHS {
            // Once a context exists, the KEM makes no difference.
            for op in [
                Op::SealRecord(Buffer::Allocated),
                Op::OpenRecord(Buffer::Allocated),
            ] {
                let entry = ours.entry(Task::new(X25519, aead, op, length));
                all.push(
                    Comparison::new(STUDY, format!("Seal and open, {}", aead.1), op, [entry])
                        .bytes(length),
                );
            }
            let entries = each_kem(aead, Op::RoundTrip, length);
            all.push(
                Comparison::new(
                    STUDY,
                    format!("Exchange, {}", aead.1),
                    "all four steps",
                    entries,
                )
                .bytes(length),
            );
        }
    }
    let mut all: Vec<_> = all
        .into_iter()
        .map(|each| each.by(Measure::TimeAndCycles))
        .collect();
    #[cfg(feature = "peer-libraries")]
    all.extend(beside_x25519_elsewhere());
    all.push(Comparison::figures(
        STUDY,
        "On the wire",
        "public key",
        |_| on_the_wire(|key, _| key),
    ));
    all.push(Comparison::figures(
        STUDY,
        "On the wire",
        "added to a message",
        |_| on_the_wire(|_, enc| enc + TAG),
    ));
    all
}

/// Our X-Wing against the peers' plain X25519, with AES-128-GCM, which all of them have.
#[cfg(feature = "peer-libraries")]
fn beside_x25519_elsewhere() -> [Comparison; 2] {
    use super::lineup;
    use super::rows::KIB;
    use crate::task::{AES_128, Handover, Many};

    let ours = lineup::ours();
    let many = Many {
        count: 64,
        how: Handover::Batch,
    };
    let seals = [
        (Op::Seal, ""),
        (Op::SealPrepared, ", prepared"),
        (Op::SealMany(many), ", batch of 64"),
    ];
    let opens = [(Op::Open, ""), (Op::OpenMany(many), ", batch of 64")];
    [&seals[..], &opens].map(|ways| {
        let (plain, _) = ways[0];
        let task = |kem, op| Task::new(kem, AES_128, op, KIB);
        let mut entries = vec![ours[0].entry(task(X_WING, plain)).named("X-Wing")];
        if let Some(simd) = ours.get(1) {
            let each = ways.iter().map(|(op, way)| {
                simd.entry(task(X_WING, *op))
                    .named(format!("X-Wing, simd{way}"))
            });
            entries.extend(each);
        }
        entries.extend(crate::peers::rivals(task(X25519, plain)));
        Comparison::new(STUDY, "Beside X25519 elsewhere", plain, entries)
            .bytes(KIB)
            .by(Measure::Time { runs: 5 })
    })
}

/// `pick` of the lengths of each scheme's public key and `enc`.
fn on_the_wire(pick: fn(usize, usize) -> usize) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for kem in KEMS {
        let fixture = Fixture::new(Task::new(kem, AES_256, Op::Seal, 0))?;
        figures.push(Figure::bytes(
            kem.1,
            pick(fixture.recipient.public.len(), fixture.enc.len()),
        ));
    }
    // An RSA key counts as its modulus, and a wrapped key is as long.
    figures.extend(
        rsa::SIZES
            .iter()
            .map(|size| Figure::bytes(size.name, pick(size.bytes(), size.bytes()))),
    );
    Ok(figures)
}
