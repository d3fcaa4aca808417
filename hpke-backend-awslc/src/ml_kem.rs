//! ML-KEM. AWS-LC keeps keys packed, so it expands the matrix again on every call.
//!
//! aws-lc-rs decapsulates. It has no seeded key generation or encapsulation.

use alloc::sync::Arc;
use core::ffi::c_int;
use core::marker::PhantomData;
use core::ptr::null_mut;

use aws_lc_rs::kem::{self, DecapsulationKey};
use hpke_core::algorithm::kdf::Shake256;
use hpke_core::primitive::{Implements, Xof};
use hpke_core::{ByteArray, Error, Field, Secret};
use hpke_pq::{MlKem, MlKem512, MlKem768, MlKem1024, MlKemParameters};

use crate::digest::{Shake, absorb};
use crate::ffi::{Owned, check, refused};
use crate::random::KeyGenerator;
#[cfg(feature = "fips")]
use crate::sys::{EVP_PKEY_encapsulate_deterministic, EVP_PKEY_keygen_deterministic};
use crate::{LIBRARY, sys};

// aws-lc-sys binds these two only with `all-bindings`.
// SAFETY: the signatures are those of `experimental/kem_deterministic_api.h`, which are the same in
// every version that the manifest accepts.
#[cfg(not(feature = "fips"))]
unsafe extern "C" {
    #[link_name = concat!(env!("AWS_LC_SYMBOL_PREFIX"), "EVP_PKEY_keygen_deterministic")]
    fn EVP_PKEY_keygen_deterministic(
        context: *mut sys::EVP_PKEY_CTX,
        pair: *mut *mut sys::EVP_PKEY,
        seed: *const u8,
        seed_len: *mut usize,
    ) -> c_int;

    #[link_name = concat!(env!("AWS_LC_SYMBOL_PREFIX"), "EVP_PKEY_encapsulate_deterministic")]
    fn EVP_PKEY_encapsulate_deterministic(
        context: *mut sys::EVP_PKEY_CTX,
        ciphertext: *mut u8,
        ciphertext_len: *mut usize,
        secret: *mut u8,
        secret_len: *mut usize,
        seed: *const u8,
        seed_len: *mut usize,
    ) -> c_int;
}

/// A parameter set and AWS-LC's names for it.
pub trait KnownMlKem: MlKemParameters {
    const NID: c_int;
    const ALGORITHM: &'static kem::Algorithm;
}

/// The length of ML-KEM-1024's expanded decapsulation key.
const LONGEST_EXPANDED_KEY: usize = 3168;

pub enum ModuleLattice {}

/// An encapsulation key. Tied to its parameter set, since AWS-LC would fill only part of a
/// larger set's ciphertext.
pub struct Key<K>(Arc<Owned<sys::EVP_PKEY>>, PhantomData<fn() -> K>);

impl<K> Clone for Key<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<K> Key<K> {
    fn context(&self) -> Result<Owned<sys::EVP_PKEY_CTX>, Error> {
        // SAFETY: the key is live, and we own the new context. The call changes only the key's
        // reference count, atomically, and the KEM calls only read the key.
        unsafe {
            Owned::new(
                sys::EVP_PKEY_CTX_new(self.0.get().cast_mut(), null_mut()),
                "EVP_PKEY_CTX_new",
            )
        }
    }
}

impl<K: KnownMlKem> Implements<K> for ModuleLattice {
    const LIBRARY: &'static str = LIBRARY;
}

