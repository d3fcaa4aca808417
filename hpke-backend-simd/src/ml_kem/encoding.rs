//! Compression and packing: FIPS 203, section 4.2.1. No division, and no branch on a coefficient.

use super::field::{Poly, Q, canonical};
use super::ntt::{to_lane_order, to_standard_order};
use crate::arch::Lanes16;

/// The bytes of a polynomial that is not compressed.
pub(super) const POLY_LEN: usize = 384;

/// The bits that a compressed coefficient keeps.
#[derive(Clone, Copy, Debug)]
pub(super) enum Bits {
    One = 1,
    Four = 4,
    Five = 5,
    Ten = 10,
    Eleven = 11,
}

impl Bits {
    pub(super) const fn poly_len(self) -> usize {
        32 * self as usize
    }
}

/// `ByteEncode(Compress(poly))`, for any coefficients, to the start of `bytes`.
#[inline(always)]
pub(super) fn compress<V: Lanes16>(bits: Bits, poly: &Poly, bytes: &mut [u8]) {
    V::out_of_line(
        #[inline(always)]
        move || match bits {
            Bits::One => compress_to::<V, 1>(poly, bytes),
            Bits::Four => compress_to::<V, 4>(poly, bytes),
            Bits::Five => compress_to::<V, 5>(poly, bytes),
            Bits::Ten => compress_to::<V, 10>(poly, bytes),
            Bits::Eleven => compress_to::<V, 11>(poly, bytes),
        },
    );
}

/// `Decompress(ByteDecode(bytes))`, from the start of `bytes`. The coefficients are in 0..q.
#[inline(always)]
pub(super) fn decompress<V: Lanes16>(bits: Bits, bytes: &[u8], poly: &mut Poly) {
    V::out_of_line(
        #[inline(always)]
        move || match bits {
            Bits::One => decompress_from::<V, 1>(bytes, poly),
            Bits::Four => decompress_from::<V, 4>(bytes, poly),
            Bits::Five => decompress_from::<V, 5>(bytes, poly),
            Bits::Ten => decompress_from::<V, 10>(bytes, poly),
            Bits::Eleven => decompress_from::<V, 11>(bytes, poly),
        },
    );
}

/// Adding q to a value adds 2^D to its rounded quotient, so it need not be reduced first.
#[inline(always)]
fn compress_to<V: Lanes16, const D: usize>(poly: &Poly, bytes: &mut [u8]) {
    let ratio = const { ((1 << (16 + D)) + Q as i32 / 2) / Q as i32 };
    let bytes = &mut bytes[..32 * D];
    for i in 0..V::PER_POLY {
        let value = poly.get::<V>(i);
        // The floor of a number within 1/4 of value * 2^D / q: the rounded quotient, or one less.
        let mut estimate = value.mul_high(V::splat(ratio as i16));
        if ratio > i16::MAX.into() {
            // As a signed factor, the ratio lost 2^16.
            estimate = estimate.add(value);
        }
        // Between -q/4 and 5q/4, so its low 16 bits tell it.
        let remainder = value
            .mul_low(V::splat(1 << D))
            .wrapping_sub(estimate.mul_low(V::splat(Q)));
        let rounded = estimate.sub(V::splat(Q / 2).sub(remainder).sign());
        rounded
            .and(V::splat((1 << D) - 1))
            .pack::<D>(&mut bytes[i * V::COUNT / 8 * D..]);
    }
}

#[inline(always)]
fn decompress_from<V: Lanes16, const D: usize>(bytes: &[u8], poly: &mut Poly) {
    let bytes = &bytes[..32 * D];
    for i in 0..V::PER_POLY {
        let value = V::unpack::<D>(&bytes[i * V::COUNT / 8 * D..]);
        let fraction = value.mul_low(V::splat(1 << (15 - D)));
        poly.set(i, fraction.mul_round(V::splat(Q)));
    }
}

/// `ByteEncode` of any values in the NTT domain, to the start of `bytes`.
#[inline(always)]
pub(super) fn encode<V: Lanes16>(poly: &Poly, bytes: &mut [u8]) {
    let bytes = &mut bytes[..POLY_LEN];
    let mut standard = Poly::ZERO;
    to_standard_order::<V>(poly, &mut standard);
    for i in 0..V::PER_POLY {
        canonical(standard.get::<V>(i)).pack::<12>(&mut bytes[i * V::COUNT / 8 * 12..]);
    }
}

/// `ByteDecode` into the NTT domain, from the start of `bytes`. The values are in 0..q.
#[inline(always)]
pub(super) fn decode<V: Lanes16>(bytes: &[u8], poly: &mut Poly) {
    let bytes = &bytes[..POLY_LEN];
    let mut standard = Poly::ZERO;
    for i in 0..V::PER_POLY {
        standard.set(
            i,
            canonical(V::unpack::<12>(&bytes[i * V::COUNT / 8 * 12..])),
        );
    }
    to_lane_order::<V>(&standard.0, poly);
}
