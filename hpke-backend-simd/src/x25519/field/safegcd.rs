//! The inverse of one element, in general registers and in constant time.
//!
//! This is Bernstein and Yang's "Fast constant-time gcd computation and modular inversion", with
//! delta starting at 1/2. For that variant, 590 division steps are proven to take g to zero and f
//! to the gcd or its negative, for any inputs of 256 bits (github.com/sipa/safegcd-bounds).

use crate::arch::opaque_word;

/// The division steps in a round, and the bits in a limb.
const STEPS: u32 = 60;
const ROUNDS: usize = 10;
const LIMB: i64 = (1 << STEPS) - 1;

/// In radix 2^60. The last limb has the sign, and the others are not negative.
type Integer = [i64; 5];

const P: Integer = [LIMB - 18, LIMB, LIMB, LIMB, (1 << 15) - 1];
/// Modulo 2^64.
const INVERSE_OF_19: i64 = 0x86bc_a1af_286b_ca1b_u64 as i64;

/// What n steps do to (f, g), times 2^n. The magnitudes in a row add up to at most 2^n.
type Matrix = [[i64; 2]; 2];

/// The inverse modulo p, or zero for zero. Takes the 51-bit words of a value below p, and gives
/// words below 2^51 + 2^10.
#[inline(always)]
pub(super) fn invert(words: [u64; 5]) -> [u64; 5] {
    let (mut f, mut g) = (P, from_words(words));
    // Throughout, d and e times the input are f and g, modulo p.
    let (mut d, mut e) = ([0; 5], [1, 0, 0, 0, 0]);
    // -(delta + 1/2), which is negative exactly if delta is positive.
    let mut zeta = -1;
    for _ in 0..ROUNDS {
        let [top, bottom] = round(&mut zeta, f[0], g[0]);
        (f, g) = (combine(top, &f, &g, 0), combine(bottom, &f, &g, 0));
        (d, e) = (
            combine_modulo_p(top, &d, &e),
            combine_modulo_p(bottom, &d, &e),
        );
    }
    // Each round adds at most p to the magnitude of d, so adding 16p makes it positive.
    let sign = opaque(f[4] >> 63) | 1;
    let mut carry = -16 * 19;
    d[4] += sign * (16 << 15);
    for limb in &mut d {
        carry += sign * *limb;
        (*limb, carry) = (carry & LIMB, carry >> STEPS);
    }
    to_words(d)
}

/// 60 steps, which depend only on the lowest limbs.
#[inline(always)]
fn round(zeta: &mut i64, mut f: i64, mut g: i64) -> Matrix {
    let mut total = [[1, 0], [0, 1]];
    for _ in 0..STEPS / PACKED_STEPS {
        let [top, bottom] = packed_steps(zeta, f, g);
        let low = |[u, v]: [i64; 2]| u.wrapping_mul(f).wrapping_add(v.wrapping_mul(g));
        (f, g) = (low(top) >> PACKED_STEPS, low(bottom) >> PACKED_STEPS);
        let [[a, b], [c, d]] = total;
        let row = |[u, v]: [i64; 2]| [u * a + v * c, u * b + v * d];
        total = [row(top), row(bottom)];
    }
    total
}

const PACKED_STEPS: u32 = 15;

/// Keeps the low bits of f and its row of the matrix in one register, as signed fields of 20 bits,
/// and likewise for g. One addition then serves all three.
#[inline(always)]
fn packed_steps(zeta: &mut i64, f: i64, g: i64) -> Matrix {
    const ONE: i64 = 1 << PACKED_STEPS;
    let (mut f, mut g) = ((f & (ONE - 1)) + (ONE << 20), (g & (ONE - 1)) + (ONE << 40));
    let mut odd = opaque(g << 63) >> 63;
    for _ in 0..PACKED_STEPS {
        let positive = opaque(*zeta >> 63);
        let swap = positive & odd;
        let doubled = g + (((f ^ positive) - positive) & odd);
        f ^= (f ^ g) & swap;
        *zeta = (*zeta ^ swap) - 1;
        (g, odd) = (doubled >> 1, opaque(doubled << 62 >> 63));
    }
    let row = |packed: i64| [(packed + (1 << 19)) << 24 >> 44, (packed + (1 << 39)) >> 40];
    [row(f), row(g)]
}

/// (u a + v b + multiple p) / 2^60, where that is an integer.
#[inline(always)]
fn combine([u, v]: [i64; 2], a: &Integer, b: &Integer, multiple: i64) -> Integer {
    let column = |i: usize| i128::from(u) * i128::from(a[i]) + i128::from(v) * i128::from(b[i]);
    let mut out = [0; 5];
    let mut sum = (column(0) - 19 * i128::from(multiple)) >> STEPS;
    for i in 1..5 {
        sum += column(i);
        if i == 4 {
            sum += i128::from(multiple) << 15;
        }
        (out[i - 1], sum) = (sum as i64 & LIMB, sum >> STEPS);
    }
    out[4] = sum as i64;
    out
}

/// (u a + v b) / 2^60 modulo p.
#[inline(always)]
fn combine_modulo_p([u, v]: [i64; 2], a: &Integer, b: &Integer) -> Integer {
    let low = u.wrapping_mul(a[0]).wrapping_add(v.wrapping_mul(b[0]));
    combine([u, v], a, b, low.wrapping_mul(INVERSE_OF_19) & LIMB)
}

#[inline(always)]
fn from_words([a, b, c, d, e]: [u64; 5]) -> Integer {
    let limb = |bits: u64| bits as i64 & LIMB;
    [
        limb(a | b << 51),
        limb(b >> 9 | c << 42),
        limb(c >> 18 | d << 33),
        limb(d >> 27 | e << 24),
        limb(e >> 36),
    ]
}

/// For a value from 0 up to 2^260.
#[inline(always)]
fn to_words([a, b, c, d, e]: Integer) -> [u64; 5] {
    let word = |bits: i64| bits as u64 & ((1 << 51) - 1);
    [
        word(a) + 19 * word(e >> 15),
        word(a >> 51 | b << 9),
        word(b >> 42 | c << 18),
        word(c >> 33 | d << 27),
        word(d >> 24 | e << 36),
    ]
}

/// Keeps the optimizer from turning a mask into a branch.
#[inline(always)]
fn opaque(value: i64) -> i64 {
    opaque_word(value as u64) as i64
}
