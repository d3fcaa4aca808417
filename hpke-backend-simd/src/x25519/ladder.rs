//! The Montgomery ladder of RFC 7748, one per lane.

use super::Bytes;
use super::field::{Difference, Factor, Field, Fraction, Product, load_words};
use super::scalar::clamped;
use crate::arch::Lanes;

/// The u-coordinate of `scalars` times the points at `x1`. Names follow section 5 of the RFC.
#[inline(always)]
pub(crate) fn multiply<F: Field>(scalars: &[&Bytes], x1: Factor<F>) -> Fraction<F> {
    let words = load_words::<F::Lanes>(scalars, clamped);
    let (mut x2, mut z2) = (Product::small(1), Product::small(0));
    let (mut x3, mut z3) = (x1.product(), Product::small(1));
    let mut previous = F::Lanes::splat(0);
    for position in (0..255).rev() {
        let bit = words[position / 64].shr(position as u32 % 64).low_bits(1);
        let swap = bit.xor(previous);
        previous = bit;

        let (a, b) = (x2.add(z2), x2.sub(z2));
        let (c, d) = (x3.add(z3), x3.sub(z3));
        // The sum of the two points is the same in either order, so the RFC's swap comes down to
        // choosing which one to double.
        let (da, cb) = (d.mul(&a), b.mul(&c));
        let aa = Factor::select(swap, a, c).square();
        let bb = Difference::select(swap, b, d).square();
        // Ordered so that no multiplication waits for the one just before it.
        let gap = da.sub(cb).square();
        let e = aa.sub(bb);
        let scaled = e.mul_a24_add(bb);
        x2 = aa.factor().mul(&bb.factor());
        z2 = e.mul(&scaled);
        z3 = gap.factor().mul(&x1);
        x3 = da.add(cb).square();
    }
    // The last bit is zero, so no swap is left to undo.
    Fraction {
        numerator: x2.factor(),
        denominator: z2.factor(),
    }
}
