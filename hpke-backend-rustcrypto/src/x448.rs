//! X448: the Montgomery ladder of RFC 7748, section 5, over fiat-crypto's verified field.

#[cfg(not(target_pointer_width = "64"))]
use fiat_crypto::p448_solinas_32 as fiat;
#[cfg(target_pointer_width = "64")]
use fiat_crypto::p448_solinas_64 as fiat;

use elliptic_curve::subtle::{Choice, ConditionallySelectable};
use hpke_core::algorithm::kem::X448;
use hpke_core::primitive::{Dh, Implements, Point, SendAndReceive};
use hpke_core::{Error, Secret, SystemGenerator};
use zeroize::Zeroize;

use self::fiat::{fiat_p448_loose_field_element as Loose, fiat_p448_tight_field_element as Tight};

const LEN: usize = 56;
const ZERO: Tight = Tight([0; _]);
const ONE: Tight = small(1);
const BASE_POINT: Tight = small(5);
const A24: Loose = Loose(small(39081).0);

pub enum Ladder {}

impl Implements<X448> for Ladder {
    const LIBRARY: &'static str = "hpke-kit's ladder on fiat-crypto";
}

impl Dh<X448> for Ladder {
    type PublicKey = ();
    type PrivateKey = Secret<[u8; LEN]>;
    type Role = SendAndReceive;
    type Generator = SystemGenerator;

    fn public_key(_: &[u8; LEN]) -> Result<(), Error> {
        Ok(())
    }

    fn private_key(bytes: &[u8; LEN]) -> Result<(Self::PrivateKey, Point<X448, ()>), Error> {
        let public = x448(bytes, &BASE_POINT);
        Ok((bytes.into(), Point::new(*public.array(), ())))
    }

    #[inline]
    fn private_key_with_public(
        bytes: &[u8; LEN],
        _: &Point<X448, ()>,
    ) -> Result<Self::PrivateKey, Error> {
        Ok(bytes.into())
    }

    fn agree(key: &Self::PrivateKey, peer: &Point<X448, ()>) -> Result<Secret<[u8; LEN]>, Error> {
        // Any 56 bytes fit the limbs, so a value past the prime is taken modulo it, as it must be.
        let mut u = ZERO;
        fiat::fiat_p448_from_bytes(&mut u, peer.bytes());
        Ok(x448(key.array(), &u))
    }
}

fn x448(scalar: &[u8; LEN], u: &Tight) -> Secret<[u8; LEN]> {
    let mut k = Secret::from(scalar);
    k.array_mut()[0] &= 0xfc;
    k.array_mut()[LEN - 1] |= 0x80;

    let mut state = State {
        x2: ONE,
        z2: ZERO,
        x3: *u,
        z3: ONE,
    };
    let x1 = relax(u);
    let mut swapped = 0;
    for t in (0..8 * LEN).rev() {
        let bit = (k[t / 8] >> (t % 8)) & 1;
        state.swap(Choice::from(swapped ^ bit));
        swapped = bit;
        state.step(&x1);
    }
    // The last bit is zero, so no swap is left to undo.
    state.x2 = product(&state.x2, &invert(&state.z2));

    let mut shared = Secret::zeroed();
    fiat::fiat_p448_to_bytes(shared.array_mut(), &state.x2);
    shared
}

/// Two multiples of the point, which differ by the point itself.
struct State {
    x2: Tight,
    z2: Tight,
    x3: Tight,
    z3: Tight,
}

impl State {
    #[inline]
    fn swap(&mut self, swap: Choice) {
        for (left, right) in [(&mut self.x2, &mut self.x3), (&mut self.z2, &mut self.z3)] {
            for (left, right) in left.0.iter_mut().zip(&mut right.0) {
                ConditionallySelectable::conditional_swap(left, right, swap);
            }
        }
    }

    /// Doubles the first multiple, and adds it to the second. The names are the RFC's.
    #[inline]
    fn step(&mut self, x1: &Loose) {
        let (a, b) = (add(&self.x2, &self.z2), sub(&self.x2, &self.z2));
        let (c, d) = (add(&self.x3, &self.z3), sub(&self.x3, &self.z3));
        let (aa, bb) = (square(&a), square(&b));
        let (da, cb) = (mul(&d, &a), mul(&c, &b));
        let e = sub(&aa, &bb);
        self.x3 = square(&add(&da, &cb));
        self.z3 = mul(x1, &relax(&square(&sub(&da, &cb))));
        self.x2 = product(&aa, &bb);
        self.z2 = mul(&e, &add(&aa, &mul(&A24, &e)));
    }
}

