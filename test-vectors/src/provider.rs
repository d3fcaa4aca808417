//! Finding out which algorithms a provider has.

use hpke_kit::dynamic::{Aead, Kdf, Kem, Suite};

/// The algorithms of one provider. [`provider!`](crate::provider) finds them.
#[derive(Clone, Debug)]
pub struct Algorithms {
    pub(crate) name: &'static str,
    pub(crate) kems: Vec<Kem>,
    pub(crate) kdfs: Vec<Kdf>,
    pub(crate) aeads: Vec<Aead>,
    /// The names of the built-in algorithms that it lacks.
    pub(crate) lacking: Vec<&'static str>,
}

impl Algorithms {
    /// Adds the algorithms of `suite` that are not here yet, such as a KEM from another crate.
    #[must_use]
    pub fn with(mut self, suite: Suite) -> Self {
        add(&mut self.kems, suite.kem());
        add(&mut self.kdfs, suite.kdf());
        add(&mut self.aeads, suite.aead());
        self
    }

    /// Every combination of the algorithms.
    pub fn suites(&self) -> impl Iterator<Item = Suite> {
        self.kems.iter().flat_map(move |&kem| {
            self.kdfs.iter().flat_map(move |&kdf| {
                self.aeads
                    .iter()
                    .map(move |&aead| Suite::new(kem, kdf, aead))
            })
        })
    }

    /// This provider's suite with these code points, if it has all three.
    pub fn suite(&self, kem_id: u16, kdf_id: u16, aead_id: u16) -> Option<Suite> {
        Some(Suite::new(
            *self.kems.iter().find(|kem| kem.id() == kem_id)?,
            *self.kdfs.iter().find(|kdf| kdf.id() == kdf_id)?,
            *self.aeads.iter().find(|aead| aead.id() == aead_id)?,
        ))
    }

    /// This provider's version of another's suite.
    pub(crate) fn like(&self, suite: Suite) -> Option<Suite> {
        self.suite(suite.kem_id(), suite.kdf_id(), suite.aead_id())
    }

    /// Some suite with this KEM, for the calls that use nothing else.
    pub(crate) fn with_kem(&self, kem_id: u16) -> Option<Suite> {
        self.suite(kem_id, self.kdfs.first()?.id(), self.aeads.first()?.id())
    }

    /// Some suite for each KEM.
    pub(crate) fn each_kem(&self) -> impl Iterator<Item = Suite> {
        self.kems.iter().filter_map(|kem| self.with_kem(kem.id()))
    }

    /// Some suite for each KDF.
    pub(crate) fn each_kdf(&self) -> impl Iterator<Item = Suite> {
        self.kdfs
            .iter()
            .filter_map(|&kdf| Some(Suite::new(*self.kems.first()?, kdf, *self.aeads.first()?)))
    }

    /// Some suite for each AEAD that seals.
    pub(crate) fn each_cipher(&self) -> impl Iterator<Item = Suite> {
        self.aeads
            .iter()
            .filter_map(|&aead| Some(Suite::new(*self.kems.first()?, *self.kdfs.first()?, aead)))
            .filter(|&suite| seals(suite))
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// Whether the suite's AEAD is not the export-only one.
pub(crate) fn seals(suite: Suite) -> bool {
    !suite.aead().is_export_only()
}

/// Whether the suite's provider holds private keys.
pub(crate) fn receives(suite: Suite) -> bool {
    suite.kem().can_receive()
}

/// The [`Algorithms`](crate::Algorithms) of a provider, which must be a concrete type.
///
/// ```
/// let ring = test_vectors::provider!(hpke_kit::Ring);
/// assert!(ring.suite(0x0020, 0x0001, 0x0001).is_some());
/// assert!(ring.suite(0x0021, 0x0001, 0x0001).is_none());
/// ```
#[macro_export]
macro_rules! provider {
    ($provider:ty) => {{
        #[allow(unused_imports, reason = "a provider may have every algorithm")]
        use $crate::probe::{Lacks as _, Probe, aead, kdf, kem};
        $crate::probe::collect(
            stringify!($provider),
            &$crate::provider!(@each $provider, kem: X25519 X448 P256 P384 P521 Secp256k1
                MlKem512 MlKem768 MlKem1024 XWing MlKem768P256 MlKem1024P384),
            &$crate::provider!(@each $provider, kdf: HkdfSha256 HkdfSha384 HkdfSha512
                Shake128 Shake256 TurboShake128 TurboShake256),
            &$crate::provider!(@each $provider, aead: Aes128Gcm Aes256Gcm ChaCha20Poly1305 ExportOnly),
        )
    }};
    (@each $provider:ty, $kind:ident: $($marker:ident)+) => {
        [$(Probe::<$kind::$marker, $provider>::NEW.$kind()),+]
    };
}

/// What [`provider!`](crate::provider) expands to. A method call prefers an inherent method whose
/// bounds hold, and otherwise falls back on the trait's, which reports the algorithm as lacking.
pub mod probe {
    #![expect(missing_docs, reason = "only the macro names these items")]

    use std::marker::PhantomData;

    use hpke_kit::Algorithm;
    use hpke_kit::backend::{AeadFor, KdfFor, KemFor};
    use hpke_kit::dynamic::{Aead, Kdf, Kem};
    pub use hpke_kit::{aead, kdf, kem};

    use super::Algorithms;

    /// The algorithm, or the name of one that is lacking.
    type Found<T> = Result<T, &'static str>;

    pub struct Probe<A, P>(PhantomData<(A, P)>);

    impl<A, P> Probe<A, P> {
        pub const NEW: Self = Self(PhantomData);
    }

    impl<K: KemFor<P>, P: 'static> Probe<K, P> {
        pub fn kem(self) -> Found<Kem> {
            Ok(Kem::of::<K, P>())
        }
    }

    impl<F: KdfFor<P>, P: 'static> Probe<F, P> {
        pub fn kdf(self) -> Found<Kdf> {
            Ok(Kdf::of::<F, P>())
        }
    }

    impl<A: AeadFor<P>, P: 'static> Probe<A, P> {
        pub fn aead(self) -> Found<Aead> {
            Ok(Aead::of::<A, P>())
        }
    }

    pub trait Lacks<A: Algorithm>: Sized {
        fn kem(self) -> Found<Kem> {
            Err(A::NAME)
        }

        fn kdf(self) -> Found<Kdf> {
            Err(A::NAME)
        }

        fn aead(self) -> Found<Aead> {
            Err(A::NAME)
        }
    }

    impl<A: Algorithm, P> Lacks<A> for Probe<A, P> {}

    pub fn collect(
        name: &'static str,
        kems: &[Found<Kem>],
        kdfs: &[Found<Kdf>],
        aeads: &[Found<Aead>],
    ) -> Algorithms {
        let mut lacking = Vec::new();
        Algorithms {
            name,
            kems: sort(kems, &mut lacking),
            kdfs: sort(kdfs, &mut lacking),
            aeads: sort(aeads, &mut lacking),
            lacking,
        }
    }

    fn sort<T: Copy>(found: &[Found<T>], lacking: &mut Vec<&'static str>) -> Vec<T> {
        lacking.extend(found.iter().filter_map(|found| found.err()));
        found.iter().flatten().copied().collect()
    }
}
