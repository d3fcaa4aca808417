//! Between RFC 7748's 32-byte strings and elements on lanes.

use super::{Factor, Field, Words};
use crate::arch::{Lanes, MAX_LANES};
use crate::x25519::Bytes;

/// Four little-endian words.
#[inline(always)]
pub(crate) fn words_of(string: &Bytes) -> [u64; 4] {
    core::array::from_fn(|i| u64::from_le_bytes(string.as_chunks().0[i]))
}

/// One string per lane, as the words that `read` makes of it. Spare lanes hold zero.
#[inline(always)]
pub(crate) fn load_words<L: Lanes>(
    strings: &[&Bytes],
    read: impl Fn(&Bytes) -> [u64; 4],
) -> [L; 4] {
    let mut words = [[0; MAX_LANES]; 4];
    for (lane, string) in strings.iter().take(MAX_LANES).enumerate() {
        for (lanes, word) in words.iter_mut().zip(read(string)) {
            lanes[lane] = word;
        }
    }
    let [a, b, c, d] = &words;
    [L::load(a), L::load(b), L::load(c), L::load(d)]
}

/// Ignores the top bit and accepts values from p up, as RFC 7748 requires.
#[inline(always)]
pub(crate) fn decode<F: Field>(strings: &[&Bytes]) -> Factor<F> {
    let [a, b, c, d] = load_words::<F::Lanes>(strings, words_of);
    Factor::from_words([
        a.low_bits(51),
        a.shr(51).add(b.low_bits(38).shl(13)),
        b.shr(38).add(c.low_bits(25).shl(26)),
        c.shr(25).add(d.low_bits(12).shl(39)),
        d.shr(12).low_bits(51),
    ])
}

/// Writes the first `strings.len()` lanes, fully reduced.
#[inline(always)]
pub(crate) fn encode<F: Field>(element: Factor<F>, strings: &mut [Bytes]) {
    let [a, b, c, d, e] = canonical(element);
    let words = [
        a.add(b.low_bits(13).shl(51)),
        b.shr(13).add(c.low_bits(26).shl(38)),
        c.shr(26).add(d.low_bits(39).shl(25)),
        d.shr(39).add(e.shl(12)),
    ];
    for (i, word) in words.into_iter().enumerate() {
        let mut lanes = [0; MAX_LANES];
        word.store(&mut lanes);
        for (string, lane) in strings.iter_mut().zip(lanes) {
            string.as_chunks_mut().0[i] = lane.to_le_bytes();
        }
    }
}

/// 0 in the lanes that hold a multiple of p, and 1 in the others.
#[inline(always)]
pub(crate) fn is_nonzero<F: Field>(element: Factor<F>) -> F::Lanes {
    let mut sum = F::Lanes::splat((1 << 63) - 1);
    for word in canonical(element) {
        sum = sum.add(word);
    }
    sum.shr(63)
}

/// The words, each below 2^51, of the value below p.
#[inline(always)]
pub(crate) fn canonical<F: Field>(element: Factor<F>) -> Words<F::Lanes> {
    let mut words = element.0.to_words();
    // Folding the top word brings the value below 2p.
    words[0] = words[0].add(words[4].shr(51).times_19());
    words[4] = words[4].low_bits(51);
    // It is then at least p exactly if adding 19 carries into bit 255.
    let mut excess = F::Lanes::splat(19);
    for word in words {
        excess = word.add(excess).shr(51);
    }
    // To subtract p, add 19 and drop that bit.
    let mut carry = excess.times_19();
    for word in &mut words {
        let sum = word.add(carry);
        (*word, carry) = (sum.low_bits(51), sum.shr(51));
    }
    words
}