impl Drop for State {
    fn drop(&mut self) {
        for element in [&mut self.x2, &mut self.z2, &mut self.x3, &mut self.z3] {
            element.0.zeroize();
        }
    }
}

/// `z` to the power p - 2, whose bits are 223 ones, a zero, 222 ones, a zero and a one. Zero gives zero.
fn invert(z: &Tight) -> Tight {
    // Shifts one exponent left by `bits`, and adds another. `ones_n` has the exponent 2^n - 1.
    let append = |high: &Tight, bits: usize, low: &Tight| {
        product(
            &(0..bits).fold(*high, |power, _| square(&relax(&power))),
            low,
        )
    };
    let ones_2 = append(z, 1, z);
    let ones_3 = append(&ones_2, 1, z);
    let ones_6 = append(&ones_3, 3, &ones_3);
    let ones_9 = append(&ones_6, 3, &ones_3);
    let ones_18 = append(&ones_9, 9, &ones_9);
    let ones_19 = append(&ones_18, 1, z);
    let ones_37 = append(&ones_19, 18, &ones_18);
    let ones_74 = append(&ones_37, 37, &ones_37);
    let ones_111 = append(&ones_74, 37, &ones_37);
    let ones_222 = append(&ones_111, 111, &ones_111);
    let ones_223 = append(&ones_222, 1, z);
    append(&append(&ones_223, 223, &ones_222), 2, z)
}

const fn small(value: u16) -> Tight {
    let mut element = ZERO;
    element.0[0] = value as _;
    element
}

// fiat-crypto's calls, returning their results. Its two types keep every input within the bounds
// that its proofs assume.

#[inline]
fn relax(a: &Tight) -> Loose {
    let mut out = Loose(ZERO.0);
    fiat::fiat_p448_relax(&mut out, a);
    out
}

#[inline]
fn add(a: &Tight, b: &Tight) -> Loose {
    let mut out = Loose(ZERO.0);
    fiat::fiat_p448_add(&mut out, a, b);
    out
}

#[inline]
fn sub(a: &Tight, b: &Tight) -> Loose {
    let mut out = Loose(ZERO.0);
    fiat::fiat_p448_sub(&mut out, a, b);
    out
}

#[inline]
fn mul(a: &Loose, b: &Loose) -> Tight {
    let mut out = ZERO;
    fiat::fiat_p448_carry_mul(&mut out, a, b);
    out
}

#[inline]
fn square(a: &Loose) -> Tight {
    let mut out = ZERO;
    fiat::fiat_p448_carry_square(&mut out, a);
    out
}

#[inline]
fn product(a: &Tight, b: &Tight) -> Tight {
    mul(&relax(a), &relax(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(scalar: &[u8; LEN], u: [u8; LEN]) -> [u8; LEN] {
        *Ladder::agree(&scalar.into(), &Point::new(u, ()))
            .unwrap()
            .array()
    }

    fn number(value: u8) -> [u8; LEN] {
        core::array::from_fn(|at| if at == 0 { value } else { 0 })
    }

    /// p + `offset`, for an offset from 1 to 255. The prime is 2^448 - 2^224 - 1.
    fn past_the_prime(offset: u8) -> [u8; LEN] {
        let mut bytes = number(offset - 1);
        bytes[LEN / 2..].fill(0xff);
        bytes
    }

    #[test]
    fn a_value_past_the_prime_is_reduced() {
        for u in [2, 5, 255] {
            let shared = agree(&[0xa7; LEN], past_the_prime(u));
            assert_eq!(shared, agree(&[0xa7; LEN], number(u)));
            assert_ne!(shared, [0; LEN]);
        }
        assert_eq!(agree(&[0xa7; LEN], past_the_prime(1)), [0; LEN]);
    }

    #[test]
    fn a_scalar_is_clamped() {
        let mut unclamped = [0x54; LEN];
        unclamped[0] |= 3;
        let mut clamped = [0x54; LEN];
        clamped[LEN - 1] |= 0x80;
        assert_eq!(agree(&unclamped, number(5)), agree(&clamped, number(5)));
    }

    #[test]
    fn an_element_times_its_inverse_is_one() {
        for bytes in [number(2), [0xff; LEN], [0x5a; LEN]] {
            let (mut z, mut one) = (ZERO, [0; LEN]);
            fiat::fiat_p448_from_bytes(&mut z, &bytes);
            fiat::fiat_p448_to_bytes(&mut one, &product(&z, &invert(&z)));
            assert_eq!(one, number(1));
        }
    }
}
