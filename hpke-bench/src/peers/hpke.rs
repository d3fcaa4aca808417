//! The `hpke` crate, with the thread's generator, which is faster than its default.

use anyhow::Result;
use hpke::aead::{Aead, AeadTag, AesGcm128, AesGcm256, ChaCha20Poly1305};
use hpke::inout::InOutBuf;
use hpke::kdf::{HkdfSha256, HkdfSha384, HkdfSha512, Kdf};
use hpke::kem::{self, Kem};
use hpke::{Deserializable, OpModeR, OpModeS, PskBundle, Serializable};

use crate::contender::{Contender, call};
use crate::fixture::{AAD, EXPORT_CONTEXT, Fixture, INFO, PSK, PSK_ID, TAG};
use crate::task::{Buffer, Ids, Mode, Op};
use crate::workload::Call;

pub(super) fn contender() -> Contender {
    let suites = [
        suite::<kem::X25519HkdfSha256, HkdfSha256, AesGcm128>,
        suite::<kem::X25519HkdfSha256, HkdfSha256, AesGcm256>,
        suite::<kem::X25519HkdfSha256, HkdfSha256, ChaCha20Poly1305>,
        suite::<kem::DhP256HkdfSha256, HkdfSha256, AesGcm128>,
        suite::<kem::DhP384HkdfSha384, HkdfSha384, AesGcm128>,
        suite::<kem::DhP521HkdfSha512, HkdfSha512, AesGcm128>,
        suite::<kem::MlKem768, HkdfSha256, AesGcm128>,
        suite::<kem::MlKem1024, HkdfSha256, AesGcm128>,
        suite::<kem::XWing, HkdfSha256, AesGcm128>,
        suite::<kem::MlKem768P256, HkdfSha256, AesGcm128>,
        suite::<kem::MlKem1024P384, HkdfSha256, AesGcm128>,
    ];
    suites
        .into_iter()
        .fold(Contender::new("hpke"), |peer, add| add(peer))
}

fn suite<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>(peer: Contender) -> Contender {
    let ids = Ids {
        kem: K::KEM_ID,
        kdf: F::KDF_ID,
        aead: A::AEAD_ID,
    };
    peer.with(Some(ids), adapt::<K, F, A>)
}

