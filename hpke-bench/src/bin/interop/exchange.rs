//! The checks between hpke-kit and one peer.

use anyhow::{Context, Result, ensure};
use hpke_kit::dynamic::Suite;

use crate::case::{Case, Keys, pattern};
use crate::peer::Peer;
use crate::peers::Ours;

/// The lengths of each message's aad and plaintext.
const MESSAGES: [(usize, usize); 4] = [(0, 1), (13, 0), (1, 16), (70, 1000)];
/// The lengths of each export's context and output. The last takes several blocks of any KDF.
const EXPORTS: [(usize, usize); 3] = [(0, 32), (5, 1), (64, 300)];

pub(crate) fn both_ways(peer: &dyn Peer, case: &Case) -> Result<()> {
    one_way(&Ours, case, peer, case).context("to the peer")?;
    one_way(peer, case, &Ours, case).context("from the peer")
}

/// Shows that these checks can fail: ends that disagree on `info` must not understand each other.
pub(crate) fn control(peer: &dyn Peer, case: &Case) -> Result<()> {
    let other = Case {
        info: b"another info".to_vec(),
        ..case.clone()
    };
    ensure!(
        one_way(&Ours, case, peer, &other).is_err() && one_way(peer, case, &Ours, &other).is_err(),
        "an exchange passed with the wrong info"
    );
    Ok(())
}

/// The peer derives our public key from one `ikm`, and we can import its private key.
pub(crate) fn derivation(peer: &dyn Peer, suite: Suite) -> Result<()> {
    let ikm = pattern(1, 66);
    if let Some(theirs) = peer.derive(suite, &ikm)? {
        ensure!(
            theirs.public == Keys::derive(suite, &ikm)?.public,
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

fn one_way(from: &dyn Peer, sending: &Case, to: &dyn Peer, receiving: &Case) -> Result<()> {
    let (enc, mut sender) = from.sender(sending).context("sender set-up")?;
    let mut receiver = to.receiver(receiving, &enc).context("receiver set-up")?;

    let seals = !sending.suite.aead().is_export_only();
    let empty_works = from.takes_empty_plaintext() && to.takes_empty_plaintext();
    for (aad_len, len) in MESSAGES
        .into_iter()
        .filter(|&(_, len)| seals && (len > 0 || empty_works))
    {
        let (aad, plaintext) = (pattern(2, aad_len), pattern(3, len));
        let ciphertext = sender.next(&aad, &plaintext).context("seal")?;
        let opened = receiver.next(&aad, &ciphertext).context("open")?;
        ensure!(opened == plaintext, "a message of {len} bytes changed");
    }
    for (context_len, len) in EXPORTS {
        let context = pattern(4, context_len);
        let sent = sender
            .export(&context, len)
            .context("the sender's export")?;
        let received = receiver
            .export(&context, len)
            .context("the receiver's export")?;
        ensure!(
            sent.len() == len && sent == received,
            "an export of {len} bytes differs"
        );
    }
    Ok(())
}
