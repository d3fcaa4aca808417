//! ML-KEM from one library while a key is new, and from another once it has been used a few times.
//!
//! AWS-LC makes a key quickly, and expands its matrix again for each message. RustCrypto keeps the
//! matrix, which only a key that is used again and again repays. In a build for size its keys take
//! too much stack to be made in the middle of a call, so there every key stays with AWS-LC.

#![allow(unreachable_pub, reason = "these are parameters of public types")]

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hpke_backend_rustcrypto::BUILT_FOR_SIZE;
use hpke_core::internal::OnceBox;

use crate::backend::{ByteArray, MlKem, MlKemParameters};
use crate::kem::MlKem1024;
use crate::{Algorithm, BoxedSecret, Error, Implements, Provider, Secret};

/// So many uses in the first library lose about as much time as a key in the second takes to make.
const EARLY_USES: usize = 3;

/// RustCrypto's ML-KEM-1024 needs so much stack for a key that it cannot expand a seed, nor a public
/// key from beneath the frames of a call that seals.
const fn is_large<K: Algorithm>() -> bool {
    K::ID == MlKem1024::ID
}

/// With AVX-512, RustCrypto makes a key as quickly, unless AWS-LC has to expand the seed for it.
fn starts_late<K: Algorithm>() -> bool {
    #[cfg(target_arch = "x86_64")]
    let has_avx512 = std::is_x86_feature_detected!("avx512vl");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx512 = false;
    has_avx512 && !is_large::<K>() && !BUILT_FOR_SIZE
}

/// The provider of ML-KEM from `Early` and then from `Late`.
#[derive(Debug)]
pub struct ByUse<Early, Late>(Early, Late);

impl<K: MlKemParameters, Early: Provider<K>, Late: Provider<K>> Provider<K> for ByUse<Early, Late> {
    type Impl = Both<Early::Impl, Late::Impl>;
}

/// The two implementations.
#[derive(Debug)]
pub struct Both<Early, Late>(PhantomData<fn() -> (Early, Late)>);

/// A key in the early form, and the bytes to make the late one from. Clones share it. Its parts are
/// pointers and a count, so it has no unused room.
#[allow(missing_debug_implementations, reason = "it is a key")]
pub struct Key<Bytes, Early, Late> {
    bytes: Bytes,
    /// `None` if the key was made in the late form.
    early: Option<Early>,
    uses: AtomicUsize,
    late: OnceBox<Late>,
}

enum Form<'a, Early, Late> {
    Early(&'a Early),
    Late(&'a Late),
}

impl<Bytes, Early, Late> Key<Bytes, Early, Late> {
    fn new(bytes: Bytes, early: Early) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            early: Some(early),
            uses: AtomicUsize::new(0),
            late: OnceBox::new(),
        })
    }

    fn already_late(bytes: Bytes, late: Late) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            early: None,
            uses: AtomicUsize::new(0),
            late: OnceBox::with_value(Box::new(late)),
        })
    }

    /// Counts a use, and makes the late form when its time has come. Threads that race may each make one.
    #[inline]
    fn for_a_use(
        &self,
        make: fn(&Bytes) -> Result<Box<Late>, Error>,
    ) -> Result<Form<'_, Early, Late>, Error> {
        match (self.late.get(), &self.early) {
            (None, Some(early))
                if BUILT_FOR_SIZE || self.uses.fetch_add(1, Relaxed) < EARLY_USES =>
            {
                Ok(Form::Early(early))
            }
            _ => self
                .late
                .get_or_try_init(|| make(&self.bytes))
                .map(Form::Late),
        }
    }
}

impl<K, Early: 'static, Late: 'static> Implements<K> for Both<Early, Late> {
    const LIBRARY: &'static str = if BUILT_FOR_SIZE {
        "AWS-LC"
    } else {
        "AWS-LC, then RustCrypto"
    };
}

impl<K: MlKemParameters, Early: MlKem<K>, Late: MlKem<K>> MlKem<K> for Both<Early, Late> {
    type EncapsulationKey =
        Arc<Key<Box<K::PublicKey>, Early::EncapsulationKey, Late::EncapsulationKey>>;
    type DecapsulationKey =
        Arc<Key<BoxedSecret<[u8; 64]>, Early::DecapsulationKey, Late::DecapsulationKey>>;
    type Generator = Early::Generator;

