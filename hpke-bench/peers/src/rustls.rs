//! The HPKE that rustls has for ECH, on aws-lc-rs. It has Base mode only, and no export.
//! Its keys are bytes, which it parses in every call.

use anyhow::bail;
use rustls::crypto::aws_lc_rs::hpke::ALL_SUPPORTED_SUITES;
use rustls::crypto::hpke::{EncapsulatedSecret, HpkePrivateKey, HpkePublicKey};

use crate::party::Latest;
use crate::{Buffer, Case, Ids, Mode, Party, Peer, Refusal, Verb};

/// Every suite that it has.
pub fn timed() -> Peer {
    Peer::new("rustls", party)
}

fn party(case: &Case) -> Option<Party> {
    let &hpke = ALL_SUPPORTED_SUITES.iter().find(|hpke| {
        let suite = hpke.suite();
        let (kem, kdf, aead) = (
            suite.kem.into(),
            suite.sym.kdf_id.into(),
            suite.sym.aead_id.into(),
        );
        Ids { kem, kdf, aead } == case.ids && case.mode == Mode::Base
    })?;
    let Case {
        info, recipient, ..
    } = case.clone();
    let (private, public) = (
        HpkePrivateKey::from(recipient.private),
        HpkePublicKey(recipient.public),
    );
    let (mut enc, mut latest) = (EncapsulatedSecret(Vec::new()), Latest::Nothing);
    Some(Party::new(move |request, out| {
        let aad = request.aad;
        request.enc.clone_into(&mut enc.0);
        match request.verb {
            Verb::Generate => request.each(|_| {
                let (public, private) = hpke.generate_key_pair()?;
                out.put(private.secret_bytes());
                out.put(public.0);
                Ok(())
            }),
            Verb::Sender => request.each(|_| {
                let (enc, sender) = hpke.setup_sealer(&info, &public)?;
                latest = Latest::Sender(sender);
                out.put(enc.0);
                Ok(())
            }),
            Verb::Receiver => request.each(|_| {
                latest = Latest::Receiver(hpke.setup_opener(&enc, &info, &private)?);
                Ok(())
            }),
            Verb::Seal => request.each(|message| {
                let (enc, sealed) = hpke.seal(&info, aad, message, &public)?;
                out.put(enc.0);
                out.put(sealed);
                Ok(())
            }),
            Verb::Open => request.each(|sealed| {
                out.put(hpke.open(&enc, &info, aad, sealed, &private)?);
                Ok(())
            }),
            Verb::SealRecord(Buffer::Allocated) => {
                let sender = latest.sender()?;
                request
                    .each(|message| Ok(sender.seal(aad, message).map(|sealed| out.put(sealed))?))
            }
            Verb::OpenRecord(Buffer::Allocated) => {
                let receiver = latest.receiver()?;
                request.each(|sealed| Ok(receiver.open(aad, sealed).map(|plain| out.put(plain))?))
            }
            _ => bail!(Refusal::NotOffered),
        }
    }))
}
