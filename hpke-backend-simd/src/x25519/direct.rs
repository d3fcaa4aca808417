//! [`Simd`] itself as an implementation of X25519, for programs that call it directly.
//!
//! Its public keys are those of the wrapped provider, with no room for a table.

use alloc::vec::Vec;

use hpke_core::algorithm::kem::X25519;
use hpke_core::primitive::{Agreement, Dh, Implements, Point, Provider};
use hpke_core::{Error, Secret};

use super::Bytes;
use super::provider::{Impl, PublicKey, Wrapped, WrappedKey};
use crate::path::Selection;
use crate::provider::Simd;

type Peer<P> = Point<X25519, WrappedKey<P>>;

impl<P: Provider<X25519> + 'static, S: Selection> Implements<X25519> for Simd<P, S> {
    const LIBRARY: &'static str = Impl::<P, S>::LIBRARY;
}

impl<P: Provider<X25519, Impl: Dh<X25519>> + 'static, S: Selection> Dh<X25519> for Simd<P, S> {
    type PublicKey = WrappedKey<P>;
    type PrivateKey = (Secret<Bytes>, <Wrapped<P> as Dh<X25519>>::PrivateKey);
    type Role = <Wrapped<P> as Dh<X25519>>::Role;
    type Generator = <Wrapped<P> as Dh<X25519>>::Generator;

    fn public_key(bytes: &Bytes) -> Result<Self::PublicKey, Error> {
        Wrapped::<P>::public_key(bytes)
    }

    fn private_key(bytes: &Bytes) -> Result<(Self::PrivateKey, Peer<P>), Error> {
        let (key, public) = Impl::<P, S>::private_key(bytes)?;
        Ok((key, PublicKey::unwrap(&public)))
    }

    fn private_key_with_public(bytes: &Bytes, public: &Peer<P>) -> Result<Self::PrivateKey, Error> {
        Impl::<P, S>::private_key_with_public(bytes, &PublicKey::wrap(public))
    }

    fn agree(key: &Self::PrivateKey, peer: &Peer<P>) -> Result<Secret<Bytes>, Error> {
        Impl::<P, S>::agree(key, &PublicKey::wrap(peer))
    }

    fn agree_once(peer: &Peer<P>) -> Result<Agreement<X25519>, Error> {
        Impl::<P, S>::agree_once(&PublicKey::wrap(peer))
    }

    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Peer<P>],
    ) -> Vec<Result<Secret<Bytes>, Error>> {
        let peers: Vec<_> = peers.iter().copied().map(PublicKey::wrap).collect();
        Impl::<P, S>::agree_batch(key, &peers.iter().collect::<Vec<_>>())
    }

    fn agree_once_batch(peers: &[&Peer<P>]) -> Vec<Result<Agreement<X25519>, Error>> {
        let peers: Vec<_> = peers.iter().copied().map(PublicKey::wrap).collect();
        Impl::<P, S>::agree_once_batch(&peers.iter().collect::<Vec<_>>())
    }
}