fn adapt<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>(
    fixture: &Fixture,
) -> Result<Option<Call>> {
    let key = K::PrivateKey::from_bytes(&fixture.recipient.private)?;
    let public = K::PublicKey::from_bytes(&fixture.recipient.public)?;
    let sender_key = K::PrivateKey::from_bytes(&fixture.sender.private)?;
    let sender_public = K::PublicKey::from_bytes(&fixture.sender.public)?;
    let (enc, parse) = (fixture.enc.clone(), K::EncappedKey::from_bytes);
    let psk = PskBundle::new(PSK, PSK_ID)?;
    let pair = |(private, public): &mut (K::PrivateKey, K::PublicKey)| {
        Ok([&private.to_bytes()[..], &public.to_bytes()].concat())
    };
    let mut rng = rand::rng();
    let mut buffer = vec![0; fixture.task.length];
    match fixture.task.op {
        Op::Generate => call(move |_, out| out.prove(&mut K::gen_keypair_with_rng(&mut rng), pair)),
        Op::Derive => call(move |seed, out| out.prove(&mut K::derive_keypair(seed), pair)),
        Op::Encap => call(move |_, out| {
            let (secret, enc) = K::encap_with_rng(&public, None, &mut rng)?;
            out.put(enc.to_bytes());
            out.put(&secret.0);
            Ok(())
        }),
        Op::Decap => call(move |_, out| {
            out.put(&K::decap(&key, None, &parse(&enc)?)?.0);
            Ok(())
        }),
        Op::Sender(mode) => {
            let mode = match mode {
                Mode::Base => OpModeS::Base,
                Mode::Psk => OpModeS::Psk(psk),
                Mode::Auth => OpModeS::Auth((sender_key, sender_public)),
                Mode::AuthPsk => OpModeS::AuthPsk((sender_key, sender_public), psk),
            };
            call(move |message, out| {
                let (enc, mut sender) =
                    hpke::setup_sender_with_rng::<A, F, K>(&mode, &public, INFO, &mut rng)?;
                out.put(enc.to_bytes());
                out.prove(&mut sender, |sender| Ok(sender.seal(message, AAD)?))
            })
        }
        Op::Receiver(mode) => {
            let mode = match mode {
                Mode::Base => OpModeR::Base,
                Mode::Psk => OpModeR::Psk(psk),
                Mode::Auth => OpModeR::Auth(sender_public),
                Mode::AuthPsk => OpModeR::AuthPsk(sender_public, psk),
            };
            call(move |sealed, out| {
                let mut receiver =
                    hpke::setup_receiver::<A, F, K>(&mode, &key, &parse(&enc)?, INFO)?;
                out.prove(&mut receiver, |receiver| Ok(receiver.open(sealed, AAD)?))
            })
        }
        Op::Seal => call(move |message, out| {
            let (enc, sealed) = hpke::single_shot_seal_with_rng::<A, F, K>(
                &OpModeS::Base,
                &public,
                INFO,
                message,
                AAD,
                &mut rng,
            )?;
            out.put(enc.to_bytes());
            out.put(sealed);
            Ok(())
        }),
        Op::Open => call(move |sealed, out| {
            out.put(hpke::single_shot_open::<A, F, K>(
                &OpModeR::Base,
                &key,
                &parse(&enc)?,
                INFO,
                sealed,
                AAD,
            )?);
            Ok(())
        }),
        Op::RoundTrip => call(move |message, out| {
            let (enc, sealed) = hpke::single_shot_seal_with_rng::<A, F, K>(
                &OpModeS::Base,
                &public,
                INFO,
                message,
                AAD,
                &mut rng,
            )?;
            let enc = parse(&enc.to_bytes())?;
            out.put(hpke::single_shot_open::<A, F, K>(
                &OpModeR::Base,
                &key,
                &enc,
                INFO,
                &sealed,
                AAD,
            )?);
            Ok(())
        }),
        Op::SealRecord(place) => {
            let (enc, mut sender) =
                hpke::setup_sender_with_rng::<A, F, K>(&OpModeS::Base, &public, INFO, &mut rng)?;
            let enc = enc.to_bytes();
            call(move |message, out| {
                out.put(&enc);
                let mut text = match place {
                    Buffer::Allocated => {
                        return Ok(sender.seal(message, AAD).map(|sealed| out.put(sealed))?);
                    }
                    Buffer::Callers => InOutBuf::new(message, &mut buffer)?,
                    Buffer::InPlace => message.into(),
                };
                let tag = sender.seal_inout_detached(text.reborrow(), AAD)?;
                out.put(text.get_out());
                out.put(tag.to_bytes());
                Ok(())
            })
        }
        Op::OpenRecord(place) => {
            let mut receiver =
                hpke::setup_receiver::<A, F, K>(&OpModeR::Base, &key, &parse(&enc)?, INFO)?;
            call(move |sealed, out| {
                if place == Buffer::Allocated {
                    return Ok(receiver.open(sealed, AAD).map(|plain| out.put(plain))?);
                }
                let (body, tag) = sealed.split_at_mut(sealed.len() - TAG);
                let mut text = match place {
                    Buffer::InPlace => body.into(),
                    _ => InOutBuf::new(body, &mut buffer)?,
                };
                receiver.open_inout_detached(text.reborrow(), AAD, &AeadTag::from_bytes(tag)?)?;
                out.put(text.get_out());
                Ok(())
            })
        }
        Op::Export => {
            let receiver =
                hpke::setup_receiver::<A, F, K>(&OpModeR::Base, &key, &parse(&enc)?, INFO)?;
            call(move |secret, out| {
                Ok(receiver
                    .export(EXPORT_CONTEXT, secret)
                    .map(|()| out.put(secret))?)
            })
        }
        _ => Ok(None),
    }
}
