//! The operations on 32-bit words and 128-bit blocks. None of them has a time or an address that
//! depends on the values in a vector.

/// Like a [`Kernel`](crate::arch::Kernel), but its stack is measured as it runs, not declared.
pub(crate) trait WordKernel<V> {
    /// Is `#[inline(always)]`, and makes real calls only through [`Words::out_of_line`].
    fn run(self);
}

/// A vector as plain bytes.
///
/// # Safety
/// The `write` methods initialize every byte that they are given, and touch no other.
pub(crate) unsafe trait Register: Copy {
    /// At most 64.
    const LEN: usize;

    /// The first `LEN` of `bytes`.
    fn load(bytes: &[u8]) -> Self;
    /// All of `bytes`, which are fewer than `LEN`, and then zeros.
    fn load_short(bytes: &[u8]) -> Self;
    /// # Safety
    /// `out` is writable for `LEN` bytes.
    unsafe fn write(self, out: *mut u8);
    /// # Safety
    /// `out` is writable for `len` bytes, which are fewer than `LEN`.
    unsafe fn write_short(self, out: *mut u8, len: usize);
    fn xor(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;

    /// As many of `bytes` as fit, and then zeros.
    #[inline(always)]
    fn load_padded(bytes: &[u8]) -> Self {
        if bytes.len() >= Self::LEN {
            Self::load(bytes)
        } else {
            Self::load_short(bytes)
        }
    }

    /// Fills the first `LEN` of `out`.
    #[inline(always)]
    fn store(self, out: &mut [u8]) {
        // SAFETY: the slice has `LEN` bytes.
        unsafe { self.write(out[..Self::LEN].as_mut_ptr()) }
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::load(&[0; 64])
    }

    /// Zeroes all but the first `len` bytes, which are at most 64.
    #[inline(always)]
    fn keep_first(self, len: usize) -> Self {
        const WINDOW: &[u8] = [[0xff; 64], [0; 64]].as_flattened();
        self.and(Self::load(&WINDOW[64 - len..]))
    }
}

/// A vector of `u32`s, four to a block. Arithmetic wraps.
pub(crate) trait Words: Register {
    fn splat32(word: u32) -> Self;
    /// The same in every block.
    fn broadcast(block: &[u8; 16]) -> Self;
    fn first_block(self) -> [u8; 16];
    fn add32(self, other: Self) -> Self;
    fn shr32(self, bits: u32) -> Self;
    fn rotate_right32(self, bits: u32) -> Self;
    /// In each block, byte i takes the byte that byte i of `from` names, or zero for 0xff.
    fn shuffle_bytes(self, from: u128) -> Self;
    /// In each block, transposes the four words of the four vectors.
    fn transpose_words(rows: [Self; 4]) -> [Self; 4];
    /// Transposes the blocks of each run of vectors that makes a square.
    fn transpose_blocks(rows: [Self; 4]) -> [Self; 4];
    /// Makes a real call to `body`, which is `#[inline(always)]`, and wipes after it.
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R;

    /// The same value. The compiler keeps such points in order, and with them an interleaving that
    /// it would otherwise undo.
    #[inline(always)]
    fn pinned(self) -> Self {
        self
    }

    /// Bit by bit.
    #[inline(always)]
    fn choose(self, if_one: Self, if_zero: Self) -> Self {
        self.and(if_one.xor(if_zero)).xor(if_zero)
    }

    /// Bit by bit.
    #[inline(always)]
    fn majority(self, second: Self, third: Self) -> Self {
        self.xor(second).choose(third, second)
    }

    /// In each block, word i takes word `i + by`, modulo 4.
    #[inline(always)]
    fn rotate_words(self, by: u32) -> Self {
        self.shuffle_bytes(BYTES_IN_ORDER.rotate_right(32 * by))
    }

    /// In each block.
    #[inline(always)]
    fn reverse_bytes(self) -> Self {
        self.shuffle_bytes(BYTES_IN_ORDER.swap_bytes())
    }

    /// Each word's own number.
    #[inline(always)]
    fn word_numbers() -> Self {
        Self::load(const { &numbered(4) })
    }

    /// Each block's own number, in its first word.
    #[inline(always)]
    fn block_numbers() -> Self {
        Self::load(const { &numbered(16) })
    }

    /// Transposes the words of each run of vectors that makes a square.
    #[inline(always)]
    fn transpose(mut rows: [Self; 16]) -> [Self; 16] {
        for four in rows.as_chunks_mut().0 {
            *four = Self::transpose_words(*four);
        }
        for i in 0..4 {
            [rows[i], rows[i + 4], rows[i + 8], rows[i + 12]] =
                Self::transpose_blocks([rows[i], rows[i + 4], rows[i + 8], rows[i + 12]]);
        }
        rows
    }
}

/// The shuffle that changes nothing.
pub(crate) const BYTES_IN_ORDER: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

const fn numbered(width: usize) -> [u8; 64] {
    let (mut bytes, mut number) = ([0; 64], 0);
    while number < 64 / width {
        bytes[number * width] = number as u8;
        number += 1;
    }
    bytes
}

/// A vector with the AES and carry-less instructions, which work on each block.
pub(crate) trait Blocks: Words {
    fn aes_round(self, key: Self) -> Self;
    /// A round without `MixColumns`.
    fn aes_last_round(self, key: Self) -> Self;
    /// The carry-less product of 64-bit halves. Bit 0 picks that of `self`, and bit 4 that of `other`.
    fn clmul<const HALVES: i32>(self, other: Self) -> Self;
    /// The XOR of all blocks in the first, and zeros in the others.
    fn sum_blocks(self) -> Self;

    /// With the sixteen registers of AVX2, the compiler's own order of work would spill.
    #[inline(always)]
    fn pinned_if_narrow(self) -> Self {
        if Self::LEN < 64 { self.pinned() } else { self }
    }
}

/// Fewer than 16 bytes as a little-endian number. Reads that overlap take the place of a copy of
/// any length, which would be a call and then a stall.
#[inline(always)]
pub(crate) fn padded_block(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let beyond = (u64::from_le_bytes(*last) >> 8) >> (8 * (15 - len));
        u128::from(u64::from_le_bytes(*first)) | u128::from(beyond) << 64
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let (first, last) = (u32::from_le_bytes(*first), u32::from_le_bytes(*last));
        (u64::from(first) | u64::from(last) << (8 * (len - 4))).into()
    } else if len > 0 {
        let in_place = |at: usize| u32::from(bytes[at]) << (8 * at);
        (in_place(0) | in_place(len / 2) | in_place(len - 1)).into()
    } else {
        0
    }
}
