//! One test for each kind of fault that another HPKE library has shipped.
//!
//! The counter's own tests are beside it in `hpke-core`, what must not compile is in `misuse`, and
//! `cargo xtask features` and `cargo xtask cross` cover wiping features, aarch64 and wasm.

use hex_literal::hex;
use hpke_kit::dynamic::{Aead, Suite};
use hpke_kit::kem::{Curve, P256, P384, P521, Secp256k1};
use hpke_kit::{Algorithm, AlgorithmKind, Error, Field, Psk};

use crate::support::*;

#[test]
fn export_length_is_not_cut_to_16_bits() {
    let hkdfs = each_hkdf()
        .into_iter()
        .map(|suite| (suite, 255 * suite.hash_len()));
    for (suite, max) in hkdfs.chain(each_xof().into_iter().map(|suite| (suite, 65535))) {
        let (sender, receiver) = contexts(suite);
        let (mut ours, mut theirs) = (vec![0; max], vec![1; max]);
        sender.export(b"", &mut ours).unwrap();
        receiver.export(b"", &mut theirs).unwrap();
        assert_eq!(ours, theirs, "{suite}");
        for actual in [max + 1, 65536, 65568] {
            let expected = Error::TooLong {
                field: Field::KdfOutput,
                max,
                actual,
            };
            assert_eq!(
                sender.export(b"", &mut vec![0; actual]),
                Err(expected),
                "{suite}"
            );
        }
        assert_eq!(sender.export(b"", &mut []), Ok(()));
    }
}

#[test]
fn export_only_refuses_messages_and_still_exports() {
    for suite in each_kdf() {
        let suite = Suite::new(suite.kem(), suite.kdf(), Aead::from_id(0xFFFF).unwrap());
        let (mut sender, mut receiver) = contexts(suite);
        let mut buffer = [7; 32];
        let errors = [
            sender.seal(b"", b"").err(),
            sender.seal_into(b"", b"", &mut buffer).err(),
            sender.seal_in_place(b"", &mut buffer).err(),
            receiver.open(b"", &[0; 16]).err(),
            receiver.open_at(0, b"", b"").err(),
            receiver.open_in_place(b"", &mut buffer, &[0; 16]).err(),
            suite.aead_seal(b"", b"", b"", b"").err(),
            suite.aead_open(b"", b"", b"", b"").err(),
        ];
        assert_eq!(errors, [Some(Error::ExportOnly); 8], "{suite}");
        assert_eq!(buffer, [7; 32]);

        let mut theirs = [0; 32];
        sender.export(b"", &mut buffer).unwrap();
        receiver.export(b"", &mut theirs).unwrap();
        assert_eq!(buffer, theirs);
    }
}

#[test]
fn auth_with_a_post_quantum_kem_is_an_error() {
    for suite in each_kem_of(&[0x40, 0x41, 0x42, 0x50, 0x51, 0x647a]) {
        let (key, hpke) = (suite.generate_key().unwrap(), suite.with_info(b"").unwrap());
        let expected = Error::AuthUnsupported {
            kem_id: suite.kem_id(),
        };
        assert_eq!(
            hpke.auth_sender(key.public_key(), &key).err(),
            Some(expected)
        );
        let (enc, _) = suite.encap(key.public_key()).unwrap();
        assert_eq!(
            hpke.auth_receiver(&key, &enc, key.public_key()).err(),
            Some(expected)
        );
    }
}

