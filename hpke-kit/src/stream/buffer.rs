//! The adapters' reusable memory.

use std::io;
use std::vec::Vec;

use hpke_core::internal::allocate;

use super::DEFAULT_CHUNK_LEN;
use super::frame::{TAG_LEN, prefix_len};

/// AES-GCM moves this many bytes at a time with AVX-512, and slows down if they straddle two lines.
const CACHE_LINE: usize = 64;

/// A queue of bytes that allocates only to grow, and wipes the memory that it gives back.
#[derive(Default)]
pub(super) struct Buffer {
    memory: Vec<u8>,
    start: usize,
    end: usize,
    /// The byte this far into the queue starts a cache line.
    lead: usize,
}

impl Buffer {
    /// A buffer for sealed chunks, in which the ciphertext after a usual length prefix is aligned.
    pub(super) fn for_chunks() -> Self {
        let mut buffer = Self::default();
        buffer.lead = prefix_len((DEFAULT_CHUNK_LEN + TAG_LEN) as u64);
        buffer
    }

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
    pub(super) fn room(&mut self, len: usize) -> io::Result<&mut [u8]> {
        let held = self.len();
        let needed = CACHE_LINE + held + len;
        if needed > self.memory.len() {
            let size = needed.max(2 * self.memory.len());
            let mut larger = allocate(size)
                .map_err(|error| io::Error::new(io::ErrorKind::OutOfMemory, error))?;
            larger.resize(size, 0);
            larger[..held].copy_from_slice(self.bytes());
            self.wipe();
            (self.memory, self.start, self.end) = (larger, 0, held);
        }
        let front = (self.memory.as_ptr().addr() + self.lead).wrapping_neg() % CACHE_LINE;
        if self.start != front {
            self.memory.copy_within(self.start..self.end, front);
            (self.start, self.end) = (front, front + held);
        }
        Ok(&mut self.memory[self.end..self.end + len])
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