impl<K: KnownMlKem> MlKem<K> for ModuleLattice {
    type EncapsulationKey = Key<K>;
    type DecapsulationKey = Arc<DecapsulationKey>;
    type Generator = KeyGenerator;

    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Key<K>), Error> {
        let mut expanded = Secret::<[u8; LONGEST_EXPANDED_KEY]>::zeroed();
        let len = generate::<K>(seed, public, expanded.array_mut())?;
        let private = DecapsulationKey::new(K::ALGORITHM, &expanded[..len])
            .map_err(|_| refused("importing an ML-KEM key"))?;
        Ok((
            Arc::new(private),
            <Self as MlKem<K>>::encapsulation_key(public)?,
        ))
    }

    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Key<K>, Error> {
        let bytes = bytes.as_ref();
        // SAFETY: `bytes` is readable for the length given, and we own the new key.
        let key = unsafe {
            Owned::new(
                sys::EVP_PKEY_kem_new_raw_public_key(K::NID, bytes.as_ptr(), bytes.len()),
                "EVP_PKEY_kem_new_raw_public_key",
            )
        }?;
        Ok(Key(Arc::new(key), PhantomData))
    }

    fn encapsulate(
        key: &Key<K>,
        m: &[u8; 32],
        ciphertext: &mut K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let (mut context, ciphertext) = (key.context()?, ciphertext.as_mut());
        let mut secret = Secret::<[u8; 32]>::zeroed();
        let (mut ciphertext_len, mut secret_len, mut m_len) =
            (ciphertext.len(), secret.len(), m.len());
        // SAFETY: the context is live, and each buffer goes with its own length.
        let status = unsafe {
            EVP_PKEY_encapsulate_deterministic(
                context.get_mut(),
                ciphertext.as_mut_ptr(),
                &mut ciphertext_len,
                secret.array_mut().as_mut_ptr(),
                &mut secret_len,
                m.as_ptr(),
                &mut m_len,
            )
        };
        check(status, "EVP_PKEY_encapsulate_deterministic")?;
        Ok(secret)
    }

    fn decapsulate(
        key: &Self::DecapsulationKey,
        ciphertext: &K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let secret = key
            .decapsulate(ciphertext.as_ref().into())
            .map_err(|_| refused("ML-KEM decapsulation"))?;
        <[u8; 32]>::view(Field::SharedSecret, secret.as_ref()).map(Secret::from)
    }

    // aws-lc-rs's `Digest` cannot be wiped, and this one is a hybrid's shared secret.
    fn sha3_256<'a>(
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        let mut context = absorb(sys::EVP_sha3_256, pieces)?;
        // SAFETY: the context holds SHA3-256, which writes 32 bytes. The length pointer is optional.
        let status =
            unsafe { sys::EVP_DigestFinal_ex(context.get_mut(), out.as_mut_ptr(), null_mut()) };
        check(status, "EVP_DigestFinal_ex")
    }

    fn shake256<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error> {
        <Shake as Xof<Shake256>>::derive(pieces, out)
    }
}

/// Writes the keys that `seed` gives, and returns the expanded private key's length.
fn generate<K: KnownMlKem>(
    seed: &[u8; 64],
    public: &mut K::PublicKey,
    expanded: &mut [u8; LONGEST_EXPANDED_KEY],
) -> Result<usize, Error> {
    // SAFETY: we own the new context, and the engine must be null.
    let mut context = unsafe {
        Owned::new(
            sys::EVP_PKEY_CTX_new_id(sys::EVP_PKEY_KEM, null_mut()),
            "EVP_PKEY_CTX_new_id",
        )
    }?;
    // SAFETY: the context is live.
    let status = unsafe { sys::EVP_PKEY_CTX_kem_set_params(context.get_mut(), K::NID) };
    check(status, "EVP_PKEY_CTX_kem_set_params")?;
    // SAFETY: the context is live.
    let status = unsafe { sys::EVP_PKEY_keygen_init(context.get_mut()) };
    check(status, "EVP_PKEY_keygen_init")?;

    let (mut pair, mut seed_len) = (null_mut(), seed.len());
    // SAFETY: the context is ready for key generation, and `seed` is readable for `seed_len` bytes.
    let status = unsafe {
        EVP_PKEY_keygen_deterministic(context.get_mut(), &mut pair, seed.as_ptr(), &mut seed_len)
    };
    // SAFETY: `pair` is null, or a new key that we own.
    let pair = unsafe { Owned::new(pair, "EVP_PKEY_keygen_deterministic") }?;
    check(status, "EVP_PKEY_keygen_deterministic")?;

    let mut len = public.as_ref().len();
    // SAFETY: the key is live, and `public` is writable for `len` bytes.
    let status = unsafe {
        sys::EVP_PKEY_get_raw_public_key(pair.get(), public.as_mut().as_mut_ptr(), &mut len)
    };
    check(status, "EVP_PKEY_get_raw_public_key")?;

    let mut len = expanded.len();
    // SAFETY: the key is live, and `expanded` is writable for `len` bytes.
    let status =
        unsafe { sys::EVP_PKEY_get_raw_private_key(pair.get(), expanded.as_mut_ptr(), &mut len) };
    check(status, "EVP_PKEY_get_raw_private_key")?;
    Ok(len)
}

/// Writes FIPS 203's decapsulation key for an ML-KEM-1024 seed.
pub fn expand_ml_kem_1024(
    seed: &[u8; 64],
    expanded: &mut [u8; LONGEST_EXPANDED_KEY],
) -> Result<(), Error> {
    generate::<MlKem1024>(seed, &mut [0; _], expanded).map(drop)
}

impl KnownMlKem for MlKem512 {
    const NID: c_int = sys::NID_MLKEM512;
    const ALGORITHM: &'static kem::Algorithm = &kem::ML_KEM_512;
}

impl KnownMlKem for MlKem768 {
    const NID: c_int = sys::NID_MLKEM768;
    const ALGORITHM: &'static kem::Algorithm = &kem::ML_KEM_768;
}

impl KnownMlKem for MlKem1024 {
    const NID: c_int = sys::NID_MLKEM1024;
    const ALGORITHM: &'static kem::Algorithm = &kem::ML_KEM_1024;
}
