//! No `Debug` output holds a secret. The test of wiping needs its own allocator, and is in `memory`.

use hpke_kit::Psk;

use crate::support::*;

#[test]
fn debug_output_is_the_same_whatever_the_secrets() {
    for suite in each_kem() {
        let describe = |byte: u8| {
            let (key, psk) = (suite.derive_key(&[byte; 64]).unwrap(), [byte; 32]);
            let psk = Psk::new(&psk, b"id").unwrap();
            let hpke = suite
                .with_info(&[byte])
                .unwrap()
                .with_psk(psk.clone())
                .unwrap();
            let (enc, sender) = hpke.sender(key.public_key()).unwrap();
            let (receiver, secret) = (
                hpke.receiver(&key, &enc).unwrap(),
                suite.decap(&key, &enc).unwrap(),
            );
            let text = format!(
                "{:?}",
                (&key, key.to_bytes(), psk, hpke, sender, receiver, secret)
            );
            text.replace(&format!("{:?}", key.public_key()), "")
        };
        assert_eq!(describe(1), describe(2));
    }
}

#[test]
fn typed_debug_output_is_the_same_whatever_the_secrets() {
    use hpke_kit::{Suite, aead::Aes128Gcm, kdf::Shake128, kem::XWing};
    type App = Suite<XWing, Shake128, Aes128Gcm>;
    let describe = |byte: u8| {
        let (key, psk) = (App::derive_key(&[byte; 64]).unwrap(), [byte; 32]);
        let hpke = App::with_info(&psk)
            .unwrap()
            .with_psk(Psk::new(&psk, b"id").unwrap())
            .unwrap();
        let (enc, sender) = hpke.sender(key.public_key()).unwrap();
        let text = format!(
            "{:?}",
            (
                &key,
                key.to_bytes(),
                hpke.receiver(&key, &enc),
                &hpke,
                sender
            )
        );
        text.replace(&format!("{:?}", key.public_key()), "")
    };
    assert_eq!(describe(1), describe(2));
}
