//! Eight lanes with AVX-512 IFMA.

use core::arch::asm;
use core::arch::x86_64::*;

use super::{Lanes, MAX_LANES, Mul52};
use crate::field::Radix51;
use crate::kernel::{self, Job, Kernel};

cpufeatures::new!(cpu, "avx512f", "avx512vl", "avx512ifma");

/// The kernel, if this CPU can run it.
pub(crate) fn detect() -> Option<Kernel> {
    // SAFETY: the closure is handed out only if the CPU has these features.
    cpu::get().then_some(|job| unsafe { run(job) })
}

#[target_feature(enable = "avx512vl,avx512ifma")]
fn run(job: Job<'_>) {
    kernel::run::<Radix51<Ifma>>(job);
    wipe_registers();
}

/// Little other code uses the upper sixteen registers or the masks, so a secret would stay there for long.
#[target_feature(enable = "avx512vl")]
pub(super) fn wipe_registers() {
    // SAFETY: writes only vector and mask registers, which are all declared as clobbered.
    unsafe {
        asm!(
            "vzeroall",
            ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            r"vpxord xmm\n, xmm\n, xmm\n",
            ".endr",
            ".irp n,0,1,2,3,4,5,6,7",
            r"kxorw k\n, k\n, k\n",
            ".endr",
            clobber_abi("sysv64"),
            options(nomem, nostack, preserves_flags),
        );
    }
}

/// Its methods run only under `run` and the test, so only on a CPU with AVX-512 VL and IFMA.
#[derive(Clone, Copy)]
struct Ifma(__m512i);

impl Lanes for Ifma {
    const COUNT: usize = 8;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_set1_epi64(value as i64) })
    }

    #[inline(always)]
    fn load(values: &[u64; MAX_LANES]) -> Self {
        // SAFETY: see the type. Reads all of the 64 bytes, at any alignment.
        Self(unsafe { _mm512_loadu_si512(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, values: &mut [u64; MAX_LANES]) {
        // SAFETY: see the type. Writes all of the 64 bytes, at any alignment.
        unsafe { _mm512_storeu_si512(values.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_sub_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn select(self, if_zero: Self, if_one: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe {
            _mm512_mask_blend_epi64(_mm512_test_epi64_mask(self.0, self.0), if_zero.0, if_one.0)
        })
    }

    #[inline(always)]
    fn lookup(self, table: &[u64; 8]) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_permutexvar_epi64(self.0, Self::load(table).0) })
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { opaque(self.0) })
    }
}

impl Mul52 for Ifma {
    #[inline(always)]
    fn add_low52(self, a: Self, b: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_madd52lo_epu64(self.0, a.0, b.0) })
    }

    #[inline(always)]
    fn add_high52(self, a: Self, b: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_madd52hi_epu64(self.0, a.0, b.0) })
    }
}

#[target_feature(enable = "avx512f")]
#[inline]
fn opaque(mut value: __m512i) -> __m512i {
    // SAFETY: the assembly is a comment.
    unsafe {
        asm!("/* {} */", inout(zmm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

#[test]
fn field_matches_big_integers_at_its_bounds() {
    if crate::testing::or_skip("AVX-512 IFMA", detect()).is_some() {
        crate::field::tests::check::<Radix51<Ifma>>();
    }
}
