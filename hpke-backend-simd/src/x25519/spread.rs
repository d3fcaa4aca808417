//! One Montgomery ladder, with each step spread over eight lanes.
//!
//! A step of RFC 7748 is three multiplications deep, the last being by x1. Here the state also
//! holds x1 times x3 and z3, which leaves two. Comments list the lanes by the RFC's names, with a
//! prime for a value times x1.

use super::Bytes;
use super::field::{A24, Factor, Fraction, Radix51, decode};
use super::scalar::clamped;
use crate::arch::{Mul52, Wide};

/// The result is in every lane.
#[inline(always)]
pub(super) fn multiply<L: Mul52 + Wide>(scalar: &Bytes, point: &Bytes) -> Fraction<Radix51<L>> {
    let scalar = clamped(scalar);
    let x1 = decode::<Radix51<L>>(&[point; 8]);
    // [x2, z2, x3, z3, x3', z3', unused, unused] = [1, 0, x1, 1, x1 x1, x1, ..]
    let ones = Factor::blend_lanes(0b0000_0010, Factor::small(1), Factor::small(0));
    let mut state =
        Factor::blend_lanes(0b0001_0100, ones, x1).mul(&Factor::blend_lanes(0b0011_0000, ones, x1));

    let mut previous = L::splat(0);
    for position in (0..255).rev() {
        let bit = L::splat(scalar[position / 64])
            .shr(position as u32 % 64)
            .low_bits(1);
        let swap = bit.xor(previous);
        previous = bit;

        // [A, B, C, D, C', D', ..]
        let sums = state.sums_and_differences();
        // [AA, BB, DA, CB, DA', CB', (a24 + 1) AA, a24 BB]. The swap chooses the point to double.
        let left = swap.select(
            L::load(&[0, 1, 3, 2, 5, 4, 0, 1]),
            L::load(&[2, 3, 3, 2, 5, 4, 2, 3]),
        );
        let right = swap.select(
            L::load(&[0, 1, 0, 1, 0, 1, 0, 1]),
            L::load(&[2, 3, 0, 1, 0, 1, 2, 3]),
        );
        let scaled = sums
            .permute(left)
            .scale(L::load(&[1, 1, 1, 1, 1, 1, A24, A24 - 1]));
        // [AA, E, DA + CB, DA - CB, DA' + CB', DA' - CB', BB, AA + a24 E]
        let terms = scaled.mul_alone(&sums.permute(right)).ladder_terms();
        state = terms
            .permute(L::load(&[6, 1, 2, 3, 2, 5, 6, 7]))
            .mul_alone(&terms.permute(L::load(&[0, 7, 2, 5, 4, 5, 6, 7])));
    }
    // The last bit is zero, so no swap is left to undo.
    Fraction {
        numerator: state.factor().permute(L::splat(0)),
        denominator: state.factor().permute(L::splat(1)),
    }
}
