//! Sharing between threads.

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::XWing;
use hpke_kit::{CipherSuite, Hpke, PrivateKey, PublicKey, Receiver, Sender, Suite, dynamic};

use crate::support::*;

#[test]
fn keys_and_contexts_are_send_and_sync() {
    fn shareable<T: Send + Sync>() {}
    fn for_any<S: CipherSuite>() {
        shareable::<(S, Hpke<'_, S>, Sender<S>, Receiver<S>)>();
        shareable::<(
            PublicKey<S::Kem, S::Provider>,
            PrivateKey<S::Kem, S::Provider>,
        )>();
    }
    for_any::<Suite<XWing, HkdfSha256, Aes128Gcm>>();
    shareable::<(
        dynamic::Hpke,
        dynamic::Sender,
        dynamic::Receiver,
        dynamic::PrivateKey,
    )>();
    assert_eq!(size_of::<Suite<XWing, HkdfSha256, Aes128Gcm>>(), 0);
}

#[test]
fn threads_share_one_hpke_and_key() {
    for suite in each_kem() {
        let (key, hpke) = (
            &suite.generate_key().unwrap(),
            &suite.with_info(b"info").unwrap(),
        );
        std::thread::scope(|scope| {
            for thread in 0..16 {
                scope.spawn(move || {
                    let (enc, ciphertext) = hpke.seal(key.public_key(), b"", &[thread]).unwrap();
                    assert_eq!(hpke.open(key, &enc, b"", &ciphertext).unwrap(), [thread]);
                });
            }
        });
    }
}
