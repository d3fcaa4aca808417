//! hpke-ng, with the thread's generator.

use anyhow::Result;
use hpke_ng::{
    Aes128Gcm, Aes256Gcm, AuthKem, ChaCha20Poly1305, DhKemX25519HkdfSha256, HkdfSha256, HkdfSha384,
    HkdfSha512, Hpke, Kdf, Kem, Psk, SealingAead,
};

use crate::contender::{Contender, call};
use crate::fixture::{AAD, EXPORT_CONTEXT, Fixture, INFO, PSK, PSK_ID};
use crate::task::{AES_128, Buffer, Ids, Mode, Op, X25519};
use crate::workload::Call;

pub(crate) fn contender() -> Contender {
    let suites = [
        suite::<DhKemX25519HkdfSha256, HkdfSha256, Aes128Gcm>,
        suite::<DhKemX25519HkdfSha256, HkdfSha256, Aes256Gcm>,
        suite::<DhKemX25519HkdfSha256, HkdfSha256, ChaCha20Poly1305>,
        suite::<hpke_ng::DhKemX448HkdfSha512, HkdfSha512, Aes128Gcm>,
        suite::<hpke_ng::DhKemP256HkdfSha256, HkdfSha256, Aes128Gcm>,
        suite::<hpke_ng::DhKemP384HkdfSha384, HkdfSha384, Aes128Gcm>,
        suite::<hpke_ng::DhKemP521HkdfSha512, HkdfSha512, Aes128Gcm>,
        suite::<hpke_ng::DhKemK256HkdfSha256, HkdfSha256, Aes128Gcm>,
        suite::<hpke_ng::MlKem768, HkdfSha256, Aes128Gcm>,
        suite::<hpke_ng::MlKem1024, HkdfSha256, Aes128Gcm>,
        suite::<hpke_ng::XWingDraft06, HkdfSha256, Aes128Gcm>,
    ];
    let auth = adapt_auth::<DhKemX25519HkdfSha256, HkdfSha256, Aes128Gcm>;
    let peer = Contender::new("hpke-ng").with(Some(Ids::of(X25519, AES_128)), auth);
    suites.into_iter().fold(peer, |peer, add| add(peer))
}

fn suite<K: Kem + 'static, F: Kdf + 'static, A: SealingAead + 'static>(
    peer: Contender,
) -> Contender {
    peer.with(
        Some(Ids {
            kem: K::ID,
            kdf: F::ID,
            aead: A::ID,
        }),
        adapt::<K, F, A>,
    )
}

