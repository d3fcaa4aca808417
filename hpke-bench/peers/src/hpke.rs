//! The `hpke` crate, with the thread's generator, which is faster than its default.

use anyhow::{Result, bail};
use hpke::aead::{self, Aead, AeadCtxR, AeadCtxS, AeadTag};
use hpke::inout::InOutBuf;
use hpke::kdf::{self, Kdf};
use hpke::kem::{self, Kem};
use hpke::{Deserializable, OpModeR, OpModeS, PskBundle, Serializable};

use crate::party::{Latest, Parsed, Typed};
use crate::{Buffer, Case, Ids, Mode, Output, Party, Peer, Refusal, Request, Verb};

const NAME: &str = "hpke";
const TAG: usize = 16;

/// The suites that the studies time.
#[cfg(feature = "timed")]
pub fn timed() -> Peer {
    use aead::{AesGcm128, AesGcm256, ChaCha20Poly1305};
    use kdf::{HkdfSha256, HkdfSha384, HkdfSha512};
    let suites = vec![
        suite::<kem::X25519HkdfSha256, HkdfSha256, AesGcm128, true>(),
        suite::<kem::X25519HkdfSha256, HkdfSha256, AesGcm256, true>(),
        suite::<kem::X25519HkdfSha256, HkdfSha256, ChaCha20Poly1305, true>(),
        suite::<kem::DhP256HkdfSha256, HkdfSha256, AesGcm128, true>(),
        suite::<kem::DhP384HkdfSha384, HkdfSha384, AesGcm128, true>(),
        suite::<kem::DhP521HkdfSha512, HkdfSha512, AesGcm128, true>(),
        suite::<kem::MlKem768, HkdfSha256, AesGcm128, true>(),
        suite::<kem::MlKem1024, HkdfSha256, AesGcm128, true>(),
        suite::<kem::XWing, HkdfSha256, AesGcm128, true>(),
        suite::<kem::MlKem768P256, HkdfSha256, AesGcm128, true>(),
        suite::<kem::MlKem1024P384, HkdfSha256, AesGcm128, true>(),
    ];
    Peer::typed(NAME, suites)
}

/// Every suite that it has, with derivation, set-up, allocating records and export.
#[cfg(feature = "every-suite")]
pub fn every_suite() -> Peer {
    fn kdfs<K: Kem + 'static>() -> Vec<Typed> {
        let suites = [
            aeads::<K, kdf::HkdfSha256>(),
            aeads::<K, kdf::HkdfSha384>(),
            aeads::<K, kdf::HkdfSha512>(),
            aeads::<K, kdf::KdfShake128>(),
            aeads::<K, kdf::KdfShake256>(),
            aeads::<K, kdf::KdfTurboShake128>(),
            aeads::<K, kdf::KdfTurboShake256>(),
        ];
        suites.concat()
    }
    fn aeads<K: Kem + 'static, F: Kdf + 'static>() -> [Typed; 4] {
        [
            suite::<K, F, aead::AesGcm128, false>(),
            suite::<K, F, aead::AesGcm256, false>(),
            suite::<K, F, aead::ChaCha20Poly1305, false>(),
            suite::<K, F, aead::ExportOnlyAead, false>(),
        ]
    }
    let suites = [
        kdfs::<kem::X25519HkdfSha256>(),
        kdfs::<kem::DhP256HkdfSha256>(),
        kdfs::<kem::DhP384HkdfSha384>(),
        kdfs::<kem::DhP521HkdfSha512>(),
        kdfs::<kem::MlKem768>(),
        kdfs::<kem::MlKem1024>(),
        kdfs::<kem::XWing>(),
        kdfs::<kem::MlKem768P256>(),
        kdfs::<kem::MlKem1024P384>(),
    ];
    Peer::typed(NAME, suites.concat())
}

/// Without `TIMED`, the calls that only the studies make are not compiled.
fn suite<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static, const TIMED: bool>() -> Typed {
    let ids = Ids {
        kem: K::KEM_ID,
        kdf: F::KDF_ID,
        aead: A::AEAD_ID,
    };
    (ids, |case| {
        let (mut keys, mut latest) = (KemParty::<K>::new(case), Latest::Nothing);
        Party::new(move |request, out| {
            answer::<K, F, A, TIMED>(&mut keys, &mut latest, request, out)
        })
    })
}

