//! Five limbs of 51 bits, for lanes that multiply 52-bit values.
//!
//! | Type | Each limb is below |
//! |---|---|
//! | Product | 2^60 + 2^57 |
//! | Factor, difference | 2^51 + 2^17 |
//!
//! The multiplier has one bit to spare, so even a sum needs a carry. Multiplications therefore
//! leave theirs to the addition or subtraction that follows.

use super::{A24, Field, Spread, Words};
use crate::arch::{Mul52, Wide};

#[derive(Clone, Copy)]
pub(crate) struct Radix51<L>(pub(super) [L; 5]);

impl<L: Mul52> Radix51<L> {
    /// Carries all limbs at once. Limbs below 2^63 give a factor.
    #[inline(always)]
    fn carry(self) -> Self {
        let mut out = self.0;
        for i in 0..4 {
            out[i + 1] = self.0[i + 1].low_bits(51).add(self.0[i].shr(51));
        }
        out[0] = self.0[0]
            .low_bits(51)
            .add_low52(self.0[4].shr(51), L::splat(19));
        Self(out)
    }

    /// Folds ten columns into five, as 2^255 = 19. The largest is the first, below
    /// (1 + 19 * 14) * 2^52.
    #[inline(always)]
    fn fold(columns: [L; 10]) -> Self {
        let mut out = [columns[0]; 5];
        for i in 0..5 {
            out[i] = columns[i].add(columns[i + 5].times_19());
        }
        Self(out)
    }
}

/// Limb `i` of 2^10 * p, which keeps a difference of products positive.
#[inline(always)]
fn bias<L: Mul52>(i: usize) -> L {
    L::splat(((1 << 51) - if i == 0 { 19 } else { 1 }) << 10)
}

impl<L: Mul52> Field for Radix51<L> {
    type Lanes = L;

    #[inline(always)]
    fn call<R>(body: impl FnOnce() -> R) -> R {
        L::in_line(body)
    }

    #[inline(always)]
    fn from_words(words: Words<L>) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn to_words(self) -> Words<L> {
        self.0
    }

    #[inline(always)]
    fn select(bit: L, mut if_zero: Self, if_one: Self) -> Self {
        for i in 0..5 {
            if_zero.0[i] = bit.select(if_zero.0[i], if_one.0[i]);
        }
        if_zero
    }

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        for i in 0..5 {
            self.0[i] = self.0[i].add(other.0[i]);
        }
        self.carry()
    }

    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        for i in 0..5 {
            self.0[i] = self.0[i].add(bias(i)).sub(other.0[i]);
        }
        self.carry()
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        let (a, b) = (self.0, other.0);
        let mut columns = [L::splat(0); 10];
        // A high half starts at bit 52, so it counts twice in the next column.
        for i in 0..5 {
            for j in 0..5 {
                columns[i + j + 1] = columns[i + j + 1].add_high52(a[i], b[j]);
            }
        }
        for column in &mut columns {
            *column = column.double();
        }
        for i in 0..5 {
            for j in 0..5 {
                columns[i + j] = columns[i + j].add_low52(a[i], b[j]);
            }
        }
        Self::fold(columns)
    }

    #[inline(always)]
    fn square(&self) -> Self {
        let a = self.0;
        let mut columns = [L::splat(0); 10];
        // The terms that count four times, then twice, then once.
        for i in 0..5 {
            for j in 0..5 {
                if i < j {
                    columns[i + j + 1] = columns[i + j + 1].add_high52(a[i], a[j]);
                }
            }
        }
        for column in &mut columns {
            *column = column.double();
        }
        for i in 0..5 {
            columns[2 * i + 1] = columns[2 * i + 1].add_high52(a[i], a[i]);
            for j in 0..5 {
                if i < j {
                    columns[i + j] = columns[i + j].add_low52(a[i], a[j]);
                }
            }
        }
        for column in &mut columns {
            *column = column.double();
        }
        for i in 0..5 {
            columns[2 * i] = columns[2 * i].add_low52(a[i], a[i]);
        }
        Self::fold(columns)
    }

    #[inline(always)]
    fn mul_a24_add(self, mut other: Self) -> Self {
        let (zero, a24) = (L::splat(0), L::splat(A24));
        for i in 0..5 {
            other.0[i] = other.0[i].add_low52(self.0[i], a24);
        }
        for i in 1..5 {
            other.0[i] = other.0[i].add(zero.add_high52(self.0[i - 1], a24).double());
        }
        other.0[0] = other.0[0].add_low52(zero.add_high52(self.0[4], a24), L::splat(2 * 19));
        other.carry()
    }

    #[inline(always)]
    fn carry_product(self) -> Self {
        self.carry()
    }

    #[inline(always)]
    fn carry_difference(self) -> Self {
        self
    }
}

impl<L: Mul52 + Wide> Spread for Radix51<L> {
    #[inline(always)]
    fn permute(mut self, from: L) -> Self {
        for limb in &mut self.0 {
            *limb = limb.permute(from);
        }
        self
    }

    #[inline(always)]
    fn add_or_sub(mut self, other: Self, subtract: L) -> Self {
        for i in 0..5 {
            self.0[i] = self.0[i].add(subtract.select(other.0[i], bias::<L>(i).sub(other.0[i])));
        }
        self.carry()
    }
}
