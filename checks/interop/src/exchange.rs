//! The checks between hpke-kit and one peer.

use anyhow::{Context, Result, ensure};
use hpke_bench_peers::{Buffer, Case, Peer, Verb, foreign};

use crate::case::{self, pattern};
use crate::ours::ours;

/// The lengths of each message's aad and plaintext.
const MESSAGES: [(usize, usize); 4] = [(0, 1), (13, 0), (1, 16), (70, 1000)];
/// The lengths of each export's context and output. The last takes several blocks of any KDF.
const EXPORTS: [(usize, usize); 3] = [(0, 32), (5, 1), (64, 300)];

pub(crate) fn both_ways(peer: &Peer, case: &Case) -> Result<()> {
    one_way(&ours(), case, peer, case).context("to the peer")?;
    one_way(peer, case, &ours(), case).context("from the peer")
}

/// Shows that these checks can fail: ends that disagree on `info` must not understand each other.
pub(crate) fn control(peer: &Peer, case: &Case) -> Result<()> {
    let other = Case {
        info: b"another info".to_vec(),
        ..case.clone()
    };
    ensure!(
        one_way(&ours(), case, peer, &other).is_err()
            && one_way(peer, case, &ours(), &other).is_err(),
        "an exchange passed with the wrong info"
    );
    Ok(())
}

/// The peer derives our public key from one `ikm`, and we can import its private key.
pub(crate) fn derivation(peer: &Peer, case: &Case, ikm_len: usize) -> Result<()> {
    let (suite, ikm) = (case::suite(case)?, pattern(1, ikm_len));
    // CIRCL follows the X-Wing draft, which hashes the seed without draft-ietf-hpke-pq's label.
    if peer.name == foreign::CIRCL.name && case.ids.kem == 0x647a {
        return Ok(());
    }
    if let Some(theirs) = case::derived_by(peer, case, &ikm)? {
        ensure!(
            theirs.public == case::derive(suite, &ikm)?.public,
            "DeriveKeyPair gave another key"
        );
        let imported = suite.private_key(&theirs.private)?;
        ensure!(
            imported.public_key().as_ref() == theirs.public,
            "its private key imports as another"
        );
    }
    Ok(())
}

fn one_way(from: &Peer, sending: &Case, to: &Peer, receiving: &Case) -> Result<()> {
    let (enc, mut sender) = case::sender(from, sending).context("sender set-up")?;
    let mut receiver = case::receiver(to, receiving, &enc).context("receiver set-up")?;

    let seals = !case::suite(sending)?.aead().is_export_only();
    // `OSSL_HPKE_seal` refuses an empty plaintext.
    let empty_works = ![from.name, to.name].contains(&foreign::OPENSSL.name);
    for (aad_len, len) in MESSAGES
        .into_iter()
        .filter(|&(_, len)| seals && (len > 0 || empty_works))
    {
        let (aad, plaintext) = (pattern(2, aad_len), pattern(3, len));
        let ciphertext = sender
            .ask(Verb::SealRecord(Buffer::Allocated), &[], &aad, &plaintext)
            .context("seal")?;
        let opened = receiver
            .ask(Verb::OpenRecord(Buffer::Allocated), &[], &aad, &ciphertext)
            .context("open")?;
        ensure!(opened == plaintext, "a message of {len} bytes changed");
    }
    for (context_len, len) in EXPORTS {
        let context = pattern(4, context_len);
        let sent = sender
            .ask(Verb::Export, &[], &context, &vec![0; len])
            .context("the sender's export")?;
        let received = receiver
            .ask(Verb::Export, &[], &context, &vec![0; len])
            .context("the receiver's export")?;
        ensure!(
            sent.len() == len && sent == received,
            "an export of {len} bytes differs"
        );
    }
    Ok(())
}
