//! hpke-ng, with the thread's generator. Its Auth and sealing calls have bounds of their own, which
//! the two traits here hide.

use std::marker::PhantomData;

use anyhow::{Result, bail};
use hpke_ng::{
    self as ng, Aead, AuthKem, Hpke, Kdf, Kem, Psk, ReceiverContext, SealingAead, SenderContext,
};

use crate::party::{Latest, Parsed, Typed};
use crate::{Buffer, Case, Ids, Mode, Output, Party, Peer, Refusal, Request, Verb};

const NAME: &str = "hpke-ng";

/// The suites that the studies time.
#[cfg(feature = "timed")]
pub fn timed() -> Peer {
    use ng::{HkdfSha256, HkdfSha384, HkdfSha512};
    type X25519 = Able<ng::DhKemX25519HkdfSha256>;
    type Aes = Able<ng::Aes128Gcm>;
    let suites = vec![
        suite::<X25519, HkdfSha256, Aes, true>(),
        suite::<X25519, HkdfSha256, Able<ng::Aes256Gcm>, true>(),
        suite::<X25519, HkdfSha256, Able<ng::ChaCha20Poly1305>, true>(),
        suite::<Able<ng::DhKemX448HkdfSha512>, HkdfSha512, Aes, true>(),
        suite::<Able<ng::DhKemP256HkdfSha256>, HkdfSha256, Aes, true>(),
        suite::<Able<ng::DhKemP384HkdfSha384>, HkdfSha384, Aes, true>(),
        suite::<Able<ng::DhKemP521HkdfSha512>, HkdfSha512, Aes, true>(),
        suite::<Able<ng::DhKemK256HkdfSha256>, HkdfSha256, Aes, true>(),
        suite::<Unable<ng::MlKem768>, HkdfSha256, Aes, true>(),
        suite::<Unable<ng::MlKem1024>, HkdfSha256, Aes, true>(),
        suite::<Unable<ng::XWingDraft06>, HkdfSha256, Aes, true>(),
    ];
    Peer::typed(NAME, suites)
}

/// Every suite that it has, without single shots.
#[cfg(feature = "every-suite")]
pub fn every_suite() -> Peer {
    fn kdfs<K: Auth>() -> Vec<Typed> {
        let suites = [
            aeads::<K, ng::HkdfSha256>(),
            aeads::<K, ng::HkdfSha384>(),
            aeads::<K, ng::HkdfSha512>(),
        ];
        suites.concat()
    }
    fn aeads<K: Auth, F: Kdf + 'static>() -> [Typed; 4] {
        [
            suite::<K, F, Able<ng::Aes128Gcm>, false>(),
            suite::<K, F, Able<ng::Aes256Gcm>, false>(),
            suite::<K, F, Able<ng::ChaCha20Poly1305>, false>(),
            suite::<K, F, Unable<ng::ExportOnly>, false>(),
        ]
    }
    let suites = [
        kdfs::<Able<ng::DhKemX25519HkdfSha256>>(),
        kdfs::<Able<ng::DhKemX448HkdfSha512>>(),
        kdfs::<Able<ng::DhKemP256HkdfSha256>>(),
        kdfs::<Able<ng::DhKemP384HkdfSha384>>(),
        kdfs::<Able<ng::DhKemP521HkdfSha512>>(),
        kdfs::<Able<ng::DhKemK256HkdfSha256>>(),
        kdfs::<Unable<ng::MlKem768>>(),
        kdfs::<Unable<ng::MlKem1024>>(),
        kdfs::<Unable<ng::XWingDraft06>>(),
    ];
    Peer::typed(NAME, suites.concat())
}

/// Without `TIMED`, the calls that only the studies make are not compiled.
fn suite<K: Auth, F: Kdf + 'static, A: Messages, const TIMED: bool>() -> Typed {
    let ids = Ids {
        kem: K::Kem::ID,
        kdf: F::ID,
        aead: A::Aead::ID,
    };
    (ids, |case| {
        let (mut keys, mut latest) = (KemParty::new(case), Latest::Nothing);
        Party::new(move |request, out| {
            answer::<K, F, A, TIMED>(&mut keys, &mut latest, request, out)
        })
    })
}

