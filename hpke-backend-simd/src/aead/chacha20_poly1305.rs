//! ChaCha20-Poly1305 (RFC 8439).

use super::chacha20::{BLOCK, Keystream, MOST_BLOCKS};
use super::poly1305::{Poly1305, SHORTEST_FOR_LANES};
use super::record::Record;
use crate::arch::{Mul52, Text, Wide, WordKernel, Words};

/// The counter of the block that keys the MAC.
pub(super) const FIRST_COUNTER: u32 = 0;

/// Seals or opens a record that takes `4 * N` blocks or fewer, and leaves little stack to wipe.
pub(super) struct Short<'a, 'b, 'text, const N: usize>(
    pub(super) &'a [u8; 32],
    pub(super) &'a mut Record<'b, 'text>,
);

impl<const N: usize> Short<'_, '_, '_, N> {
    pub(super) fn takes(record: &Record<'_, '_>) -> bool {
        let most = (4 * N - 1) * BLOCK;
        record.text.unread().len() <= most && (N > 1 || record.aad.len() <= most)
    }
}

impl<V: Words, L: Mul52 + Wide, const N: usize> WordKernel<(V, L)> for Short<'_, '_, '_, N> {
    #[inline(always)]
    fn run(self) {
        let Self(key, record) = self;
        let (opens, mut text) = (record.opens(), record.text.take());
        let len = text.unread().len();
        let mut blocks = [[V::zero(); 4]; N];
        let blocks = blocks.as_flattened_mut();
        keystream(key, record).pass::<V, N>(blocks);
        let mut mac = keyed_by(blocks[0]);
        absorb::<V, L>(&mut mac, record.aad, N > 1);
        if opens {
            absorb::<V, L>(&mut mac, text.unread(), N > 1);
        }
        xor(&mut text, &blocks[1..]);
        if !opens {
            absorb::<V, L>(&mut mac, text.written(), N > 1);
        }
        *record.text = text;
        record.tag.conclude(mac.finish(record.aad.len(), len));
    }
}

/// Seals or opens any record.
pub(super) struct Long<'a, 'b, 'text>(
    pub(super) &'a [u8; 32],
    pub(super) &'a mut Record<'b, 'text>,
);

impl<V: Words, L: Mul52 + Wide> WordKernel<(V, L)> for Long<'_, '_, '_> {
    #[inline(always)]
    fn run(self) {
        let Self(key, record) = self;
        let (opens, mut text) = (record.opens(), record.text.take());
        let len = text.unread().len();
        let (mut keystream, mut blocks) = (keystream(key, record), [V::zero(); MOST_BLOCKS]);
        // The first pass also takes what would be left over after passes of sixteen, if it can.
        let wanted = 1 + len.div_ceil(BLOCK);
        let wanted = match wanted % 16 {
            odd @ 1..=4 if wanted > 16 => 16 + odd,
            odd @ 1..=8 => odd,
            _ => 16,
        };
        let count = fill(&mut keystream, wanted, &mut blocks);
        let mut mac = keyed_by(blocks[0]);
        absorb::<V, L>(&mut mac, record.aad, true);
        if opens {
            absorb::<V, L>(&mut mac, text.unread(), true);
        }
        xor(&mut text, &blocks[1..count]);
        while text.unread().len() >= 16 * BLOCK {
            let mut blocks = [V::zero(); 16];
            keystream.pass::<V, 4>(&mut blocks);
            text.xor_all(blocks);
        }
        if let left @ 1.. = text.unread().len() {
            let count = fill(&mut keystream, left.div_ceil(BLOCK), &mut blocks);
            xor(&mut text, &blocks[..count]);
        }
        if !opens {
            absorb::<V, L>(&mut mac, text.written(), true);
        }
        *record.text = text;
        record.tag.conclude(mac.finish(record.aad.len(), len));
    }
}

#[inline(always)]
fn fill<V: Words>(
    keystream: &mut Keystream<'_>,
    wanted: usize,
    out: &mut [V; MOST_BLOCKS],
) -> usize {
    V::out_of_line(
        #[inline(always)]
        || keystream.fill(wanted, out),
    )
}

#[inline(always)]
fn absorb<V: Words, L: Mul52 + Wide>(mac: &mut Poly1305, bytes: &[u8], may_be_long: bool) {
    if may_be_long && bytes.len() >= SHORTEST_FOR_LANES {
        let before = *mac;
        *mac = V::out_of_line(
            #[inline(always)]
            move || before.after_lanes::<L>(bytes),
        );
    } else {
        mac.absorb(bytes);
    }
}

#[inline(always)]
fn keystream<'a>(key: &'a [u8; 32], record: &Record<'a, '_>) -> Keystream<'a> {
    Keystream {
        key,
        nonce: record.nonce,
        counter: record.counter,
    }
}

#[inline(always)]
fn keyed_by<V: Words>(block: V) -> Poly1305 {
    let mut bytes = [0; BLOCK];
    block.store(&mut bytes);
    Poly1305::new(bytes.as_chunks().0)
}

#[inline(always)]
fn xor<V: Words>(text: &mut Text<'_>, blocks: &[V]) {
    for &block in blocks {
        if text.unread().is_empty() {
            break;
        }
        text.xor_some(block);
    }
}
