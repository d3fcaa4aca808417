//! What Keccak asks of an instruction set, and the same in portable code.

/// A vector of `u64`s. No operation's time depends on the values in it.
pub(crate) trait KeccakLanes: Copy {
    const COUNT: usize;

    fn splat(value: u64) -> Self;
    /// Takes the first `COUNT` values.
    fn load(values: &[u64]) -> Self;
    /// Fills the first `COUNT` values.
    fn store(self, values: &mut [u64]);
    fn xor(self, other: Self) -> Self;
    /// `self ^ (!a & b)`.
    fn xor_and_not(self, a: Self, b: Self) -> Self;
    /// To the left, by a constant below 64.
    fn rotate(self, bits: u32) -> Self;

    #[inline(always)]
    fn xor3(self, a: Self, b: Self) -> Self {
        self.xor(a.xor(b))
    }
}

/// An instruction set's quickest lanes for each number of states.
pub(crate) trait KeccakUnit {
    type Lone: KeccakLanes;
    type Four: KeccakLanes;
    /// Of four or eight lanes.
    type Widest: KeccakLanes;

    /// Makes a real call to `body`, which is `#[inline(always)]`, keeping the target features.
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R;
}

/// The same word in a general register, hidden from the optimizer. So it cannot learn the word's
/// possible values, nor turn a loop over one lane's words into a gather or a scatter.
#[inline(always)]
pub(crate) fn opaque_word(word: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    {
        let mut word = word;
        // SAFETY: the assembly is a comment.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        }
        word
    }
    #[cfg(not(target_arch = "x86_64"))]
    core::hint::black_box(word)
}

impl KeccakLanes for u64 {
    const COUNT: usize = 1;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn load(values: &[u64]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [u64]) {
        values[0] = self;
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn xor_and_not(self, a: Self, b: Self) -> Self {
        self ^ (!a & b)
    }

    #[inline(always)]
    fn rotate(self, bits: u32) -> Self {
        self.rotate_left(bits)
    }
}

/// Every lane in turn, on any CPU.
#[cfg(test)]
pub(crate) enum EmulatedKeccak {}

#[cfg(test)]
impl EmulatedKeccak {
    #[inline(never)]
    pub(crate) fn run(kernel: impl crate::arch::runner::Kernel<Self>) {
        kernel.run();
    }
}

#[cfg(test)]
impl KeccakUnit for EmulatedKeccak {
    type Lone = u64;
    type Four = u64;
    type Widest = u64;

    #[inline(never)]
    fn out_of_line<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
}
