//! hpke-kit's runtime suites, on the default provider.

use anyhow::Result;
use hpke_kit::Psk;
use hpke_kit::dynamic::{Hpke, Suite};

use crate::case::{Case, Keys, Mode};
use crate::peer::{Context, Peer, context, filled};

pub(crate) struct Ours;

impl Peer for Ours {
    fn name(&self) -> &str {
        "hpke-kit"
    }

    fn supports(&self, _: Suite, _: Mode) -> Result<bool> {
        Ok(true)
    }

    fn derive(&self, suite: Suite, ikm: &[u8]) -> Result<Option<Keys>> {
        Keys::derive(suite, ikm).map(Some)
    }

    fn sender(&self, case: &Case) -> Result<(Vec<u8>, Context<'_>)> {
        let (hpke, recipient) = (hpke(case)?, case.suite.public_key(&case.recipient.public)?);
        let (enc, sender) = if case.mode.has_auth() {
            hpke.auth_sender(&recipient, &case.suite.private_key(&case.sender.private)?)?
        } else {
            hpke.sender(&recipient)?
        };
        let sender = context(
            sender,
            |sender, aad, text| Ok(sender.seal(aad, text)?),
            |sender, label, len| filled(len, |out| sender.export(label, out)),
        );
        Ok((enc.to_vec(), sender))
    }

    fn receiver(&self, case: &Case, enc: &[u8]) -> Result<Context<'_>> {
        let (hpke, key) = (
            hpke(case)?,
            case.suite.private_key(&case.recipient.private)?,
        );
        let receiver = if case.mode.has_auth() {
            hpke.auth_receiver(&key, enc, &case.suite.public_key(&case.sender.public)?)?
        } else {
            hpke.receiver(&key, enc)?
        };
        Ok(context(
            receiver,
            |receiver, aad, text| Ok(receiver.open(aad, text)?),
            |receiver, label, len| filled(len, |out| receiver.export(label, out)),
        ))
    }
}

fn hpke(case: &Case) -> Result<Hpke> {
    let hpke = case.suite.with_info(&case.info)?;
    if case.mode.has_psk() {
        return Ok(hpke.with_psk(Psk::new(&case.psk, &case.psk_id)?)?);
    }
    Ok(hpke)
}
