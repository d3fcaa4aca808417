//! Keeps the migration page true: its table of edge cases must be what the libraries do.

use std::fs;
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result, ensure};
use hpke_bench_peers::{Buffer, Case, Keys, Mode, Peer, Refusal, Verb};
use hpke_kit::dynamic::Suite;

use crate::case::{self, pattern};
use crate::ours::ours;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/migration.md");

const X25519: [u16; 3] = [0x0020, 1, 1];
const X25519_SHAKE: [u16; 3] = [0x0020, 0x0011, 1];
const X25519_EXPORT_ONLY: [u16; 3] = [0x0020, 1, 0xffff];
const P256: [u16; 3] = [0x0010, 1, 1];
const ML_KEM_768: [u16; 3] = [0x0041, 1, 1];
const X_WING: [u16; 3] = [0x647a, 1, 1];

/// A row's title, its suite and mode, and what it does with an otherwise sound case.
type Probe = (&'static str, [u16; 3], Mode, fn(&Peer, Case) -> Result<()>);

const PROBES: &[Probe] = &[
    ("A PSK of 16 bytes", X25519, Mode::Psk, |peer, case| {
        send(
            peer,
            Case {
                psk: pattern(0, 16),
                ..case
            },
        )
    }),
    (
        "The PSK mode with an empty PSK and id",
        X25519,
        Mode::Psk,
        |peer, case| {
            send(
                peer,
                Case {
                    psk: vec![],
                    psk_id: vec![],
                    ..case
                },
            )
        },
    ),
    ("Auth with X-Wing", X_WING, Mode::Auth, send),
    ("Auth with SHAKE256", X25519_SHAKE, Mode::Auth, send),
    (
        "Sealing with the export-only AEAD",
        X25519_EXPORT_ONLY,
        Mode::Base,
        send,
    ),
    (
        "65,535 bytes of `info` with SHAKE256",
        X25519_SHAKE,
        Mode::Base,
        |peer, case| {
            send(
                peer,
                Case {
                    info: pattern(0, 65_535),
                    ..case
                },
            )
        },
    ),
    (
        "65,536 bytes of `info` with SHAKE256",
        X25519_SHAKE,
        Mode::Base,
        |peer, case| {
            send(
                peer,
                Case {
                    info: pattern(0, 65_536),
                    ..case
                },
            )
        },
    ),
    (
        "65,536 bytes of `info` with HKDF",
        X25519,
        Mode::Base,
        |peer, case| {
            send(
                peer,
                Case {
                    info: pattern(0, 65_536),
                    ..case
                },
            )
        },
    ),
    (
        "An export of 8,161 bytes with HKDF-SHA256",
        X25519,
        Mode::Base,
        |peer, case| export(peer, &case, 8161),
    ),
    (
        "An export of 65,536 bytes with SHAKE256",
        X25519_SHAKE,
        Mode::Base,
        |peer, case| export(peer, &case, 65_536),
    ),
    (
        "A compressed P-256 public key",
        P256,
        Mode::Base,
        |peer, mut case| {
            let point = &mut case.recipient.public;
            point[0] = 2 + (point[64] & 1);
            point.truncate(33);
            send(peer, case)
        },
    ),
    (
        "A P-256 private key of 31 bytes",
        P256,
        Mode::Base,
        |peer, mut case| {
            let (enc, _) = case::sender(&ours(), &case)?;
            case.recipient.private.remove(0);
            case::receiver(peer, &case, &enc).map(drop)
        },
    ),
    (
        "An ML-KEM public key with a coefficient out of range",
        ML_KEM_768,
        Mode::Base,
        |peer, mut case| {
            case.recipient.public[..2].fill(0xff);
            send(peer, case)
        },
    ),
    (
        "An X25519 `enc` of zeros",
        X25519,
        Mode::Base,
        zero_x25519_share,
    ),
    (
        "An X-Wing `enc` whose X25519 part is zeros",
        X_WING,
        Mode::Base,
        zero_x25519_share,
    ),
];

/// Prints the table, and returns a failure for each row that the page lacks.
pub(crate) fn check(peers: &[&Peer]) -> Result<Vec<String>> {
    let row = |title: &str, cells: Vec<&str>| format!("| {title} | {} |", cells.join(" | "));
    let mut rows = vec![row("Input", peers.iter().map(|peer| peer.name).collect())];
    for &(title, [kem, kdf, aead], mode, probe) in PROBES {
        let case = case::case(Suite::from_ids(kem, kdf, aead)?, mode, 0)?;
        let outcomes = peers.iter().map(|peer| outcome(peer, &case, probe));
        rows.push(row(title, outcomes.collect::<Result<_>>()?));
    }
    let forms = peers.iter().map(|peer| x25519_form(peer));
    rows.push(row(
        "A derived X25519 private key is written",
        forms.collect::<Result<_>>()?,
    ));

    println!("\nEdge cases:\n\n{}", rows.join("\n"));
    let page = fs::read_to_string(PAGE).with_context(|| format!("cannot read {PAGE}"))?;
    rows.retain(|row| !page.contains(row));
    Ok(rows
        .iter()
        .map(|row| format!("docs/migration.md lacks the row {row}"))
        .collect())
}

fn outcome(peer: &Peer, case: &Case, probe: fn(&Peer, Case) -> Result<()>) -> Result<&'static str> {
    if peer.party(case).is_none() {
        return Ok("-");
    }
    // A panic is one of the answers, so its message is noise.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(|| probe(peer, case.clone())));
    panic::set_hook(hook);
    Ok(match result {
        Ok(Ok(())) => "accepted",
        Ok(Err(error)) if error.downcast_ref() == Some(&Refusal::DoesNotCompile) => {
            "does not compile"
        }
        Ok(Err(_)) => "error",
        Err(_) => "panic",
    })
}

fn send(peer: &Peer, case: Case) -> Result<()> {
    let (_, mut sender) = case::sender(peer, &case)?;
    sender
        .ask(Verb::SealRecord(Buffer::Allocated), &[], &[], b"hello")
        .map(drop)
}

fn export(peer: &Peer, case: &Case, len: usize) -> Result<()> {
    let (_, mut sender) = case::sender(peer, case)?;
    sender.ask(Verb::Export, &[], &[], &vec![0; len]).map(drop)
}

fn zero_x25519_share(peer: &Peer, case: Case) -> Result<()> {
    let (mut enc, _) = case::sender(&ours(), &case)?;
    *enc.last_chunk_mut().context("enc is too short")? = [0; 32];
    case::receiver(peer, &case, &enc).map(drop)
}

fn x25519_form(peer: &Peer) -> Result<&'static str> {
    let (suite, ikm) = (Suite::from_ids(0x0020, 1, 1)?, pattern(0, 32));
    let clamped = |keys: Keys| keys.private[0] & 7 == 0 && keys.private[31] >> 6 == 1;
    ensure!(
        !clamped(case::derive(suite, &ikm)?),
        "this ikm cannot tell the two forms apart"
    );
    let case = case::case(suite, Mode::Base, 0)?;
    Ok(match case::derived_by(peer, &case, &ikm)?.map(clamped) {
        Some(true) => "clamped",
        Some(false) => "unclamped",
        None => "-",
    })
}
