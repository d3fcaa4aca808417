//! Multiples of the base point, from a table, for about a quarter of the ladder's work.
//!
//! The sum is taken on the equivalent Edwards curve, -x^2 + y^2 = 1 + d x^2 y^2, with the formulas
//! of Hisil, Wong, Carter and Dawson, which have no exceptional cases there.
//!
//! For an even scalar k, let w be (k + 2^256) / 2, with hexadecimal digits w_i. Then k + 1 is the
//! sum of (2 w_i - 15) 16^i. Each of those 64 digits is odd, so it is a sign and one of eight
//! table entries, and eight entries fit a shuffle: no address depends on the digit.

mod table;
#[cfg(test)]
mod tests;

use crate::arch::Lanes;
use crate::x25519::field::{Factor, Field, Product};
use crate::x25519::kernel::Fraction;
use crate::x25519::scalar::Scalars;
use table::TABLE;

/// Eight points as (y + x) / 2, (y - x) / 2 and d x y. Indexed by coordinate, word and point.
type Row = [[[u64; 8]; 5]; 3];

/// The u-coordinate of `scalars` times the base point.
#[inline(always)]
pub(crate) fn multiply<F: Field>(scalars: &Scalars<F::Lanes>) -> Fraction<F> {
    let (zero, one) = (Product::small(0), Product::small(1));
    let mut sum = Point::<F> {
        x: zero,
        y: one,
        z: one,
        t: zero,
    };
    // A row serves two digits: first the odd ones, whose sum is then multiplied by 16.
    let digits = (1..64).step_by(2).chain((0..64).step_by(2));
    for position in digits.map(Some).chain([None]) {
        if position == Some(0) {
            for _ in 0..4 {
                sum = sum.double();
            }
        }
        let (row, digit) = match position {
            Some(position) => (position / 2, Digit::of(scalars, position)),
            None => (0, Digit::minus_one()),
        };
        sum = sum.add(&TABLE.0[row], digit);
    }
    Fraction {
        numerator: sum.z.add(sum.y),
        denominator: sum.z.sub(sum.y).factor(),
    }
}

/// 2 * `index` + 1, negated where `positive` is 0.
struct Digit<L> {
    index: L,
    positive: L,
}

impl<L: Lanes> Digit<L> {
    #[inline(always)]
    fn of(scalars: &Scalars<L>, position: usize) -> Self {
        let mut low = L::splat(0);
        for i in 0..3 {
            low = low.add(scalars.bit(4 * position + 1 + i).shl(i as u32));
        }
        let positive = match position {
            63 => L::splat(1),
            _ => scalars.bit(4 * position + 4),
        };
        Self {
            index: positive.select(L::splat(7).sub(low), low),
            positive,
        }
    }

    #[inline(always)]
    fn minus_one() -> Self {
        Self {
            index: L::splat(0),
            positive: L::splat(0),
        }
    }
}

/// Extended coordinates: the point (x / z, y / z), with t = x y / z.
#[derive(Clone, Copy)]
struct Point<F> {
    x: Product<F>,
    y: Product<F>,
    z: Product<F>,
    t: Product<F>,
}

impl<F: Field> Point<F> {
    #[inline(always)]
    fn add(self, row: &Row, Digit { index, positive }: Digit<F::Lanes>) -> Self {
        // Negating a point exchanges its first two coordinates and negates the third.
        let (plus, minus) = (lookup(&row[0], index), lookup(&row[1], index));
        let a = self
            .y
            .sub(self.x)
            .mul(&Factor::select(positive, plus, minus));
        let b = self
            .y
            .add(self.x)
            .mul(&Factor::select(positive, minus, plus));
        let c = self.t.factor().mul(&lookup(&row[2], index));
        let (e, h) = (b.sub(a), b.add(a));
        let (less, more) = (self.z.sub(c).factor(), self.z.add(c));
        let f = Factor::select(positive, more, less);
        let g = Factor::select(positive, less, more);
        Self {
            x: e.mul(&f),
            y: g.mul(&h),
            z: f.mul(&g),
            t: e.mul(&h),
        }
    }

    #[inline(always)]
    fn double(self) -> Self {
        let (xx, yy) = (self.x.factor().square(), self.y.factor().square());
        let zz = self.z.factor().square();
        let (h, g) = (yy.add(xx), yy.sub(xx));
        let e = self.x.add(self.y).square().sub(h.product());
        let f = zz.add(zz).product().sub(g.product()).factor();
        Self {
            x: e.mul(&f),
            y: g.mul(&h),
            z: g.mul(&f),
            t: e.mul(&h),
        }
    }
}

#[inline(always)]
fn lookup<F: Field>(coordinate: &[[u64; 8]; 5], index: F::Lanes) -> Factor<F> {
    let mut words = [index; 5];
    for (word, entries) in words.iter_mut().zip(coordinate) {
        *word = index.lookup(entries);
    }
    Factor::from_words(words)
}
