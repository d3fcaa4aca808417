//! Measures a call's stack: fill the unused part with a pattern, call, and see how much is left.

#![allow(unsafe_code, reason = "it reads the unused stack")]

use std::hint::black_box;

const WORDS: usize = 1 << 16;
const PATTERN: u64 = 0x5ac3_96f0_0f69_3ca5;

/// The bytes of stack that `call` writes, with its result among them.
#[inline(never)]
pub(crate) fn depth(call: &mut dyn FnMut()) -> usize {
    let deepest = fill();
    black_box(call)();
    let mut intact = 0;
    // SAFETY: `fill` wrote these words, so they are mapped, and they lie below every live frame.
    while intact < WORDS && unsafe { deepest.wrapping_add(intact).read_volatile() } == PATTERN {
        intact += 1;
    }
    (WORDS - intact) * size_of::<u64>()
}

#[inline(never)]
fn fill() -> *const u64 {
    let mut words = [PATTERN; WORDS];
    std::ptr::with_exposed_provenance(black_box(&mut words).as_ptr().expose_provenance())
}
