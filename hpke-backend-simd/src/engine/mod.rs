//! The kernels as the provider uses them: detected, checked, and wiped after.

#[cfg(test)]
mod tests;

use core::sync::atomic::{AtomicU8, Ordering};

use hex_literal::hex;

use crate::kernel::{Job, Kernel};
use crate::lanes::{MAX_LANES, avx2, ifma, ifma256, neon};
use crate::{BASE_POINT, Bytes};

/// More than any optimized kernel uses, as a test checks.
const STACK: usize = 32 * 1024;

pub(crate) static IFMA: Candidate = Candidate::new(ifma::detect, || true);
pub(crate) static IFMA_SPREAD: Candidate = Candidate::new(ifma256::detect, ifma256::pays_off);
pub(crate) static AVX2: Candidate = Candidate::new(avx2::detect, || true);
pub(crate) static NEON: Candidate = Candidate::new(neon::detect, || true);

/// A kernel that this CPU may or may not run.
pub(crate) struct Candidate {
    detect: fn() -> Option<Kernel>,
    pays_off: fn() -> bool,
    verdict: AtomicU8,
}

impl Candidate {
    const UNTRIED: u8 = 0;
    const FIT: u8 = 1;
    const UNFIT: u8 = 2;

    const fn new(detect: fn() -> Option<Kernel>, pays_off: fn() -> bool) -> Self {
        Self {
            detect,
            pays_off,
            verdict: AtomicU8::new(Self::UNTRIED),
        }
    }

    /// The kernel, if the CPU has its instructions and it gave the known answers at first use.
    pub(crate) fn engine(&self) -> Option<Engine> {
        // Built for debugging or for size, a kernel is slower than the wrapped provider.
        if !cfg!(optimized) {
            return None;
        }
        let engine = Engine((self.detect)()?);
        // Threads that race here reach the same verdict, and it guards no other memory.
        let mut verdict = self.verdict.load(Ordering::Relaxed);
        if verdict == Self::UNTRIED {
            let fit = (self.pays_off)() && engine.gives_known_answers();
            verdict = if fit { Self::FIT } else { Self::UNFIT };
            self.verdict.store(verdict, Ordering::Relaxed);
        }
        (verdict == Self::FIT).then_some(engine)
    }
}

/// A kernel that is fit for use.
#[derive(Clone, Copy)]
pub(crate) struct Engine(Kernel);

impl Engine {
    /// Wipes the stack that the kernel used. The kernel wipes its vector registers.
    pub(crate) fn run(self, job: Job<'_>) {
        // Inlined here, the kernel's frame would lie above the part of the stack that is wiped.
        core::hint::black_box(self.0)(job);
        zeroize::zeroize_stack::<STACK>();
    }

    /// Section 6.1 of RFC 7748, in every lane, with different values in neighbouring lanes.
    fn gives_known_answers(self) -> bool {
        const ALICE: Bytes =
            hex!("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
        const ALICE_PUBLIC: Bytes =
            hex!("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
        const BOB: Bytes = hex!("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
        const BOB_PUBLIC: Bytes =
            hex!("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
        const SHARED: Bytes =
            hex!("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");

        fn cycle<T: Copy>(three: [T; 3]) -> [T; MAX_LANES] {
            core::array::from_fn(|lane| three[lane % 3])
        }
        let scalars = &cycle([&ALICE, &BOB, &BOB]);
        let points = &cycle([&BOB_PUBLIC, &BASE_POINT, &[0; 32]]);
        let (mut agreed, mut public) = ([[1; 32]; MAX_LANES], [[1; 32]; MAX_LANES]);
        self.run(Job {
            scalars,
            points: Some(points),
            outputs: &mut agreed,
        });
        self.run(Job {
            scalars,
            points: None,
            outputs: &mut public,
        });
        agreed == cycle([SHARED, BOB_PUBLIC, [0; 32]])
            && public == cycle([ALICE_PUBLIC, BOB_PUBLIC, BOB_PUBLIC])
    }
}
