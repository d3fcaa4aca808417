//! The few vector instructions that the arithmetic needs. All of the crate's `unsafe` is here.
//!
//! Each instruction set has a module whose vector type is private, so its instructions run only
//! through that module's entry point, which is handed out only if the CPU has them.
//!
//! Code that is generic over [`Lanes`] must be `#[inline(always)]` and keep vector operations out
//! of closures. Only what is inlined into an entry point is compiled with its target features.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(test)]
pub(crate) mod emulated;
#[cfg(target_arch = "x86_64")]
pub(crate) mod ifma;
#[cfg(target_arch = "x86_64")]
pub(crate) mod ifma256;
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
pub(crate) mod neon;

#[cfg(not(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
)))]
pub(crate) use absent as neon;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use {absent as avx2, absent as ifma, absent as ifma256};

/// Stands in for the modules of other architectures.
pub(crate) mod absent {
    pub(crate) fn detect() -> Option<crate::kernel::Kernel> {
        None
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(crate) fn pays_off() -> bool {
        false
    }
}

/// The most lanes that any vector has.
pub(crate) const MAX_LANES: usize = 8;

/// A vector of `u64`s. No operation's time or addresses depend on the values in it, and callers
/// never let one overflow.
pub(crate) trait Lanes: Copy {
    const COUNT: usize;

    fn splat(value: u64) -> Self;
    /// Takes the first `COUNT` values.
    fn load(values: &[u64; MAX_LANES]) -> Self;
    /// Fills the first `COUNT` values.
    fn store(self, values: &mut [u64; MAX_LANES]);
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
    /// For lanes that hold 0 or 1.
    fn select(self, if_zero: Self, if_one: Self) -> Self;
    /// For lanes below 8: `table[lane]`, by a shuffle of registers.
    fn lookup(self, table: &[u64; 8]) -> Self;
    /// The same value, hidden from the optimizer.
    fn opaque(self) -> Self;

    /// Calls `body`, which is `#[inline(always)]`, to multiply field elements. Lanes whose
    /// ladder step would overflow the cache of decoded instructions make this a real call.
    #[inline(always)]
    fn out_of_line<T>(a: &T, b: &T, body: impl FnOnce(&T, &T) -> T) -> T {
        body(a, b)
    }

    #[inline(always)]
    fn low_bits(self, bits: u32) -> Self {
        self.and(Self::splat((1 << bits) - 1))
    }

    #[inline(always)]
    fn double(self) -> Self {
        self.add(self)
    }

    #[inline(always)]
    fn times_19(self) -> Self {
        // In plain sight this would become a 64-bit multiplication, which is slower.
        self.shl(4).opaque().add(self.double().opaque()).add(self)
    }
}

/// Lanes that multiply values below 2^32.
pub(crate) trait Mul32: Lanes {
    fn mul32(self, other: Self) -> Self;

    /// `self + a * b`.
    #[inline(always)]
    fn add_mul32(self, a: Self, b: Self) -> Self {
        self.add(a.mul32(b))
    }
}

/// Lanes that multiply values below 2^52, and add one half of the 104-bit product to `self`.
pub(crate) trait Mul52: Lanes {
    fn add_low52(self, a: Self, b: Self) -> Self;
    fn add_high52(self, a: Self, b: Self) -> Self;
}

/// At least four lanes, which can trade places.
pub(crate) trait Permute: Lanes {
    /// Lane i takes the value of lane `from[i]`, which is below 4.
    fn permute(self, from: Self) -> Self;
}
