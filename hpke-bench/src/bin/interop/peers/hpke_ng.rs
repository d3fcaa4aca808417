//! hpke-ng. Its Auth and sealing calls have bounds of their own, which the two traits here hide.

use std::marker::PhantomData;

use anyhow::{Result, bail};
use hpke_ng::{
    self as ng, Aead, AuthKem, Hpke, Kdf, Kem, Psk, ReceiverContext, SealingAead, SenderContext,
};

use super::typed::{Entry, NewSender, Typed};
use crate::case::{Case, Keys, Mode};
use crate::peer::{Context, DoesNotCompile, context};

pub(crate) fn hpke_ng() -> Typed {
    let mut peer = Typed {
        name: "hpke-ng",
        suites: Default::default(),
    };
    add_kem::<Able<ng::DhKemX25519HkdfSha256>>(&mut peer);
    add_kem::<Able<ng::DhKemX448HkdfSha512>>(&mut peer);
    add_kem::<Able<ng::DhKemP256HkdfSha256>>(&mut peer);
    add_kem::<Able<ng::DhKemP384HkdfSha384>>(&mut peer);
    add_kem::<Able<ng::DhKemP521HkdfSha512>>(&mut peer);
    add_kem::<Able<ng::DhKemK256HkdfSha256>>(&mut peer);
    add_kem::<Unable<ng::MlKem768>>(&mut peer);
    add_kem::<Unable<ng::MlKem1024>>(&mut peer);
    add_kem::<Unable<ng::XWingDraft06>>(&mut peer);
    peer
}

fn add_kem<K: Auth>(peer: &mut Typed) {
    add_kdf::<K, ng::HkdfSha256>(peer);
    add_kdf::<K, ng::HkdfSha384>(peer);
    add_kdf::<K, ng::HkdfSha512>(peer);
}

fn add_kdf<K: Auth, F: Kdf + 'static>(peer: &mut Typed) {
    add::<K, F, Able<ng::Aes128Gcm>>(peer);
    add::<K, F, Able<ng::Aes256Gcm>>(peer);
    add::<K, F, Able<ng::ChaCha20Poly1305>>(peer);
    add::<K, F, Unable<ng::ExportOnly>>(peer);
}

fn add<K: Auth, F: Kdf + 'static, A: Messages>(peer: &mut Typed) {
    let entry = Entry {
        derive: derive::<K::Kem>,
        sender: sender::<K, F, A>,
        receiver: receiver::<K, F, A>,
    };
    peer.suites.insert([K::Kem::ID, F::ID, A::Aead::ID], entry);
}

fn derive<K: Kem>(ikm: &[u8]) -> Result<Keys> {
    let (private, public) = K::derive_key_pair(ikm)?;
    Ok(Keys {
        private: K::sk_to_bytes(&private).to_vec(),
        public: K::pk_to_bytes(&public),
    })
}

fn sender<K: Auth, F: Kdf + 'static, A: Messages>(case: &Case) -> NewSender {
    let (rng, key) = (
        &mut rand::rng(),
        K::Kem::pk_from_bytes(&case.recipient.public)?,
    );
    let (enc, sender) = match case.mode {
        Mode::Base => Hpke::<K::Kem, F, A::Aead>::setup_sender_base(rng, &key, &case.info)?,
        Mode::Psk => Hpke::setup_sender_psk(rng, &key, &case.info, psk(case)?)?,
        Mode::Auth | Mode::AuthPsk => K::sender(case, &key)?,
    };
    let sender = context(sender, A::seal, |sender, label, len| {
        Ok(sender.export(label, len)?)
    });
    Ok((enc.as_ref().to_vec(), sender))
}

