//! The HPKE that rustls has for ECH, on aws-lc-rs. It has Base mode only, and no export.

use anyhow::Result;
use rustls::crypto::aws_lc_rs::hpke::ALL_SUPPORTED_SUITES;
use rustls::crypto::hpke::{EncapsulatedSecret, HpkePrivateKey, HpkePublicKey};

use crate::contender::{Contender, call};
use crate::fixture::{AAD, Fixture, INFO};
use crate::task::{Buffer, Ids, Mode, Op};
use crate::workload::Call;

pub(super) fn contender() -> Contender {
    Contender::new("rustls").with(None, adapt)
}

fn adapt(fixture: &Fixture) -> Result<Option<Call>> {
    let found = ALL_SUPPORTED_SUITES.iter().find(|hpke| {
        let suite = hpke.suite();
        let (kem, kdf, aead) = (
            suite.kem.into(),
            suite.sym.kdf_id.into(),
            suite.sym.aead_id.into(),
        );
        Ids { kem, kdf, aead } == fixture.task.ids
    });
    let Some(&hpke) = found else {
        return Ok(None);
    };
    let key = HpkePrivateKey::from(fixture.recipient.private.clone());
    let public = HpkePublicKey(fixture.recipient.public.clone());
    let enc = EncapsulatedSecret(fixture.enc.clone());
    match fixture.task.op {
        Op::Generate => call(move |_, out| {
            let (public, private) = hpke.generate_key_pair()?;
            out.put(private.secret_bytes());
            out.put(public.0);
            Ok(())
        }),
        Op::Sender(Mode::Base) => call(move |message, out| {
            let (enc, mut sender) = hpke.setup_sealer(INFO, &public)?;
            out.put(enc.0);
            out.prove(&mut sender, |sender| Ok(sender.seal(AAD, message)?))
        }),
        Op::Receiver(Mode::Base) => call(move |sealed, out| {
            let mut receiver = hpke.setup_opener(&enc, INFO, &key)?;
            out.prove(&mut receiver, |receiver| Ok(receiver.open(AAD, sealed)?))
        }),
        Op::Seal => call(move |message, out| {
            let (enc, sealed) = hpke.seal(INFO, AAD, message, &public)?;
            out.put(enc.0);
            out.put(sealed);
            Ok(())
        }),
        Op::Open => call(move |sealed, out| {
            out.put(hpke.open(&enc, INFO, AAD, sealed, &key)?);
            Ok(())
        }),
        Op::RoundTrip => call(move |message, out| {
            let (enc, sealed) = hpke.seal(INFO, AAD, message, &public)?;
            out.put(hpke.open(&enc, INFO, AAD, &sealed, &key)?);
            Ok(())
        }),
        Op::SealRecord(Buffer::Allocated) => {
            let (enc, mut sender) = hpke.setup_sealer(INFO, &public)?;
            call(move |message, out| {
                out.put(&enc.0);
                out.put(sender.seal(AAD, message)?);
                Ok(())
            })
        }
        Op::OpenRecord(Buffer::Allocated) => {
            let mut receiver = hpke.setup_opener(&enc, INFO, &key)?;
            call(move |sealed, out| {
                out.put(receiver.open(AAD, sealed)?);
                Ok(())
            })
        }
        _ => Ok(None),
    }
}
