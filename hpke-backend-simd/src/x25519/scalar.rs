//! Secret scalars, one per lane.

use crate::arch::Lanes;
use crate::x25519::Bytes;
use crate::x25519::field::load_words;

/// Clamped as in RFC 7748: multiples of 8, from 2^254 up to 2^255.
pub(crate) struct Scalars<L>([L; 4]);

impl<L: Lanes> Scalars<L> {
    #[inline(always)]
    pub(crate) fn clamp(strings: &[&Bytes]) -> Self {
        let mut words = load_words::<L>(strings);
        words[0] = words[0].and(L::splat(!7));
        words[3] = words[3].low_bits(62).add(L::splat(1 << 62));
        Self(words)
    }

    /// The bit at a public `position` below 256.
    #[inline(always)]
    pub(crate) fn bit(&self, position: usize) -> L {
        self.0[position / 64].shr(position as u32 % 64).low_bits(1)
    }
}
