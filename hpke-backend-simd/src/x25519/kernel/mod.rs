//! X25519 for many inputs, on any lanes.

#[cfg(test)]
mod tests;

use crate::arch::Lanes;
use crate::x25519::field::{Factor, Field, Product, decode, encode, is_nonzero};
use crate::x25519::scalar::Scalars;
use crate::x25519::{Bytes, base, ladder};

/// How many vectors share one inversion.
const VECTORS: usize = 8;

/// `outputs[i] = X25519(scalars[i], points[i])`, for slices of one length.
pub(crate) struct Job<'a> {
    pub(crate) scalars: &'a [&'a Bytes],
    /// `None` stands for the base point throughout.
    pub(crate) points: Option<&'a [&'a Bytes]>,
    pub(crate) outputs: &'a mut [Bytes],
}

/// A u-coordinate before its division. The point at infinity has denominator zero.
#[derive(Clone, Copy)]
pub(crate) struct Fraction<F> {
    pub(crate) numerator: Factor<F>,
    pub(crate) denominator: Factor<F>,
}

/// Leaves secrets on the stack, for the caller to wipe.
#[inline(always)]
pub(crate) fn run<F: Field>(job: Job<'_>) {
    let lanes = F::Lanes::COUNT;
    let (zero, one) = (Product::<F>::small(0).factor(), Product::small(1).factor());
    for (block, outputs) in job.outputs.chunks_mut(VECTORS * lanes).enumerate() {
        // Montgomery's trick: invert the product of all denominators, then peel them off in
        // reverse. Each numerator is scaled by the product of the denominators before it.
        let mut fractions = [Fraction {
            numerator: zero,
            denominator: one,
        }; VECTORS];
        let mut product = one;
        for (vector, outputs) in outputs.chunks(lanes).enumerate() {
            let start = (block * VECTORS + vector) * lanes;
            let items = start..start + outputs.len();
            let scalars = Scalars::clamp(&job.scalars[items.clone()]);
            let u: Fraction<F> = match job.points {
                Some(points) => ladder::multiply(&scalars, decode(&points[items])),
                None => base::multiply(&scalars),
            };
            // Infinity becomes 0 / 1, or its zero would spread to all that share the inversion.
            let finite = is_nonzero(u.denominator);
            fractions[vector] = Fraction {
                numerator: Factor::select(finite, zero, u.numerator)
                    .mul(&product)
                    .factor(),
                denominator: Factor::select(finite, one, u.denominator),
            };
            product = product.mul(&fractions[vector].denominator).factor();
        }
        let mut inverse = product.invert();
        for (outputs, u) in outputs.chunks_mut(lanes).zip(&fractions).rev() {
            encode(u.numerator.mul(&inverse).factor(), outputs);
            inverse = inverse.mul(&u.denominator).factor();
        }
    }
}
