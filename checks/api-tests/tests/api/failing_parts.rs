//! Generators and providers that fail or misbehave: an error, never a panic or a hang.

use std::cell::Cell;

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::backend::{Aead, Cipher, Dh, Generator, Hmac, Point, SendAndReceive};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::{Curve, P256};
use hpke_kit::{
    Entropy, Error, Implements, Provider, Psk, RandCore, RustCrypto, Secret, Suite, provide,
};

use crate::support::*;

const BROKEN: Error = Error::Backend {
    library: "test",
    operation: "on purpose",
};

struct Failing;

impl Entropy for Failing {
    fn fill(&mut self, _: &mut [u8]) -> Result<(), Error> {
        Err(BROKEN)
    }
}

#[test]
fn a_failing_generator_gives_entropy() {
    for suite in each_kem() {
        let (key, hpke) = (suite.generate_key().unwrap(), suite.with_info(b"").unwrap());
        assert_eq!(
            suite.generate_key_with_rng(&mut Failing).err(),
            Some(Error::Entropy)
        );
        assert_eq!(
            hpke.sender_with_rng(key.public_key(), &mut Failing).err(),
            Some(Error::Entropy)
        );
    }
}

#[test]
fn a_constant_generator_neither_hangs_nor_panics() {
    for (suite, byte) in each_kem()
        .into_iter()
        .flat_map(|suite| [(suite, 0), (suite, 0xff)])
    {
        let key = suite.generate_key_with_rng(&mut Constant(byte)).unwrap();
        let result = suite.encap_with_rng(key.public_key(), &mut Constant(byte));
        // These two take the scalar straight from the generator, and neither value is in range.
        if matches!(suite.kem_id(), 0x50 | 0x51) {
            assert_eq!(result.err(), Some(Error::DeriveKeyPair));
        } else {
            let (enc, secret) = result.unwrap();
            assert_eq!(suite.decap(&key, &enc).unwrap(), secret);
        }
    }
}

#[test]
fn a_rand_core_generator_is_an_entropy() {
    let suite = each_kem()[0];
    let mut rng = RandCore(getrandom::SysRng);
    assert_ne!(
        suite.generate_key_with_rng(&mut rng).unwrap(),
        suite.generate_key_with_rng(&mut rng).unwrap()
    );
}

thread_local! {
    /// The number of primitive calls that succeed before one fails.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn burn() -> Result<(), Error> {
    let left = FUSE.get();
    FUSE.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) { Err(BROKEN) } else { Ok(()) }
}

/// RustCrypto, with every call behind the fuse.
struct Flaky;
struct Fused<T>(T);
type Inner<A> = <RustCrypto as Provider<A>>::Impl;

impl<A: hpke_kit::Algorithm> Provider<A> for Flaky
where
    RustCrypto: Provider<A>,
{
    type Impl = Fused<Inner<A>>;
}

impl<A, T: Implements<A>> Implements<A> for Fused<T> {
    const LIBRARY: &'static str = "test";
}

impl<T: Hmac<HkdfSha256>> Hmac<HkdfSha256> for Fused<T> {
    fn new(key: &[u8]) -> Result<Self, Error> {
        burn().and_then(|()| T::new(key).map(Self))
    }

    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        self.0.mac(pieces, out).and(burn())
    }
}

impl<T: Aead<Aes128Gcm>> Aead<Aes128Gcm> for Fused<T> {
    fn new(key: &[u8; 16]) -> Result<Self, Error> {
        burn().and_then(|()| T::new(key).map(Self))
    }
}

impl<T: Cipher> Cipher for Fused<T> {
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        self.0
            .seal_in_place(nonce, aad, buffer)
            .and_then(|tag| burn().map(|()| tag))
    }

    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        self.0.open_in_place(nonce, aad, buffer, tag).and(burn())
    }
}

impl<C: Curve, T: Dh<C>> Dh<C> for Fused<T> {
    type PublicKey = T::PublicKey;
    type PrivateKey = T::PrivateKey;
    type Role = SendAndReceive;
    type Generator = T::Generator;

    fn public_key(bytes: &C::PublicKey) -> Result<T::PublicKey, Error> {
        burn().and_then(|()| T::public_key(bytes))
    }

    fn private_key(
        bytes: &C::PrivateKey,
    ) -> Result<(T::PrivateKey, Point<C, T::PublicKey>), Error> {
        burn().and_then(|()| T::private_key(bytes))
    }

    fn agree(
        key: &T::PrivateKey,
        peer: &Point<C, T::PublicKey>,
    ) -> Result<Secret<C::PrivateKey>, Error> {
        burn().and_then(|()| T::agree(key, peer))
    }

