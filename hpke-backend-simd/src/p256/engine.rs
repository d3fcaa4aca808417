//! The kernels as the provider uses them: each on a CPU that has given its known answers.

use alloc::vec;
use alloc::vec::Vec;

use hex_literal::hex;

use super::comb::{GENERATOR_TABLE, Row, Table};
use super::kernel::{AnyPoints, OneTable, Prepare, TwoTables};
use super::scalar::DIGITS;
use super::{Bytes, Coordinates, GENERATOR, LANES};
use crate::arch::{Ifma, SelfCheck};

/// Section 8.1 of RFC 5903: two scalars, and their multiples of the generator.
const SCALARS: [Bytes; 2] = [
    hex!("c88f01f510d9ac3f70a292daa2316de544e9aab8afe84049c62a9c57862d1433"),
    hex!("c6ef9c5d78ae012a011164acb397ce2088685d8f06bf9be0b283ab46476bee53"),
];
const PRODUCTS: [Coordinates; 2] = [
    hex!(
        "dad0b65394221cf9b051e1feca5787d098dfe637fc90b9ef945d0c3772581180"
        "5271a0461cdb8252d61f1c456fa3e59ab1f45b33accf5f58389e0577b8990bb3"
    ),
    hex!(
        "d12dfb5289c8d4f81208b70270398c342296970a0bccb74c736fc7554494bf63"
        "56fbf3ca366cc23e8157854c13c58d6aac23f046ada30f8353e74f33039872ab"
    ),
];

fn alternating<T: Copy>(two: [T; 2]) -> [T; LANES] {
    core::array::from_fn(|lane| two[lane % 2])
}

/// The kernels for batches.
#[derive(Clone, Copy)]
pub(super) struct Batches(Ifma);

impl Batches {
    pub(super) fn checked(cpu: Ifma) -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let engine = Self(cpu);
        let passes = CHECK.passes(|| {
            let (scalars, mut products) = (&alternating(SCALARS), [[[0; 64]; LANES]; 2]);
            engine.multiply_table(scalars, &GENERATOR_TABLE, &mut products[0]);
            engine.multiply(scalars, &[&GENERATOR], &mut products[1]) == [true; LANES]
                && products == [alternating(PRODUCTS); 2]
        });
        passes.then_some(engine)
    }

    /// Says which points are valid.
    #[inline(never)]
    pub(super) fn multiply(
        self,
        scalars: &[Bytes],
        points: &[&Coordinates],
        products: &mut [Coordinates],
    ) -> [bool; LANES] {
        let mut is_valid = [false; LANES];
        self.0.run_u64(AnyPoints {
            scalars,
            points,
            products,
            is_valid: &mut is_valid,
        });
        is_valid
    }

    #[inline(never)]
    pub(super) fn multiply_table(
        self,
        scalars: &[Bytes],
        table: &Table,
        products: &mut [Coordinates],
    ) {
        self.0.run_u64(OneTable {
            scalars,
            table,
            products,
        });
    }
}

/// The kernels for one prepared key.
#[derive(Clone, Copy)]
pub(super) struct Tables(Ifma);

impl Tables {
    pub(super) fn checked(cpu: Ifma) -> Option<Self> {
        static CHECK: SelfCheck = SelfCheck::new();
        let engine = Self(cpu);
        let passes = CHECK.passes(|| {
            let mut products = [[0; 64]; 2];
            engine.multiply_two(&SCALARS[0], &GENERATOR_TABLE, &mut products);
            products == [PRODUCTS[0]; 2]
                && engine.rows(&GENERATOR, LANES).as_deref() == Some(&GENERATOR_TABLE[..LANES])
        });
        passes.then_some(engine)
    }

    /// `None` for an invalid point.
    pub(super) fn table(self, point: &Coordinates) -> Option<Vec<Row>> {
        self.rows(point, DIGITS)
    }

    #[inline(never)]
    fn rows(self, point: &Coordinates, count: usize) -> Option<Vec<Row>> {
        let (mut rows, mut is_valid) = (vec![Row::EMPTY; count], [false; LANES]);
        self.0.run_u64(Prepare {
            point,
            rows: &mut rows,
            is_valid: &mut is_valid,
        });
        is_valid[0].then_some(rows)
    }

    /// Gives the multiple of the generator, then that of the table's point.
    #[inline(never)]
    pub(super) fn multiply_two(self, scalar: &Bytes, table: &Table, products: &mut [Coordinates]) {
        self.0.run_u64(TwoTables {
            scalar,
            table,
            products,
        });
    }
}
