//! Which instructions may run.

use core::fmt;

use crate::arch::{Avx512, Cpu, Ifma};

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
    use super::{Auto, Avx2, Neon};
    use crate::arch::Feature;

    pub trait Sealed {
        /// The set of features that paths may use.
        const FEATURES: u8;
    }

    impl Sealed for Auto {
        const FEATURES: u8 = !Neon::FEATURES;
    }

    impl Sealed for Avx2 {
        const FEATURES: u8 = Feature::set(&[Feature::Avx2, Feature::Vaes, Feature::Sha]);
    }

    impl Sealed for Neon {
        const FEATURES: u8 = Feature::set(&[Feature::Neon]);
    }
}

/// The token `C`, if the CPU has it and `S` allows it.
#[inline]
pub(crate) fn allowed<S: Selection, C: Cpu>() -> Option<C> {
    // Built for debugging or for size, a kernel is slower than the wrapped provider.
    if cfg!(optimized) && S::FEATURES & C::FEATURES == C::FEATURES {
        C::detect()
    } else {
        None
    }
}

/// The token for hashing on 512 bits, if it is allowed and pays. The CPUs that have AVX-512 without
/// IFMA, such as Skylake's Xeons, slow the whole core for it by more than the wider lanes gain.
#[inline]
pub(crate) fn wide_hashing<S: Selection>() -> Option<Avx512> {
    Ifma::in_hardware().and(allowed::<S, Avx512>())
}
