//! Ten limbs of 26 and 25 bits in turn, for lanes that multiply 32-bit values.
//!
//! | Type | Even limbs are below | Odd limbs are below |
//! |---|---|---|
//! | Product | 2^26 | 2^25 + 2^18 |
//! | Factor | 2 * 2^26 | 2 * (2^25 + 2^18) |
//! | Difference | 3 * 2^26 | 3 * 2^25 + 2^18 |
//!
//! What limits them is that 19 times a limb must fit the multiplier: an even limb of a difference
//! in `square`, and the sum of an even and an odd limb of a factor in `mul`.
//!
//! With t = 2^51, an element is `even(t) + 2^26 * odd(t)`, for polynomials modulo t^5 - 19.

use super::{A24, Field, Words};
use crate::arch::Mul32;

#[derive(Clone, Copy)]
pub(crate) struct Radix25<L> {
    pub(super) even: [L; 5],
    pub(super) odd: [L; 5],
}

impl<L: Mul32> Radix25<L> {
    /// Limbs below 2^63 give a product.
    #[inline(always)]
    fn carry(mut self) -> Self {
        for i in 0..4 {
            self.carry_even(i);
            self.even[i + 1] = self.even[i + 1].add(self.odd[i].shr(25));
            self.odd[i] = self.odd[i].low_bits(25);
        }
        self.carry_even(4);
        self.even[0] = self.even[0].add(self.odd[4].shr(25).times_19());
        self.odd[4] = self.odd[4].low_bits(25);
        self.carry_even(0);
        self
    }

    #[inline(always)]
    fn carry_even(&mut self, i: usize) {
        self.odd[i] = self.odd[i].add(self.even[i].shr(26));
        self.even[i] = self.even[i].low_bits(26);
    }
}

#[inline(always)]
fn sum<L: Mul32>(mut a: [L; 5], b: [L; 5]) -> [L; 5] {
    for i in 0..5 {
        a[i] = a[i].add(b[i]);
    }
    a
}

#[inline(always)]
fn scale<L: Mul32>(mut a: [L; 5], factor: u64) -> [L; 5] {
    for limb in &mut a {
        *limb = limb.mul32(L::splat(factor));
    }
    a
}

/// `a * b` modulo t^5 - 19.
#[inline(always)]
fn convolve<L: Mul32>(a: [L; 5], b: [L; 5]) -> [L; 5] {
    let w = scale(b, 19);
    [
        dot(a, [b[0], w[4], w[3], w[2], w[1]]),
        dot(a, [b[1], b[0], w[4], w[3], w[2]]),
        dot(a, [b[2], b[1], b[0], w[4], w[3]]),
        dot(a, [b[3], b[2], b[1], b[0], w[4]]),
        dot(a, [b[4], b[3], b[2], b[1], b[0]]),
    ]
}

/// `a^2` modulo t^5 - 19.
#[inline(always)]
fn square_even<L: Mul32>(a: [L; 5]) -> [L; 5] {
    let (d, w) = (sum(a, a), scale(a, 19));
    [
        dot([a[0], d[1], d[2]], [a[0], w[4], w[3]]),
        dot([d[0], d[2], a[3]], [a[1], w[4], w[3]]),
        dot([d[0], a[1], d[3]], [a[2], a[1], w[4]]),
        dot([d[0], d[1], a[4]], [a[3], a[2], w[4]]),
        dot([d[0], d[1], a[2]], [a[4], a[3], a[2]]),
    ]
}

/// `2t * a^2` modulo t^5 - 19.
#[inline(always)]
fn square_odd<L: Mul32>(a: [L; 5]) -> [L; 5] {
    let (d, w) = (sum(a, a), scale(a, 2 * 19));
    [
        dot([d[0], d[1], a[2]], [w[4], w[3], w[2]]),
        dot([d[0], d[1], d[2]], [a[0], w[4], w[3]]),
        dot([d[0], d[2], a[3]], [d[1], w[4], w[3]]),
        dot([d[0], d[1], d[3]], [d[2], a[1], w[4]]),
        dot([d[0], d[1], a[4]], [d[3], d[2], w[4]]),
    ]
}

#[inline(always)]
fn dot<L: Mul32, const N: usize>(a: [L; N], b: [L; N]) -> L {
    let mut total = a[0].mul32(b[0]);
    for i in 1..N {
        total = total.add_mul32(a[i], b[i]);
    }
    total
}

impl<L: Mul32> Field for Radix25<L> {
    type Lanes = L;

    #[inline(always)]
    fn call<R>(body: impl FnOnce() -> R) -> R {
        L::out_of_line(body)
    }

    #[inline(always)]
    fn from_words(words: Words<L>) -> Self {
        let (mut even, mut odd) = (words, words);
        for i in 0..5 {
            even[i] = words[i].low_bits(26);
            odd[i] = words[i].shr(26);
        }
        Self { even, odd }
    }

    #[inline(always)]
    fn to_words(self) -> Words<L> {
        let mut words = self.even;
        for (word, odd) in words.iter_mut().zip(self.odd) {
            *word = word.add(odd.shl(26));
        }
        words
    }

    #[inline(always)]
    fn select(bit: L, mut if_zero: Self, if_one: Self) -> Self {
        for i in 0..5 {
            if_zero.even[i] = bit.select(if_zero.even[i], if_one.even[i]);
            if_zero.odd[i] = bit.select(if_zero.odd[i], if_one.odd[i]);
        }
        if_zero
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            even: sum(self.even, other.even),
            odd: sum(self.odd, other.odd),
        }
    }

    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        for i in 0..5 {
            // Adding 2p keeps every limb positive.
            let even = (1 << 26) - if i == 0 { 19 } else { 1 };
            let odd = (1 << 25) - 1;
            self.even[i] = self.even[i].add(L::splat(2 * even)).sub(other.even[i]);
            self.odd[i] = self.odd[i].add(L::splat(2 * odd)).sub(other.odd[i]);
        }
        self
    }

    /// Karatsuba's method: three convolutions in place of four. No column reaches 2^63.
    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        let evens = convolve(self.even, other.even);
        let odds = convolve(self.odd, other.odd);
        let mut odd = convolve(sum(self.even, self.odd), sum(other.even, other.odd));
        let mut even = evens;
        for i in 0..5 {
            odd[i] = odd[i].sub(evens[i]).sub(odds[i]);
            // 2^26 * 2^26 = 2t.
            let shifted = if i == 0 {
                odds[4].times_19()
            } else {
                odds[i - 1]
            };
            even[i] = even[i].add(shifted.double());
        }
        Self { even, odd }.carry()
    }

    #[inline(always)]
    fn square(&self) -> Self {
        let even = sum(square_even(self.even), square_odd(self.odd));
        let odd = convolve(sum(self.odd, self.odd), self.even);
        Self { even, odd }.carry()
    }

    #[inline(always)]
    fn mul_a24_add(self, other: Self) -> Self {
        Self {
            even: scale(self.even, A24),
            odd: scale(self.odd, A24),
        }
        .add(other)
        .carry()
    }

    #[inline(always)]
    fn map(mut self, change: impl Fn(L) -> L) -> Self {
        for i in 0..5 {
            (self.even[i], self.odd[i]) = (change(self.even[i]), change(self.odd[i]));
        }
        self
    }

    #[inline(always)]
    fn carry_product(self) -> Self {
        self
    }

    #[inline(always)]
    fn carry_difference(self) -> Self {
        self.carry()
    }
}
