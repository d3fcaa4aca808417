//! The same instructions in portable code, at either width, so that all the arithmetic is tested
//! on every CPU. Where hardware would silently overflow, the emulation panics.

use core::array::from_fn;

use super::keccak::EmulatedKeccak;
use crate::arch::lanes::{Kernel, Lanes16, exchange, swap_pairs};

#[derive(Clone, Copy)]
pub(crate) struct Emulated16<const N: usize>([i16; N]);

impl<const N: usize> Emulated16<N> {
    #[inline(never)]
    pub(crate) fn run(kernel: impl Kernel<Self>) {
        kernel.run();
    }

    /// Never inlined, or this would take minutes to compile.
    #[inline(never)]
    fn each(self, other: Self, lane: impl Fn(i32, i32) -> i32) -> Self {
        let wide: [i32; N] = from_fn(|i| lane(self.0[i].into(), other.0[i].into()));
        let fits = wide
            .iter()
            .fold(true, |all, &x| all & (x == i32::from(x as i16)));
        assert!(fits, "a lane overflows");
        Self(wide.map(|x| x as i16))
    }
}

impl<const N: usize> Lanes16 for Emulated16<N> {
    const COUNT: usize = N;
    /// Only the even entries are used.
    type Sums = [i32; N];
    type Keccak = EmulatedKeccak;

    fn splat(value: i16) -> Self {
        Self([value; N])
    }

    fn load(values: &[i16]) -> Self {
        Self(*values.first_chunk().unwrap())
    }

    fn store(self, values: &mut [i16]) {
        values[..N].copy_from_slice(&self.0);
    }

    fn add(self, other: Self) -> Self {
        self.each(other, |a, b| a + b)
    }

    fn sub(self, other: Self) -> Self {
        self.each(other, |a, b| a - b)
    }

    fn wrapping_sub(self, other: Self) -> Self {
        self.each(other, |a, b| ((a - b) as i16).into())
    }

    fn and(self, other: Self) -> Self {
        self.each(other, |a, b| a & b)
    }

    fn mul_low(self, other: Self) -> Self {
        self.each(other, |a, b| ((a * b) as i16).into())
    }

    fn mul_high(self, other: Self) -> Self {
        // NEON doubles the product, so that must not overflow.
        self.each(other, |a, b| {
            (a * b).checked_mul(2).expect("the doubling saturates") >> 17
        })
    }

    fn mul_round(self, other: Self) -> Self {
        self.each(other, |a, b| (a * b + (1 << 14)) >> 15)
    }

    fn sign(self) -> Self {
        self.each(self, |a, _| a >> 15)
    }

    fn no_sums() -> [i32; N] {
        [0; N]
    }

    #[inline(never)]
    fn add_pair_products(self, other: Self, mut sums: [i32; N]) -> [i32; N] {
        for i in 0..N {
            sums[i & !1] = sums[i & !1]
                .checked_add(i32::from(self.0[i]) * i32::from(other.0[i]))
                .expect("overflow");
        }
        sums
    }

    #[inline(never)]
    fn halves(even: [i32; N], odd: [i32; N]) -> (Self, Self) {
        let half = |shift| Self(from_fn(|i| ([&even, &odd][i % 2][i & !1] >> shift) as i16));
        (half(0), half(16))
    }

    #[inline(never)]
    fn swap_pairs(self) -> Self {
        Self(swap_pairs(self.0))
    }

    #[inline(never)]
    fn exchange(mut self, mut other: Self, block: usize) -> (Self, Self) {
        exchange(&mut self.0, &mut other.0, block);
        (self, other)
    }

    #[inline(never)]
    fn lookup(self, table: &[u8; 16]) -> Self {
        let entry = |byte: u8| table[usize::from(byte)];
        Self(
            self.0
                .map(|lane| i16::from_le_bytes(lane.to_le_bytes().map(entry))),
        )
    }

    #[inline(never)]
    fn unpack<const D: usize>(bytes: &[u8]) -> Self {
        let mut lanes = [0; N];
        for bit in 0..N * D {
            lanes[bit / D] |= i16::from(bytes[bit / 8] >> (bit % 8) & 1) << (bit % D);
        }
        Self(lanes)
    }

    #[inline(never)]
    fn pack<const D: usize>(self, bytes: &mut [u8]) {
        assert!(
            self.0.iter().all(|lane| lane >> D == 0),
            "a lane is too wide"
        );
        bytes[..N / 8 * D].fill(0);
        for bit in 0..N * D {
            bytes[bit / 8] |= ((self.0[bit / D] >> (bit % D) & 1) as u8) << (bit % 8);
        }
    }

    #[inline(never)]
    fn keep_below(self, bound: i16, kept: &mut [i16]) -> usize {
        kept[..N].fill(i16::MAX);
        let below = self.0.into_iter().filter(|&lane| lane < bound);
        below.zip(kept).map(|(lane, place)| *place = lane).count()
    }

    #[inline(never)]
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
}
