//! The forms of sealing and opening agree, and fail cleanly.

use hpke_kit::{Error, Field};

use crate::support::*;

#[test]
fn every_form_of_seal_meets_every_form_of_open() {
    for suite in each_aead() {
        let (mut sender, mut receiver) = contexts(suite);
        for (round, len) in (0..9).flat_map(|round| [0, 1, 64, 1000].map(|len| (round, len))) {
            let (message, seq) = (vec![0xa5; len], sender.sequence());
            let mut out = vec![9; len + 20];
            let sealed = match round % 3 {
                0 => sender.seal(b"aad", &message).unwrap(),
                1 => {
                    assert_eq!(sender.seal_into(b"aad", &message, &mut out), Ok(len + 16));
                    assert_eq!(out[len + 16..], [9; 4]);
                    out[..len + 16].to_vec()
                }
                _ => {
                    let mut buffer = message.clone();
                    let tag = sender.seal_in_place(b"aad", &mut buffer).unwrap();
                    [&buffer, &tag[..]].concat()
                }
            };
            let (body, tag) = sealed.split_at(len);
            let mut buffer = body.to_vec();
            receiver
                .open_in_place_at(seq, b"aad", &mut buffer, tag)
                .unwrap();
            assert_eq!(buffer, message);
            assert_eq!(receiver.open_at(seq, b"aad", &sealed).unwrap(), message);
            assert_eq!(
                receiver.open_at(seq + (1 << 32), b"aad", &sealed),
                Err(Error::Open)
            );

            let mut buffer = body.to_vec();
            match round / 3 {
                0 => buffer = receiver.open(b"aad", &sealed).unwrap(),
                1 => assert_eq!(receiver.open_into(b"aad", &sealed, &mut buffer), Ok(len)),
                _ => receiver.open_in_place(b"aad", &mut buffer, tag).unwrap(),
            }
            assert_eq!((buffer, receiver.sequence()), (message, seq + 1));
        }
    }
}

#[test]
fn a_buffer_one_byte_short_loses_nothing() {
    let short = |min: usize| {
        Err(Error::TooShort {
            field: Field::Output,
            min,
            actual: min - 1,
        })
    };
    for suite in each_aead() {
        let (mut sender, mut receiver) = contexts(suite);
        let mut out = [7; 21];
        assert_eq!(sender.seal_into(b"", b"hello", &mut out[..20]), short(21));
        assert_eq!(out, [7; 21]);
        assert_eq!(sender.seal_into(b"", b"hello", &mut out), Ok(21));
        assert_eq!(receiver.open_into(b"", &out, &mut [0; 4]), short(5));
        assert_eq!(receiver.open(b"", &out).unwrap(), b"hello");
    }
}

#[test]
fn a_failed_open_zeroes_the_output() {
    for suite in each_aead() {
        let (mut sender, mut receiver) = contexts(suite);
        let sealed = sender.seal(b"aad", &[0xa5; 100]).unwrap();
        for ciphertext in [&sealed[..], &sealed[..15]] {
            let mut out = [7; 120];
            assert_eq!(
                receiver.open_into(b"wrong", ciphertext, &mut out),
                Err(Error::Open)
            );
            assert_eq!(out, [0; 120], "{suite}");
        }
        for (aad, tag) in [(b"bad", &sealed[100..]), (b"aad", &sealed[100..115])] {
            let mut buffer = sealed[..100].to_vec();
            assert_eq!(
                receiver.open_in_place(aad, &mut buffer, tag),
                Err(Error::Open)
            );
            assert_eq!(buffer, [0; 100]);
        }
        assert_eq!(receiver.sequence(), 0);
    }
}
