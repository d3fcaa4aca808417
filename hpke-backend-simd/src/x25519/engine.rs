//! The kernels as the provider uses them: detected and checked.

use hex_literal::hex;

use super::field::{Radix25, Radix51};
use super::kernel::{self, Job};
use super::{BASE_POINT, Bytes, spread};
use crate::arch::{Avx2, Ifma, Kernel, MAX_LANES, Mul32, Mul52, Neon, SelfCheck, Wide};
use crate::path::{Path, Selection, allowed};

const STACK: usize = 32 * 1024;

pub(super) struct On52<'a>(pub(super) Job<'a>);
pub(super) struct On32<'a>(pub(super) Job<'a>);
pub(super) struct Spread<'a>(pub(super) Job<'a>);

impl<L: Mul52> Kernel<L> for On52<'_> {
    const STACK: usize = STACK;

    #[inline(always)]
    fn run(self) {
        kernel::run::<Radix51<L>>(self.0);
    }
}

impl<L: Mul32> Kernel<L> for On32<'_> {
    const STACK: usize = STACK;

    #[inline(always)]
    fn run(self) {
        kernel::run::<Radix25<L>>(self.0);
    }
}

impl<L: Mul52 + Wide> Kernel<L> for Spread<'_> {
    const STACK: usize = STACK;

    #[inline(always)]
    fn run(self) {
        spread::run::<Radix51<L>>(self.0);
    }
}

/// The engine for lone items.
pub(crate) fn single<S: Selection>() -> Option<Engine> {
    static CHECK: SelfCheck = SelfCheck::new();
    let engine = Engine::Spread(allowed::<S, _>()?);
    CHECK
        .passes(|| engine.gives_known_answers())
        .then_some(engine)
}

/// The engine for batches.
pub(crate) struct Batch {
    pub(crate) path: Path,
    pub(crate) engine: Engine,
    lanes: usize,
    /// A vector costs the same however full it is. Fewer items than this gain little, or lose.
    least: usize,
}

impl Batch {
    pub(crate) fn select<S: Selection>() -> Option<Self> {
        static CHECKS: [SelfCheck; 3] = [const { SelfCheck::new() }; 3];
        [
            (Path::Avx512Ifma, allowed::<S, _>().map(Engine::Ifma), 8, 3),
            (Path::Avx2, allowed::<S, _>().map(Engine::Avx2), 4, 4),
            (Path::Neon, allowed::<S, _>().map(Engine::Neon), 2, 2),
        ]
        .into_iter()
        .zip(&CHECKS)
        .find_map(|((path, engine, lanes, least), check)| {
            let engine = engine.filter(|engine| check.passes(|| engine.gives_known_answers()))?;
            Some(Self {
                path,
                engine,
                lanes,
                least,
            })
        })
    }

    /// How many of `items` should go on lanes.
    pub(crate) fn share(&self, items: usize) -> usize {
        let remainder = items % self.lanes;
        if remainder < self.least {
            items - remainder
        } else {
            items
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Engine {
    Ifma(Ifma),
    Spread(Ifma),
    Avx2(Avx2),
    Neon(Neon),
}

impl Engine {
    #[inline(never)]
    pub(crate) fn run(self, job: Job<'_>) {
        match self {
            Self::Ifma(cpu) => cpu.run_u64(On52(job)),
            Self::Spread(cpu) => cpu.run_u64(Spread(job)),
            Self::Avx2(cpu) => cpu.run_u64(On32(job)),
            Self::Neon(cpu) => cpu.run_u64(On32(job)),
        }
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
