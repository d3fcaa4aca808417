//! A provider that picks its backend at run time, by matching on an enum.

use std::hint::black_box;

use hpke_kit::aead::SealingAead;
use hpke_kit::backend::{Aead, Agreement, Cipher, Dh, Hmac, Point, SendAndReceive};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::{Algorithm, AwsLc, Error, Implements, Provider, RustCrypto, Secret};

use super::{Impl, point};

/// `AWS_LC` reaches the code only through `black_box`, so the optimizer cannot use it.
pub(super) struct ByEnum<const AWS_LC: bool>;

pub(super) enum Either<A, R, const AWS_LC: bool> {
    AwsLc(A),
    RustCrypto(R),
}

/// Evaluates the same expression on whichever backend's value is there.
macro_rules! either {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            Either::AwsLc($inner) => $body,
            Either::RustCrypto($inner) => $body,
        }
    };
}

impl<A, R, const AWS_LC: bool> Either<A, R, AWS_LC> {
    #[inline]
    fn choose(
        aws_lc: impl FnOnce() -> Result<A, Error>,
        rustcrypto: impl FnOnce() -> Result<R, Error>,
    ) -> Result<Self, Error> {
        if black_box(AWS_LC) {
            aws_lc().map(Self::AwsLc)
        } else {
            rustcrypto().map(Self::RustCrypto)
        }
    }
}

impl<T: Algorithm, const AWS_LC: bool> Provider<T> for ByEnum<AWS_LC>
where
    AwsLc: Provider<T>,
    RustCrypto: Provider<T>,
{
    type Impl = Either<Impl<AwsLc, T>, Impl<RustCrypto, T>, AWS_LC>;
}

impl<T, A: Implements<T>, R: Implements<T>, const AWS_LC: bool> Implements<T>
    for Either<A, R, AWS_LC>
{
    const LIBRARY: &'static str = if AWS_LC { A::LIBRARY } else { R::LIBRARY };
}

impl<A: Dh<X25519>, R: Dh<X25519>, const AWS_LC: bool> Dh<X25519> for Either<A, R, AWS_LC> {
    type PublicKey = ();
    type PrivateKey = Either<A::PrivateKey, R::PrivateKey, AWS_LC>;
    type Role = SendAndReceive;
    type Generator = R::Generator;

    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(bytes: &[u8; 32]) -> Result<(Self::PrivateKey, Point<X25519, ()>), Error> {
        let (key, public) = if black_box(AWS_LC) {
            A::private_key(bytes).map(|(key, public)| (Either::AwsLc(key), *public.bytes()))?
        } else {
            R::private_key(bytes).map(|(key, public)| (Either::RustCrypto(key), *public.bytes()))?
        };
        Ok((key, Point::new(public, ())))
    }

    fn agree(key: &Self::PrivateKey, peer: &Point<X25519, ()>) -> Result<Secret<[u8; 32]>, Error> {
        match key {
            Either::AwsLc(key) => A::agree(key, &point::<A>(peer)?),
            Either::RustCrypto(key) => R::agree(key, &point::<R>(peer)?),
        }
    }

    fn agree_once(peer: &Point<X25519, ()>) -> Result<Agreement<X25519>, Error> {
        if black_box(AWS_LC) {
            A::agree_once(&point::<A>(peer)?)
        } else {
            R::agree_once(&point::<R>(peer)?)
        }
    }
}

impl<A: Hmac<HkdfSha256>, R: Hmac<HkdfSha256>, const AWS_LC: bool> Hmac<HkdfSha256>
    for Either<A, R, AWS_LC>
{
    fn new(key: &[u8]) -> Result<Self, Error> {
        Self::choose(|| A::new(key), || R::new(key))
    }

    fn mac<'a>(
        &mut self,
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        either!(self, hmac => hmac.mac(pieces, out))
    }
}

impl<T: SealingAead, A: Aead<T>, R: Aead<T>, const AWS_LC: bool> Aead<T> for Either<A, R, AWS_LC> {
    fn new(key: &T::Key) -> Result<Self, Error> {
        Self::choose(|| A::new(key), || R::new(key))
    }
}

impl<A: Cipher, R: Cipher, const AWS_LC: bool> Cipher for Either<A, R, AWS_LC> {
    fn seal_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        either!(self, cipher => cipher.seal_in_place(nonce, aad, buffer))
    }

    fn open_in_place(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        buffer: &mut [u8],
        tag: &[u8; 16],
    ) -> Result<(), Error> {
        either!(self, cipher => cipher.open_in_place(nonce, aad, buffer, tag))
    }

    fn seal(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        plaintext: &[u8],
        out: &mut [u8],
    ) -> Result<[u8; 16], Error> {
        either!(self, cipher => cipher.seal(nonce, aad, plaintext, out))
    }

    fn open(
        &self,
        nonce: &[u8; 12],
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; 16],
        out: &mut [u8],
    ) -> Result<(), Error> {
        either!(self, cipher => cipher.open(nonce, aad, ciphertext, tag, out))
    }
}
