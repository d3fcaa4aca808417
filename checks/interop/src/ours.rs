//! hpke-kit's runtime suites on the default provider, in a peer's shape.

use anyhow::{Context, Result, bail};
use hpke_bench_peers::{Case, Party, Peer, Refusal, Request, Verb};
use hpke_kit::Psk;
use hpke_kit::dynamic::{Hpke, Receiver, Sender, Suite};

use crate::case;

pub(crate) fn ours() -> Peer {
    Peer::new("hpke-kit", |case| {
        let mut party = Ours {
            suite: case::suite(case).ok()?,
            case: case.clone(),
            sender: None,
            receiver: None,
        };
        Some(Party::new(move |request, out| {
            party.answer(request).map(|bytes| out.put(bytes))
        }))
    })
}

struct Ours {
    suite: Suite,
    case: Case,
    sender: Option<Sender>,
    receiver: Option<Receiver>,
}

impl Ours {
    fn answer(&mut self, request: Request<'_>) -> Result<Vec<u8>> {
        let Request { enc, aad, text, .. } = request;
        let (suite, case) = (self.suite, &self.case);
        Ok(match request.verb {
            Verb::Derive => {
                case::derive(suite, text).map(|keys| [keys.private, keys.public].concat())?
            }
            Verb::Sender => {
                let (hpke, recipient) = (self.hpke()?, suite.public_key(&case.recipient.public)?);
                let (enc, sender) = if case.mode.has_auth() {
                    hpke.auth_sender(&recipient, &suite.private_key(&case.sender.private)?)?
                } else {
                    hpke.sender(&recipient)?
                };
                (self.sender, self.receiver) = (Some(sender), None);
                enc.to_vec()
            }
            Verb::Receiver => {
                let (hpke, key) = (self.hpke()?, suite.private_key(&case.recipient.private)?);
                let receiver = if case.mode.has_auth() {
                    hpke.auth_receiver(&key, enc, &suite.public_key(&case.sender.public)?)?
                } else {
                    hpke.receiver(&key, enc)?
                };
                (self.sender, self.receiver) = (None, Some(receiver));
                Vec::new()
            }
            Verb::SealRecord(_) => self.sender.as_mut().context("no sender")?.seal(aad, text)?,
            Verb::OpenRecord(_) => self
                .receiver
                .as_mut()
                .context("no receiver")?
                .open(aad, text)?,
            Verb::Export => {
                match (&self.sender, &self.receiver) {
                    (Some(sender), _) => sender.export(aad, text)?,
                    (_, receiver) => receiver.as_ref().context("no context")?.export(aad, text)?,
                }
                text.to_vec()
            }
            _ => bail!(Refusal::NotOffered),
        })
    }

    fn hpke(&self) -> Result<Hpke> {
        let hpke = self.suite.with_info(&self.case.info)?;
        if self.case.mode.has_psk() {
            return Ok(hpke.with_psk(Psk::new(&self.case.psk, &self.case.psk_id)?)?);
        }
        Ok(hpke)
    }
}