#[test]
fn one_stage_inputs_stop_at_65535_bytes() {
    let long = vec![1; 65536];
    let too_long = |field| {
        Some(Error::TooLong {
            field,
            max: 65535,
            actual: 65536,
        })
    };
    for suite in each_xof() {
        assert_eq!(suite.with_info(&long).err(), too_long(Field::Info));
        let hpke = suite.with_info(&long[1..]).unwrap();
        assert_eq!(
            hpke.with_psk(Psk::new(&long, b"id").unwrap()).err(),
            too_long(Field::Psk)
        );
        assert_eq!(
            hpke.with_psk(Psk::new(&long[..32], &long).unwrap()).err(),
            too_long(Field::PskId)
        );

        let hpke = hpke
            .with_psk(Psk::new(&long[1..], &long[1..]).unwrap())
            .unwrap();
        let key = suite.generate_key().unwrap();
        let (enc, ciphertext) = hpke.seal(key.public_key(), b"", b"hello").unwrap();
        assert_eq!(hpke.open(&key, &enc, b"", &ciphertext).unwrap(), b"hello");
    }
}

/// Every u of small order, in each encoding below 2^256 or 2^448.
fn low_order_points(kem_id: u16) -> Vec<Vec<u8>> {
    let with_low_byte = |point: &[u8], low: u8| [&[low], &point[1..]].concat();
    if kem_id == 0x21 {
        let p = [&[0xff; 28][..], &[0xfe], &[0xff; 27]].concat();
        let p_plus_one = [[0; 28], [0xff; 28]].concat();
        return vec![
            vec![0; 56],
            with_low_byte(&[0; 56], 1),
            with_low_byte(&p, 0xfe),
            p,
            p_plus_one,
        ];
    }
    let p = [&[0xed][..], &[0xff; 30], &[0x7f]].concat();
    let points = [
        vec![0; 32],
        with_low_byte(&[0; 32], 1),
        hex!("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800").to_vec(),
        hex!("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157").to_vec(),
        with_low_byte(&p, 0xec),
        with_low_byte(&p, 0xee),
        p,
    ];
    let top_bit_set = points
        .iter()
        .map(|point| [&point[..31], &[point[31] | 0x80]].concat());
    top_bit_set.chain(points.clone()).collect()
}

#[test]
fn low_order_points_fail_set_up_on_both_sides() {
    const ZERO: Option<Error> = Some(Error::ZeroSharedSecret);
    for suite in each_kem_of(&[0x20, 0x21, 0x647a]) {
        let (key, hpke) = (suite.generate_key().unwrap(), suite.with_info(b"").unwrap());
        let (enc, _) = suite.encap(key.public_key()).unwrap();
        for point in low_order_points(suite.kem_id()) {
            let ending_in_point =
                |bytes: &[u8]| [&bytes[..bytes.len() - point.len()], &point].concat();
            let bad_key = suite
                .public_key(&ending_in_point(key.public_key().as_ref()))
                .unwrap();
            let bad_enc = ending_in_point(&enc);
            assert_eq!(hpke.sender(&bad_key).err(), ZERO, "{suite} {point:x?}");
            assert_eq!(hpke.sender_with_rng(&bad_key, &mut Constant(1)).err(), ZERO);
            assert_eq!(
                hpke.seal_batch([(&bad_key, b"", b"")]).remove(0).err(),
                ZERO
            );
            assert_eq!(hpke.receiver(&key, &bad_enc).err(), ZERO);
            assert_eq!(
                hpke.open_batch(&key, [(&bad_enc, b"", [0; 16])])
                    .remove(0)
                    .err(),
                ZERO
            );
            if suite.kem_id() != 0x647a {
                assert_eq!(hpke.auth_sender(&bad_key, &key).err(), ZERO);
                assert_eq!(hpke.auth_receiver(&key, &enc, &bad_key).err(), ZERO);
                assert_eq!(
                    suite
                        .decap_from_dh(key.public_key(), &enc, &vec![0; point.len()])
                        .err(),
                    ZERO
                );
            }
        }
    }
    let ring = each_send_only_kem()[0];
    for point in low_order_points(0x20) {
        assert_eq!(ring.encap(&ring.public_key(&point).unwrap()).err(), ZERO);
    }
}