type Contexts<K, F, A> = Latest<SenderContext<K, F, A>, ReceiverContext<K, F, A>>;

fn answer<K: Auth, F: Kdf, A: Messages, const TIMED: bool>(
    party: &mut KemParty<K::Kem>,
    latest: &mut Contexts<K::Kem, F, A::Aead>,
    request: Request<'_>,
    out: &mut Output,
) -> Result<()> {
    let Request { enc, aad, .. } = request;
    match request.verb {
        Verb::Generate | Verb::Derive | Verb::Encap | Verb::Decap => party.answer(request, out),
        Verb::Sender => request.each(|_| {
            let (rng, case, key) = (&mut rand::rng(), &party.case, party.public.get(false)?);
            let (enc, sender) = match case.mode {
                Mode::Base => Hpke::<K::Kem, F, A::Aead>::setup_sender_base(rng, key, &case.info)?,
                Mode::Psk => Hpke::setup_sender_psk(rng, key, &case.info, psk(case)?)?,
                _ => K::sender(case, key, party.sender_private.get(false)?)?,
            };
            *latest = Latest::Sender(sender);
            out.put(enc);
            Ok(())
        }),
        Verb::Receiver => request.each(|_| {
            let (case, key) = (&party.case, party.private.get(false)?);
            let enc = K::Kem::enc_from_bytes(enc)?;
            *latest = Latest::Receiver(match case.mode {
                Mode::Base => {
                    Hpke::<K::Kem, F, A::Aead>::setup_receiver_base(&enc, key, &case.info)?
                }
                Mode::Psk => Hpke::setup_receiver_psk(&enc, key, &case.info, psk(case)?)?,
                _ => K::receiver(case, &enc, key, party.sender_public.get(false)?)?,
            });
            Ok(())
        }),
        Verb::Export => request.each(|room| {
            out.put(match latest {
                Latest::Sender(sender) => sender.export(aad, room.len())?,
                _ => latest.receiver()?.export(aad, room.len())?,
            });
            Ok(())
        }),
        _ => A::answer::<K::Kem, F, TIMED>(party, latest, request, out),
    }
}

/// The part of a party that all suites of one KEM share.
struct KemParty<K: Kem> {
    case: Case,
    private: Parsed<K::PrivateKey>,
    public: Parsed<K::PublicKey>,
    sender_private: Parsed<K::PrivateKey>,
    sender_public: Parsed<K::PublicKey>,
}

impl<K: Kem> KemParty<K> {
    fn new(case: Case) -> Self {
        let private =
            |bytes: &[u8]| Parsed::new(bytes.to_vec(), |bytes| Ok(K::sk_from_bytes(bytes)?));
        let public =
            |bytes: &[u8]| Parsed::new(bytes.to_vec(), |bytes| Ok(K::pk_from_bytes(bytes)?));
        Self {
            private: private(&case.recipient.private),
            public: public(&case.recipient.public),
            sender_private: private(&case.sender.private),
            sender_public: public(&case.sender.public),
            case,
        }
    }

    fn answer(&mut self, request: Request<'_>, out: &mut Output) -> Result<()> {
        let (rng, enc) = (&mut rand::rng(), request.enc);
        let pair = |(private, public): &mut (K::PrivateKey, K::PublicKey)| {
            Ok([&K::sk_to_bytes(private), public.as_ref()].concat())
        };
        match request.verb {
            Verb::Generate => request.each(|_| out.prove(&mut K::generate(rng)?, pair)),
            Verb::Derive => request.each(|seed| out.prove(&mut K::derive_key_pair(seed)?, pair)),
            Verb::Encap => request.each(|_| {
                let (secret, enc) = K::encap(rng, self.public.get(false)?)?;
                out.put(enc);
                out.put(secret);
                Ok(())
            }),
            _ => request.each(|_| {
                out.put(K::decap(
                    &K::enc_from_bytes(enc)?,
                    self.private.get(false)?,
                )?);
                Ok(())
            }),
        }
    }
}

fn psk(case: &Case) -> Result<Psk<'_>> {
    Ok(Psk::new(&case.psk, &case.psk_id)?)
}

/// A KEM that has the Auth modes, or an AEAD that seals.
struct Able<T>(PhantomData<T>);
/// One that does not.
struct Unable<T>(PhantomData<T>);

