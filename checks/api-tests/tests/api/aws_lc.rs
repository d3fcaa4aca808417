//! Every call into AWS-LC, succeeding and failing. `cargo xtask memcheck` runs these under valgrind,
//! so each buffer is a heap block of its exact length.

use hpke_kit::dynamic::Suite;
use hpke_kit::{Error, Psk};

use crate::support::*;

/// Lengths on both sides of the block sizes that the assembly code steps by.
const LENGTHS: [usize; 12] = [0, 1, 15, 16, 17, 63, 64, 65, 127, 257, 513, 1100];

fn on_aws_lc(suites: Vec<Suite>, expected: usize) -> Vec<Suite> {
    let suites: Vec<_> = suites
        .into_iter()
        .filter(|suite| suite.libraries().kdf == "AWS-LC")
        .collect();
    assert_eq!(suites.len(), expected);
    suites
}

#[test]
fn kems() {
    for suite in on_aws_lc(each_kem(), 11) {
        let key = suite.generate_key().unwrap();
        let copy = suite.private_key(&key.to_bytes()).unwrap();
        let public = suite.public_key(key.public_key().as_ref()).unwrap().clone();
        drop(key);
        let (enc, secret) = suite.encap(&public).unwrap();
        assert_eq!(suite.decap(&copy, &enc).unwrap(), secret);
        assert_ne!(suite.derive_key(&[]).unwrap(), copy);

        // A point of small order, one off its curve, or an ML-KEM ciphertext that is rejected.
        let mut bad = vec![0; enc.len()];
        for point_len in [65, 97, 133].into_iter().filter(|_| enc.len() % 2 == 1) {
            bad[enc.len().saturating_sub(point_len)] = 4;
        }
        assert_ne!(suite.decap(&copy, &bad), Ok(secret), "{suite}");
    }
}

#[test]
fn kdfs() {
    for suite in on_aws_lc(each_kdf(), 5) {
        for len in LENGTHS {
            let (input, psk) = (vec![1; len], vec![2; 32 + len]);
            let hpke = suite.with_info(&input).unwrap();
            let hpke = hpke.with_psk(Psk::new(&psk, b"id").unwrap()).unwrap();
            let receiver = hpke.receiver_from_secret(&[3; 32]).unwrap();
            let (mut first, mut second) = (vec![0; len], vec![1; len]);
            receiver.export(&input, &mut first).unwrap();
            receiver.export(&input, &mut second).unwrap();
            assert_eq!(first, second);
            assert_eq!(
                suite.extract(&input, &input).is_ok(),
                suite.kdf().is_two_stage()
            );
        }
    }
}

#[test]
fn aeads() {
    for suite in on_aws_lc(each_aead(), 3) {
        let (mut sender, mut receiver) = contexts(suite);
        for len in LENGTHS {
            let message = vec![1; len];
            let sealed = sender.seal(&message, &message).unwrap();
            assert_eq!(receiver.open(b"wrong", &sealed), Err(Error::Open));
            assert_eq!(receiver.open(&message, &sealed).unwrap(), message);

            let (mut sealed, mut buffer) = (vec![0; len + 16], vec![0; len]);
            sender.seal_into(b"", &message, &mut sealed).unwrap();
            let wrong = receiver.open_into(b"wrong", &sealed, &mut buffer);
            assert_eq!(wrong, Err(Error::Open));
            receiver.open_into(b"", &sealed, &mut buffer).unwrap();

            let tag = sender.seal_in_place(b"", &mut buffer).unwrap();
            let wrong = receiver.open_in_place(b"wrong", &mut buffer.clone(), &tag);
            assert_eq!(wrong, Err(Error::Open));
            receiver.open_in_place(b"", &mut buffer, &tag).unwrap();
            assert_eq!(buffer, message);
        }
    }
}
