//! The `hpke` crate's receiver, an independent implementation, for one suite of each KEM it has.

use hpke::aead::{Aead, AeadCtxR, AesGcm128, AesGcm256, ChaCha20Poly1305};
use hpke::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Kdf, KdfShake128, KdfShake256, KdfTurboShake128,
    KdfTurboShake256,
};
use hpke::kem::{
    DhP256HkdfSha256, DhP384HkdfSha384, DhP521HkdfSha512, MlKem768, MlKem768P256, MlKem1024,
    MlKem1024P384, X25519HkdfSha256, XWing,
};
use hpke::{Deserializable, Kem, OpModeR, PskBundle};

use crate::providers::Ids;

/// All that both ends of a context are made from.
pub(crate) struct Setup<'a> {
    pub(crate) recipient_ikm: &'a [u8],
    pub(crate) sender_ikm: Option<&'a [u8]>,
    pub(crate) info: &'a [u8],
    pub(crate) psk_and_id: Option<(&'a [u8], &'a [u8])>,
}

pub(crate) trait Receiver {
    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>>;
    fn export(&self, context: &[u8], len: usize) -> Option<Vec<u8>>;
}

impl<A: Aead, F: Kdf, K: Kem> Receiver for AeadCtxR<A, F, K> {
    fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Option<Vec<u8>> {
        AeadCtxR::open(self, ciphertext, aad).ok()
    }

    fn export(&self, context: &[u8], len: usize) -> Option<Vec<u8>> {
        let mut out = vec![0; len];
        AeadCtxR::export(self, context, &mut out).ok()?;
        Some(out)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub(crate) ids: Ids,
    pub(crate) receiver: fn(&Setup, &[u8]) -> Box<dyn Receiver>,
}

pub(crate) const PEERS: [Peer; 10] = [
    peer::<X25519HkdfSha256, HkdfSha256, AesGcm128>(),
    peer::<X25519HkdfSha256, KdfTurboShake128, ChaCha20Poly1305>(),
    peer::<DhP256HkdfSha256, KdfShake128, AesGcm128>(),
    peer::<DhP384HkdfSha384, HkdfSha384, AesGcm256>(),
    peer::<DhP521HkdfSha512, HkdfSha512, ChaCha20Poly1305>(),
    peer::<MlKem768, HkdfSha256, ChaCha20Poly1305>(),
    peer::<MlKem1024, KdfTurboShake256, AesGcm256>(),
    peer::<XWing, KdfShake256, ChaCha20Poly1305>(),
    peer::<MlKem768P256, HkdfSha512, AesGcm128>(),
    peer::<MlKem1024P384, HkdfSha384, AesGcm256>(),
];

const fn peer<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>() -> Peer {
    Peer {
        ids: [K::KEM_ID, F::KDF_ID, A::AEAD_ID],
        receiver: |setup, enc| {
            let psk = setup
                .psk_and_id
                .map(|(psk, id)| PskBundle::new(psk, id).unwrap());
            let mode = match (psk, setup.sender_ikm.map(|ikm| K::derive_keypair(ikm).1)) {
                (None, None) => OpModeR::Base,
                (Some(psk), None) => OpModeR::Psk(psk),
                (None, Some(sender)) => OpModeR::Auth(sender),
                (Some(psk), Some(sender)) => OpModeR::AuthPsk(sender, psk),
            };
            let (key, _) = K::derive_keypair(setup.recipient_ikm);
            let enc = K::EncappedKey::from_bytes(enc).unwrap();
            Box::new(hpke::setup_receiver::<A, F, K>(&mode, &key, &enc, setup.info).unwrap())
        },
    }
}
