//! The first exchange of a new process: it generates a key, imports it, seals and opens.
//!
//! Loading the program and the peer's library is not timed.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use hpke_bench_peers::{Keys, Peer, Verb};
use hpke_bench_report::{Role, Unit};
use hpke_kit::{CipherSuite, DefaultProvider, kem};

use super::lineup::{self, Aes};
use super::rows::KIB;
use crate::fixture::{AAD, INFO, TAG};
use crate::lab::{Comparison, Figure, Measure};
use crate::peers;
use crate::task::{AES_128, Ids, Mode, Named, Op, P256, Task, X_WING, X25519};
use crate::workload::{pattern, same};

/// Each with the length of its private key.
const KEMS: [(Named, usize); 3] = [(X25519, 32), (P256, 32), (X_WING, 32)];
const WARM_CALLS: usize = 20;

/// Takes the message, and returns it as opened.
type Exchange = fn(&[u8]) -> Result<Vec<u8>>;

/// An exchange for each of `KEMS`.
const OURS: &[(&str, [Exchange; 3])] = &[
    (
        lineup::DEFAULT_FEATURES,
        [
            ours::<Aes<kem::X25519, DefaultProvider>>,
            ours::<Aes<kem::P256, DefaultProvider>>,
            ours::<Aes<kem::XWing, DefaultProvider>>,
        ],
    ),
    #[cfg(feature = "simd")]
    (
        lineup::WITH_SIMD,
        [
            ours::<Aes<kem::X25519, lineup::WithSimd>>,
            ours::<Aes<kem::P256, lineup::WithSimd>>,
            ours::<Aes<kem::XWing, lineup::WithSimd>>,
        ],
    ),
];

pub(super) fn comparisons() -> Vec<Comparison> {
    let mut all = Vec::new();
    for (kem, _) in KEMS {
        for (column, when) in ["first", "warm"].into_iter().enumerate() {
            let comparison =
                Comparison::new("peers", "Cold start", format!("{} {when}", kem.1), []);
            let measure = Measure::Processes(Box::new(move || sample(kem, column)));
            all.push(comparison.bytes(KIB).by(measure));
        }
    }
    all
}

/// Starts a process for each subject, and reads one column of what it prints.
fn sample(kem: Named, column: usize) -> Result<Vec<Figure>> {
    let case = peers::case(ids(kem), Mode::Base, Keys::default());
    let mut rivals = peers::all();
    rivals.retain(|rival| {
        rival
            .peer()
            .as_ref()
            .is_ok_and(|peer| peer.party(&case).is_some())
    });
    let ours = OURS.iter().map(|(name, _)| (*name, Role::Subject));
    let subjects = ours.chain(rivals.iter().map(|rival| (rival.name, Role::Rival)));
    let time = |(subject, role)| {
        let mut child = Command::new(std::env::current_exe()?);
        let output = child
            .arg("--cold-start")
            .arg(format!("{}/{subject}", kem.1))
            .output()?;
        let [printed, errors] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        ensure!(
            output.status.success(),
            "`{subject}` failed: {}",
            errors.trim()
        );
        let value = printed
            .split_whitespace()
            .nth(column)
            .context("no time was printed")?;
        Ok(Figure {
            subject,
            role,
            unit: Unit::Nanoseconds,
            value: value.parse()?,
        })
    };
    subjects.map(time).collect()
}

/// The new process. Prints the nanoseconds of its first exchange, and of the fastest later one.
pub(super) fn child(which: &str) -> Result<()> {
    let (kem, subject) = which.split_once('/').context("expected KEM/SUBJECT")?;
    let index = KEMS.iter().position(|(own, _)| own.1 == kem);
    let index = index.with_context(|| format!("`{kem}` has no cold start"))?;
    if let Some((_, exchanges)) = OURS.iter().find(|(name, _)| *name == subject) {
        return print_times(&exchanges[index]);
    }
    let rival = peers::all().into_iter().find(|rival| rival.name == subject);
    let rival = rival.with_context(|| format!("no subject is called `{subject}`"))?;
    let peer = rival
        .peer()
        .as_ref()
        .ok()
        .context("the peer cannot be loaded")?;
    print_times(&|message| theirs(peer, KEMS[index], message))
}

fn print_times(exchange: &dyn Fn(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
    let message = pattern(KIB);
    let time = || {
        let start = Instant::now();
        let opened = exchange(&message)?;
        let time = start.elapsed().as_nanos();
        same(&opened, &message).map(|()| time)
    };
    let first = time()?;
    let warm =
        (0..WARM_CALLS).try_fold(u128::MAX, |least, _| time().map(|time| time.min(least)))?;
    println!("{first} {warm}");
    Ok(())
}

fn ours<S: CipherSuite>(message: &[u8]) -> Result<Vec<u8>> {
    let made = S::generate_key()?;
    let public = S::public_key(made.public_key().as_ref())?;
    let (enc, sealed) = S::with_info(INFO)?.seal(&public, AAD, message)?;
    let key = S::private_key(made.to_bytes().as_ref())?;
    Ok(S::with_info(INFO)?.open(&key, enc.as_ref(), AAD, &sealed)?)
}

fn theirs(peer: &Peer, (kem, private_length): (Named, usize), message: &[u8]) -> Result<Vec<u8>> {
    let party = |keys| {
        peer.party(&peers::case(ids(kem), Mode::Base, keys))
            .context("it lacks the suite")
    };
    let mut private = party(Keys::default())?.ask(Verb::Generate, &[], &[], &[])?;
    let public = private.split_off(private_length);
    let mut party = party(Keys { private, public })?;
    let both = party.ask(Verb::Seal, &[], AAD, message)?;
    let (enc, sealed) = both.split_at(both.len() - message.len() - TAG);
    party.ask(Verb::Open, enc, AAD, sealed)
}

fn ids(kem: Named) -> Ids {
    Task::new(kem, AES_128, Op::RoundTrip, KIB).ids
}
