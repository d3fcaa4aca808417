//! Arithmetic modulo q on signed 16-bit lanes. Each bound is on the absolute value.

use crate::arch::Lanes16;

pub(super) const Q: i16 = 3329;
/// 1 / q modulo 2^16.
const Q_INVERSE: i16 = -3327;

/// A polynomial's coefficients, or its 128 pairs in the NTT domain.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Poly(pub(super) [i16; 256]);

impl Poly {
    pub(super) const ZERO: Self = Self([0; 256]);

    #[inline(always)]
    pub(super) fn get<V: Lanes16>(&self, vector: usize) -> V {
        V::load(&self.0[vector * V::COUNT..])
    }

    #[inline(always)]
    pub(super) fn set<V: Lanes16>(&mut self, vector: usize, value: V) {
        value.store(&mut self.0[vector * V::COUNT..]);
    }

    /// Without reduction: the bounds add.
    #[inline(always)]
    pub(super) fn add<V: Lanes16>(&mut self, other: &Self) {
        for i in 0..V::PER_POLY {
            self.set(i, self.get::<V>(i).add(other.get(i)));
        }
    }

    /// Without reduction: the bounds add.
    #[inline(always)]
    pub(super) fn sub<V: Lanes16>(&mut self, other: &Self) {
        for i in 0..V::PER_POLY {
            self.set(i, self.get::<V>(i).sub(other.get(i)));
        }
    }
}

/// A constant for [`multiply`]: `value * 2^16`, at most 1664, and that over q modulo 2^16.
pub(super) const fn factor(value: u32) -> [i16; 2] {
    let residue = ((value % Q as u32) << 16) % Q as u32;
    let centred = residue as i16 - if residue > Q as u32 / 2 { Q } else { 0 };
    [centred, centred.wrapping_mul(Q_INVERSE)]
}

/// Any `value` times a [`factor`], by Montgomery's method. At most 2497.
#[inline(always)]
pub(super) fn multiply<V: Lanes16>(value: V, [factor, over_q]: [V; 2]) -> V {
    value
        .mul_high(factor)
        .sub(value.mul_low(over_q).mul_high(V::splat(Q)))
}

/// `(high * 2^16 + low) / 2^16` modulo q, with `low` unsigned. At most 1665 more than `high`.
#[inline(always)]
pub(super) fn reduce_wide<V: Lanes16>(low: V, high: V) -> V {
    high.sub(low.mul_low(V::splat(Q_INVERSE)).mul_high(V::splat(Q)))
}

/// The same residue as any `value`. At most 2187.
#[inline(always)]
pub(super) fn reduce<V: Lanes16>(value: V) -> V {
    // 10 / 2^15 is near enough to 1 / q.
    value.wrapping_sub(value.mul_round(V::splat(10)).mul_low(V::splat(Q)))
}

/// The residue of any `value`, in 0..q.
#[inline(always)]
pub(super) fn canonical<V: Lanes16>(value: V) -> V {
    let reduced = reduce(value);
    reduced.add(reduced.sign().and(V::splat(Q)))
}
