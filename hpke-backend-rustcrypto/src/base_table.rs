//! Multiples of a Weierstrass curve's base point, on the heap.
//!
//! The curve crates' `precomputed-tables` hold the same points, but build them on the stack of the
//! first caller, and P-521's alone is 113 KiB.

use alloc::vec::Vec;

use elliptic_curve::array::ArraySize;
use elliptic_curve::array::typenum::Unsigned;
use elliptic_curve::{CurveArithmetic, Group, ProjectivePoint};
use primeorder::{LookupTable, Radix16Decomposition};

/// Row `i` holds the first eight multiples of 256^`i` times the base point.
pub(crate) struct BaseTable<E: CurveArithmetic>(Vec<LookupTable<ProjectivePoint<E>>>);

impl<E: CurveArithmetic> BaseTable<E> {
    pub(crate) fn new() -> Self {
        let base = Some(ProjectivePoint::<E>::generator());
        let powers = core::iter::successors(base, |point| Some(times_16(times_16(*point))));
        // Signed digits can carry out of the scalar's last byte.
        let mut rows = Vec::with_capacity(E::FieldBytesSize::USIZE + 1);
        rows.extend(
            powers
                .take(E::FieldBytesSize::USIZE + 1)
                .map(LookupTable::new),
        );
        Self(rows)
    }

    /// The base point times a scalar. `select` reads a whole row, whatever the digit.
    pub(crate) fn mul<N: ArraySize>(&self, digits: &Radix16Decomposition<N>) -> ProjectivePoint<E> {
        // The digits in even places, and those in odd ones, which count sixteen times as much.
        let mut sums = [ProjectivePoint::<E>::identity(); 2];
        for at in 0..N::USIZE {
            sums[at % 2] += &self.0[at / 2].select(digits[at]);
        }
        sums[0] + times_16(sums[1])
    }
}

fn times_16<P: Group>(point: P) -> P {
    point.double().double().double().double()
}
