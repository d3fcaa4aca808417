//! The cases that both ends of an exchange agree on.

use anyhow::{Context, Result};
use hpke_bench_peers::{Case, Ids, Keys, Mode, Party, Peer, Refusal, Verb};
use hpke_kit::dynamic::Suite;

/// `serial` varies the keys and the lengths. Those stay within OpenSSL's limits, the tightest.
pub(crate) fn case(suite: Suite, mode: Mode, serial: usize) -> Result<Case> {
    Ok(Case {
        ids: Ids {
            kem: suite.kem_id(),
            kdf: suite.kdf_id(),
            aead: suite.aead_id(),
        },
        mode,
        info: pattern(serial, [20, 0, 1, 255, 1000][serial % 5]),
        psk: pattern(serial + 1, [32, 33, 64][serial % 3]),
        psk_id: format!("key {serial}").into_bytes(),
        recipient: derive(suite, format!("recipient {serial:056}").as_bytes())?,
        sender: derive(suite, format!("sender {serial:059}").as_bytes())?,
    })
}

pub(crate) fn suite(case: &Case) -> Result<Suite> {
    Ok(Suite::from_ids(case.ids.kem, case.ids.kdf, case.ids.aead)?)
}

pub(crate) fn derive(suite: Suite, ikm: &[u8]) -> Result<Keys> {
    let key = suite.derive_key(ikm)?;
    Ok(Keys {
        private: key.to_bytes().to_vec(),
        public: key.public_key().as_ref().to_vec(),
    })
}

/// `len` bytes that differ from their neighbours, and from those of another `seed`.
pub(crate) fn pattern(seed: usize, len: usize) -> Vec<u8> {
    (0..len).map(|at| (seed + 7 * at) as u8).collect()
}

/// `enc`, and a party that seals.
pub(crate) fn sender(peer: &Peer, case: &Case) -> Result<(Vec<u8>, Party)> {
    let mut party = party(peer, case)?;
    Ok((party.ask(Verb::Sender, &[], &[], &[])?, party))
}

/// A party that opens.
pub(crate) fn receiver(peer: &Peer, case: &Case, enc: &[u8]) -> Result<Party> {
    let mut party = party(peer, case)?;
    party.ask(Verb::Receiver, enc, &[], &[]).map(|_| party)
}

/// The peer's `DeriveKeyPair`, if it offers that.
pub(crate) fn derived_by(peer: &Peer, case: &Case, ikm: &[u8]) -> Result<Option<Keys>> {
    let mut private = match party(peer, case)?.ask(Verb::Derive, &[], &[], ikm) {
        Err(error) if error.is::<Refusal>() => return Ok(None),
        other => other?,
    };
    let split = private.len().checked_sub(case.recipient.public.len());
    let public = private.split_off(split.context("the derived keys are too short")?);
    Ok(Some(Keys { private, public }))
}

fn party(peer: &Peer, case: &Case) -> Result<Party> {
    peer.party(case).context("the peer lacks this suite")
}
