//! The project's speed targets, each as a ratio to its rivals. `batches` has those for batches.

use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::{RustCrypto, Suite, kem};

use super::rows::{KIB, MIB, target};
use crate::contender::Contender;
use crate::lab::Comparison;
use crate::peers;
use crate::task::{AES_128, Buffer, CHACHA, Framing, ML_KEM_768, Op, P256, Task, X_WING, X25519};

type Aes<K, P = hpke_kit::DefaultProvider> = Suite<K, HkdfSha256, Aes128Gcm, P>;
type ChaCha<P = hpke_kit::DefaultProvider> = Suite<kem::X25519, HkdfSha256, ChaCha20Poly1305, P>;

pub(super) fn comparisons() -> Vec<Comparison> {
    let ours = Contender::new("hpke-kit")
        .suite::<Aes<kem::X25519>>()
        .suite::<ChaCha>()
        .single_shots::<Aes<kem::P256>>()
        .single_shots::<Aes<kem::MlKem768>>()
        .single_shots::<Aes<kem::XWing>>();
    let rustcrypto = Contender::new("hpke-kit")
        .single_shots::<Aes<kem::X25519, RustCrypto>>()
        .single_shots::<ChaCha<RustCrypto>>();
    let dynamic = Contender::new("dynamic").dynamic_by_ids();
    let (peers, hpke_ng) = (peers::all(), peers::hpke_ng::contender());
    let against_peers = |table, case: String, task: Task, ratio| {
        target(
            table,
            case,
            ours.entry(task),
            peers.iter().map(|peer| peer.entry(task)),
            ratio,
        )
        .bytes(task.length)
    };

    let mut all = Vec::new();
    for (kem, seal, open) in [
        (X25519, 1.0, 1.0),
        (P256, 1.0, 0.8),
        (ML_KEM_768, 0.95, 1.0),
        (X_WING, 0.55, 0.45),
    ] {
        for (op, ratio) in [(Op::Seal, seal), (Op::Open, open)] {
            all.push(against_peers(
                "Single shot",
                format!("{} {op}", kem.1),
                Task::new(kem, AES_128, op, KIB),
                ratio,
            ));
        }
    }
    for aead in [AES_128, CHACHA] {
        for (length, ratio) in [(16 * KIB, 1.03), (64, 1.1)] {
            let task = Task::new(X25519, aead, Op::SealRecord(Buffer::Callers), length);
            all.push(against_peers(
                "Record",
                format!("{} seal into", aead.1),
                task,
                ratio,
            ));
        }
    }
    all.push(against_peers(
        "Export",
        "HKDF-SHA256".into(),
        Task::new(X25519, AES_128, Op::Export, 32),
        1.03,
    ));
    for aead in [AES_128, CHACHA] {
        for op in [Op::Seal, Op::Open] {
            let (task, case) = (
                Task::new(X25519, aead, op, KIB),
                format!("X25519, {} {op}", aead.1),
            );
            all.push(
                target(
                    "RustCrypto alone",
                    case,
                    rustcrypto.entry(task),
                    [hpke_ng.entry(task)],
                    1.0,
                )
                .bytes(KIB),
            );
        }
    }
    for kem in [X25519, ML_KEM_768, X_WING] {
        for op in [Op::Seal, Op::Open] {
            let (task, case) = (Task::new(kem, AES_128, op, KIB), format!("{} {op}", kem.1));
            all.push(
                target(
                    "Runtime suite",
                    case,
                    dynamic.entry(task),
                    [ours.entry(task).named("typed")],
                    1.02,
                )
                .bytes(KIB),
            );
        }
    }
    for aead in [AES_128, CHACHA] {
        for op in [Op::Write, Op::Read] {
            let entry = |framing| ours.entry(Task::new(X25519, aead, op(framing), MIB));
            let (case, bare) = (
                format!("{} {}", aead.1, op(Framing::Stream)),
                entry(Framing::Records).named("bare records"),
            );
            all.push(target("Stream", &case, entry(Framing::Stream), [bare], 1.0 / 0.9).bytes(MIB));
            if op(Framing::Stream) == Op::Read(Framing::Stream) {
                let copied = entry(Framing::CopiedRecords).named("records from an io::Read");
                all.push(
                    target(
                        "Stream, with the copy on both sides",
                        case,
                        entry(Framing::Stream),
                        [copied],
                        1.0 / 0.9,
                    )
                    .bytes(MIB),
                );
            }
        }
    }
    all
}
