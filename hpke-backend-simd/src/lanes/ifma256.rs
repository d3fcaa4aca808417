//! Four lanes with AVX-512 IFMA. A lone ladder fills no more, and these run on more ports.

use core::arch::asm;
use core::arch::x86_64::*;

use super::ifma::wipe_registers;
use super::{Lanes, MAX_LANES, Mul52, Permute};
use crate::field::Radix51;
use crate::kernel::{Job, Kernel};
use crate::spread;

cpufeatures::new!(cpu, "avx512f", "avx512vl", "avx512ifma");

/// The kernel, if this CPU can run it.
pub(crate) fn detect() -> Option<Kernel> {
    // SAFETY: the closure is handed out only if the CPU has these features.
    cpu::get().then_some(|job| unsafe { run(job) })
}

/// Whether a spread ladder was measured to beat AWS-LC on this CPU. Slow under a hypervisor.
pub(crate) fn pays_off() -> bool {
    const FAMILY_AND_MODEL: u32 = 0x0fff_0ff0;
    const ICE_LAKE_XEON: ([u8; 4], u32) = (*b"Genu", 0x0006_06a0);
    const ZEN_5_EPYC: ([u8; 4], u32) = (*b"Auth", 0x00b0_0f20);
    // CPUID faults inside an enclave.
    !cfg!(target_env = "sgx")
        && [ICE_LAKE_XEON, ZEN_5_EPYC].contains(&(
            __cpuid(0).ebx.to_le_bytes(),
            __cpuid(1).eax & FAMILY_AND_MODEL,
        ))
}

#[target_feature(enable = "avx512vl,avx512ifma")]
fn run(job: Job<'_>) {
    spread::run::<Radix51<Ifma256>>(job);
    wipe_registers();
}

/// Its methods run only under `run` and the test, so only on a CPU with AVX-512 VL and IFMA.
#[derive(Clone, Copy)]
struct Ifma256(__m256i);

impl Lanes for Ifma256 {
    const COUNT: usize = 4;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_set1_epi64x(value as i64) })
    }

    #[inline(always)]
    fn load(values: &[u64; MAX_LANES]) -> Self {
        // SAFETY: see the type. Reads 32 of the 64 bytes, at any alignment.
        Self(unsafe { _mm256_loadu_si256(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, values: &mut [u64; MAX_LANES]) {
        // SAFETY: see the type. Writes 32 of the 64 bytes, at any alignment.
        unsafe { _mm256_storeu_si256(values.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_sub_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn select(self, if_zero: Self, if_one: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe {
            _mm256_mask_blend_epi64(_mm256_test_epi64_mask(self.0, self.0), if_zero.0, if_one.0)
        })
    }

    #[inline(always)]
    fn lookup(self, table: &[u64; 8]) -> Self {
        // SAFETY: see the type. The load reads the second half of `table`, at any alignment.
        Self(unsafe {
            _mm256_permutex2var_epi64(
                Self::load(table).0,
                self.0,
                _mm256_loadu_si256(table[4..].as_ptr().cast()),
            )
        })
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { opaque(self.0) })
    }
}

impl Mul52 for Ifma256 {
    #[inline(always)]
    fn add_low52(self, a: Self, b: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_madd52lo_epu64(self.0, a.0, b.0) })
    }

    #[inline(always)]
    fn add_high52(self, a: Self, b: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_madd52hi_epu64(self.0, a.0, b.0) })
    }
}

impl Permute for Ifma256 {
    #[inline(always)]
    fn permute(self, from: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm256_permutexvar_epi64(from.0, self.0) })
    }
}

#[target_feature(enable = "avx512vl")]
#[inline]
fn opaque(mut value: __m256i) -> __m256i {
    // SAFETY: the assembly is a comment.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

#[test]
fn field_matches_big_integers_at_its_bounds() {
    if crate::testing::or_skip("AVX-512 IFMA", detect()).is_some() {
        crate::field::tests::check::<Radix51<Ifma256>>();
    }
}
