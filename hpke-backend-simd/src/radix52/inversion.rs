//! All lanes' inverses from one scalar inversion, by Montgomery's trick.

use super::{Element, Prime, Vector, scatter};

impl<L: Vector, P: Prime<N>, const N: usize> Element<L, P, N> {
    /// Each lane's inverse, or zero for zero.
    #[inline(always)]
    pub(crate) fn invert(&self) -> Self {
        L::out_of_line(
            #[inline(always)]
            || {
                // A zero would spread to the other lanes.
                let is_zero = self.is_zero();
                let mut all = Self::blend(is_zero, self, &Self::one());
                let mut others = Self::blend(is_zero, &Self::one(), &Self::zero());
                for distance in [1, 2, 4] {
                    let partner = all.exchange(distance);
                    all = all.mul(&partner);
                    others = others.mul(&partner);
                }
                let mut inverse = [[0; N]];
                scatter(&all.to_integers(), &mut inverse, |inverse, limbs| {
                    *inverse = P::invert(limbs);
                });
                others.mul(&Self::from_integer(inverse[0]))
            },
        )
    }
}
