//! The adapters' reusable memory.

use std::vec::Vec;

/// A queue of bytes that allocates only to grow, and wipes the memory that it gives back.
#[derive(Default)]
pub(super) struct Buffer {
    memory: Vec<u8>,
    start: usize,
    end: usize,
}

impl Buffer {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.memory[self.start..self.end]
    }

    pub(super) fn len(&self) -> usize {
        self.end - self.start
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes up to `len` bytes from the front.
    pub(super) fn consume(&mut self, len: usize) {
        self.start += len.min(self.len());
    }

    /// Space for `len` more bytes, which count once they are [`commit`](Self::commit)ted.
    pub(super) fn room(&mut self, len: usize) -> &mut [u8] {
        let held = self.len();
        if held + len > self.memory.len() {
            let mut larger = std::vec![0; (held + len).max(2 * self.memory.len())];
            larger[..held].copy_from_slice(self.bytes());
            self.wipe();
            self.memory = larger;
        } else if self.start > 0 {
            self.memory.copy_within(self.start..self.end, 0);
        }
        (self.start, self.end) = (0, held);
        &mut self.memory[held..held + len]
    }

    pub(super) fn commit(&mut self, len: usize) {
        self.end += len;
    }

    /// `Zeroize` stores a byte at a time, which takes longer than sealing the chunk did.
    fn wipe(&mut self) {
        self.memory.fill(0);
        zeroize::optimization_barrier(self.memory.as_slice());
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.wipe();
    }
}
