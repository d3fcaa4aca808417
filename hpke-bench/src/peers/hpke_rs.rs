//! hpke-rs on each of its providers. Its `Hpke` object, which seeds a generator, is made beforehand.

use anyhow::{Error, Result, anyhow};
use hpke_rs::{Hpke, HpkeError, HpkeKeyPair, HpkePrivateKey, HpkePublicKey};
use hpke_rs_crypto::types::{AeadAlgorithm, KdfAlgorithm, KemAlgorithm};
use hpke_rs_crypto::{HpkeCrypto, HpkeDefaultPrng};

use crate::contender::{Contender, call};
use crate::fixture::{AAD, EXPORT_CONTEXT, Fixture, INFO, PSK, PSK_ID};
use crate::task::{Buffer, Mode, Op};
use crate::workload::Call;

pub(super) fn contenders() -> [Contender; 2] {
    [
        Contender::new("hpke-rs (libcrux)").with(None, adapt::<hpke_rs::libcrux::HpkeLibcrux>),
        Contender::new("hpke-rs (RustCrypto)")
            .with(None, adapt::<hpke_rs::rustcrypto::HpkeRustCrypto>),
    ]
}

fn failure(error: impl Into<HpkeError>) -> Error {
    anyhow!("{:?}", error.into())
}

fn adapt<C: HpkeCrypto + HpkeDefaultPrng + 'static>(fixture: &Fixture) -> Result<Option<Call>> {
    let ids = fixture.task.ids;
    let kem = KemAlgorithm::try_from(ids.kem).map_err(failure)?;
    if C::supports_kem(kem).is_err() {
        return Ok(None);
    }
    let mode = fixture.mode();
    let mut hpke = Hpke::<C>::new(
        match mode {
            Mode::Base => hpke_rs::Mode::Base,
            Mode::Psk => hpke_rs::Mode::Psk,
            Mode::Auth => hpke_rs::Mode::Auth,
            Mode::AuthPsk => hpke_rs::Mode::AuthPsk,
        },
        kem,
        KdfAlgorithm::try_from(ids.kdf).map_err(failure)?,
        AeadAlgorithm::try_from(ids.aead).map_err(failure)?,
    );
    let key = HpkePrivateKey::new(fixture.recipient.private.clone());
    let public = HpkePublicKey::new(fixture.recipient.public.clone());
    let sender_key = mode
        .has_auth()
        .then(|| HpkePrivateKey::new(fixture.sender.private.clone()));
    let sender_public = mode
        .has_auth()
        .then(|| HpkePublicKey::new(fixture.sender.public.clone()));
    let (psk, psk_id) = mode.has_psk().then_some((PSK, PSK_ID)).unzip();
    let enc = fixture.enc.clone();
    let pair = |pair: &mut HpkeKeyPair| {
        Ok([pair.private_key().as_slice(), pair.public_key().as_slice()].concat())
    };
    match fixture.task.op {
        Op::Generate => {
            call(move |_, out| out.prove(&mut hpke.generate_key_pair().map_err(failure)?, pair))
        }
        Op::Derive => call(move |seed, out| {
            out.prove(&mut hpke.derive_key_pair(seed).map_err(failure)?, pair)
        }),
        Op::Sender(_) => call(move |message, out| {
            let (enc, mut sender) = hpke
                .setup_sender(&public, INFO, psk, psk_id, sender_key.as_ref())
                .map_err(failure)?;
            out.put(enc);
            out.prove(&mut sender, |sender| {
                sender.seal(AAD, message).map_err(failure)
            })
        }),
        Op::Receiver(_) => call(move |sealed, out| {
            let mut receiver = hpke
                .setup_receiver(&enc, &key, INFO, psk, psk_id, sender_public.as_ref())
                .map_err(failure)?;
            out.prove(&mut receiver, |receiver| {
                receiver.open(AAD, sealed).map_err(failure)
            })
        }),
        Op::Seal => call(move |message, out| {
            let (enc, sealed) = hpke
                .seal(&public, INFO, AAD, message, None, None, None)
                .map_err(failure)?;
            out.put(enc);
            out.put(sealed);
            Ok(())
        }),
        Op::Open => call(move |sealed, out| {
            out.put(
                hpke.open(&enc, &key, INFO, AAD, sealed, None, None, None)
                    .map_err(failure)?,
            );
            Ok(())
        }),
        Op::RoundTrip => call(move |message, out| {
            let (enc, sealed) = hpke
                .seal(&public, INFO, AAD, message, None, None, None)
                .map_err(failure)?;
            out.put(
                hpke.open(&enc, &key, INFO, AAD, &sealed, None, None, None)
                    .map_err(failure)?,
            );
            Ok(())
        }),
        Op::SealRecord(Buffer::Allocated) => {
            let (enc, mut sender) = hpke
                .setup_sender(&public, INFO, None, None, None)
                .map_err(failure)?;
            call(move |message, out| {
                out.put(&enc);
                out.put(sender.seal(AAD, message).map_err(failure)?);
                Ok(())
            })
        }
        Op::OpenRecord(Buffer::Allocated) => {
            let mut receiver = hpke
                .setup_receiver(&enc, &key, INFO, None, None, None)
                .map_err(failure)?;
            call(move |sealed, out| {
                out.put(receiver.open(AAD, sealed).map_err(failure)?);
                Ok(())
            })
        }
        Op::Export => {
            let receiver = hpke
                .setup_receiver(&enc, &key, INFO, None, None, None)
                .map_err(failure)?;
            call(move |room, out| {
                out.put(
                    receiver
                        .export(EXPORT_CONTEXT, room.len())
                        .map_err(failure)?,
                );
                Ok(())
            })
        }
        _ => Ok(None),
    }
}
