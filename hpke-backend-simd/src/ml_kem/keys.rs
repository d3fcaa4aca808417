//! Expanded keys on the heap. Each stays with its engine, whose lane order it is in.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::iter::repeat_n;
use core::mem::discriminant;

use hpke_core::Secret;

use super::encoding::POLY_LEN;
use super::engine::{Decapsulate, Decode, Encapsulate, Engine, Generate, Import, KeySeeds};
use super::field::Poly;
use super::scheme::{Decapsulation, Encapsulation, NewPublic, Parameters, Private, Public, Seeds};

/// Clones, and the private key, share the matrix.
#[derive(Clone)]
pub(super) struct PublicKey {
    engine: Engine,
    parameters: &'static Parameters,
    rows: Arc<[Poly]>,
    hash: [u8; 32],
}

impl PublicKey {
    #[inline(never)]
    pub(super) fn import(engine: Engine, parameters: &'static Parameters, bytes: &[u8]) -> Self {
        Self::build(engine, parameters, |public| {
            engine.run(Import {
                parameters,
                bytes,
                public,
            });
        })
    }

    fn build(
        engine: Engine,
        parameters: &'static Parameters,
        fill: impl FnOnce(NewPublic<'_>),
    ) -> Self {
        let mut rows: Arc<[Poly]> = repeat_n(Poly::ZERO, parameters.public_polys()).collect();
        let mut hash = [0; 32];
        fill(NewPublic {
            rows: Arc::get_mut(&mut rows).expect("it has no clone yet"),
            hash: &mut hash,
        });
        Self {
            engine,
            parameters,
            rows,
            hash,
        }
    }

    pub(super) fn view(&self) -> Public<'_> {
        Public {
            rows: &self.rows,
            hash: &self.hash,
        }
    }

    /// Whether the two keys can be in one batch.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        discriminant(&self.engine) == discriminant(&other.engine)
    }

    pub(super) fn encapsulate(&self, m: &[u8; 32], ciphertext: &mut [u8], secret: &mut [u8; 32]) {
        self.encapsulate_all(&mut [Encapsulation {
            key: self.view(),
            m,
            ciphertext,
            secret,
        }]);
    }

    /// For items whose keys are all [like](Self::is_like) this one.
    #[inline(never)]
    pub(super) fn encapsulate_all(&self, items: &mut [Encapsulation<'_>]) {
        let parameters = self.parameters;
        self.engine.run(Encapsulate { parameters, items });
    }
}

/// Its secrets are on the heap, so that moving it leaves no copy, and are wiped on drop.
pub(super) struct PrivateKey {
    s: Box<[Poly]>,
    z: Box<Secret<[u8; 32]>>,
    pub(super) public: PublicKey,
}

impl PrivateKey {
    /// The encapsulation key's bytes go to `bytes`.
    #[inline(never)]
    pub(super) fn generate(
        engine: Engine,
        parameters: &'static Parameters,
        seed: &[u8; 64],
        bytes: &mut [u8],
    ) -> Self {
        let [d, z] = seed.as_chunks().0 else {
            unreachable!()
        };
        let mut seeds = Secret::<[u8; 64]>::zeroed();
        let seeds: &mut Seeds = seeds
            .array_mut()
            .as_chunks_mut()
            .0
            .try_into()
            .expect("two halves");
        engine.run(KeySeeds {
            parameters,
            d,
            seeds,
        });
        Self::from_seeds(engine, parameters, seeds, z, bytes)
    }

    /// Key generation from (ρ, σ) on.
    #[inline(never)]
    pub(super) fn from_seeds(
        engine: Engine,
        parameters: &'static Parameters,
        seeds: &Seeds,
        z: &[u8; 32],
        bytes: &mut [u8],
    ) -> Self {
        let mut kept_z = Box::new(Secret::<[u8; 32]>::zeroed());
        *kept_z.array_mut() = *z;
        let mut s: Box<[Poly]> = repeat_n(Poly::ZERO, parameters.rank).collect();
        let public = PublicKey::build(engine, parameters, |public| {
            engine.run(Generate {
                parameters,
                seeds,
                s: &mut s,
                public,
                bytes,
            });
        });
        Self {
            s,
            z: kept_z,
            public,
        }
    }

    /// From FIPS 203's expanded form, `dk_PKE | ek | H(ek) | z`, without its checks.
    #[inline(never)]
    pub(super) fn from_expanded(
        engine: Engine,
        parameters: &'static Parameters,
        bytes: &[u8],
    ) -> Self {
        let (encoded, rest) = bytes.split_at(parameters.rank * POLY_LEN);
        let mut s: Box<[Poly]> = repeat_n(Poly::ZERO, parameters.rank).collect();
        engine.run(Decode {
            encoded,
            polys: &mut s,
        });
        Self {
            s,
            z: Box::new(Secret::from(rest.last_chunk().expect("it ends with z"))),
            public: PublicKey::import(engine, parameters, &rest[..parameters.public_len()]),
        }
    }

    pub(super) fn decapsulate(&self, ciphertext: &[u8], secret: &mut [u8; 32]) {
        self.decapsulate_all(&mut [Decapsulation { ciphertext, secret }]);
    }

    #[inline(never)]
    pub(super) fn decapsulate_all(&self, items: &mut [Decapsulation<'_>]) {
        self.public.engine.run(Decapsulate {
            parameters: self.public.parameters,
            key: Private {
                s: &self.s,
                z: self.z.array(),
                public: self.public.view(),
            },
            items,
        });
    }
}

impl Drop for PrivateKey {
    fn drop(&mut self) {
        self.s.fill(Poly::ZERO);
        zeroize::optimization_barrier(&*self.s);
    }
}
