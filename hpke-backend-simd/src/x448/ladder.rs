//! The Montgomery ladder of RFC 7748. Names follow its section 5.
//!
//! The sum of the two points is the same in either order, so the RFC's swap comes down to choosing
//! which one to double. The scalar's last bit is zero, so no swap is left to undo at the end.

use super::WORD_BITS;
use super::field::{A24, Element};
use crate::radix52::Vector;

/// One ladder per lane. Gives x2 and z2.
#[inline(always)]
pub(super) fn multiply<L: Vector>(scalars: &[[u64; 8]; 8], x1: &Element<L>) -> [Element<L>; 2] {
    let (mut x2, mut z2) = (Element::one().sum(), Element::zero().sum());
    let (mut x3, mut z3) = (x1.sum(), Element::one().sum());
    let mut previous = L::splat(0);
    for words in scalars.iter().rev() {
        for position in (0..WORD_BITS).rev() {
            let bit = L::load(words).shr(position).low_bits(1);
            let stay = bit.equals(previous);
            previous = bit;

            let (a, b) = (x2.add(z2).reduce(), x2.sub(z2).reduce());
            let (c, d) = (x3.add(z3).reduce(), x3.sub(z3).reduce());
            let (da, cb) = (d.mul(&a), c.mul(&b));
            let aa = Element::blend(stay, &c, &a).square();
            let bb = Element::blend(stay, &d, &b).square();
            let gap = da.sum().sub(cb).reduce().square();
            x3 = da.sum().add(cb).reduce().square().sum();
            let e = aa.sum().sub(bb).reduce();
            x2 = aa.mul(&bb).sum();
            z2 = e.times_scaled(L::splat(A24), &aa).sum();
            z3 = gap.mul(x1).sum();
        }
    }
    [x2.reduce(), z2.reduce()]
}

/// One ladder across the lanes, for an `x1` that is in them all. Gives x2 and z2 in the first lane.
///
/// The lanes hold x2, z2, x3, z3, x1 x3 and x1 z3. With those last two at hand, the multiplication
/// by x1 needs no round of its own, and a step is two vector multiplications.
#[inline(always)]
pub(super) fn multiply_one<L: Vector>(scalar: &[u64; 8], x1: &Element<L>) -> [Element<L>; 2] {
    let start = Element::blend_lanes(0b00_0010, &Element::one(), &Element::zero());
    let start = Element::blend_lanes(0b10_0100, &start, x1);
    let mut state = Element::blend_lanes(0b01_0000, &start, &x1.square()).sum();
    let mut previous = L::splat(0);
    for &word in scalar.iter().rev() {
        let word = L::splat(word).opaque();
        for position in (0..WORD_BITS).rev() {
            let bit = word.shr(position).low_bits(1);
            let swap = bit
                .xor(previous)
                .double()
                .and(L::load(&[2, 2, 0, 0, 0, 0, 2, 2]));
            previous = bit;

            // A, B, C, D, x1 C, x1 D.
            let terms = state.sums_and_differences().reduce();
            let left = terms.permute(L::load(&[0, 1, 3, 2, 5, 4, 0, 1]).or(swap));
            let right = terms.permute(L::load(&[0, 1, 0, 1, 0, 1, 0, 1]).or(swap));
            // From AA, BB, DA, CB, x1 DA, x1 CB, AA, BB to
            // AA + BB, E, DA + CB, DA - CB, x1 (DA + CB), x1 (DA - CB), AA, BB.
            let terms = left.times(&right).sum().sums_and_differences().reduce();
            let left = terms.permute(L::load(&[7, 1, 2, 3, 2, 5, 0, 0]));
            let right = terms.permute(L::load(&[6, 6, 2, 5, 4, 5, 0, 0]));
            let a24 = L::load(&[0, A24, 0, 0, 0, 0, 0, 0]);
            state = left.times_scaled(a24, &right).sum();
        }
    }
    let state = state.reduce();
    [state, state.exchange(1)]
}