fn receiver<K: Auth, F: Kdf + 'static, A: Messages>(
    case: &Case,
    enc: &[u8],
) -> Result<Context<'static>> {
    let (enc, key) = (
        K::Kem::enc_from_bytes(enc)?,
        K::Kem::sk_from_bytes(&case.recipient.private)?,
    );
    let receiver = match case.mode {
        Mode::Base => Hpke::<K::Kem, F, A::Aead>::setup_receiver_base(&enc, &key, &case.info)?,
        Mode::Psk => Hpke::setup_receiver_psk(&enc, &key, &case.info, psk(case)?)?,
        Mode::Auth | Mode::AuthPsk => K::receiver(case, &enc, &key)?,
    };
    Ok(context(receiver, A::open, |receiver, label, len| {
        Ok(receiver.export(label, len)?)
    }))
}

fn psk(case: &Case) -> Result<Psk<'_>> {
    Ok(Psk::new(&case.psk, &case.psk_id)?)
}

/// A KEM that has the Auth modes, or an AEAD that seals.
struct Able<T>(PhantomData<T>);
/// One that does not.
struct Unable<T>(PhantomData<T>);

type Sending<K, F, A> = Result<(<K as Kem>::EncappedKey, SenderContext<K, F, A>)>;

trait Auth {
    type Kem: Kem + 'static;

    fn sender<F: Kdf, A: Aead>(
        _: &Case,
        _: &<Self::Kem as Kem>::PublicKey,
    ) -> Sending<Self::Kem, F, A> {
        bail!(DoesNotCompile)
    }

    fn receiver<F: Kdf, A: Aead>(
        _: &Case,
        _: &<Self::Kem as Kem>::EncappedKey,
        _: &<Self::Kem as Kem>::PrivateKey,
    ) -> Result<ReceiverContext<Self::Kem, F, A>> {
        bail!(DoesNotCompile)
    }
}

impl<K: Kem + 'static> Auth for Unable<K> {
    type Kem = K;
}

impl<K: AuthKem + 'static> Auth for Able<K> {
    type Kem = K;

    fn sender<F: Kdf, A: Aead>(case: &Case, key: &K::PublicKey) -> Sending<K, F, A> {
        let (rng, sender) = (&mut rand::rng(), K::sk_from_bytes(&case.sender.private)?);
        Ok(if case.mode.has_psk() {
            Hpke::setup_sender_auth_psk(rng, key, &case.info, psk(case)?, &sender)?
        } else {
            Hpke::setup_sender_auth(rng, key, &case.info, &sender)?
        })
    }

    fn receiver<F: Kdf, A: Aead>(
        case: &Case,
        enc: &K::EncappedKey,
        key: &K::PrivateKey,
    ) -> Result<ReceiverContext<K, F, A>> {
        let sender = K::pk_from_bytes(&case.sender.public)?;
        Ok(if case.mode.has_psk() {
            Hpke::setup_receiver_auth_psk(enc, key, &case.info, psk(case)?, &sender)?
        } else {
            Hpke::setup_receiver_auth(enc, key, &case.info, &sender)?
        })
    }
}

trait Messages {
    type Aead: Aead + 'static;

    fn seal<K: Kem, F: Kdf>(
        _: &mut SenderContext<K, F, Self::Aead>,
        _: &[u8],
        _: &[u8],
    ) -> Result<Vec<u8>> {
        bail!(DoesNotCompile)
    }

    fn open<K: Kem, F: Kdf>(
        _: &mut ReceiverContext<K, F, Self::Aead>,
        _: &[u8],
        _: &[u8],
    ) -> Result<Vec<u8>> {
        bail!(DoesNotCompile)
    }
}

impl<A: Aead + 'static> Messages for Unable<A> {
    type Aead = A;
}

impl<A: SealingAead + 'static> Messages for Able<A> {
    type Aead = A;

    fn seal<K: Kem, F: Kdf>(
        sender: &mut SenderContext<K, F, A>,
        aad: &[u8],
        text: &[u8],
    ) -> Result<Vec<u8>> {
        Ok(sender.seal(aad, text)?)
    }

    fn open<K: Kem, F: Kdf>(
        receiver: &mut ReceiverContext<K, F, A>,
        aad: &[u8],
        text: &[u8],
    ) -> Result<Vec<u8>> {
        Ok(receiver.open(aad, text)?)
    }
}
