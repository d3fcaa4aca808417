//! ML-KEM, through the `kem` traits.

use core::marker::PhantomData;

use hpke_core::algorithm::kdf::Shake256;
use hpke_core::internal::wiping::scrub_after;
use hpke_core::primitive::{Implements, Xof};
use hpke_core::{BoxedSecret, Error, Secret, SystemGenerator};
use hpke_pq::{MlKem, MlKem512, MlKem768, MlKem1024, MlKemParameters};
use ml_kem::kem::{Ciphertext, Decapsulate, Kem, KeyExport, KeyInit};
use ml_kem::{B32, SharedKey};
use sha3::Digest;
use zeroize::Zeroizing;

use crate::LIBRARY;
use crate::hash::Sponge;

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "ML-KEM",
};

/// Then `ml-kem`'s frames are larger, and making a key leaves no room for many frames above it.
pub const BUILT_FOR_SIZE: bool = cfg!(for_size);

type PrivateKey<K> = <<K as KnownMlKem>::Set as Kem>::DecapsulationKey;
type PublicKey<K> = <<K as KnownMlKem>::Set as Kem>::EncapsulationKey;

/// A parameter set, its RustCrypto type and its operations.
///
/// They are not generic, so they are compiled once, here, and not inlined, so that their large
/// frames do not add up on the stack.
pub trait KnownMlKem: MlKemParameters {
    /// The `ml-kem` crate's name for it.
    type Set: Kem<DecapsulationKey: Clone + Send + Sync, EncapsulationKey: Send + Sync>;

    /// Expands `seed`, and zeroes the stack that this used.
    fn generate(seed: &[u8; 64]) -> PrivateKey<Self>;
    /// Also writes its `bytes`.
    fn public_half(key: &PrivateKey<Self>, bytes: &mut Self::PublicKey) -> PublicKey<Self>;
    /// `None` if it fails the modulus check.
    fn parse(bytes: &Self::PublicKey) -> Option<PublicKey<Self>>;
    /// With the randomness `m`.
    fn encapsulate(key: &PublicKey<Self>, m: &B32) -> (Ciphertext<Self::Set>, SharedKey);
    /// With implicit rejection.
    fn decapsulate(key: &PrivateKey<Self>, ciphertext: &Self::Enc) -> SharedKey;
}

macro_rules! known_sets {
    ($($set:ident, $generation_stack:expr;)+) => {$(
        impl KnownMlKem for $set {
            type Set = ml_kem::$set;

            #[inline(never)]
            fn generate(seed: &[u8; 64]) -> PrivateKey<Self> {
                scrub_after::<{ $generation_stack }, _>(|| PrivateKey::<Self>::new(seed.into()))
            }

            #[inline(never)]
            fn public_half(key: &PrivateKey<Self>, bytes: &mut Self::PublicKey) -> PublicKey<Self> {
                *bytes = key.encapsulation_key().to_bytes().0;
                key.encapsulation_key().clone()
            }

            #[inline(never)]
            fn parse(bytes: &Self::PublicKey) -> Option<PublicKey<Self>> {
                PublicKey::<Self>::new(bytes.into()).ok()
            }

            #[inline(never)]
            fn encapsulate(key: &PublicKey<Self>, m: &B32) -> (Ciphertext<Self::Set>, SharedKey) {
                key.encapsulate_deterministic(m)
            }

            #[inline(never)]
            fn decapsulate(key: &PrivateKey<Self>, ciphertext: &Self::Enc) -> SharedKey {
                key.decapsulate(ciphertext.into())
            }
        }
    )+};
}

// The crate leaves copies of ŝ this far down the stack, where the core does not reach.
known_sets! {
    MlKem512, 24 << 10;
    MlKem768, 42 << 10;
    MlKem1024, 64 << 10;
}

/// Where private keys of the set `K` come from.
pub trait KeyGeneration<K: KnownMlKem>: 'static {
    fn generate(seed: &[u8; 64]) -> Result<PrivateKey<K>, Error>;
}

