//! The same instructions in portable code, so that all the arithmetic is tested on every CPU.
//!
//! Where hardware would silently wrap or drop high bits, the emulation panics. What can panic is
//! never inlined, or this would take minutes to compile.

use super::{Lanes, MAX_LANES, Mul32, Mul52, Permute};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Emulated(pub(crate) [u64; MAX_LANES]);

impl Emulated {
    fn each(lane: impl Fn(usize) -> u64) -> Self {
        Self(core::array::from_fn(lane))
    }

    fn product(self, other: Self, lane: usize, bits: u32) -> u128 {
        let (a, b) = (self.0[lane], other.0[lane]);
        assert!((a | b) >> bits == 0, "a factor is too wide");
        u128::from(a) * u128::from(b)
    }
}

impl Lanes for Emulated {
    const COUNT: usize = MAX_LANES;

    fn splat(value: u64) -> Self {
        Self([value; MAX_LANES])
    }

    fn load(values: &[u64; MAX_LANES]) -> Self {
        Self(*values)
    }

    fn store(self, values: &mut [u64; MAX_LANES]) {
        *values = self.0;
    }

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        Self::each(|i| self.0[i].strict_add(other.0[i]))
    }

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        Self::each(|i| self.0[i].strict_sub(other.0[i]))
    }

    fn and(self, other: Self) -> Self {
        Self::each(|i| self.0[i] & other.0[i])
    }

    fn xor(self, other: Self) -> Self {
        Self::each(|i| self.0[i] ^ other.0[i])
    }

    #[inline(never)]
    fn shl(self, bits: u32) -> Self {
        Self::each(|i| self.0[i].strict_mul(1 << bits))
    }

    fn shr(self, bits: u32) -> Self {
        Self::each(|i| self.0[i] >> bits)
    }

    #[inline(never)]
    fn select(self, if_zero: Self, if_one: Self) -> Self {
        Self::each(|i| [if_zero.0[i], if_one.0[i]][self.0[i] as usize])
    }

    #[inline(never)]
    fn lookup(self, table: &[u64; 8]) -> Self {
        Self::each(|i| table[self.0[i] as usize])
    }

    fn opaque(self) -> Self {
        self
    }

    #[inline(never)]
    fn out_of_line<T>(a: &T, b: &T, body: impl FnOnce(&T, &T) -> T) -> T {
        body(a, b)
    }
}

impl Mul32 for Emulated {
    #[inline(never)]
    fn mul32(self, other: Self) -> Self {
        Self::each(|i| self.product(other, i, 32) as u64)
    }
}

impl Mul52 for Emulated {
    #[inline(never)]
    fn add_low52(self, a: Self, b: Self) -> Self {
        self.add(Self::each(|i| a.product(b, i, 52) as u64).low_bits(52))
    }

    #[inline(never)]
    fn add_high52(self, a: Self, b: Self) -> Self {
        self.add(Self::each(|i| (a.product(b, i, 52) >> 52) as u64))
    }
}

impl Permute for Emulated {
    #[inline(never)]
    fn permute(self, from: Self) -> Self {
        Self::each(|i| self.0[..4][from.0[i] as usize])
    }
}