fn adapt<K: Kem + 'static, F: Kdf + 'static, A: SealingAead + 'static>(
    fixture: &Fixture,
) -> Result<Option<Call>> {
    let key = K::sk_from_bytes(&fixture.recipient.private)?;
    let public = K::pk_from_bytes(&fixture.recipient.public)?;
    let (enc, parse) = (fixture.enc.clone(), K::enc_from_bytes);
    let pair = |(private, public): &mut (K::PrivateKey, K::PublicKey)| {
        Ok([&K::sk_to_bytes(private), public.as_ref()].concat())
    };
    let mut rng = rand::rng();
    match fixture.task.op {
        Op::Generate => call(move |_, out| out.prove(&mut K::generate(&mut rng)?, pair)),
        Op::Derive => call(move |seed, out| out.prove(&mut K::derive_key_pair(seed)?, pair)),
        Op::Encap => call(move |_, out| {
            let (secret, enc) = K::encap(&mut rng, &public)?;
            out.put(enc);
            out.put(secret);
            Ok(())
        }),
        Op::Decap => call(move |_, out| {
            out.put(K::decap(&parse(&enc)?, &key)?);
            Ok(())
        }),
        Op::Sender(mode @ (Mode::Base | Mode::Psk)) => call(move |message, out| {
            let (enc, mut sender) = match mode {
                Mode::Base => Hpke::<K, F, A>::setup_sender_base(&mut rng, &public, INFO)?,
                _ => Hpke::<K, F, A>::setup_sender_psk(
                    &mut rng,
                    &public,
                    INFO,
                    Psk::new(PSK, PSK_ID)?,
                )?,
            };
            out.put(enc);
            out.prove(&mut sender, |sender| Ok(sender.seal(AAD, message)?))
        }),
        Op::Receiver(mode @ (Mode::Base | Mode::Psk)) => call(move |sealed, out| {
            let enc = parse(&enc)?;
            let mut receiver = match mode {
                Mode::Base => Hpke::<K, F, A>::setup_receiver_base(&enc, &key, INFO)?,
                _ => Hpke::<K, F, A>::setup_receiver_psk(&enc, &key, INFO, Psk::new(PSK, PSK_ID)?)?,
            };
            out.prove(&mut receiver, |receiver| Ok(receiver.open(AAD, sealed)?))
        }),
        Op::Seal => call(move |message, out| {
            let (enc, sealed) = Hpke::<K, F, A>::seal_base(&mut rng, &public, INFO, AAD, message)?;
            out.put(enc);
            out.put(sealed);
            Ok(())
        }),
        Op::Open => call(move |sealed, out| {
            out.put(Hpke::<K, F, A>::open_base(
                &parse(&enc)?,
                &key,
                INFO,
                AAD,
                sealed,
            )?);
            Ok(())
        }),
        Op::RoundTrip => call(move |message, out| {
            let (enc, sealed) = Hpke::<K, F, A>::seal_base(&mut rng, &public, INFO, AAD, message)?;
            out.put(Hpke::<K, F, A>::open_base(
                &parse(enc.as_ref())?,
                &key,
                INFO,
                AAD,
                &sealed,
            )?);
            Ok(())
        }),
        Op::SealRecord(Buffer::Allocated) => {
            let (enc, mut sender) = Hpke::<K, F, A>::setup_sender_base(&mut rng, &public, INFO)?;
            call(move |message, out| {
                out.put(&enc);
                out.put(sender.seal(AAD, message)?);
                Ok(())
            })
        }
        Op::OpenRecord(Buffer::Allocated) => {
            let mut receiver = Hpke::<K, F, A>::setup_receiver_base(&parse(&enc)?, &key, INFO)?;
            call(move |sealed, out| Ok(receiver.open(AAD, sealed).map(|plain| out.put(plain))?))
        }
        Op::Export => {
            let receiver = Hpke::<K, F, A>::setup_receiver_base(&parse(&enc)?, &key, INFO)?;
            call(move |room, out| {
                Ok(receiver
                    .export(EXPORT_CONTEXT, room.len())
                    .map(|secret| out.put(secret))?)
            })
        }
        _ => Ok(None),
    }
}

fn adapt_auth<K: AuthKem + 'static, F: Kdf + 'static, A: SealingAead + 'static>(
    fixture: &Fixture,
) -> Result<Option<Call>> {
    let key = K::sk_from_bytes(&fixture.recipient.private)?;
    let public = K::pk_from_bytes(&fixture.recipient.public)?;
    let sender_key = K::sk_from_bytes(&fixture.sender.private)?;
    let sender_public = K::pk_from_bytes(&fixture.sender.public)?;
    let (enc, mut rng) = (fixture.enc.clone(), rand::rng());
    match fixture.task.op {
        Op::Sender(mode) if mode.has_auth() => call(move |message, out| {
            let (enc, mut sender) = match mode {
                Mode::Auth => {
                    Hpke::<K, F, A>::setup_sender_auth(&mut rng, &public, INFO, &sender_key)?
                }
                _ => Hpke::<K, F, A>::setup_sender_auth_psk(
                    &mut rng,
                    &public,
                    INFO,
                    Psk::new(PSK, PSK_ID)?,
                    &sender_key,
                )?,
            };
            out.put(enc);
            out.prove(&mut sender, |sender| Ok(sender.seal(AAD, message)?))
        }),
        Op::Receiver(mode) if mode.has_auth() => call(move |sealed, out| {
            let enc = K::enc_from_bytes(&enc)?;
            let mut receiver = match mode {
                Mode::Auth => {
                    Hpke::<K, F, A>::setup_receiver_auth(&enc, &key, INFO, &sender_public)?
                }
                _ => Hpke::<K, F, A>::setup_receiver_auth_psk(
                    &enc,
                    &key,
                    INFO,
                    Psk::new(PSK, PSK_ID)?,
                    &sender_public,
                )?,
            };
            out.prove(&mut receiver, |receiver| Ok(receiver.open(AAD, sealed)?))
        }),
        _ => Ok(None),
    }
}
