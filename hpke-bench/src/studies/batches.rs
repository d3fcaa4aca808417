//! Batches on vector lanes and on two cores: rows of `providers`, and their targets.

use hpke_backend_simd::{Avx2, Path, Simd};
use hpke_bench_report::Size;
use hpke_kit::aead::Aes128Gcm;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{AwsLc, DefaultProvider, kem, provide};

use super::lineup::{self, Aes};
use super::rows::{KIB, target};
use crate::contender::Contender;
use crate::lab::{Comparison, Entry, mask};
use crate::task::{AES_128, Handover, ML_KEM_768, Many, Named, Op, P256, Task, X_WING, X25519};

/// Our lanes held to AVX2, beside the other paths in one process. The masked rows hold everything to it.
struct OnAvx2;
provide!(OnAvx2: Simd<DefaultProvider, Avx2> => kem::X25519, HkdfSha256, Aes128Gcm);

/// Sealing or opening: of many messages, and as a single call.
type Direction = (fn(Many) -> Op, Op);
const DIRECTIONS: [Direction; 2] = [(Op::SealMany, Op::Seal), (Op::OpenMany, Op::Open)];

pub(super) fn comparisons() -> Vec<Comparison> {
    let ours = lineup::ours();
    let (default, best) = (
        ours[0].clone().named("batch, default features"),
        ours[1].clone().named("batch"),
    );
    let avx2 = Contender::new("batch, AVX2").batches::<Aes<kem::X25519, OnAvx2>>();
    let has_ifma = Simd::<AwsLc>::batch_path() == Path::Avx512Ifma;
    let has_avx2 = Simd::<AwsLc, Avx2>::batch_path() == Path::Avx2;
    let has_two_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() >= 2);
    let mut all = Vec::new();

    let curves: [(Named, &[usize]); 4] = [
        (X25519, &[1, 2, 3, 4, 8, 16, 64, 256, 1024, 4096]),
        (X_WING, &[1, 4, 8, 64, 256]),
        (ML_KEM_768, &[1, 2, 4, 8, 64]),
        (P256, &[1, 2, 3, 4, 8, 64]),
    ];
    for (kem, counts) in curves {
        for (op, single) in DIRECTIONS {
            for &count in counts {
                let entry =
                    |contender: &Contender, how| entry(contender, kem, op(Many { count, how }));
                let mut entries = vec![
                    entry(&best, Handover::Batch),
                    entry(&best, Handover::OneByOne).named("one by one"),
                    entry(&default, Handover::Batch),
                ];
                entries.extend((has_ifma && has_avx2).then(|| entry(&avx2, Handover::Batch)));
                entries
                    .extend(has_two_cores.then(|| {
                        entry(&best, Handover::BatchOnTwoCores).named("batch, two cores")
                    }));
                all.push(
                    Comparison::new("providers", format!("Batches, {}", kem.1), single, entries)
                        .sized(Size::Batch(count)),
                );
            }
        }
    }

    #[cfg(feature = "peer-libraries")]
    for (path, present, contender, ratios) in [
        ("AVX-512 IFMA", has_ifma, &best, [0.17, 0.18]),
        ("AVX2", has_avx2, &avx2, [0.62, 0.62]),
    ] {
        // The `Batch` table has the masked rows.
        if mask::is_on() {
            break;
        }
        for ((op, single), ratio) in DIRECTIONS.into_iter().zip(ratios) {
            let ours = entry(
                contender,
                X25519,
                op(Many {
                    count: 64,
                    how: Handover::Batch,
                }),
            );
            let peers = crate::peers::rivals(Task::new(X25519, AES_128, single, KIB));
            let comparison = target(
                "Batch against peers",
                format!("{path} {single}"),
                ours,
                peers,
                ratio,
            )
            .sized(Size::Batch(64));
            all.push(comparison.unless(
                !present,
                format!("This CPU has no {path}, so its batch targets were not measured."),
            ));
        }
    }
    for (op, single) in DIRECTIONS {
        let entry = |count, how| entry(&best, X25519, op(Many { count, how }));
        // A vector's cost is fixed, so the sizes at risk are those that fill few of its lanes.
        for count in [1, 2, 3, 4, 9] {
            let rival = entry(count, Handover::OneByOne).named("one by one");
            all.push(
                target(
                    "Batch against one by one",
                    single,
                    entry(count, Handover::Batch),
                    [rival],
                    1.03,
                )
                .sized(Size::Batch(count)),
            );
        }
        let (two, one) = (
            entry(1024, Handover::BatchOnTwoCores),
            entry(1024, Handover::Batch).named("one core"),
        );
        let comparison =
            target("Two cores against one", single, two, [one], 1.0 / 1.8).sized(Size::Batch(1024));
        all.push(comparison.unless(
            !has_two_cores,
            "There is one core, so two were not measured.".into(),
        ));
    }
    all
}

fn entry(contender: &Contender, kem: Named, op: Op) -> Entry {
    contender.entry(Task::new(kem, AES_128, op, KIB))
}