type Sending<K, F, A> = Result<(<K as Kem>::EncappedKey, SenderContext<K, F, A>)>;

trait Auth: 'static {
    type Kem: Kem + 'static;

    fn sender<F: Kdf, A: Aead>(
        _: &Case,
        _: &<Self::Kem as Kem>::PublicKey,
        _: &<Self::Kem as Kem>::PrivateKey,
    ) -> Sending<Self::Kem, F, A> {
        bail!(Refusal::DoesNotCompile)
    }

    fn receiver<F: Kdf, A: Aead>(
        _: &Case,
        _: &<Self::Kem as Kem>::EncappedKey,
        _: &<Self::Kem as Kem>::PrivateKey,
        _: &<Self::Kem as Kem>::PublicKey,
    ) -> Result<ReceiverContext<Self::Kem, F, A>> {
        bail!(Refusal::DoesNotCompile)
    }
}

impl<K: Kem + 'static> Auth for Unable<K> {
    type Kem = K;
}

impl<K: AuthKem + 'static> Auth for Able<K> {
    type Kem = K;

    fn sender<F: Kdf, A: Aead>(
        case: &Case,
        key: &K::PublicKey,
        sender: &K::PrivateKey,
    ) -> Sending<K, F, A> {
        let rng = &mut rand::rng();
        Ok(if case.mode.has_psk() {
            Hpke::setup_sender_auth_psk(rng, key, &case.info, psk(case)?, sender)?
        } else {
            Hpke::setup_sender_auth(rng, key, &case.info, sender)?
        })
    }

    fn receiver<F: Kdf, A: Aead>(
        case: &Case,
        enc: &K::EncappedKey,
        key: &K::PrivateKey,
        sender: &K::PublicKey,
    ) -> Result<ReceiverContext<K, F, A>> {
        Ok(if case.mode.has_psk() {
            Hpke::setup_receiver_auth_psk(enc, key, &case.info, psk(case)?, sender)?
        } else {
            Hpke::setup_receiver_auth(enc, key, &case.info, sender)?
        })
    }
}

trait Messages: 'static {
    type Aead: Aead + 'static;

    /// The verbs that seal or open.
    fn answer<K: Kem, F: Kdf, const TIMED: bool>(
        _: &mut KemParty<K>,
        _: &mut Contexts<K, F, Self::Aead>,
        _: Request<'_>,
        _: &mut Output,
    ) -> Result<()> {
        bail!(Refusal::DoesNotCompile)
    }
}

impl<A: Aead + 'static> Messages for Unable<A> {
    type Aead = A;
}

impl<A: SealingAead + 'static> Messages for Able<A> {
    type Aead = A;

    fn answer<K: Kem, F: Kdf, const TIMED: bool>(
        party: &mut KemParty<K>,
        latest: &mut Contexts<K, F, A>,
        request: Request<'_>,
        out: &mut Output,
    ) -> Result<()> {
        let Request {
            enc,
            aad,
            from_bytes,
            ..
        } = request;
        let (rng, info) = (&mut rand::rng(), &party.case.info);
        match request.verb {
            Verb::SealRecord(Buffer::Allocated) => {
                let sender = latest.sender()?;
                request
                    .each(|message| Ok(sender.seal(aad, message).map(|sealed| out.put(sealed))?))
            }
            Verb::OpenRecord(Buffer::Allocated) => {
                let receiver = latest.receiver()?;
                request.each(|sealed| Ok(receiver.open(aad, sealed).map(|plain| out.put(plain))?))
            }
            Verb::Seal if TIMED => request.each(|message| {
                let key = party.public.get(from_bytes)?;
                let (enc, sealed) = Hpke::<K, F, A>::seal_base(rng, key, info, aad, message)?;
                out.put(enc);
                out.put(sealed);
                Ok(())
            }),
            Verb::Open if TIMED => request.each(|sealed| {
                let (enc, key) = (K::enc_from_bytes(enc)?, party.private.get(from_bytes)?);
                out.put(Hpke::<K, F, A>::open_base(&enc, key, info, aad, sealed)?);
                Ok(())
            }),
            _ => bail!(Refusal::NotOffered),
        }
    }
}
