//! The project's own code around the primitives, with its secrets marked.
//!
//! Some calls must branch on a verdict about a secret, such as "it is not zero". Their input has one
//! public byte, in the middle, that settles the verdict. Code that reads all bytes alike is then
//! silent, while code that stops early, from either end, meets a secret byte first.

use hpke_core::primitive::{Aead, Cipher, Dh, Implements, Point, Provider, SendAndReceive};
use hpke_core::{Entropy, Error, Secret, SecretBytes, SystemGenerator};
use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305};
use hpke_kit::kdf::{HkdfSha256, HkdfSha512, Shake256, TurboShake128};
use hpke_kit::kem::{MlKem768, X25519, XWing};
use hpke_kit::{Psk, RustCrypto, Suite, provide};

use crate::memcheck::{assert_secret, mark_public, mark_secret};

pub(crate) const CHECKS: &[(&str, fn())] = &[
    ("key schedules and export", key_schedules),
    ("DHKEM and its zero check", dhkem),
    ("hybrid combiner and its zero check", hybrid),
    ("comparison of secrets", comparison),
    ("failed open", failed_open),
];

fn secret<const N: usize>() -> [u8; N] {
    let mut bytes = [0x5a; N];
    mark_secret(&mut bytes);
    bytes
}

fn key_schedules() {
    macro_rules! check {
        ($($kdf:ty),+) => {$({
            let (psk, mut exported) = (secret::<32>(), [0; 100]);
            let base = Suite::<X25519, $kdf, ChaCha20Poly1305, RustCrypto>::with_info(b"info").unwrap();
            base.receiver_from_secret(&secret::<32>()).unwrap().export(b"", &mut exported).unwrap();
            assert_secret(&exported);
            // With a public shared secret, the marks can come only from the PSK.
            let with_psk = base.with_psk(Psk::new(&psk, b"id").unwrap()).unwrap();
            with_psk.receiver_from_secret(&[1; 32]).unwrap().export(b"", &mut exported).unwrap();
            assert_secret(&exported);
        })+};
    }
    check!(HkdfSha256, HkdfSha512, Shake256, TurboShake128);
}

fn dhkem() {
    type App = Suite<X25519, HkdfSha256, Aes128Gcm, Marking>;
    let key = App::derive_key(&[1; 32]).unwrap();
    let hpke = App::with_info(b"").unwrap();
    let (enc, ciphertext) = hpke.seal(key.public_key(), b"", b"message").unwrap();
    assert_secret(App::decap(&key, enc.as_ref()).unwrap().as_ref());
    let opened = hpke.open_batch(&key, [(&enc, b"", &ciphertext); 2]);
    assert_secret(opened[1].as_ref().unwrap());
}

fn hybrid() {
    struct SecretCoins;
    impl Entropy for SecretCoins {
        fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
            out.fill(1);
            mark_secret(out);
            Ok(())
        }
    }

    type App = Suite<XWing, HkdfSha256, Aes128Gcm, Marking>;
    let key = App::derive_key(&[1; 32]).unwrap();
    let hpke = App::with_info(b"").unwrap();
    // Secret coins make the ML-KEM half secret too.
    let (enc, sender) = hpke
        .sender_with_rng(key.public_key(), &mut SecretCoins)
        .unwrap();
    let mut exported = [0; 32];
    sender.export(b"", &mut exported).unwrap();
    assert_secret(&exported);
    let mut enc = enc.as_ref().to_vec();
    mark_public(&mut enc);
    assert_secret(App::decap(&key, &enc).unwrap().as_ref());
}

fn comparison() {
    let (mut a, mut b) = (secret::<32>(), secret::<32>());
    (a[16], b[16]) = (0, 0xff);
    assert!(Secret::from(&a) != Secret::from(&b));
    assert!(SecretBytes::from(&a[..]) != SecretBytes::from(&b[..]));
    let import = Suite::<X25519, HkdfSha256, Aes128Gcm, Marking>::private_key;
    assert!(import(&a).unwrap() != import(&b).unwrap());
}

fn failed_open() {
    let hpke = Suite::<X25519, HkdfSha256, Aes128Gcm, Marking>::with_info(b"").unwrap();
    let mut receiver = hpke.receiver_from_secret(&secret::<32>()).unwrap();
    let mut out = [1; 48];
    assert_eq!(
        receiver.open_into(b"", &[1; 64], &mut out),
        Err(Error::Open)
    );
    // This is reported, too, if a byte of the refused plaintext is left.
    assert_eq!(out, [0; 48]);
    assert_eq!(
        receiver.open_in_place(b"", &mut out, &[1; 16]),
        Err(Error::Open)
    );
    assert_eq!(out, [0; 48]);
    assert_eq!(receiver.open(b"", &[1; 64]), Err(Error::Open));
}

/// RustCrypto, except for the two primitives whose verdicts are public. Those work on unmarked
/// copies of their inputs, and mark their outputs.
struct Marking;

provide!(Marking: RustCrypto => HkdfSha256, MlKem768);

impl Provider<X25519> for Marking {
    type Impl = Self;
}

impl Provider<Aes128Gcm> for Marking {
    type Impl = MarkingCipher;
}

type Curve = <RustCrypto as Provider<X25519>>::Impl;
type Peer = Point<X25519, <Curve as Dh<X25519>>::PublicKey>;

fn unmarked<const N: usize>(mut bytes: [u8; N]) -> [u8; N] {
    mark_public(&mut bytes);
    bytes
}

impl Implements<X25519> for Marking {
    const LIBRARY: &str = "RustCrypto";
}

impl Dh<X25519> for Marking {
    type PublicKey = <Curve as Dh<X25519>>::PublicKey;
    type PrivateKey = <Curve as Dh<X25519>>::PrivateKey;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(bytes: &[u8; 32]) -> Result<Self::PublicKey, Error> {
        <Curve as Dh<X25519>>::public_key(bytes)
    }

    fn private_key(bytes: &[u8; 32]) -> Result<(Self::PrivateKey, Peer), Error> {
        <Curve as Dh<X25519>>::private_key(&unmarked(*bytes))
    }

    fn agree(key: &Self::PrivateKey, peer: &Peer) -> Result<Secret<[u8; 32]>, Error> {
        let mut shared = <Curve as Dh<X25519>>::agree(key, peer)?;
        mark_secret(shared.as_mut());
        // All ones, so that it stays public when it is ORed with secret bytes.
        shared.as_mut()[16] = 0xff;
        Ok(shared)
    }
}

type Gcm = <RustCrypto as Provider<Aes128Gcm>>::Impl;

struct MarkingCipher(Gcm);

impl Implements<Aes128Gcm> for MarkingCipher {
    const LIBRARY: &str = "RustCrypto";
}

impl Aead<Aes128Gcm> for MarkingCipher {
    fn new(key: &[u8; 16]) -> Result<Self, Error> {
        <Gcm as Aead<Aes128Gcm>>::new(&unmarked(*key)).map(Self)
    }
}

impl Cipher for MarkingCipher {
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        self.0.seal_in_place(&unmarked(*nonce), aad, buffer)
    }

    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        let verdict = self.0.open_in_place(&unmarked(*nonce), aad, buffer, tag);
        mark_secret(buffer);
        verdict
    }
}
