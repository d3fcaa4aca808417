//! The ChaCha20 keystream (RFC 8439), on vectors of 64 bytes.
//!
//! Blocks lie in one of two ways. Sixteen vectors that hold one word each of sixteen blocks need no
//! shuffles between rounds. Four that hold one row each of four blocks waste less on a short text.

use crate::arch::{Words, padded_block};

pub(super) const BLOCK: usize = 64;

/// The blocks that are still to come.
#[derive(Clone, Copy)]
pub(super) struct Keystream<'a> {
    pub(super) key: &'a [u8; 32],
    pub(super) nonce: &'a [u8; 12],
    pub(super) counter: u32,
}

impl Keystream<'_> {
    const CONSTANTS: &'static [u8; 16] = b"expand 32-byte k";

    /// The next `4 * N` blocks. Sixteen of them lie by word if there are as many, and the others by row.
    #[inline(always)]
    pub(super) fn pass<V: Words, const N: usize>(&mut self) -> [[V; 4]; N] {
        const { assert!(V::LEN == BLOCK && N < 8) };
        let by_word = N / 4 * 4;
        let mut quarters = self.input::<V, N>();
        for _ in 0..10 {
            round(&mut quarters, 1);
            round(&mut quarters, 3);
        }
        for (quarter, input) in quarters.iter_mut().zip(self.input::<V, N>()) {
            for (vector, input) in quarter.iter_mut().zip(input) {
                *vector = vector.add32(input);
            }
        }
        if by_word > 0 {
            let mut words = [V::zero(); 16];
            for (i, word) in words.iter_mut().enumerate() {
                *word = quarters[i % 4][i / 4];
            }
            for (i, block) in V::transpose(words).into_iter().enumerate() {
                quarters[i / 4][i % 4] = block;
            }
        }
        for rows in &mut quarters[by_word..] {
            *rows = V::transpose_blocks(*rows);
        }
        // Only blocks beyond the end of the longest text can wrap.
        self.counter = self.counter.wrapping_add(4 * N as u32);
        quarters
    }

    /// The inputs of the first round's quarter rounds.
    #[inline(always)]
    fn input<V: Words, const N: usize>(&self) -> [[V; 4]; N] {
        let (mut quarters, by_word) = ([[V::zero(); 4]; N], N / 4 * 4);
        if by_word > 0 {
            for (i, word) in self.words().into_iter().enumerate() {
                quarters[i % 4][i / 4] = word;
            }
        }
        for (i, quarter) in quarters.iter_mut().enumerate().skip(by_word) {
            *quarter = self.rows(4 * i);
        }
        quarters
    }

    /// The next sixteen blocks, by word.
    #[inline(always)]
    fn words<V: Words>(&self) -> [V; 16] {
        let mut words = [V::splat32(self.counter).add32(V::word_numbers()); 16];
        for (first, bytes) in [(0, &Self::CONSTANTS[..]), (4, self.key), (13, self.nonce)] {
            for (i, word) in bytes.as_chunks().0.iter().enumerate() {
                words[first + i] = V::splat32(u32::from_le_bytes(*word));
            }
        }
        words
    }

    /// The four blocks that start `ahead` of the next, by row.
    #[inline(always)]
    fn rows<V: Words>(&self, ahead: usize) -> [V; 4] {
        let key = self.key.as_chunks().0;
        let counter = self.counter.wrapping_add(ahead as u32);
        let last = (padded_block(self.nonce) << 32 | u128::from(counter)).to_le_bytes();
        [
            V::broadcast(Self::CONSTANTS),
            V::broadcast(&key[0]),
            V::broadcast(&key[1]),
            V::broadcast(&last).add32(V::block_numbers()),
        ]
    }
}

/// A round, and then a `turn` of 1 from columns to diagonals, or of 3 back.
#[inline(always)]
fn round<V: Words, const N: usize>(quarters: &mut [[V; 4]; N], turn: usize) {
    step(quarters, [0, 1, 3], 16);
    step(quarters, [2, 3, 1], 12);
    step(quarters, [0, 1, 3], 8);
    step(quarters, [2, 3, 1], 7);
    let before = *quarters;
    for (i, quarter) in quarters.iter_mut().enumerate() {
        let [a, b, c, d] = before[i];
        *quarter = if i < N / 4 * 4 {
            let from = |row: usize| before[(i + row * turn) % 4][row];
            [a, from(1), from(2), from(3)]
        } else {
            // The second row stays, since the next round waits for it.
            let turn = turn as u32;
            [
                a.rotate_words(4 - turn),
                b,
                c.rotate_words(turn),
                d.rotate_words(2),
            ]
        };
    }
}

/// One line of every quarter round. The CPU looks too little ahead to overlap whole ones.
#[inline(always)]
fn step<V: Words, const N: usize>(
    quarters: &mut [[V; 4]; N],
    [sum, term, mixed]: [usize; 3],
    bits: u32,
) {
    for quarter in &mut *quarters {
        quarter[sum] = quarter[sum].add32(quarter[term]).pinned();
    }
    for quarter in &mut *quarters {
        quarter[mixed] = quarter[mixed].xor(quarter[sum]).pinned();
    }
    for quarter in quarters {
        quarter[mixed] = quarter[mixed].rotate_right32(32 - bits).pinned();
    }
}