fn answer<K: Kem, F: Kdf, A: Aead, const TIMED: bool>(
    party: &mut KemParty<K>,
    latest: &mut Latest<AeadCtxS<A, F, K>, AeadCtxR<A, F, K>>,
    request: Request<'_>,
    out: &mut Output,
) -> Result<()> {
    let Request {
        enc,
        aad,
        from_bytes,
        ..
    } = request;
    let (rng, parse) = (&mut rand::rng(), K::EncappedKey::from_bytes);
    match request.verb {
        Verb::Generate | Verb::Derive | Verb::Encap | Verb::Decap => party.answer(request, out),
        Verb::Sender => request.each(|_| {
            let (mode, key, info) = party.sending()?;
            let (enc, sender) = hpke::setup_sender_with_rng(&mode, key, info, rng)?;
            *latest = Latest::Sender(sender);
            out.put(enc.to_bytes());
            Ok(())
        }),
        Verb::Receiver => request.each(|_| {
            let (mode, key, info) = party.receiving()?;
            *latest = Latest::Receiver(hpke::setup_receiver(&mode, key, &parse(enc)?, info)?);
            Ok(())
        }),
        Verb::SealRecord(Buffer::Allocated) => {
            let sender = latest.sender()?;
            request.each(|message| Ok(sender.seal(message, aad).map(|sealed| out.put(sealed))?))
        }
        Verb::OpenRecord(Buffer::Allocated) => {
            let receiver = latest.receiver()?;
            request.each(|sealed| Ok(receiver.open(sealed, aad).map(|plain| out.put(plain))?))
        }
        Verb::Export => request.each(|secret| {
            match latest {
                Latest::Sender(sender) => sender.export(aad, secret)?,
                _ => latest.receiver()?.export(aad, secret)?,
            }
            out.put(secret);
            Ok(())
        }),
        _ if const { !TIMED } => bail!(Refusal::NotOffered),
        Verb::Seal => request.each(|message| {
            let (key, info) = (party.public.get(from_bytes)?, &party.case.info);
            let (enc, sealed) = hpke::single_shot_seal_with_rng::<A, F, K>(
                &OpModeS::Base,
                key,
                info,
                message,
                aad,
                rng,
            )?;
            out.put(enc.to_bytes());
            out.put(sealed);
            Ok(())
        }),
        Verb::Open => request.each(|sealed| {
            let (key, info) = (party.private.get(from_bytes)?, &party.case.info);
            out.put(hpke::single_shot_open::<A, F, K>(
                &OpModeR::Base,
                key,
                &parse(enc)?,
                info,
                sealed,
                aad,
            )?);
            Ok(())
        }),
        Verb::SealRecord(buffer) => {
            let sender = latest.sender()?;
            party.room.resize(request.length(), 0);
            request.each(|message| {
                let mut text = match buffer {
                    Buffer::InPlace => message.into(),
                    _ => InOutBuf::new(message, &mut party.room)?,
                };
                let tag = sender.seal_inout_detached(text.reborrow(), aad)?;
                out.put(text.get_out());
                out.put(tag.to_bytes());
                Ok(())
            })
        }
        Verb::OpenRecord(buffer) => {
            let receiver = latest.receiver()?;
            party.room.resize(request.length() - TAG, 0);
            request.each(|sealed| {
                let (body, tag) = sealed.split_at_mut(sealed.len() - TAG);
                let mut text = match buffer {
                    Buffer::InPlace => body.into(),
                    _ => InOutBuf::new(body, &mut party.room)?,
                };
                receiver.open_inout_detached(text.reborrow(), aad, &AeadTag::from_bytes(tag)?)?;
                out.put(text.get_out());
                Ok(())
            })
        }
    }
}

/// The part of a party that all suites of one KEM share.
struct KemParty<K: Kem> {
    case: Case,
    private: Parsed<K::PrivateKey>,
    public: Parsed<K::PublicKey>,
    sender_private: Parsed<K::PrivateKey>,
    sender_public: Parsed<K::PublicKey>,
    room: Vec<u8>,
}

impl<K: Kem> KemParty<K> {
    fn new(case: Case) -> Self {
        fn parsed<T: Deserializable>(bytes: &[u8]) -> Parsed<T> {
            Parsed::new(bytes.to_vec(), |bytes| Ok(T::from_bytes(bytes)?))
        }
        Self {
            private: parsed(&case.recipient.private),
            public: parsed(&case.recipient.public),
            sender_private: parsed(&case.sender.private),
            sender_public: parsed(&case.sender.public),
            case,
            room: Vec::new(),
        }
    }

    fn answer(&mut self, request: Request<'_>, out: &mut Output) -> Result<()> {
        let (rng, enc) = (&mut rand::rng(), request.enc);
        let pair = |(private, public): &mut (K::PrivateKey, K::PublicKey)| {
            Ok([&private.to_bytes()[..], &public.to_bytes()].concat())
        };
        match request.verb {
            Verb::Generate => request.each(|_| out.prove(&mut K::gen_keypair_with_rng(rng), pair)),
            Verb::Derive => request.each(|seed| out.prove(&mut K::derive_keypair(seed), pair)),
            Verb::Encap => request.each(|_| {
                let (secret, enc) = K::encap_with_rng(self.public.get(false)?, None, rng)?;
                out.put(enc.to_bytes());
                out.put(&secret.0);
                Ok(())
            }),
            _ => request.each(|_| {
                let enc = K::EncappedKey::from_bytes(enc)?;
                out.put(&K::decap(self.private.get(false)?, None, &enc)?.0);
                Ok(())
            }),
        }
    }

    /// The mode, the recipient's key and `info`.
    #[inline]
    fn sending(&mut self) -> Result<(OpModeS<'_, K>, &K::PublicKey, &[u8])> {
        let psk = || PskBundle::new(&self.case.psk, &self.case.psk_id);
        let mut pair = || -> Result<_> {
            let private = self.sender_private.get(false)?.clone();
            Ok((private, self.sender_public.get(false)?.clone()))
        };
        let mode = match self.case.mode {
            Mode::Base => OpModeS::Base,
            Mode::Psk => OpModeS::Psk(psk()?),
            Mode::Auth => OpModeS::Auth(pair()?),
            Mode::AuthPsk => OpModeS::AuthPsk(pair()?, psk()?),
        };
        Ok((mode, self.public.get(false)?, &self.case.info))
    }

    #[inline]
    fn receiving(&mut self) -> Result<(OpModeR<'_, K>, &K::PrivateKey, &[u8])> {
        let psk = || PskBundle::new(&self.case.psk, &self.case.psk_id);
        let mode = match self.case.mode {
            Mode::Base => OpModeR::Base,
            Mode::Psk => OpModeR::Psk(psk()?),
            Mode::Auth => OpModeR::Auth(self.sender_public.get(false)?.clone()),
            Mode::AuthPsk => OpModeR::AuthPsk(self.sender_public.get(false)?.clone(), psk()?),
        };
        Ok((mode, self.private.get(false)?, &self.case.info))
    }
}