#[test]
fn psk_is_checked_and_bound() {
    let too_short = |field, min, actual| Some(Error::TooShort { field, min, actual });
    assert_eq!(Psk::new(b"", b"id").err(), too_short(Field::Psk, 32, 0));
    assert_eq!(
        Psk::new(&[1; 31], b"id").err(),
        too_short(Field::Psk, 32, 31)
    );
    assert_eq!(Psk::new(&[1; 32], b"").err(), too_short(Field::PskId, 1, 0));

    for suite in each_kdf() {
        let (key, base) = (suite.generate_key().unwrap(), suite.with_info(b"").unwrap());
        let with = |psk: u8, id: &[u8]| base.with_psk(Psk::new(&[psk; 32], id).unwrap()).unwrap();
        let (enc, mut sender) = with(1, b"id").sender(key.public_key()).unwrap();
        let ciphertext = sender.seal(b"", b"hello").unwrap();
        assert_eq!(
            with(1, b"id").open(&key, &enc, b"", &ciphertext).unwrap(),
            b"hello"
        );
        for other in [with(2, b"id"), with(1, b"other id"), base.clone()] {
            let mut receiver = other.receiver(&key, &enc).unwrap();
            assert_eq!(receiver.open(b"", &ciphertext), Err(Error::Open), "{suite}");
            let (mut ours, mut theirs) = ([0; 32], [0; 32]);
            sender.export(b"", &mut ours).unwrap();
            receiver.export(b"", &mut theirs).unwrap();
            assert_ne!(ours, theirs);
        }
    }
}

#[test]
fn empty_message_seals_and_binds_its_aad() {
    for suite in each_aead() {
        let (mut sender, mut receiver) = contexts(suite);
        let ciphertext = sender.seal(b"aad", b"").unwrap();
        assert_eq!(ciphertext.len(), 16);
        assert_eq!(receiver.open(b"", &ciphertext), Err(Error::Open));
        assert_eq!(receiver.open(b"aad", &ciphertext), Ok(vec![]));
    }
}

#[test]
fn no_limits_are_invented() {
    for suite in each_hkdf() {
        let key = suite.generate_key().unwrap();
        for len in [65, 8193, 65536] {
            let mut info = vec![1; len];
            let (enc, ciphertext) = suite
                .with_info(&info)
                .unwrap()
                .seal(key.public_key(), b"", b"hi")
                .unwrap();
            let open = |info: &[u8]| {
                suite
                    .with_info(info)
                    .unwrap()
                    .open(&key, &enc, b"", &ciphertext)
            };
            assert_eq!(open(&info).unwrap(), b"hi");
            info[len - 1] = 2;
            assert_eq!(open(&info), Err(Error::Open));
        }
    }
    for suite in each_kem() {
        let keys = [0, 64, 70_000].map(|len| suite.derive_key(&vec![1; len]).unwrap());
        assert!(keys[0] != keys[1] && keys[1] != keys[2], "{suite}");
    }
}

#[test]
fn scalars_stop_at_the_group_order() {
    fn check<C: Curve>() {
        let order = C::ORDER.unwrap().as_ref().to_vec();
        let (mut one, mut minus_one) = (vec![0; order.len()], order.clone());
        *one.last_mut().unwrap() = 1;
        *minus_one.last_mut().unwrap() -= 1;
        for suite in each_kem_of(&[C::ID]) {
            for scalar in [&order, &vec![0; order.len()], &vec![0xff; order.len()]] {
                assert_eq!(
                    suite.private_key(scalar).err(),
                    Some(Error::InvalidPrivateKey)
                );
            }
            // G and -G share an x coordinate, which proves the order itself right.
            let [g, minus_g] = [&one, &minus_one].map(|scalar| suite.private_key(scalar).unwrap());
            assert_eq!(
                g.public_key().as_ref()[..=order.len()],
                minus_g.public_key().as_ref()[..=order.len()]
            );
        }
    }
    check::<P256>();
    check::<P384>();
    check::<P521>();
    check::<Secp256k1>();
}

