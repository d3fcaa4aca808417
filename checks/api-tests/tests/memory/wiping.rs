//! No secret is left in a block that is freed. ring does not wipe its keys, so they are not here.

use hpke_kit::aead::{Aes128Gcm, Aes256Gcm, ChaCha20Poly1305};
use hpke_kit::backend::{ByteArray, Dh};
use hpke_kit::kdf::{HkdfSha256, Shake256};
use hpke_kit::kem::*;
use hpke_kit::{
    AwsLc, CipherSuite, DefaultProvider, Field, Provider, Psk, RustCrypto, Suite, dynamic,
};

use crate::heap::{drop_leaves, leaves};
use crate::{Mixed, OnLanes};

#[test]
fn keys_and_shared_secrets_are_wiped() {
    fn check<S: CipherSuite>() {
        let key = S::generate_key().unwrap();
        let bytes = key.to_bytes();
        let (enc, secret) = S::encap(key.public_key()).unwrap();
        assert!(!drop_leaves(&secret, secret.clone()));
        assert!(!drop_leaves(&bytes, key.to_bytes()));
        // Libraries keep a scalar's bytes in either order, and ML-KEM's `z` is the seed's end.
        let reversed: Vec<u8> = bytes.iter().rev().copied().collect();
        for needle in [&bytes[..], &bytes[bytes.len() - 16..], &reversed] {
            assert!(
                !drop_leaves(needle, S::private_key(&bytes).unwrap()),
                "{} on {}",
                dynamic::Suite::of::<S>(),
                S::libraries()
            );
        }

        let suite = dynamic::Suite::of::<S>();
        for needle in [&bytes[..], &secret] {
            assert!(!leaves(needle, || {
                let key = suite.private_key(&key.to_bytes()).unwrap();
                drop((key.to_bytes(), suite.decap(&key, &enc)));
                let items = [(&enc[..], b"", [0; 16]), (&enc[1..], b"", [0; 16])];
                drop(suite.with_info(b"").unwrap().open_batch(&key, items));
            }));
        }
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<P256, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<P384, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<P521, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<Secp256k1, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<XWing, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<MlKem768P256, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X448, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<P256, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<P384, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<P521, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<Secp256k1, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<XWing, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<MlKem768, HkdfSha256, Aes128Gcm, Mixed>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, DefaultProvider>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, OnLanes>>();
    check::<Suite<X448, HkdfSha256, Aes128Gcm, OnLanes>>();
    check::<Suite<P256, HkdfSha256, Aes128Gcm, OnLanes>>();
    check::<Suite<XWing, HkdfSha256, Aes128Gcm, OnLanes>>();
}

#[test]
fn a_batch_on_lanes_leaves_no_secret_of_any_stage() {
    fn check<S: CipherSuite<Kem: Curve>, Library: Dh<S::Kem>>() {
        let [key, one_use] = [(); 2].map(|()| S::generate_key().unwrap());
        let import = |key: &[u8]| {
            let scalar = ByteArray::view(Field::PrivateKey, key).unwrap();
            Library::private_key(scalar).unwrap()
        };
        let dh = Library::agree(&import(&key.to_bytes()).0, &import(&one_use.to_bytes()).1);
        let enc = one_use.public_key().as_ref();
        let hpke = S::with_info(b"").unwrap();
        for needle in [
            &dh.unwrap()[..],
            &S::decap(&key, enc).unwrap(),
            &key.to_bytes(),
        ] {
            // Four vectors of curve operations, and one item that goes alone.
            let batch = || drop(hpke.receiver_batch(&key, [enc; 33]));
            assert!(!leaves(needle, batch), "{}", dynamic::Suite::of::<S>());
        }
    }
    type App<C> = Suite<C, HkdfSha256, Aes128Gcm, OnLanes>;
    type Library<C> = <RustCrypto as Provider<C>>::Impl;
    check::<App<X25519>, Library<X25519>>();
    check::<App<X448>, Library<X448>>();
    check::<App<P256>, Library<P256>>();
}

#[test]
fn a_batch_leaves_no_secret_as_its_results_grow_or_merge() {
    type App = Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>;
    let key = App::generate_key().unwrap();
    let (enc, secret) = App::encap(key.public_key()).unwrap();
    // The filter hides the length, so that the list has to grow.
    let encs = [&enc[..], &enc[..], b"short"].repeat(50);
    assert!(!leaves(&secret, || {
        drop(App::decap_batch(&key, encs.iter().filter(|_| true)));
    }));
}

#[test]
fn a_failed_open_frees_no_plaintext() {
    fn check<S: CipherSuite>() {
        let (key, nonce, plaintext) = (vec![1; S::KEY_LEN], [2; 12], [0xa5; 100]);
        let sealed = S::aead_seal(&key, &nonce, b"aad", &plaintext).unwrap();
        assert!(!leaves(&plaintext, || assert!(
            S::aead_open(&key, &nonce, b"bad", &sealed).is_err()
        )));
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, Mixed>>();
}

#[test]
fn contexts_and_psk_copies_are_wiped() {
    /// The AEAD key, the base nonce and the exporter secret, by the RFC's formulas.
    fn schedule<S: CipherSuite<Kdf = HkdfSha256>>(shared_secret: &[u8]) -> [Vec<u8>; 3] {
        let ids = [S::KEM_ID, S::KDF_ID, S::AEAD_ID].map(u16::to_be_bytes);
        let label = |label: &[u8]| [b"HPKE-v1HPKE", ids.as_flattened(), label].concat();
        let extract = |salt: &[u8], name: &[u8]| S::extract(salt, &label(name)).unwrap();
        let context = [
            &[0][..],
            &extract(b"", b"psk_id_hash"),
            &extract(b"", b"info_hash"),
        ]
        .concat();
        [(&b"key"[..], S::KEY_LEN), (b"base_nonce", 12), (b"exp", 32)].map(|(name, len)| {
            let (mut out, info) = (
                vec![0; len],
                [&[0, len as u8], &label(name)[..], &context].concat(),
            );
            S::expand(&extract(shared_secret, b"secret"), &info, &mut out).unwrap();
            out
        })
    }
    fn check<S: CipherSuite<Kdf = HkdfSha256>>() {
        let receiver = || {
            S::with_info(b"")
                .unwrap()
                .receiver_from_secret(&[3; 32])
                .unwrap()
        };
        let secrets = schedule::<S>(&[3; 32]);
        let sealed = S::aead_seal(&secrets[0], &secrets[1], b"", b"hi").unwrap();
        assert_eq!(
            receiver().open(b"", &sealed).unwrap(),
            b"hi",
            "these are the context's secrets"
        );
        for secret in secrets {
            assert!(!leaves(&secret, || receiver()
                .export(b"", &mut [0; 32])
                .unwrap()));
            assert!(
                !drop_leaves(&secret, receiver()),
                "{}",
                dynamic::Suite::of::<S>()
            );
        }
    }
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes256Gcm, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, AwsLc>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, Aes256Gcm, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, RustCrypto>>();
    check::<Suite<X25519, HkdfSha256, Aes128Gcm, OnLanes>>();
    check::<Suite<X25519, HkdfSha256, ChaCha20Poly1305, OnLanes>>();

    let psk = Psk::new(&[0x5a; 32], b"id").unwrap();
    assert!(!leaves(&[0x5a; 32], || {
        let hpke = Suite::<X25519, Shake256, Aes128Gcm>::with_info(b"").unwrap();
        drop(hpke.with_psk(psk.clone()).unwrap().into_owned().clone());
        drop(
            dynamic::Suite::from_ids(0x20, 1, 1)
                .unwrap()
                .with_info(b"")
                .unwrap()
                .with_psk(psk),
        );
    }));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn simd_ml_kem_keys_are_wiped() {
    use hpke_backend_simd::ml_kem_probes::decapsulate_expanded;

    // Every coefficient of ŝ is 0x5a5, so their order in memory does not matter.
    let (s, z) = ([0xa5, 0x55, 0x5a].repeat(384), [0xc3; 32]);
    let key = [&s[..], &[0; 1184 + 32], &z].concat();
    for needle in [&[0xa5, 0x05].repeat(16)[..], &z] {
        assert!(!leaves(needle, || {
            let secret = decapsulate_expanded::<MlKem768, hpke_backend_simd::Auto>(&key, &[0; _]);
            assert_eq!(secret.is_some(), is_x86_feature_detected!("avx2"));
        }));
    }
}
