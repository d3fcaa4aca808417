//! Keys and `enc` of any KEM, and their conversions to and from the typed ones.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

use hpke_core::internal::ops;
use hpke_core::kem::{self as typed, KemFor};
use hpke_core::{Error, SecretBytes};

/// A validated public key of any KEM. `as_ref` gives its bytes.
///
/// It converts to a typed key with `TryFrom`, and from one with `From`.
pub struct PublicKey(Box<dyn AnyPublicKey>);

trait AnyPublicKey: Any + AsRef<[u8]> + fmt::Debug + Send + Sync {
    fn kem_id(&self) -> u16;
    fn duplicate(&self) -> PublicKey;
    fn with_table(self: Box<Self>) -> PublicKey;
}

impl<K: KemFor<P>, P: 'static> AnyPublicKey for typed::PublicKey<K, P> {
    fn kem_id(&self) -> u16 {
        K::ID
    }

    fn duplicate(&self) -> PublicKey {
        self.clone().into()
    }

    fn with_table(self: Box<Self>) -> PublicKey {
        self.prepared().into()
    }
}

impl PublicKey {
    /// The code point of the key's KEM.
    pub fn kem_id(&self) -> u16 {
        self.0.kem_id()
    }

    /// As the typed [`prepared`](hpke_core::kem::PublicKey::prepared). The table serves suites on
    /// the provider that made this key.
    #[must_use = "this returns the prepared key"]
    pub fn prepared(self) -> Self {
        self.0.with_table()
    }

    /// The key as `K`'s on `P`. One that another provider parsed is parsed again.
    #[inline]
    pub(super) fn typed<K: KemFor<P>, P: 'static>(
        &self,
    ) -> Result<Lent<'_, typed::PublicKey<K, P>>, Error> {
        lend(&*self.0, K::ID, self.kem_id(), || {
            ops::deserialize_public_key(self.as_ref())
        })
    }
}

impl<K: KemFor<P>, P: 'static> From<typed::PublicKey<K, P>> for PublicKey {
    fn from(key: typed::PublicKey<K, P>) -> Self {
        Self(Box::new(key))
    }
}

impl<K: KemFor<P>, P: 'static> TryFrom<&PublicKey> for typed::PublicKey<K, P> {
    type Error = Error;

    fn try_from(key: &PublicKey) -> Result<Self, Error> {
        Ok(key.typed::<K, P>()?.clone())
    }
}

impl<K: KemFor<P>, P: 'static> TryFrom<PublicKey> for typed::PublicKey<K, P> {
    type Error = Error;

    fn try_from(key: PublicKey) -> Result<Self, Error> {
        Self::try_from(&key)
    }
}

impl AsRef<[u8]> for PublicKey {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl Clone for PublicKey {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.kem_id() == other.kem_id() && self.as_ref() == other.as_ref()
    }
}

impl Eq for PublicKey {}

impl Hash for PublicKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.kem_id(), self.as_ref()).hash(state);
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A private key of any KEM. It is wiped on drop, compares in constant time and prints only its
/// public half.
///
/// It converts to a typed key with `TryFrom`, and from one with `From`.
#[cfg_attr(target_has_atomic = "ptr", derive(Clone))]
pub struct PrivateKey {
    key: Shared<dyn AnyPrivateKey>,
    public: PublicKey,
}

/// Clones share one expanded key, so that a provider's key need not be `Clone` itself.
#[cfg(target_has_atomic = "ptr")]
type Shared<T> = alloc::sync::Arc<T>;
#[cfg(not(target_has_atomic = "ptr"))]
type Shared<T> = Box<T>;

trait AnyPrivateKey: Any + Send + Sync {
    fn serialize(&self) -> SecretBytes;
    #[cfg(feature = "key-files")]
    fn halves_match(&self) -> Result<bool, Error>;
}

impl<K: KemFor<P>, P: 'static> AnyPrivateKey for typed::PrivateKey<K, P> {
    fn serialize(&self) -> SecretBytes {
        SecretBytes::from(&*self.to_bytes())
    }

    #[cfg(feature = "key-files")]
    fn halves_match(&self) -> Result<bool, Error> {
        let recomputed = &ops::deserialize_private_key::<K, P>(&self.to_bytes());
        Ok(recomputed.as_ref().map_err(|error| *error)?.public_key() == self.public_key())
    }
}

