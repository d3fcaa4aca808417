//! Diffie-Hellman: static, one-use and in batches.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use super::scalar::random_scalar;
use super::{Implements, Role};
use crate::algorithm::kem::{Curve, KemAlgorithm};
use crate::bytes::Hex;
use crate::entropy::Generator;
use crate::error::Error;
use crate::secret::Secret;

/// Diffie-Hellman on the curve `C`.
///
/// The core checks lengths, the SEC1 tag, the scalar's range and the all-zero result, so an
/// implementation need not.
pub trait Dh<C: Curve>: Implements<C> {
    /// A public key as the library holds it. `()` will do where the bytes are all that it needs.
    type PublicKey: Clone + Send + Sync + 'static;
    /// A private key as the library holds it. It should wipe itself on drop.
    type PrivateKey: Send + Sync + 'static;
    /// A library that has only one-use keys is [`SendOnly`](super::SendOnly). It answers
    /// [`private_key`](Self::private_key) with [`Error::SendOnly`] and overrides
    /// [`agree_once`](Self::agree_once).
    type Role: Role;
    /// The randomness for new keys.
    type Generator: Generator;

    /// Parses a public key. A point that is off the curve, or has a coordinate out of range, is
    /// [`Error::InvalidPublicKey`]. X25519 and X448 accept any bytes.
    fn public_key(bytes: &C::PublicKey) -> Result<Self::PublicKey, Error>;

    /// Imports a private key and computes its public key. X25519 and X448 keys may be unclamped.
    #[expect(clippy::type_complexity, reason = "an alias would hide the two parts")]
    fn private_key(
        bytes: &C::PrivateKey,
    ) -> Result<(Self::PrivateKey, Point<C, Self::PublicKey>), Error>;

    /// Imports a private key whose public key the caller already has. Override it to skip the
    /// multiplication. `public` may belong to another key, which [`agree`](Self::agree) must not notice.
    fn private_key_with_public(
        bytes: &C::PrivateKey,
        _public: &Point<C, Self::PublicKey>,
    ) -> Result<Self::PrivateKey, Error> {
        Ok(Self::private_key(bytes)?.0)
    }

    /// The same key with a table that makes agreeing with it faster, and that clones share. `None`
    /// if there is nothing to prepare, or it is prepared already. It never changes a result.
    fn prepared(_key: &Point<C, Self::PublicKey>) -> Option<Self::PublicKey> {
        None
    }

    /// The fixed-width x or u coordinate of the shared point. For a point of small order, either
    /// all zeros or [`Error::ZeroSharedSecret`].
    fn agree(
        key: &Self::PrivateKey,
        peer: &Point<C, Self::PublicKey>,
    ) -> Result<Secret<C::PrivateKey>, Error>;

    /// Makes a fresh key, agrees with `peer` and forgets the key.
    fn agree_once(peer: &Point<C, Self::PublicKey>) -> Result<Agreement<C>, Error> {
        let scalar = random_scalar::<C, Self::Generator>()?;
        let (key, public) = Self::private_key(scalar.array())?;
        Ok((public.bytes, Self::agree(&key, peer)?))
    }

    /// [`agree`](Self::agree) with each peer: one result each, in order.
    #[cfg(feature = "alloc")]
    fn agree_batch(
        key: &Self::PrivateKey,
        peers: &[&Point<C, Self::PublicKey>],
    ) -> Vec<Result<Secret<C::PrivateKey>, Error>> {
        peers.iter().map(|peer| Self::agree(key, peer)).collect()
    }

    /// [`agree_once`](Self::agree_once), with a key of its own for each peer: one result each,
    /// in order.
    #[cfg(feature = "alloc")]
    fn agree_once_batch(peers: &[&Point<C, Self::PublicKey>]) -> Vec<Result<Agreement<C>, Error>> {
        peers.iter().map(|peer| Self::agree_once(peer)).collect()
    }
}

/// A one-use key's public half, and the result that it agreed on.
pub type Agreement<C> = (
    <C as KemAlgorithm>::PublicKey,
    Secret<<C as KemAlgorithm>::PrivateKey>,
);

/// A valid public key on `C`, both serialized and as a library holds it.
pub struct Point<C: Curve, Parsed> {
    bytes: C::PublicKey,
    parsed: Parsed,
}

impl<C: Curve, Parsed> Point<C, Parsed> {
    /// Pairs the two forms of one key.
    pub fn new(bytes: C::PublicKey, parsed: Parsed) -> Self {
        Self { bytes, parsed }
    }

    /// The serialized key.
    pub fn bytes(&self) -> &C::PublicKey {
        &self.bytes
    }

    /// What [`Dh::public_key`] made of it.
    pub fn parsed(&self) -> &Parsed {
        &self.parsed
    }
}

impl<C: Curve, Parsed: Clone> Clone for Point<C, Parsed> {
    fn clone(&self) -> Self {
        Self::new(self.bytes, self.parsed.clone())
    }
}

impl<C: Curve, Parsed> AsRef<[u8]> for Point<C, Parsed> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

impl<C: Curve, Parsed> fmt::Debug for Point<C, Parsed> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Point").field(&Hex(self.as_ref())).finish()
    }
}