/// The `ml-kem` crate's own key generation.
pub enum Own {}

impl<K: KnownMlKem> KeyGeneration<K> for Own {
    fn generate(seed: &[u8; 64]) -> Result<PrivateKey<K>, Error> {
        Ok(K::generate(seed))
    }
}

/// Another library's ML-KEM-1024 key generation. With `alloc`, `ml-kem`'s takes about 80 KiB of stack.
pub trait Expander: 'static {
    /// Writes FIPS 203's decapsulation key for `seed`.
    fn expand(seed: &[u8; 64], expanded: &mut [u8; 3168]) -> Result<(), Error>;
}

pub struct Imported<E>(PhantomData<E>);

impl<E: Expander> KeyGeneration<MlKem1024> for Imported<E> {
    #[inline(never)]
    fn generate(seed: &[u8; 64]) -> Result<PrivateKey<MlKem1024>, Error> {
        let expanded = expand::<E>(seed)?;
        scrub_after::<{ 44 << 10 }, _>(|| import(expanded.array()))
    }
}

/// Not inlined, since a build for size makes the box's zeros on the stack.
#[inline(never)]
fn expand<E: Expander>(seed: &[u8; 64]) -> Result<BoxedSecret<[u8; 3168]>, Error> {
    let mut expanded = BoxedSecret::zeroed();
    E::expand(seed, expanded.array_mut())?;
    Ok(expanded)
}

#[inline(never)]
#[expect(deprecated, reason = "the crate prefers seeds, as HPKE's own keys are")]
fn import(expanded: &[u8; 3168]) -> Result<PrivateKey<MlKem1024>, Error> {
    PrivateKey::<MlKem1024>::from_expanded(expanded.into()).map_err(|_| REFUSED)
}

/// ML-KEM-1024 whose seeds `E` expands.
pub type MlKem1024ExpandedBy<E> = ModuleLattice<MlKem1024, Imported<E>>;

/// The set `K`, with its private keys from `G`.
pub struct ModuleLattice<K, G = Own>(PhantomData<(K, G)>);

impl<K: KnownMlKem, G: 'static> Implements<K> for ModuleLattice<K, G> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<K: KnownMlKem, G: KeyGeneration<K>> MlKem<K> for ModuleLattice<K, G> {
    type EncapsulationKey = PublicKey<K>;
    type DecapsulationKey = PrivateKey<K>;
    type Generator = SystemGenerator;

    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Self::EncapsulationKey), Error> {
        let private = G::generate(seed)?;
        let key = K::public_half(&private, public);
        Ok((private, key))
    }

    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Self::EncapsulationKey, Error> {
        K::parse(bytes).ok_or(Error::InvalidPublicKey)
    }

    #[inline]
    fn encapsulate(
        key: &Self::EncapsulationKey,
        m: &[u8; 32],
        ciphertext: &mut K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let (encapsulated, shared) = &mut K::encapsulate(key, m.into());
        ciphertext.as_mut().copy_from_slice(encapsulated);
        let shared_secret = Secret::from(&shared.0);
        zeroize::Zeroize::zeroize(&mut shared.0);
        Ok(shared_secret)
    }

    #[inline]
    fn decapsulate(
        key: &Self::DecapsulationKey,
        ciphertext: &K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let shared = Zeroizing::new(K::decapsulate(key, ciphertext).0);
        Ok(Secret::from(&*shared))
    }

    fn sha3_256<'a>(
        mut pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        sha3_256(&mut pieces, out);
        Ok(())
    }

    fn shake256<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error> {
        Sponge::<Shake256>::derive(pieces, out)
    }
}

fn sha3_256(pieces: &mut dyn Iterator<Item = &[u8]>, out: &mut [u8; 32]) {
    let mut hash = sha3::Sha3_256::new();
    pieces.for_each(|piece| hash.update(piece));
    hash.finalize_into(out.into());
}
