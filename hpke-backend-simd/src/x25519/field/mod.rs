//! Arithmetic modulo p = 2^255 - 19, one element per lane.
//!
//! Carries are put off for as long as the limbs allow. The three types [`Product`], [`Factor`] and
//! [`Difference`] say how large an element's limbs may be, so a formula that would overflow does
//! not compile. Each [`Field`] states its numbers for the three.

mod encoding;
mod radix25;
mod radix51;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use encoding::{decode, encode, is_nonzero, load_words};
pub(crate) use radix25::Radix25;
pub(crate) use radix51::Radix51;

use crate::arch::Lanes;

/// An element as five words in radix 2^51: the form in which it enters and leaves a [`Field`].
pub(crate) type Words<L> = [L; 5];

/// (A + 2) / 4, for the curve's coefficient A.
pub(crate) const A24: u64 = 121_666;

/// A way to split elements into limbs. Formulas use the typed wrappers, not these methods.
pub(crate) trait Field: Copy {
    type Lanes: Lanes;

    /// Runs a multiplication: in line, unless a ladder step would then overflow the cache of
    /// decoded instructions.
    fn call<R>(body: impl FnOnce() -> R) -> R;
    /// Words below 2^51 give limbs that are within all three bounds.
    fn from_words(words: Words<Self::Lanes>) -> Self;
    /// A factor gives words below 2^53.
    fn to_words(self) -> Words<Self::Lanes>;
    fn select(bit: Self::Lanes, if_zero: Self, if_one: Self) -> Self;
    /// Product + product = factor.
    fn add(self, other: Self) -> Self;
    /// Product - product = difference.
    fn sub(self, other: Self) -> Self;
    /// Difference * factor = product.
    fn mul(&self, other: &Self) -> Self;
    /// Difference^2 = product.
    fn square(&self) -> Self;
    /// Difference * `A24` + product = factor.
    fn mul_a24_add(self, other: Self) -> Self;
    /// Product to factor.
    fn carry_product(self) -> Self;
    /// Difference to limbs that are within all three bounds.
    fn carry_difference(self) -> Self;
}

/// A field whose lanes can work together on one formula.
pub(crate) trait Spread: Field {
    /// Lane i takes the element of lane `from[i]`, which is below 4.
    fn permute(self, from: Self::Lanes) -> Self;
    /// Product + product, or product - product where `subtract` is 1, = factor.
    fn add_or_sub(self, other: Self, subtract: Self::Lanes) -> Self;
}

/// What a multiplication gives, and what can be added or subtracted.
#[derive(Clone, Copy)]
pub(crate) struct Product<F>(F);

/// What an addition gives. It can stand on either side of a multiplication.
#[derive(Clone, Copy)]
pub(crate) struct Factor<F>(F);

/// What a subtraction gives. It can be squared, or multiplied by a [`Factor`].
#[derive(Clone, Copy)]
pub(crate) struct Difference<F>(F);

impl<F: Field> Product<F> {
    /// `value`, which is below 2^51, in every lane.
    #[inline(always)]
    pub(crate) fn small(value: u64) -> Self {
        let mut words = [F::Lanes::splat(0); 5];
        words[0] = F::Lanes::splat(value);
        Self(F::from_words(words))
    }

    #[inline(always)]
    pub(crate) fn add(self, other: Self) -> Factor<F> {
        Factor(self.0.add(other.0))
    }

    #[inline(always)]
    pub(crate) fn sub(self, other: Self) -> Difference<F> {
        Difference(self.0.sub(other.0))
    }

    #[inline(always)]
    pub(crate) fn factor(self) -> Factor<F> {
        Factor(self.0.carry_product())
    }

    #[inline(always)]
    pub(crate) fn select(bit: F::Lanes, if_zero: Self, if_one: Self) -> Self {
        Self(F::select(bit, if_zero.0, if_one.0))
    }
}

impl<F: Field> Factor<F> {
    /// Each word is below 2^51.
    #[inline(always)]
    pub(crate) fn from_words(words: Words<F::Lanes>) -> Self {
        Self(F::from_words(words))
    }

    #[inline(always)]
    pub(crate) fn mul(&self, other: &Self) -> Product<F> {
        mul(&self.0, &other.0)
    }

    #[inline(always)]
    pub(crate) fn square(&self) -> Product<F> {
        square(&self.0)
    }

    #[inline(always)]
    pub(crate) fn product(self) -> Product<F> {
        Difference(self.0).product()
    }

    #[inline(always)]
    pub(crate) fn select(bit: F::Lanes, if_zero: Self, if_one: Self) -> Self {
        Self(F::select(bit, if_zero.0, if_one.0))
    }

    /// `self` to the power p - 2: its inverse, or zero for zero.
    #[inline(always)]
    pub(crate) fn invert(self) -> Self {
        // Each step squares the last power some times, then multiplies it by an earlier one.
        // Power 0 is `self`. The exponents are 2, 9, 11, then 2^n - 1 for n = 5, 10, 20, 40, 50,
        // 100, 200, 250, and last 2^255 - 21.
        const STEPS: [(u8, usize); 12] = [
            (0, 0),
            (2, 0),
            (0, 1),
            (1, 2),
            (5, 4),
            (10, 5),
            (20, 6),
            (10, 5),
            (50, 8),
            (100, 9),
            (50, 8),
            (5, 3),
        ];
        let mut powers = [self; STEPS.len() + 1];
        for (last, &(squarings, earlier)) in STEPS.iter().enumerate() {
            let mut power = powers[last];
            for _ in 0..squarings {
                power = power.square().factor();
            }
            powers[last + 1] = power.mul(&powers[earlier]).factor();
        }
        powers[STEPS.len()]
    }
}

impl<F: Field> Difference<F> {
    #[inline(always)]
    pub(crate) fn mul(&self, other: &Factor<F>) -> Product<F> {
        mul(&self.0, &other.0)
    }

    #[inline(always)]
    pub(crate) fn square(&self) -> Product<F> {
        square(&self.0)
    }

    #[inline(always)]
    pub(crate) fn mul_a24_add(self, other: Product<F>) -> Factor<F> {
        Factor(self.0.mul_a24_add(other.0))
    }

    #[inline(always)]
    pub(crate) fn factor(self) -> Factor<F> {
        Factor(self.0.carry_difference())
    }

    #[inline(always)]
    pub(crate) fn product(self) -> Product<F> {
        Product(self.0.carry_difference())
    }

    #[inline(always)]
    pub(crate) fn select(bit: F::Lanes, if_zero: Self, if_one: Self) -> Self {
        Self(F::select(bit, if_zero.0, if_one.0))
    }
}

impl<F: Spread> Product<F> {
    #[inline(always)]
    pub(crate) fn permute(self, from: F::Lanes) -> Self {
        Self(self.0.permute(from))
    }

    #[inline(always)]
    pub(crate) fn add_or_sub(self, other: Self, subtract: F::Lanes) -> Factor<F> {
        Factor(self.0.add_or_sub(other.0, subtract))
    }
}

impl<F: Spread> Factor<F> {
    #[inline(always)]
    pub(crate) fn permute(self, from: F::Lanes) -> Self {
        Self(self.0.permute(from))
    }
}

#[inline(always)]
fn mul<F: Field>(a: &F, b: &F) -> Product<F> {
    F::call(
        #[inline(always)]
        || Product(a.mul(b)),
    )
}

#[inline(always)]
fn square<F: Field>(a: &F) -> Product<F> {
    F::call(
        #[inline(always)]
        || Product(a.square()),
    )
}
