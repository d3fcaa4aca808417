//! Both directions with the `hpke` crate, an independent implementation.
//!
//! Its suites are types, so this takes four for each KEM that it has: sealing and export-only, each
//! with a two-stage and a one-stage KDF. Every KDF appears both ways, and each suite in every mode.

use hpke::aead::{
    Aead, AeadCtxR, AeadCtxS, AesGcm128, AesGcm256, ChaCha20Poly1305, ExportOnlyAead,
};
use hpke::kdf::{
    HkdfSha256, HkdfSha384, HkdfSha512, Kdf, KdfShake128, KdfShake256, KdfTurboShake128,
    KdfTurboShake256,
};
use hpke::kem::{
    DhP256HkdfSha256, DhP384HkdfSha384, DhP521HkdfSha512, MlKem768, MlKem768P256, MlKem1024,
    MlKem1024P384, X25519HkdfSha256, XWing,
};
use hpke::{Deserializable, HpkeError, Kem, OpModeR, OpModeS, PskBundle, Serializable};
use hpke_kit::Psk;
use hpke_kit::dynamic::Suite;

use crate::providers;
use crate::support::{INFO, PSK, PSK_ID, exported};

const RECIPIENT_IKM: &[u8] = &[1; 66];
const SENDER_IKM: &[u8] = &[2; 66];

#[derive(Clone, Copy, Debug)]
struct Mode {
    psk: bool,
    auth: bool,
}

/// Either of the peer's contexts. `advance` seals in one and opens in the other.
trait Context {
    fn advance(&mut self, input: &[u8]) -> Vec<u8>;
    fn export_into(&self, out: &mut [u8]) -> Result<(), HpkeError>;
}

impl<A: Aead, F: Kdf, K: Kem> Context for AeadCtxS<A, F, K> {
    fn advance(&mut self, plaintext: &[u8]) -> Vec<u8> {
        self.seal(plaintext, b"aad").unwrap()
    }

    fn export_into(&self, out: &mut [u8]) -> Result<(), HpkeError> {
        self.export(b"context", out)
    }
}

impl<A: Aead, F: Kdf, K: Kem> Context for AeadCtxR<A, F, K> {
    fn advance(&mut self, ciphertext: &[u8]) -> Vec<u8> {
        self.open(ciphertext, b"aad").unwrap()
    }

    fn export_into(&self, out: &mut [u8]) -> Result<(), HpkeError> {
        self.export(b"context", out)
    }
}

/// One suite of the peer with its types erased, so that the comparison is compiled once.
struct Peer {
    ids: [u16; 3],
    keys: fn() -> [Vec<u8>; 2],
    sender: fn(Mode) -> (Vec<u8>, Boxed),
    receiver: fn(Mode, &[u8]) -> Boxed,
}

type Boxed = Box<dyn Context>;

fn peer<K: Kem + 'static, F: Kdf + 'static, A: Aead + 'static>() -> Peer {
    Peer {
        ids: [K::KEM_ID, F::KDF_ID, A::AEAD_ID],
        keys: || {
            let (private, public) = K::derive_keypair(RECIPIENT_IKM);
            [private.to_bytes().to_vec(), public.to_bytes().to_vec()]
        },
        sender: |mode| {
            let psk = PskBundle::new(PSK, PSK_ID).unwrap();
            let mode = match (mode.psk, mode.auth.then(|| K::derive_keypair(SENDER_IKM))) {
                (false, None) => OpModeS::Base,
                (true, None) => OpModeS::Psk(psk),
                (false, Some(keys)) => OpModeS::Auth(keys),
                (true, Some(keys)) => OpModeS::AuthPsk(keys, psk),
            };
            let (_, recipient) = K::derive_keypair(RECIPIENT_IKM);
            let (enc, context) = hpke::setup_sender::<A, F, K>(&mode, &recipient, INFO).unwrap();
            (enc.to_bytes().to_vec(), Box::new(context))
        },
        receiver: |mode, enc| {
            let psk = PskBundle::new(PSK, PSK_ID).unwrap();
            let mode = match (mode.psk, mode.auth.then(|| K::derive_keypair(SENDER_IKM).1)) {
                (false, None) => OpModeR::Base,
                (true, None) => OpModeR::Psk(psk),
                (false, Some(key)) => OpModeR::Auth(key),
                (true, Some(key)) => OpModeR::AuthPsk(key, psk),
            };
            let (recipient, _) = K::derive_keypair(RECIPIENT_IKM);
            let enc = K::EncappedKey::from_bytes(enc).unwrap();
            Box::new(hpke::setup_receiver::<A, F, K>(&mode, &recipient, &enc, INFO).unwrap())
        },
    }
}