    fn key_pair(
        seed: &[u8; 64],
        public: &mut K::PublicKey,
    ) -> Result<(Self::DecapsulationKey, Self::EncapsulationKey), Error> {
        if starts_late::<K>() {
            let (private, late) = Late::key_pair(seed, public)?;
            let public = Key::already_late(Box::new(*public), late);
            return Ok((Key::already_late(seed.into(), private), public));
        }
        let (private, early) = Early::key_pair(seed, public)?;
        let public = Key::new(Box::new(*public), early);
        Ok((Key::new(seed.into(), private), public))
    }

    fn encapsulation_key(bytes: &K::PublicKey) -> Result<Self::EncapsulationKey, Error> {
        if starts_late::<K>() || is_large::<K>() && !BUILT_FOR_SIZE {
            let late = Late::encapsulation_key(bytes)?;
            return Ok(Key::already_late(Box::new(*bytes), late));
        }
        let early = Early::encapsulation_key(bytes)?;
        Ok(Key::new(Box::new(*bytes), early))
    }

    #[inline]
    fn encapsulate(
        key: &Self::EncapsulationKey,
        m: &[u8; 32],
        ciphertext: &mut K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        let form = match &key.early {
            Some(early) if is_large::<K>() => Form::Early(early),
            _ => key.for_a_use(|bytes| Late::encapsulation_key(bytes).map(Box::new))?,
        };
        match form {
            Form::Late(late) => Late::encapsulate(late, m, ciphertext),
            Form::Early(early) => Early::encapsulate(early, m, ciphertext),
        }
    }

    #[inline]
    fn decapsulate(
        key: &Self::DecapsulationKey,
        ciphertext: &K::Enc,
    ) -> Result<Secret<[u8; 32]>, Error> {
        match key.for_a_use(private_key::<K, Late>)? {
            Form::Late(late) => Late::decapsulate(late, ciphertext),
            Form::Early(early) => Early::decapsulate(early, ciphertext),
        }
    }

    #[inline]
    fn sha3_256<'a>(
        pieces: impl Iterator<Item = &'a [u8]>,
        out: &mut [u8; 32],
    ) -> Result<(), Error> {
        Late::sha3_256(pieces, out)
    }

    #[inline]
    fn shake256<'a>(pieces: impl Iterator<Item = &'a [u8]>, out: &mut [u8]) -> Result<(), Error> {
        Late::shake256(pieces, out)
    }
}

#[inline(never)]
fn private_key<K: MlKemParameters, M: MlKem<K>>(
    seed: &BoxedSecret<[u8; 64]>,
) -> Result<Box<M::DecapsulationKey>, Error> {
    let (private, _) = M::key_pair(seed.array(), &mut Box::new(K::PublicKey::ZERO))?;
    Ok(Box::new(private))
}

#[test]
fn a_key_changes_library_after_its_early_uses_and_no_byte_changes() {
    use crate::kem::MlKem768;
    use crate::{AwsLc, RustCrypto};

    fn check<K: MlKemParameters, Early: MlKem<K>, Late: MlKem<K>>() {
        let (mut bytes, [mut ciphertext, mut expected]) = (K::PublicKey::ZERO, [K::Enc::ZERO; 2]);
        let (private, own) = Both::<Early, Late>::key_pair(&[1; 64], &mut bytes).unwrap();
        let imported = Both::<Early, Late>::encapsulation_key(&bytes).unwrap();
        let reference = Late::encapsulation_key(&bytes).unwrap();
        for used in 1..EARLY_USES + 3 {
            let m = &[used as u8; 32];
            let secret = Late::encapsulate(&reference, m, &mut expected);
            for public in [&own, &imported] {
                let ours = Both::<Early, Late>::encapsulate(&public.clone(), m, &mut ciphertext);
                assert!(ours == secret && ciphertext == expected);
            }
            assert_eq!(
                Both::<Early, Late>::decapsulate(&private, &ciphertext),
                secret
            );
            let is_late = used > EARLY_USES && !BUILT_FOR_SIZE || starts_late::<K>();
            assert_eq!(private.late.get().is_some(), is_late);
            assert_eq!(own.late.get().is_some(), is_late && !is_large::<K>());
            assert_eq!(
                imported.late.get().is_some(),
                is_late || is_large::<K>() && !BUILT_FOR_SIZE
            );
        }
    }
    type Of<P, K> = <P as Provider<K>>::Impl;
    check::<MlKem768, Of<AwsLc, MlKem768>, Of<RustCrypto, MlKem768>>();
    check::<MlKem1024, Of<AwsLc, MlKem1024>, Of<super::ExpandedByAwsLc, MlKem1024>>();
}
