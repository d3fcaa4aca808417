//! What vectors of 64-bit lanes can do.

/// The most lanes that any vector has.
pub(crate) const MAX_LANES: usize = 8;

/// A vector of `u64`s. No operation's time or addresses depend on the values in it, and callers
/// let only the `wrapping` ones overflow.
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
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
    /// For lanes that hold 0 or 1.
    fn select(self, if_zero: Self, if_one: Self) -> Self;
    /// For lanes below 8: `table[lane]`, by a shuffle of registers.
    fn lookup(self, table: &[u64; 8]) -> Self;
    /// The same value, hidden from the optimizer.
    fn opaque(self) -> Self;

    /// The same value. A hint to compute such values in the order written.
    #[inline(always)]
    fn in_order(self) -> Self {
        self
    }

    /// Makes a real call to `body`, which is `#[inline(always)]`, to keep the code small.
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R;

    /// Inlines `body`, except in the emulation, which would take too long to compile.
    #[inline(always)]
    fn in_line<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        self.add(other)
    }

    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        self.sub(other)
    }

    #[inline(always)]
    fn wrapping_shl(self, bits: u32) -> Self {
        self.shl(bits)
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

/// Eight lanes, which can be masked and can trade places.
pub(crate) trait Wide: Lanes {
    /// One bit per lane, which may be secret.
    type Mask: Copy;

    fn equals(self, other: Self) -> Self::Mask;
    /// Compares as unsigned.
    fn less(self, other: Self) -> Self::Mask;
    /// Works on registers alone, so the mask never becomes that of a load.
    fn blend(mask: Self::Mask, if_clear: Self, if_set: Self) -> Self;
    /// For a public mask, with lane 0 in its lowest bit.
    fn blend_lanes(mask: u8, if_clear: Self, if_set: Self) -> Self;
    /// Shifts right as signed.
    fn sar(self, bits: u32) -> Self;
    /// Lane i takes the value of lane `from[i]`, which is below 8.
    fn permute(self, from: Self) -> Self;
    /// Lanes 0 and 1 trade places, and so on. Faster than `permute`.
    fn swap_pairs(self) -> Self;
    /// Like `permute`, over sixteen lanes, of which `other` holds 8 to 15.
    fn permute2(self, other: Self, from: Self) -> Self;
}