/// `K` sealing with `A`, and export-only, under each of the two KDFs.
fn interoperates<K, TwoStage, OneStage, A>()
where
    K: Kem + 'static,
    TwoStage: Kdf + 'static,
    OneStage: Kdf + 'static,
    A: Aead + 'static,
{
    let peers = [
        peer::<K, TwoStage, A>(),
        peer::<K, OneStage, A>(),
        peer::<K, TwoStage, ExportOnlyAead>(),
        peer::<K, OneStage, ExportOnlyAead>(),
    ];
    in_every_mode(&peers);
}

fn in_every_mode(peers: &[Peer]) {
    for peer in peers {
        let [kem_id, kdf_id, aead_id] = peer.ids;
        let default = Suite::from_ids(kem_id, kdf_id, aead_id).unwrap();
        let pure = [providers::rust_crypto(), providers::aws_lc()]
            .map(|provider| provider.suite(kem_id, kdf_id, aead_id));
        for suite in pure.into_iter().flatten().chain([default]) {
            for auth in [false, true]
                .into_iter()
                .filter(|&auth| !auth || suite.kem().supports_auth())
            {
                for psk in [false, true] {
                    exchange(suite, peer, Mode { psk, auth }).unwrap();
                }
            }
        }
    }
}

fn exchange(suite: Suite, peer: &Peer, mode: Mode) -> Result<(), hpke_kit::Error> {
    let case = format!("{suite}, {mode:?}, {}", suite.libraries());
    let (recipient, identity) = (
        suite.derive_key(RECIPIENT_IKM)?,
        suite.derive_key(SENDER_IKM)?,
    );
    let [private, public] = (peer.keys)();
    assert_eq!(recipient.public_key().as_ref(), public, "{case}");
    assert_eq!(
        suite.private_key(&private)?.public_key().as_ref(),
        public,
        "{case}"
    );

    let mut hpke = suite.with_info(INFO)?;
    if mode.psk {
        hpke = hpke.with_psk(Psk::new(PSK, PSK_ID)?)?;
    }
    let (their_enc, mut their_sender) = (peer.sender)(mode);
    let ((our_enc, mut our_sender), mut our_receiver) = if mode.auth {
        (
            hpke.auth_sender(recipient.public_key(), &identity)?,
            hpke.auth_receiver(&recipient, &their_enc, identity.public_key())?,
        )
    } else {
        (
            hpke.sender(recipient.public_key())?,
            hpke.receiver(&recipient, &their_enc)?,
        )
    };
    let mut their_receiver = (peer.receiver)(mode, &our_enc);

    let ours = exported(|out| our_sender.export(b"context", out));
    assert_eq!(
        ours,
        exported(|out| their_receiver.export_into(out)),
        "{case}"
    );
    let ours = exported(|out| our_receiver.export(b"context", out));
    assert_eq!(
        ours,
        exported(|out| their_sender.export_into(out)),
        "{case}"
    );
    if !suite.aead().is_export_only() {
        for message in [&b"first"[..], b"", &[3; 300]] {
            assert_eq!(
                their_receiver.advance(&our_sender.seal(b"aad", message)?),
                message,
                "{case}"
            );
            assert_eq!(
                our_receiver.open(b"aad", &their_sender.advance(message))?,
                message,
                "{case}"
            );
        }
    }
    Ok(())
}

#[test]
fn diffie_hellman_kems() {
    interoperates::<X25519HkdfSha256, HkdfSha256, KdfTurboShake128, ChaCha20Poly1305>();
    interoperates::<DhP256HkdfSha256, HkdfSha256, KdfShake128, AesGcm128>();
    interoperates::<DhP384HkdfSha384, HkdfSha384, KdfShake256, AesGcm256>();
    interoperates::<DhP521HkdfSha512, HkdfSha512, KdfTurboShake256, AesGcm256>();
}

#[test]
fn post_quantum_kems() {
    interoperates::<MlKem768, HkdfSha256, KdfTurboShake128, AesGcm128>();
    interoperates::<MlKem1024, HkdfSha512, KdfTurboShake256, AesGcm256>();
    interoperates::<XWing, HkdfSha256, KdfShake256, ChaCha20Poly1305>();
    interoperates::<MlKem768P256, HkdfSha256, KdfShake128, AesGcm128>();
    interoperates::<MlKem1024P384, HkdfSha384, KdfShake256, AesGcm256>();
}