    /// One result too few.
    fn agree_batch(
        key: &T::PrivateKey,
        peers: &[&Point<C, T::PublicKey>],
    ) -> Vec<Result<Secret<C::PrivateKey>, Error>> {
        T::agree_batch(key, &peers[1..])
    }
}

type App = Suite<P256, HkdfSha256, Aes128Gcm, Flaky>;

#[test]
fn a_failure_in_any_primitive_call_reaches_the_caller() {
    let exchange = || {
        let key = App::generate_key()?;
        let hpke = App::with_info(b"info")?.with_psk(Psk::new(&[1; 32], b"id")?)?;
        let (enc, mut sender) = hpke.auth_sender(key.public_key(), &key)?;
        sender.export(b"", &mut [0; 64])?;
        let message = hpke
            .auth_receiver(&key, &enc, key.public_key())?
            .open(b"", &sender.seal(b"", b"hi")?)?;
        let (enc, ciphertext) = hpke.seal(key.public_key(), b"", &message)?;
        hpke.open(&key, &enc, b"", &ciphertext)
    };
    for calls in 0.. {
        FUSE.set(Some(calls));
        let result = exchange();
        if FUSE.get().is_some() {
            assert_eq!(result.unwrap(), b"hi");
            assert!(calls > 50);
            return;
        }
        assert_eq!(result, Err(BROKEN), "call {calls}");
    }
}

#[test]
fn a_provider_failure_leaves_no_half_advanced_context() {
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let (enc, mut sender) = hpke.sender(key.public_key()).unwrap();
    let mut receiver = hpke.receiver(&key, &enc).unwrap();
    let (mut sealed, mut opened) = ([7; 18], [7; 2]);

    FUSE.set(Some(0));
    assert_eq!(sender.seal_into(b"", b"hi", &mut sealed), Err(BROKEN));
    assert_eq!(
        (sender.sequence(), &sealed[..2]),
        (0, &[0; 2][..]),
        "the keystream must not escape"
    );
    sender.seal_into(b"", b"hi", &mut sealed).unwrap();

    FUSE.set(Some(0));
    assert_eq!(receiver.open_into(b"", &sealed, &mut opened), Err(BROKEN));
    assert_eq!(opened, [0; 2]);
    assert_eq!(receiver.open(b"", &sealed).unwrap(), b"hi");
}

#[test]
fn a_batch_hook_that_miscounts_fails_every_item() {
    let (key, hpke) = (App::generate_key().unwrap(), App::with_info(b"").unwrap());
    let (enc, ciphertext) = hpke.seal(key.public_key(), b"", b"hi").unwrap();
    let results = hpke.open_batch(&key, [(&enc, b"", &ciphertext); 3]);
    assert!(matches!(
        results[..],
        [Err(Error::Backend { .. }), Err(_), Err(_)]
    ));
}

/// RustCrypto's P-256, with a generator that gives only zeros.
struct Stuck;
provide!(Stuck: RustCrypto => HkdfSha256, Aes128Gcm);

impl Provider<P256> for Stuck {
    type Impl = Self;
}

impl Implements<P256> for Stuck {
    const LIBRARY: &'static str = "test";
}

impl Generator for Stuck {
    fn fill(out: &mut [u8]) -> Result<(), Error> {
        Constant(0).fill(out)
    }
}

impl Dh<P256> for Stuck {
    type PublicKey = <Inner<P256> as Dh<P256>>::PublicKey;
    type PrivateKey = <Inner<P256> as Dh<P256>>::PrivateKey;
    type Role = SendAndReceive;
    type Generator = Self;

    fn public_key(bytes: &[u8; 65]) -> Result<Self::PublicKey, Error> {
        Inner::<P256>::public_key(bytes)
    }

    fn private_key(
        bytes: &[u8; 32],
    ) -> Result<(Self::PrivateKey, Point<P256, Self::PublicKey>), Error> {
        Inner::<P256>::private_key(bytes)
    }

    fn agree(
        key: &Self::PrivateKey,
        peer: &Point<P256, Self::PublicKey>,
    ) -> Result<Secret<[u8; 32]>, Error> {
        Inner::<P256>::agree(key, peer)
    }
}

#[test]
fn a_providers_generator_stuck_at_zero_does_not_hang() {
    type App = Suite<P256, HkdfSha256, Aes128Gcm, Stuck>;
    assert_eq!(
        App::encap(App::derive_key(b"ikm").unwrap().public_key()).err(),
        Some(Error::Entropy)
    );
}
