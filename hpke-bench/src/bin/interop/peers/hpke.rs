//! The `hpke` crate.

use anyhow::Result;
use hpke::aead::{self, Aead};
use hpke::kdf::{self, Kdf};
use hpke::kem::{self, Kem};
use hpke::{Deserializable, OpModeR, OpModeS, PskBundle, Serializable};

use super::typed::{Entry, NewSender, Typed};
use crate::case::{Case, Keys, Mode};
use crate::peer::{Context, context, filled};

pub(crate) fn hpke() -> Typed {
    let mut peer = Typed {
        name: "hpke",
        suites: Default::default(),
    };
    add_kem::<kem::X25519HkdfSha256>(&mut peer);
    add_kem::<kem::DhP256HkdfSha256>(&mut peer);
    add_kem::<kem::DhP384HkdfSha384>(&mut peer);
    add_kem::<kem::DhP521HkdfSha512>(&mut peer);
    add_kem::<kem::MlKem768>(&mut peer);
    add_kem::<kem::MlKem1024>(&mut peer);
    add_kem::<kem::XWing>(&mut peer);
    add_kem::<kem::MlKem768P256>(&mut peer);
    add_kem::<kem::MlKem1024P384>(&mut peer);
    peer
}

fn add_kem<K: Kem + 'static>(peer: &mut Typed) {
    add_kdf::<K, kdf::HkdfSha256>(peer);
    add_kdf::<K, kdf::HkdfSha384>(peer);
    add_kdf::<K, kdf::HkdfSha512>(peer);
    add_kdf::<K, kdf::KdfShake128>(peer);
    add_kdf::<K, kdf::KdfShake256>(peer);
    add_kdf::<K, kdf::KdfTurboShake128>(peer);
    add_kdf::<K, kdf::KdfTurboShake256>(peer);
}

fn add_kdf<K: Kem + 'static, F: Kdf + 'static>(peer: &mut Typed) {
    add::<K, F, aead::AesGcm128>(peer);
    add::<K, F, aead::AesGcm256>(peer);
    add::<K, F, aead::ChaCha20Poly1305>(peer);
    add::<K, F, aead::ExportOnlyAead>(peer);
}

fn add<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>(peer: &mut Typed) {
    let entry = Entry {
        derive: derive::<K>,
        sender: sender::<K, F, A>,
        receiver: receiver::<K, F, A>,
    };
    peer.suites
        .insert([K::KEM_ID, F::KDF_ID, A::AEAD_ID], entry);
}

fn derive<K: Kem>(ikm: &[u8]) -> Result<Keys> {
    let (private, public) = K::derive_keypair(ikm);
    Ok(Keys {
        private: private.to_bytes().to_vec(),
        public: public.to_bytes().to_vec(),
    })
}

fn sender<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>(case: &Case) -> NewSender {
    let recipient = K::PublicKey::from_bytes(&case.recipient.public)?;
    let (enc, sender) = hpke::setup_sender::<A, F, K>(&sender_mode(case)?, &recipient, &case.info)?;
    let sender = context(
        sender,
        |sender, aad, text| Ok(sender.seal(text, aad)?),
        |sender, label, len| filled(len, |out| sender.export(label, out)),
    );
    Ok((enc.to_bytes().to_vec(), sender))
}

fn receiver<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>(
    case: &Case,
    enc: &[u8],
) -> Result<Context<'static>> {
    let key = K::PrivateKey::from_bytes(&case.recipient.private)?;
    let enc = K::EncappedKey::from_bytes(enc)?;
    Ok(context(
        hpke::setup_receiver::<A, F, K>(&receiver_mode(case)?, &key, &enc, &case.info)?,
        |receiver, aad, text| Ok(receiver.open(text, aad)?),
        |receiver, label, len| filled(len, |out| receiver.export(label, out)),
    ))
}

fn sender_mode<K: Kem>(case: &Case) -> Result<OpModeS<'_, K>> {
    let psk = PskBundle::new(&case.psk, &case.psk_id)?;
    let pair = (
        K::PrivateKey::from_bytes(&case.sender.private)?,
        K::PublicKey::from_bytes(&case.sender.public)?,
    );
    Ok(match case.mode {
        Mode::Base => OpModeS::Base,
        Mode::Psk => OpModeS::Psk(psk),
        Mode::Auth => OpModeS::Auth(pair),
        Mode::AuthPsk => OpModeS::AuthPsk(pair, psk),
    })
}

fn receiver_mode<K: Kem>(case: &Case) -> Result<OpModeR<'_, K>> {
    let psk = PskBundle::new(&case.psk, &case.psk_id)?;
    let sender = K::PublicKey::from_bytes(&case.sender.public)?;
    Ok(match case.mode {
        Mode::Base => OpModeR::Base,
        Mode::Psk => OpModeR::Psk(psk),
        Mode::Auth => OpModeR::Auth(sender),
        Mode::AuthPsk => OpModeR::AuthPsk(sender, psk),
    })
}
