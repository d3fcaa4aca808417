//! ML-KEM, through the `kem` traits.

use core::marker::PhantomData;

use hpke_core::algorithm::kdf::Shake256;
use hpke_core::primitive::{Implements, Provider, Xof};
use hpke_core::{Error, Secret, SystemGenerator};
use hpke_pq::{MlKem, MlKem512, MlKem768, MlKem1024, MlKemParameters};
use ml_kem::kem::{Ciphertext, Decapsulate, Decapsulator, Kem, KeyExport, KeyInit, TryKeyInit};
use ml_kem::{B32, SharedKey};
use sha3::Digest;
use zeroize::Zeroizing;

use crate::hash::Sponge;
use crate::{LIBRARY, RustCrypto};

const REFUSED: Error = Error::Backend {
    library: LIBRARY,
    operation: "ML-KEM",
};

/// A parameter set and its RustCrypto type.
pub trait KnownMlKem: MlKemParameters {
    type Set: Kem<
            DecapsulationKey: Decapsulate + KeyInit + Send + Sync,
            EncapsulationKey: Send + Sync,
            SharedKeySize = ml_kem::array::sizes::U32,
        >;

    /// The `kem` traits have no deterministic encapsulation.
    fn encapsulate(
        key: &<Self::Set as Kem>::EncapsulationKey,
        m: &B32,
    ) -> (Ciphertext<Self::Set>, SharedKey);
}

pub struct ModuleLattice<K>(PhantomData<K>);

impl<K: KnownMlKem> Implements<K> for ModuleLattice<K> {
    const LIBRARY: &'static str = LIBRARY;
}

impl<K: KnownMlKem> MlKem<K> for ModuleLattice<K> {
    type EncapsulationKey = <K::Set as Kem>::EncapsulationKey;
    type DecapsulationKey = <K::Set as Kem>::DecapsulationKey;
    type Generator = SystemGenerator;

    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Self::EncapsulationKey), Error> {
        let private = Self::DecapsulationKey::new_from_slice(seed).map_err(|_| REFUSED)?;
        let key = private.encapsulation_key().clone();
        public.as_mut().copy_from_slice(&key.to_bytes());
        Ok((private, key))
    }

    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Self::EncapsulationKey, Error> {
        Self::EncapsulationKey::new_from_slice(bytes.as_ref()).map_err(|_| Error::InvalidPublicKey)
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

impl KnownMlKem for MlKem512 {
    type Set = ml_kem::MlKem512;

    fn encapsulate(
        key: &ml_kem::EncapsulationKey512,
        m: &B32,
    ) -> (Ciphertext<Self::Set>, SharedKey) {
        key.encapsulate_deterministic(m)
    }
}

impl Provider<MlKem512> for RustCrypto {
    type Impl = ModuleLattice<MlKem512>;
}

impl KnownMlKem for MlKem768 {
    type Set = ml_kem::MlKem768;

    fn encapsulate(
        key: &ml_kem::EncapsulationKey768,
        m: &B32,
    ) -> (Ciphertext<Self::Set>, SharedKey) {
        key.encapsulate_deterministic(m)
    }
}

impl Provider<MlKem768> for RustCrypto {
    type Impl = ModuleLattice<MlKem768>;
}

impl KnownMlKem for MlKem1024 {
    type Set = ml_kem::MlKem1024;

    fn encapsulate(
        key: &ml_kem::EncapsulationKey1024,
        m: &B32,
    ) -> (Ciphertext<Self::Set>, SharedKey) {
        key.encapsulate_deterministic(m)
    }
}

impl Provider<MlKem1024> for RustCrypto {
    type Impl = ModuleLattice<MlKem1024>;
}
