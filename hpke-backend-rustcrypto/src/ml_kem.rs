//! ML-KEM, through the `kem` traits.

use core::marker::PhantomData;

use hpke_core::algorithm::kdf::Shake256;
use hpke_core::primitive::{Implements, Xof};
use hpke_core::{Error, Secret, SystemGenerator};
use hpke_pq::{MlKem, MlKem512, MlKem768, MlKem1024, MlKemParameters};
use ml_kem::kem::{Ciphertext, Decapsulate, Decapsulator, Kem, KeyExport, KeyInit, TryKeyInit};
use ml_kem::{B32, SharedKey};
use sha3::Digest;
use zeroize::Zeroizing;

use crate::LIBRARY;
use crate::hash::Sponge;

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "ML-KEM",
};

/// A parameter set and its RustCrypto type.
pub trait KnownMlKem: MlKemParameters {
    type Set: Kem<
            DecapsulationKey: Clone + Decapsulate + KeyInit + Send + Sync,
            EncapsulationKey: Send + Sync,
            SharedKeySize = ml_kem::array::sizes::U32,
        >;

    /// The `kem` traits have no deterministic encapsulation.
    fn encapsulate(
        key: &<Self::Set as Kem>::EncapsulationKey,
        m: &B32,
    ) -> (Ciphertext<Self::Set>, SharedKey);
}

macro_rules! known_sets {
    ($($set:ident),+) => {$(
        impl KnownMlKem for $set {
            type Set = ml_kem::$set;

            fn encapsulate(
                key: &<Self::Set as Kem>::EncapsulationKey,
                m: &B32,
            ) -> (Ciphertext<Self::Set>, SharedKey) {
                key.encapsulate_deterministic(m)
            }
        }
    )+};
}

known_sets!(MlKem512, MlKem768, MlKem1024);

/// With `alloc`, a key holds its matrix and is up to 10 KiB, which each move would add to the stack.
#[cfg(feature = "alloc")]
type Held<T> = alloc::boxed::Box<T>;
#[cfg(not(feature = "alloc"))]
type Held<T> = T;

/// Makes a key in a frame of its own, which is gone before the next step needs the stack.
#[inline(never)]
fn hold<T, E>(make: impl FnOnce() -> Result<T, E>) -> Result<Held<T>, E> {
    make().map(Held::from)
}

pub struct ModuleLattice<K>(PhantomData<K>);

impl<K: KnownMlKem> Implements<K> for ModuleLattice<K> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<K: KnownMlKem> MlKem<K> for ModuleLattice<K> {
    type EncapsulationKey = Held<<K::Set as Kem>::EncapsulationKey>;
    type DecapsulationKey = Held<<K::Set as Kem>::DecapsulationKey>;
    type Generator = SystemGenerator;

    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Self::EncapsulationKey), Error> {
        let private = hold(|| <K::Set as Kem>::DecapsulationKey::new_from_slice(seed))
            .map_err(|_| REFUSED)?;
        let key = hold(|| Ok::<_, Error>(private.encapsulation_key().clone()))?;
        public.as_mut().copy_from_slice(&key.to_bytes());
        Ok((private, key))
    }

    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Self::EncapsulationKey, Error> {
        hold(|| <K::Set as Kem>::EncapsulationKey::new_from_slice(bytes.as_ref()))
            .map_err(|_| Error::InvalidPublicKey)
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
        let shared = Zeroizing::new(
            key.decapsulate_slice(ciphertext.as_ref())
                .map_err(|_| REFUSED)?
                .0,
        );
        Ok(Secret::from(&*shared))
    }

    fn sha3_256<'a>(
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        let mut hash = sha3::Sha3_256::new();
        pieces.for_each(|piece| hash.update(piece));
        hash.finalize_into(out.into());
        Ok(())
    }

    fn shake256<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error> {
        Sponge::<Shake256, shake::Shake256>::derive(pieces, out)
    }
}
