//! What ML-KEM asks of an instruction set.

use crate::arch::keccak::KeccakUnit;

/// A vector of 16 or 32 `i16`s. Only in `keep_below` do time and addresses depend on the values.
pub(crate) trait Lanes16: Copy {
    const COUNT: usize;
    /// The vectors in 256 values.
    const PER_POLY: usize = 256 / Self::COUNT;
    /// An `i32` for each pair of lanes.
    type Sums: Copy;
    /// Keccak on the same instruction set.
    type Keccak: KeccakUnit;

    fn splat(value: i16) -> Self;
    /// Takes the first `COUNT` values.
    fn load(values: &[i16]) -> Self;
    /// Fills the first `COUNT` values.
    fn store(self, values: &mut [i16]);
    /// Callers never let it overflow.
    fn add(self, other: Self) -> Self;
    /// Callers never let it overflow.
    fn sub(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// The product's low 16 bits.
    fn mul_low(self, other: Self) -> Self;
    /// The product over 2^16, rounded down.
    fn mul_high(self, other: Self) -> Self;
    /// The product over 2^15, rounded to nearest.
    fn mul_round(self, other: Self) -> Self;
    /// -1 for a negative lane, and otherwise 0.
    fn sign(self) -> Self;

    fn no_sums() -> Self::Sums;
    /// Adds both products of each pair of lanes to its sum. Callers never let it overflow.
    fn add_pair_products(self, other: Self, sums: Self::Sums) -> Self::Sums;
    /// The low and the high halves of the sums, from `even` in even lanes and `odd` in odd ones.
    fn halves(even: Self::Sums, odd: Self::Sums) -> (Self, Self);

    fn swap_pairs(self) -> Self;
    /// Trades the odd blocks of `self` for the even ones of `other`, and so undoes itself. The
    /// lanes in a `block` are a constant power of two, from 2 to half of `COUNT`.
    fn exchange(self, other: Self, block: usize) -> (Self, Self);
    /// Replaces each byte, which is below 16, with its entry, by a shuffle of registers.
    fn lookup(self, table: &[u8; 16]) -> Self;

    /// The first `COUNT` little-endian fields of `D` bits. `D` is 1, 4, 5, 6, 10, 11 or 12.
    fn unpack<const D: usize>(bytes: &[u8]) -> Self;
    /// The inverse of `unpack`, for lanes in `0..2^D`.
    fn pack<const D: usize>(self, bytes: &mut [u8]);
    /// For public values: writes the lanes below `bound` to the front of `kept`, and counts them.
    /// It may overwrite `COUNT` values.
    fn keep_below(self, bound: i16, kept: &mut [i16]) -> usize;

    /// Makes a real call to `body`, which is `#[inline(always)]`, keeping the target features.
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn wrapping_sub(self, other: Self) -> Self {
        self.sub(other)
    }
}
