//! Every algorithm of every provider as a runtime suite, so that one test body covers them all.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::dynamic::{self, Receiver, Sender};
use hpke_kit::kdf::*;
use hpke_kit::kem::*;
use hpke_kit::{AnySuite, AwsLc, Entropy, Error, Libcrux, Ring, RustCrypto, Suite, provide};

pub(crate) struct WithLibcrux;
provide!(WithLibcrux: Libcrux => MlKem512, MlKem768, MlKem1024);
provide!(WithLibcrux: RustCrypto => X25519, P256, P384, HkdfSha256, Aes128Gcm);

pub(crate) struct RingRecords;
provide!(RingRecords: Ring => HkdfSha256, HkdfSha384, HkdfSha512, Aes128Gcm, Aes256Gcm, ChaCha20Poly1305);
provide!(RingRecords: RustCrypto => X25519);

fn of<S: AnySuite>() -> dynamic::Suite {
    dynamic::Suite::of::<S>()
}

macro_rules! kems {
    ($($provider:ty: $($kem:ty),+;)+) => { vec![$($(of::<Suite<$kem, HkdfSha256, Aes128Gcm, $provider>>()),+),+] };
}

macro_rules! kdfs {
    ($($provider:ty: $($kdf:ty),+;)+) => { vec![$($(of::<Suite<X25519, $kdf, Aes128Gcm, $provider>>()),+),+] };
}

macro_rules! aeads {
    ($($provider:ty),+) => { vec![$(
        of::<Suite<X25519, HkdfSha256, Aes128Gcm, $provider>>(),
        of::<Suite<X25519, HkdfSha256, Aes256Gcm, $provider>>(),
        of::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, $provider>>()
    ),+] };
}

/// One suite for each implementation of a KEM that holds private keys.
pub(crate) fn each_kem() -> Vec<dynamic::Suite> {
    kems! {
        AwsLc: X25519, P256, P384, P521, Secp256k1, MlKem512, MlKem768, MlKem1024, XWing, MlKem768P256, MlKem1024P384;
        RustCrypto: X25519, X448, P256, P384, P521, Secp256k1;
        RustCrypto: MlKem512, MlKem768, MlKem1024, XWing, MlKem768P256, MlKem1024P384;
        WithLibcrux: MlKem512, MlKem768, MlKem1024, XWing, MlKem768P256, MlKem1024P384;
    }
}

pub(crate) fn each_send_only_kem() -> Vec<dynamic::Suite> {
    kems! { Ring: X25519, P256, P384; }
}

/// The implementations of the KEMs with these ids.
pub(crate) fn each_kem_of(ids: &[u16]) -> Vec<dynamic::Suite> {
    let suites: Vec<_> = each_kem()
        .into_iter()
        .filter(|suite| ids.contains(&suite.kem_id()))
        .collect();
    assert!(
        ids.iter()
            .all(|id| suites.iter().any(|suite| suite.kem_id() == *id))
    );
    suites
}

pub(crate) fn each_hkdf() -> Vec<dynamic::Suite> {
    kdfs! {
        AwsLc: HkdfSha256, HkdfSha384, HkdfSha512;
        RustCrypto: HkdfSha256, HkdfSha384, HkdfSha512;
        RingRecords: HkdfSha256, HkdfSha384, HkdfSha512;
    }
}

pub(crate) fn each_xof() -> Vec<dynamic::Suite> {
    kdfs! {
        AwsLc: Shake128, Shake256;
        RustCrypto: Shake128, Shake256, TurboShake128, TurboShake256;
    }
}

pub(crate) fn each_kdf() -> Vec<dynamic::Suite> {
    [each_hkdf(), each_xof()].concat()
}

pub(crate) fn each_aead() -> Vec<dynamic::Suite> {
    aeads!(AwsLc, RustCrypto, RingRecords)
}

pub(crate) fn contexts(suite: dynamic::Suite) -> (Sender, Receiver) {
    let (secret, hpke) = (
        suite.generate_key().unwrap(),
        suite.with_info(b"info").unwrap(),
    );
    let (enc, sender) = hpke.sender(secret.public_key()).unwrap();
    (sender, hpke.receiver(&secret, &enc).unwrap())
}

/// A generator that gives one byte for ever.
pub(crate) struct Constant(pub(crate) u8);

impl Entropy for Constant {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        out.fill(self.0);
        Ok(())
    }
}
