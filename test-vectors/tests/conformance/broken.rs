//! The kit fails a provider with a planted fault, and says where. None of this needs the official files.

use hpke_kit::aead::Aes128Gcm;
use hpke_kit::backend::{Aead, Agreement, Cipher, Dh, Hmac, Point};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::{AwsLc, Error, Implements, Libcrux, Provider, Secret};
use test_vectors::{Algorithms, check, provider};

use crate::providers;

const NONE: u8 = 0;
const REUSES_ONE_USE_KEY: u8 = 1;
const REVERSES_BATCH: u8 = 2;
const HIDES_LOW_ORDER: u8 = 3;
const SKIPS_TAG_IN_PLACE: u8 = 4;
const DROPS_AAD: u8 = 5;
const PANICS_ON_LONG_KEY: u8 = 6;

/// AWS-LC with one fault.
struct Faulty<const FAULT: u8>;

type Real<A> = <AwsLc as Provider<A>>::Impl;

struct Wrapped<T, const FAULT: u8>(T);

impl<A, T: Implements<A>, const FAULT: u8> Implements<A> for Wrapped<T, FAULT> {
    const LIBRARY: &'static str = "faulty";
}

impl<const FAULT: u8> Provider<X25519> for Faulty<FAULT> {
    type Impl = Wrapped<Real<X25519>, FAULT>;
}

impl<const FAULT: u8> Provider<HkdfSha256> for Faulty<FAULT> {
    type Impl = Wrapped<Real<HkdfSha256>, FAULT>;
}

impl<const FAULT: u8> Provider<Aes128Gcm> for Faulty<FAULT> {
    type Impl = Wrapped<Real<Aes128Gcm>, FAULT>;
}

type Peer<D> = Point<X25519, <D as Dh<X25519>>::PublicKey>;
type Agreed = Result<Secret<[u8; 32]>, Error>;

impl<D: Dh<X25519>, const FAULT: u8> Dh<X25519> for Wrapped<D, FAULT> {
    type PublicKey = D::PublicKey;
    type PrivateKey = D::PrivateKey;
    type Role = D::Role;
    type Generator = D::Generator;

    fn public_key(bytes: &[u8; 32]) -> Result<D::PublicKey, Error> {
        D::public_key(bytes)
    }

    fn private_key(bytes: &[u8; 32]) -> Result<(D::PrivateKey, Peer<D>), Error> {
        D::private_key(bytes)
    }

    fn agree(key: &D::PrivateKey, peer: &Peer<D>) -> Agreed {
        match D::agree(key, peer) {
            Err(_) if FAULT == HIDES_LOW_ORDER => Ok(Secret::from(&[1; 32])),
            result => result,
        }
    }

    fn agree_once(peer: &Peer<D>) -> Result<Agreement<X25519>, Error> {
        if FAULT == REUSES_ONE_USE_KEY {
            let (key, public) = D::private_key(&[7; 32])?;
            return Ok((*public.bytes(), D::agree(&key, peer)?));
        }
        D::agree_once(peer)
    }

    fn agree_batch(key: &D::PrivateKey, peers: &[&Peer<D>]) -> Vec<Agreed> {
        let mut results = D::agree_batch(key, peers);
        if FAULT == REVERSES_BATCH {
            results.reverse();
        }
        results
    }
}

impl<H: Hmac<HkdfSha256>, const FAULT: u8> Hmac<HkdfSha256> for Wrapped<H, FAULT> {
    fn new(key: &[u8]) -> Result<Self, Error> {
        assert!(FAULT != PANICS_ON_LONG_KEY || key.len() <= 64, "planted");
        H::new(key).map(Self)
    }

    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        self.0.mac(pieces, out)
    }
}

impl<C: Aead<Aes128Gcm>, const FAULT: u8> Aead<Aes128Gcm> for Wrapped<C, FAULT> {
    fn new(key: &[u8; 16]) -> Result<Self, Error> {
        C::new(key).map(Self)
    }
}

impl<C: Cipher, const FAULT: u8> Cipher for Wrapped<C, FAULT> {
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        self.0
            .seal_in_place(nonce, if FAULT == DROPS_AAD { b"" } else { aad }, buffer)
    }

    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        let opened = self.0.open_in_place(nonce, aad, buffer, tag);
        if FAULT == SKIPS_TAG_IN_PLACE {
            Ok(())
        } else {
            opened
        }
    }

    fn open(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; 16],
        out: &mut [u8],
    ) -> Result<(), Error> {
        self.0.open(nonce, aad, ciphertext, tag, out)
    }
}

#[track_caller]
fn fails_with(provider: Algorithms, expected: &str) {
    let report = check(&provider, &providers::aws_lc());
    assert!(
        report.failures().iter().any(|line| line.contains(expected)),
        "{report}"
    );
    assert!(std::panic::catch_unwind(|| report.assert_passed()).is_err());
}

#[test]
fn the_wrapper_alone_passes() {
    check(&provider!(Faulty<NONE>), &providers::aws_lc()).assert_passed();
}

#[test]
fn faults_that_no_vector_reaches() {
    fails_with(
        provider!(Faulty<REUSES_ONE_USE_KEY>),
        "an enc was used twice",
    );
    fails_with(
        provider!(Faulty<REVERSES_BATCH>),
        "open_batch must open exactly",
    );
    fails_with(
        provider!(Faulty<HIDES_LOW_ORDER>),
        "was accepted, expected ZeroSharedSecret",
    );
    fails_with(
        provider!(Faulty<SKIPS_TAG_IN_PLACE>),
        "open_in_place of a forgery was accepted",
    );
    fails_with(
        provider!(Faulty<PANICS_ON_LONG_KEY>),
        "HKDF-SHA256: panicked: planted",
    );
}

#[test]
fn wrong_bytes() {
    fails_with(
        provider!(Faulty<DROPS_AAD>),
        "20/1/1 Base: the answer differs",
    );
}

#[test]
fn a_provider_with_nothing_to_run() {
    fails_with(provider!(Libcrux), "no whole suite");
}
