//! The known-answer check that a kernel passes before its first use.

use core::sync::atomic::{AtomicBool, AtomicU8, Ordering};

static ONE_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether a kernel has stepped aside. Results stay right then, so a test of a kernel must ask.
pub fn a_self_check_failed() -> bool {
    ONE_FAILED.load(Ordering::Relaxed)
}

/// The verdict on one kernel with one instruction set.
pub(crate) struct SelfCheck(AtomicU8);

impl SelfCheck {
    const UNTRIED: u8 = 0;
    const PASSED: u8 = 1;
    const FAILED: u8 = 2;

    pub(crate) const fn new() -> Self {
        Self(AtomicU8::new(Self::UNTRIED))
    }

    /// What `check` said at the first call.
    #[inline]
    pub(crate) fn passes(&self, check: impl FnOnce() -> bool) -> bool {
        // Threads that race here reach the same verdict, and it guards no other memory.
        match self.0.load(Ordering::Relaxed) {
            Self::UNTRIED => self.decide(check),
            verdict => verdict == Self::PASSED,
        }
    }

    #[cold]
    #[inline(never)]
    fn decide(&self, check: impl FnOnce() -> bool) -> bool {
        let passed = check();
        if !passed {
            ONE_FAILED.store(true, Ordering::Relaxed);
        }
        let verdict = if passed { Self::PASSED } else { Self::FAILED };
        self.0.store(verdict, Ordering::Relaxed);
        passed
    }
}

/// Fills eight lanes with a check's values, with different ones in neighbouring lanes.
pub(crate) fn cycle<T: Copy, const N: usize>(values: [T; N]) -> [T; super::MAX_LANES] {
    core::array::from_fn(|lane| values[lane % N])
}

#[test]
fn the_first_verdict_stands() {
    for verdict in [false, true] {
        let check = SelfCheck::new();
        assert_eq!(check.passes(|| verdict), verdict);
        assert_eq!(check.passes(|| panic!("checked again")), verdict);
    }
    assert!(a_self_check_failed());
}