#[test]
fn an_old_x_wing_id_is_unknown() {
    let error = Suite::from_ids(0x004D, 1, 1).unwrap_err();
    assert_eq!(
        error,
        Error::UnknownId {
            kind: AlgorithmKind::Kem,
            id: 0x004D
        }
    );
    assert_eq!(error.to_string(), "unknown KEM id 0x004d");
}

#[test]
fn lengths_are_never_trimmed_or_padded() {
    fn check<T>(field: Field, valid: &[u8], parse: impl Fn(&[u8]) -> Result<T, Error>) {
        let expected = valid.len();
        for actual in [0, expected - 1, expected + 1, 2400] {
            let mut bytes = valid.to_vec();
            bytes.resize(actual, 0);
            let error = parse(&bytes).err().unwrap();
            assert_eq!(
                error,
                Error::Length {
                    field,
                    expected,
                    actual
                }
            );
            assert!(
                error
                    .to_string()
                    .contains(&format!("{actual} bytes, expected {expected}"))
            );
        }
    }
    for suite in each_kem() {
        let key = suite.generate_key().unwrap();
        let (enc, secret) = suite.encap(key.public_key()).unwrap();
        check(Field::PublicKey, key.public_key().as_ref(), |bytes| {
            suite.public_key(bytes)
        });
        check(Field::PrivateKey, &key.to_bytes(), |bytes| {
            suite.private_key(bytes)
        });
        check(Field::Enc, &enc, |bytes| suite.decap(&key, bytes));
        check(Field::SharedSecret, &secret, |bytes| {
            suite.with_info(b"")?.receiver_from_secret(bytes)
        });
    }
    for suite in each_aead() {
        let (key, nonce) = (vec![1; suite.key_len()], [2; 12]);
        check(Field::AeadKey, &key, |key| {
            suite.aead_seal(key, &nonce, b"", b"")
        });
        check(Field::Nonce, &nonce, |nonce| {
            suite.aead_open(&key, nonce, b"", b"")
        });
    }
}

#[test]
fn leading_zeros_survive() {
    let scalar = [&[0, 0][..], &[0x55; 64]].concat();
    for suite in each_kem_of(&[P521::ID]) {
        assert_eq!(*suite.private_key(&scalar).unwrap().to_bytes(), scalar);
    }
}

#[test]
fn a_failure_moves_no_state() {
    for suite in each_aead() {
        let (mut sender, mut receiver) = contexts(suite);
        let messages = [b"zero", b"one!"].map(|message| sender.seal(b"", message).unwrap());
        let mut corrupt = messages[0].clone();
        corrupt[0] ^= 1;
        assert_eq!(receiver.open(b"", &corrupt), Err(Error::Open));
        assert_eq!(receiver.open(b"", &messages[1]), Err(Error::Open));
        assert_eq!(receiver.open(b"", &messages[0]).unwrap(), b"zero");
        assert_eq!(receiver.open(b"", &messages[1]).unwrap(), b"one!");
    }
}

#[test]
fn ml_kem_keys_must_pass_the_modulus_check() {
    for suite in each_kem_of(&[0x40, 0x41, 0x42, 0x50, 0x51, 0x647a]) {
        let valid = suite.generate_key().unwrap().public_key().as_ref().to_vec();
        let last_pair = valid.len() / 384 * 384 - 3;
        for (at, shift) in [(0, 0), (0, 12), (last_pair, 0), (last_pair, 12)] {
            let import = |coefficient: u32| {
                let mut bytes = valid.clone();
                bytes[at..at + 3].copy_from_slice(&(coefficient << shift).to_le_bytes()[..3]);
                suite.public_key(&bytes).err()
            };
            assert_eq!(
                [3328, 3329, 4095].map(import),
                [
                    None,
                    Some(Error::InvalidPublicKey),
                    Some(Error::InvalidPublicKey)
                ]
            );
        }
    }
}
