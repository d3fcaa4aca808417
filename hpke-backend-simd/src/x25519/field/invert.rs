//! Many inverses for the price of one, by Montgomery's trick.

use super::encoding::{canonical, is_nonzero};
use super::{Factor, Field};
use crate::arch::{Lanes, MAX_LANES};
use crate::radix52::repack;
use crate::safegcd::{LIMB_BITS, Modulus};

/// How many vectors can share one inversion.
pub(crate) const VECTORS: usize = 8;

/// A u-coordinate before its division. The point at infinity has denominator zero.
#[derive(Clone, Copy)]
pub(crate) struct Fraction<F> {
    pub(crate) numerator: Factor<F>,
    pub(crate) denominator: Factor<F>,
}

/// Inverts the first `lanes` lanes, a power of two, of up to [`VECTORS`] elements. Zero stays zero.
#[inline(always)]
pub(crate) fn invert_all<F: Field>(elements: &mut [Factor<F>], lanes: usize) {
    F::Lanes::out_of_line(
        #[inline(always)]
        || {
            let (zero, one) = (Factor::small(0), Factor::small(1));
            let mut before = [one; VECTORS];
            let mut product = one;
            // A zero is left out, or it would spread to all that share the inversion.
            for (i, &element) in elements.iter().enumerate() {
                before[i] = product;
                product = Factor::select(is_nonzero(element), product, product.times(&element));
            }
            let mut inverse = invert_lanes(product, lanes);
            for (element, before) in elements.iter_mut().zip(&before).rev() {
                let (nonzero, rest) = (is_nonzero(*element), inverse.times(element));
                *element = Factor::select(nonzero, zero, inverse.times(before));
                inverse = Factor::select(nonzero, inverse, rest);
            }
        },
    );
}

/// None of the first `lanes` lanes is zero.
#[inline(always)]
fn invert_lanes<F: Field>(element: Factor<F>, lanes: usize) -> Factor<F> {
    // Over ever larger groups of lanes: the group's product, and that of all but a lane's own.
    let (mut all, mut others) = (element, Factor::small(1));
    for level in 0..lanes.ilog2() {
        let partner = Factor(all.0.exchange(1 << level));
        (all, others) = (all.times(&partner), others.times(&partner));
    }
    let mut words = [0; 5];
    for (word, vector) in words.iter_mut().zip(canonical(all)) {
        let mut values = [0; MAX_LANES];
        vector.store(&mut values);
        *word = values[0];
    }
    Factor::constant(invert_words(words)).times(&others)
}

/// For a value below p.
#[inline(always)]
pub(super) fn invert_words(words: [u64; 5]) -> [u64; 5] {
    const P: Modulus<5> = Modulus::new(repack([!18, !0, !0, !0 >> 1], 64, LIMB_BITS));
    repack(P.invert(repack(words, 51, LIMB_BITS)), LIMB_BITS, 51)
}
