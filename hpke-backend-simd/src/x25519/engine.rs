//! The kernels as the provider uses them: allowed, detected and checked.

use alloc::boxed::Box;
use alloc::vec;

use hex_literal::hex;

use super::Bytes;
use super::batch::{Batch, On32, On52, TableBatch};
use super::single::{Operand, Single};
use super::table::{BASE, Build, ROWS, Row, Table};
use crate::arch::{Avx2, Ifma, MAX_LANES, Neon, SelfCheck, cycle};
use crate::path::{Path, Selection, allowed};

// Section 6.1 of RFC 7748.
const ALICE: Bytes = hex!("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
const ALICE_PUBLIC: Bytes =
    hex!("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
const BOB: Bytes = hex!("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
const BOB_PUBLIC: Bytes = hex!("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
const SHARED: Bytes = hex!("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");

/// Runs one scalar at a time. Without IFMA, that is no faster than the wrapped provider.
#[derive(Clone, Copy)]
pub(super) struct SingleEngine(pub(super) Ifma);

impl SingleEngine {
    pub(super) fn select<S: Selection>() -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let engine = Self(allowed::<S, _>()?);
        CHECK
            .passes(|| single_is_right(&|job| engine.run(job), Operand::Point(&BOB_PUBLIC)))
            .then_some(engine)
    }

    #[inline(never)]
    pub(super) fn run(self, job: Single<'_>) {
        self.0.run_u64(job);
    }
}

/// Runs one scalar per lane.
#[derive(Clone, Copy)]
pub(super) enum BatchEngine {
    Ifma(Ifma),
    Avx2(Avx2),
    Neon(Neon),
}

impl BatchEngine {
    pub(super) fn select<S: Selection>() -> Option<Self> {
        static CHECKS: [SelfCheck; 3] = [const { SelfCheck::new() }; 3];
        let checked = |engine: Option<Self>, check: &SelfCheck| {
            engine.filter(|engine| check.passes(|| batch_is_right(&|job| engine.run(job))))
        };
        checked(allowed::<S, _>().map(Self::Ifma), &CHECKS[0])
            .or_else(|| checked(allowed::<S, _>().map(Self::Avx2), &CHECKS[1]))
            .or_else(|| checked(allowed::<S, _>().map(Self::Neon), &CHECKS[2]))
    }

    pub(super) fn path(self) -> Path {
        match self {
            Self::Ifma(_) => Path::Avx512Ifma,
            Self::Avx2(_) => Path::Avx2,
            Self::Neon(_) => Path::Neon,
        }
    }

    /// How many of `items` should go on lanes. A vector costs the same however full it is, so a
    /// short remainder is faster one by one.
    pub(super) fn share(self, items: usize) -> usize {
        let (remainder, least) = match self {
            Self::Ifma(_) => (items % 8, 3),
            Self::Avx2(_) => (items % 4, 4),
            Self::Neon(_) => (items % 2, 2),
        };
        if remainder < least {
            items - remainder
        } else {
            items
        }
    }

    #[inline(never)]
    pub(super) fn run(self, job: Batch<'_>) {
        match self {
            Self::Ifma(cpu) => cpu.run_u64(On52(job)),
            Self::Avx2(cpu) => cpu.run_u64(On32(job)),
            Self::Neon(cpu) => cpu.run_u64(On32(job)),
        }
    }
}

/// Makes the tables of public keys, and runs batches on them.
#[derive(Clone, Copy)]
pub(super) struct TableEngine(pub(super) Ifma);

impl TableEngine {
    pub(super) fn select<S: Selection>() -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let single = SingleEngine::select::<S>()?;
        let engine = Self(single.0);
        let check = || {
            engine.build(&BOB_PUBLIC).is_some_and(|table| {
                single_is_right(&|job| single.run(job), Operand::Table(&table))
                    && table_batch_is_right(&|job| engine.run(job), &table)
            })
        };
        CHECK.passes(check).then_some(engine)
    }

    /// `None` for a point on the twist.
    pub(super) fn build(self, point: &Bytes) -> Option<Box<Table>> {
        build_with(|job| self.run_build(job), point)
    }

    #[inline(never)]
    pub(super) fn run_build(self, job: Build<'_>) {
        self.0.run_u64(job);
    }

    #[inline(never)]
    pub(super) fn run(self, job: TableBatch<'_>) {
        self.0.run_u64(job);
    }
}

pub(super) fn build_with(run: impl FnOnce(Build<'_>), point: &Bytes) -> Option<Box<Table>> {
    // By way of a `Vec`, since a table is too large for the stack.
    let mut table: Box<Table> = vec![Row::ZERO; ROWS].try_into().ok()?;
    let mut on_curve = false;
    run(Build {
        point,
        table: &mut table,
        on_curve: &mut on_curve,
    });
    on_curve.then_some(table)
}

/// `bob` stands for Bob's public key.
pub(super) fn single_is_right(run: &dyn Fn(Single<'_>), bob: Operand<'_>) -> bool {
    let mut results = [[0; 32]; 2];
    let [output, public] = &mut results;
    run(Single {
        scalar: &ALICE,
        operand: bob,
        output,
        public: Some(public),
    });
    results == [SHARED, ALICE_PUBLIC]
}

pub(super) fn batch_is_right(run: &dyn Fn(Batch<'_>)) -> bool {
    let scalars = &cycle([&ALICE, &BOB, &BOB]);
    let mut base = [0; 32];
    base[0] = 9;
    let points = &cycle([&BOB_PUBLIC, &base, &[0; 32]]);
    let (mut agreed, mut public) = ([[1; 32]; MAX_LANES], [[1; 32]; MAX_LANES]);
    run(Batch {
        scalars,
        points: Some(points),
        outputs: &mut agreed,
    });
    run(Batch {
        scalars,
        points: None,
        outputs: &mut public,
    });
    agreed == cycle([SHARED, BOB_PUBLIC, [0; 32]])
        && public == cycle([ALICE_PUBLIC, BOB_PUBLIC, BOB_PUBLIC])
}

/// One vector whose lanes differ in their tables, and one whose lanes share Bob's.
pub(super) fn table_batch_is_right(run: &dyn Fn(TableBatch<'_>), bob: &Table) -> bool {
    let mut outputs = [[[0; 32]; MAX_LANES]; 2];
    run(TableBatch {
        scalars: [cycle([&ALICE, &BOB, &ALICE]), [&ALICE; MAX_LANES]].as_flattened(),
        tables: [cycle([bob, &BASE, &BASE]), [bob; MAX_LANES]].as_flattened(),
        outputs: outputs.as_flattened_mut(),
    });
    outputs
        == [
            cycle([SHARED, BOB_PUBLIC, ALICE_PUBLIC]),
            [SHARED; MAX_LANES],
        ]
}
