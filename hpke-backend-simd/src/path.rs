//! Which instructions run, and for how many of a batch's items.

use core::fmt;

use crate::engine::{AVX2, Engine, IFMA, IFMA_SPREAD, NEON};

/// What computes X25519.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// The wrapped provider.
    Wrapped,
    /// This crate, with AVX2.
    Avx2,
    /// This crate, with AVX-512 IFMA.
    Avx512Ifma,
    /// This crate, with NEON.
    Neon,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wrapped => "the wrapped provider",
            Self::Avx2 => "AVX2",
            Self::Avx512Ifma => "AVX-512 IFMA",
            Self::Neon => "NEON",
        })
    }
}

/// The paths that a [`Simd`](crate::Simd) may take: [`Auto`], [`Avx2`] or [`Neon`].
pub trait Selection: sealed::Sealed + 'static {}

/// The fastest path that the CPU has, among those that have been measured.
#[derive(Debug)]
pub enum Auto {}

/// AVX2, even on a CPU that has AVX-512.
#[derive(Debug)]
pub enum Avx2 {}

/// NEON. Its speed has not been measured, so [`Auto`] never picks it.
#[derive(Debug)]
pub enum Neon {}

impl Selection for Auto {}
impl Selection for Avx2 {}
impl Selection for Neon {}

mod sealed {
    use super::{Auto, Avx2, Neon, Path};

    pub trait Sealed {
        /// In order of preference.
        const PATHS: &[Path];
    }

    impl Sealed for Auto {
        const PATHS: &[Path] = &[Path::Avx512Ifma, Path::Avx2];
    }

    impl Sealed for Avx2 {
        const PATHS: &[Path] = &[Path::Avx2];
    }

    impl Sealed for Neon {
        const PATHS: &[Path] = &[Path::Neon];
    }
}

/// The engine for lone items, if one beats the wrapped provider on this CPU.
pub(crate) fn single<S: Selection>() -> Option<Engine> {
    S::PATHS
        .contains(&Path::Avx512Ifma)
        .then(|| IFMA_SPREAD.engine())?
}

/// The engine for batches.
pub(crate) struct Batch {
    pub(crate) path: Path,
    pub(crate) engine: Engine,
    lanes: usize,
    /// A vector costs the same however full it is. Fewer items than this gain little, or lose.
    least: usize,
}

impl Batch {
    pub(crate) fn select<S: Selection>() -> Option<Self> {
        S::PATHS.iter().find_map(|&path| {
            let (candidate, lanes, least) = match path {
                Path::Avx512Ifma => (&IFMA, 8, 3),
                Path::Avx2 => (&AVX2, 4, 4),
                Path::Neon => (&NEON, 2, 2),
                Path::Wrapped => return None,
            };
            Some(Self {
                path,
                engine: candidate.engine()?,
                lanes,
                least,
            })
        })
    }

    /// How many of `items` should go on lanes.
    pub(crate) fn share(&self, items: usize) -> usize {
        let remainder = items % self.lanes;
        if remainder < self.least {
            items - remainder
        } else {
            items
        }
    }
}
