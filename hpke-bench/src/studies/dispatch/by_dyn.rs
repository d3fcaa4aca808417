//! A provider that reaches `P` only through trait objects, with keyed state in boxes.
//!
//! Every object passes through `black_box`, so the optimizer cannot see its type.

use std::hint::black_box;
use std::marker::PhantomData;

use hpke_kit::aead::{Aes128Gcm, ChaCha20Poly1305, SealingAead};
use hpke_kit::backend::{Aead, Agreement, Cipher, Dh, Hmac, Point, SendAndReceive};
use hpke_kit::kdf::HkdfSha256;
use hpke_kit::kem::X25519;
use hpke_kit::{Algorithm, Error, Implements, Provider, Secret};

use super::{Impl, point};

pub(super) struct ByDyn<P>(PhantomData<P>);

/// A `D`, which holds or stands for an `I`.
pub(super) struct Boxed<D: ?Sized, I>(Box<D>, PhantomData<fn() -> I>);

impl<D: ?Sized, I> Boxed<D, I> {
    #[inline]
    fn hide(object: Box<D>) -> Self {
        Self(black_box(object), PhantomData)
    }
}

impl<T: Algorithm, D: ?Sized + 'static, I: Implements<T>> Implements<T> for Boxed<D, I> {
    const LIBRARY: &'static str = I::LIBRARY;
}

/// The far side of every virtual call. The audit looks for this name among the functions that ran.
struct BehindVtable<T>(T);

type Peer = Point<X25519, ()>;
type Shared = Secret<[u8; 32]>;

pub(super) trait DynKey: Send + Sync {
    fn agree(&self, peer: &Peer) -> Result<Shared, Error>;
}

struct Key<I: Dh<X25519>>(I::PrivateKey);

impl<I: Dh<X25519>> DynKey for BehindVtable<Key<I>> {
    fn agree(&self, peer: &Peer) -> Result<Shared, Error> {
        I::agree(&self.0.0, &point::<I>(peer)?)
    }
}

impl<P: Provider<X25519>> Provider<X25519> for ByDyn<P> {
    type Impl = Boxed<dyn DynKey, Impl<P, X25519>>;
}

impl<I: Dh<X25519>> Dh<X25519> for Boxed<dyn DynKey, I> {
    type PublicKey = ();
    type PrivateKey = Self;
    type Role = SendAndReceive;
    type Generator = I::Generator;

    fn public_key(_: &[u8; 32]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(bytes: &[u8; 32]) -> Result<(Self, Peer), Error> {
        let (key, public) = I::private_key(bytes)?;
        Ok((
            Self::hide(Box::new(BehindVtable(Key::<I>(key)))),
            Point::new(*public.bytes(), ()),
        ))
    }

    fn agree(key: &Self, peer: &Peer) -> Result<Shared, Error> {
        key.0.agree(peer)
    }

    fn agree_once(peer: &Peer) -> Result<Agreement<X25519>, Error> {
        let agree: &dyn Fn(&Peer) -> Result<Agreement<X25519>, Error> =
            &|peer| I::agree_once(&point::<I>(peer)?);
        black_box(agree)(peer)
    }
}

pub(super) trait DynHmac {
    fn mac(
        &mut self,
        pieces: &mut dyn Iterator<Item = &[u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error>;
}

impl<I: Hmac<HkdfSha256>> DynHmac for BehindVtable<I> {
    fn mac(
        &mut self,
        pieces: &mut dyn Iterator<Item = &[u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        self.0.mac(pieces, out)
    }
}

impl<P: Provider<HkdfSha256>> Provider<HkdfSha256> for ByDyn<P> {
    type Impl = Boxed<dyn DynHmac, Impl<P, HkdfSha256>>;
}

impl<I: Hmac<HkdfSha256>> Hmac<HkdfSha256> for Boxed<dyn DynHmac, I> {
    fn new(key: &[u8]) -> Result<Self, Error> {
        Ok(Self::hide(Box::new(BehindVtable(I::new(key)?))))
    }

    fn mac<'a>(
        &mut self,
        mut pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        self.0.mac(&mut pieces, out)
    }
}

impl<P: Provider<Aes128Gcm>> Provider<Aes128Gcm> for ByDyn<P> {
    type Impl = Boxed<dyn Cipher, Impl<P, Aes128Gcm>>;
}

impl<P: Provider<ChaCha20Poly1305>> Provider<ChaCha20Poly1305> for ByDyn<P> {
    type Impl = Boxed<dyn Cipher, Impl<P, ChaCha20Poly1305>>;
}

impl<T: SealingAead, I: Aead<T>> Aead<T> for Boxed<dyn Cipher, I> {
    fn new(key: &T::Key) -> Result<Self, Error> {
        Ok(Self::hide(Box::new(BehindVtable(I::new(key)?))))
    }
}

/// Implements `Cipher` by handing every call to field 0.
macro_rules! forward_cipher {
    () => {
        fn seal_in_place(
            &self,
            nonce: &[u8; 12],
            aad: &[u8],
            buffer: &mut [u8],
        ) -> Result<[u8; 16], Error> {
            self.0.seal_in_place(nonce, aad, buffer)
        }

        fn open_in_place(
            &self,
            nonce: &[u8; 12],
            aad: &[u8],
            buffer: &mut [u8],
            tag: &[u8; 16],
        ) -> Result<(), Error> {
            self.0.open_in_place(nonce, aad, buffer, tag)
        }

        fn seal(
            &self,
            nonce: &[u8; 12],
            aad: &[u8],
            plaintext: &[u8],
            out: &mut [u8],
        ) -> Result<[u8; 16], Error> {
            self.0.seal(nonce, aad, plaintext, out)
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
    };
}

impl<I> Cipher for Boxed<dyn Cipher, I> {
    forward_cipher!();
}

impl<I: Cipher> Cipher for BehindVtable<I> {
    forward_cipher!();
}
