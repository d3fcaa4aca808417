//! The CPU's instructions, behind safe types. All of the crate's `unsafe` is here.
//!
//! Only detection makes a token, such as [`Ifma`]. No vector type can be named outside this module:
//! a [`Kernel`] is generic over it, and gets it from a method of the token, such as `run_u64`. So
//! safe code cannot run an instruction that the CPU lacks.
//!
//! Two rules keep a kernel fast:
//! - Its code is `#[inline(always)]`, closures included. Only what is inlined into the runner, or
//!   into an `out_of_line` call, is compiled with the token's target features.
//! - It is started from a function that is neither generic nor inlined. Otherwise it is compiled
//!   in the crate that uses it, which may be unoptimized.

#![allow(unsafe_code)]
#![allow(private_bounds, reason = "vector types are unnameable on purpose")]
#![cfg_attr(
    not(feature = "pq"),
    allow(dead_code, reason = "only ML-KEM uses the 16-bit lanes")
)]

/// Gives tokens that this architecture cannot make their `$run`, so that the choice of a path compiles.
macro_rules! absent {
    ($run:ident: $($token:ident),+) => {$(
        impl crate::arch::$token {
            pub(crate) fn $run<K>(self, _: K) {
                unreachable!("no such token exists on this architecture");
            }
        }
    )+};
}

mod cpu;
mod i16;
mod keccak;
mod runner;
mod self_check;
#[cfg(test)]
pub(crate) mod testing;
mod u32;
mod u64;

#[allow(unused_imports, reason = "only ML-KEM uses `Vbmi`")]
pub(crate) use cpu::{Avx2, Avx512, Cpu, Ifma, Neon, Sha, Vaes256, Vaes512, Vbmi};
pub use cpu::{Feature, absent_paths, set_enabled};
pub(crate) use runner::Kernel;
pub use self_check::a_self_check_failed;
pub(crate) use self_check::{SelfCheck, cycle};

#[allow(unused_imports, reason = "only ML-KEM uses it")]
pub(crate) use self::i16::Lanes16;
#[cfg(test)]
pub(crate) use self::{i16::Emulated16, keccak::EmulatedKeccak};
pub(crate) use keccak::{KeccakLanes, KeccakUnit, opaque_word};

#[cfg(test)]
pub(crate) use self::u64::Emulated;
pub(crate) use self::u64::{Lanes, MAX_LANES, Mul32, Mul52, Wide};

#[cfg(test)]
pub(crate) use self::u32::EmulatedWords;
pub(crate) use self::u32::{BYTES_IN_ORDER, Blocks, Text, WordKernel, Words, padded_block};