impl PrivateKey {
    /// The code point of the key's KEM.
    pub fn kem_id(&self) -> u16 {
        self.public.kem_id()
    }

    /// The public key, which was computed when this key was made, or given to `key_pair`.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// The serialized key, for [`Suite::private_key`](super::Suite::private_key).
    pub fn to_bytes(&self) -> SecretBytes {
        self.key.serialize()
    }

    /// The public key, once it has been computed anew: `key_pair` takes a curve's half on trust.
    #[cfg(feature = "key-files")]
    pub(crate) fn checked_public_key(&self) -> Result<&PublicKey, Error> {
        let matches = self.key.halves_match()?;
        matches
            .then_some(&self.public)
            .ok_or(Error::MismatchedKeyPair)
    }

    /// The key as `K`'s on `P`. One that another provider expanded is expanded again.
    #[inline]
    pub(super) fn typed<K: KemFor<P>, P: 'static>(
        &self,
    ) -> Result<Lent<'_, typed::PrivateKey<K, P>>, Error> {
        lend(&*self.key, K::ID, self.kem_id(), || {
            ops::deserialize_key_pair(&self.to_bytes(), self.public.as_ref())
        })
    }
}

impl<K: KemFor<P>, P: 'static> From<typed::PrivateKey<K, P>> for PrivateKey {
    fn from(key: typed::PrivateKey<K, P>) -> Self {
        Self {
            public: key.public_key().duplicate(),
            key: Shared::new(key),
        }
    }
}

impl<K: KemFor<P>, P: 'static> TryFrom<&PrivateKey> for typed::PrivateKey<K, P> {
    type Error = Error;

    fn try_from(key: &PrivateKey) -> Result<Self, Error> {
        check_kem(K::ID, key.kem_id())?;
        ops::deserialize_key_pair(&key.to_bytes(), key.public.as_ref())
    }
}

impl<K: KemFor<P>, P: 'static> TryFrom<PrivateKey> for typed::PrivateKey<K, P> {
    type Error = Error;

    fn try_from(key: PrivateKey) -> Result<Self, Error> {
        // Moving the typed key out of its box would leave an unwiped copy in freed memory.
        Self::try_from(&key)
    }
}

impl PartialEq for PrivateKey {
    fn eq(&self, other: &Self) -> bool {
        self.kem_id() == other.kem_id() && self.to_bytes() == other.to_bytes()
    }
}

impl Eq for PrivateKey {}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey")
            .field("public", &self.public)
            .finish_non_exhaustive()
    }
}

/// The encapsulated secret that a sender passes to the recipient. It dereferences to `[u8]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enc(pub(crate) Box<[u8]>);

impl Deref for Enc {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Enc {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl From<Enc> for Vec<u8> {
    fn from(enc: Enc) -> Self {
        enc.0.into()
    }
}

/// As the typed [`SenderSecret`](hpke_core::kem::SenderSecret).
pub struct SenderSecret {
    pub(super) kem_id: u16,
    pub(super) bytes: SecretBytes,
}

impl AsRef<[u8]> for SenderSecret {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for SenderSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SenderSecret(..)")
    }
}

/// The typed key inside a dynamic one, or a conversion of it for another provider.
pub(super) enum Lent<'a, T> {
    Same(&'a T),
    Converted(Box<T>),
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Same(key) => key,
            Self::Converted(key) => key,
        }
    }
}

#[inline]
fn lend<T: 'static>(
    key: &dyn Any,
    expected: u16,
    actual: u16,
    convert: impl FnOnce() -> Result<T, Error>,
) -> Result<Lent<'_, T>, Error> {
    if let Some(key) = key.downcast_ref() {
        return Ok(Lent::Same(key));
    }
    check_kem(expected, actual)?;
    Ok(Lent::Converted(Box::new(convert()?)))
}

pub(super) fn check_kem(expected: u16, actual: u16) -> Result<(), Error> {
    if expected == actual {
        Ok(())
    } else {
        Err(Error::KemMismatch { expected, actual })
    }
}
