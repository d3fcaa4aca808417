//! The arithmetic, the tables and each kernel.

use core::slice;
use std::vec;
use std::vec::Vec;

use hpke_core::ByteArray;
use hpke_core::algorithm::kem::{P256, P384};
use num_bigint::BigUint;

use super::Reference;
use crate::arch::testing::{Seeded, assert_wiped, on_ifma};
use crate::arch::{Emulated, Kernel, MAX_LANES, Stack};
use crate::curve::{Agree, Batches, Tables};
use crate::dispatch::Paths;
use crate::nist::Nist;
use crate::nist::comb::Row;
use crate::nist::items::OnLanes;
use crate::nist::kernel::{AnyPoints, OneTable, Products, TwoTables};
use crate::nist::paths::{P256_TABLES, P384_TABLES};
use crate::nist::scalar::{SIZES, is_in_range};
use crate::radix52::tests::{self as field, Operands, integer, limbs};
use crate::radix52::{InHalves, LIMB_BITS, Limb};
use crate::table_file::assert_table;

trait Tested<const N: usize>: Nist<N> + Reference {
    const FILE: &str;
    /// The rows for batches have the same kernels as these.
    fn rows() -> &'static Paths<OnLanes<Self, N>>;

    const EMULATED: &'static OnLanes<Self, N> = &OnLanes {
        lanes: MAX_LANES,
        any_points: Some(|job| Emulated::run(job)),
        one_table: |job| Emulated::run(job),
        two_tables: |job| Emulated::run(job),
        prepare: |job| Emulated::run(job),
    };

    const EMULATED_HALVES: &'static OnLanes<Self, N> = &OnLanes {
        lanes: MAX_LANES,
        any_points: Some(|job| Emulated::run(InHalves(job))),
        one_table: |job| Emulated::run(InHalves(job)),
        two_tables: |job| Emulated::run(InHalves(job)),
        prepare: |job| Emulated::run(InHalves(job)),
    };

    fn hardware() -> impl Iterator<Item = &'static OnLanes<Self, N>> {
        Self::rows().on_this_cpu().map(|row| &**row)
    }

    /// The CPU's paths, and the emulation in place of IFMA if that is not among them.
    fn paths() -> Vec<&'static OnLanes<Self, N>> {
        let mut paths: Vec<_> = Self::hardware().collect();
        if paths.iter().all(|path| path.lanes < MAX_LANES) {
            paths.push(Self::EMULATED);
        }
        paths
    }

    /// Those of them that take any point.
    fn batch_paths() -> impl Iterator<Item = &'static OnLanes<Self, N>> {
        (Self::paths().into_iter()).filter(|path| path.any_points.is_some())
    }

    fn generator() -> Self::PublicKey {
        Self::public_key(&Self::bytes(&1u8.into()))
    }

    /// One of the two points with x = 0. Both primes are 3 modulo 4.
    fn on_the_axis() -> Self::PublicKey {
        let p = integer(Self::LIMBS);
        let y = integer(Self::B).modpow(&((&p + 1u8) / 4u8), &p);
        Self::point(&BigUint::ZERO, &y)
    }
}

impl Tested<5> for P256 {
    const FILE: &str = "nist/p256.bin";
    fn rows() -> &'static Paths<OnLanes<Self, 5>> {
        &P256_TABLES
    }
}

impl Tested<8> for P384 {
    const FILE: &str = "nist/p384.bin";
    fn rows() -> &'static Paths<OnLanes<Self, 8>> {
        &P384_TABLES
    }
}

fn whole<C: Nist<N>, const N: usize>(public: &mut [C::PublicKey]) -> Products<'_, C, N> {
    let shared = &mut [];
    Products { public, shared }
}

impl<C: Nist<N>, const N: usize> OnLanes<C, N> {
    fn multiply(
        &self,
        scalars: &[C::PrivateKey],
        points: &[&C::PublicKey],
    ) -> Vec<Option<C::PublicKey>> {
        let (mut public, mut is_valid) = (vec![C::PublicKey::ZERO; points.len()], [false; _]);
        self.any_points.unwrap()(AnyPoints {
            scalars,
            points,
            products: whole(&mut public),
            is_valid: &mut is_valid,
        });
        let lanes = is_valid.into_iter().zip(public);
        (lanes.map(|(is_valid, product)| is_valid.then_some(product))).collect()
    }

    fn multiply_table(&self, scalars: &[C::PrivateKey], table: &[Row<N>]) -> Vec<C::PublicKey> {
        let mut public = vec![C::PublicKey::ZERO; scalars.len()];
        let products = whole(&mut public);
        (self.one_table)(OneTable {
            scalars,
            table,
            products,
        });
        public
    }

    fn multiply_two(&self, scalar: &C::PrivateKey, table: &[Row<N>]) -> [C::PublicKey; 2] {
        let mut public = [C::PublicKey::ZERO; 2];
        let products = whole(&mut public);
        (self.two_tables)(TwoTables {
            scalar,
            table,
            products,
        });
        public
    }

    /// Every kernel, on each scalar times the generator and times `point`.
    fn check(&self, scalars: &[C::PrivateKey], point: &C::PublicKey)
    where
        C: Reference,
    {
        let table = self.build(point).unwrap();
        for scalars in scalars.chunks(self.lanes) {
            let public = self.multiply_table(scalars, C::GENERATOR_TABLE);
            let shared = self.multiply_table(scalars, &table);
            let points = vec![point; scalars.len()];
            let windowed = self.any_points.map(|_| self.multiply(scalars, &points));
            for (lane, scalar) in scalars.iter().enumerate() {
                let x = C::bytes(&C::coordinates(&shared[lane])[0]);
                let is_right = [
                    public[lane] == C::public_key(scalar),
                    Some(x) == C::shared_x(scalar, point),
                    (windowed.as_ref()).is_none_or(|all| all[lane] == Some(shared[lane])),
                    self.multiply_two(scalar, &table) == [public[lane], shared[lane]],
                ];
                assert_eq!(is_right, [true; 4], "{:02x?}", scalar.as_ref());
            }
        }
    }
}

/// Makes each of these functions a test for each curve.
macro_rules! for_both_curves {
    ($($test:ident),+ $(,)?) => {
        mod p256 {
            $(#[test] fn $test() { super::$test::<super::P256, 5>() })+
        }
        mod p384 {
            $(#[test] fn $test() { super::$test::<super::P384, 8>() })+
        }
    };
}

for_both_curves![
    the_field_matches_big_integers_at_its_bounds,
    the_order_suits_the_number_of_digits,
    every_path_builds_the_table_of_the_generator,
    scalars_near_zero_and_the_order_and_those_that_double,
    a_carry_crosses_each_run_of_limbs,
    random_scalars_and_points_in_any_number_of_lanes,
    points_with_x_zero_go_in_and_come_out,
    an_invalid_point_in_any_lane_spoils_no_other,
    only_scalars_between_zero_and_the_order_are_in_range,
    the_known_answers_come_out,
    kernels_leave_no_secret_behind,
];

fn the_field_matches_big_integers_at_its_bounds<C: Tested<N>, const N: usize>() {
    struct Check<'a, C, const N: usize>(&'a Operands, [C; 0]);
    impl<L: Limb, C: Nist<N>, const N: usize> Kernel<L> for Check<'_, C, N> {
        const STACK: Stack = Stack::Bytes(0);
        #[inline(always)]
        fn run(self) {
            field::check::<L, C, N>(self.0);
        }
    }
    let operands = Operands::new::<C, N>();
    let check = || Check::<C, N>(&operands, []);
    Emulated::run(check());
    Emulated::run(InHalves(check()));
    on_ifma!(check());
    #[cfg(lanes = "x86_64")]
    if let Some(cpu) = crate::arch::testing::or_skip::<crate::arch::Avx2>() {
        cpu.run_u64(InHalves(check()));
    }
    #[cfg(lanes = "aarch64")]
    if let Some(cpu) = crate::arch::testing::or_skip::<crate::arch::Neon>() {
        cpu.run_u64(InHalves(check()));
    }
    field::check_inversion::<C, N>();
}

/// What the arguments about exceptional cases assume.
fn the_order_suits_the_number_of_digits<C: Tested<N>, const N: usize>() {
    let weight = |position: usize| BigUint::from(32u8).pow(position as u32);
    assert!(weight(C::DIGITS - 1) < C::order() - 31u8);
    assert!(C::order() * 2u8 < weight(C::DIGITS));
}

/// So a table from one path is right on every other.
fn every_path_builds_the_table_of_the_generator<C: Tested<N>, const N: usize>() {
    let p = integer(C::LIMBS);
    let mut rows = vec![Row::<N>::EMPTY; C::DIGITS];
    for (i, row) in rows.iter_mut().enumerate() {
        for entry in 0..SIZES {
            let multiple = (BigUint::from(2 * entry + 1) << (5 * i)) % C::order();
            let point = C::coordinates(&C::public_key(&C::bytes(&multiple)));
            for (lines, coordinate) in row.0.iter_mut().zip(point) {
                let value = (coordinate << (N as u32 * LIMB_BITS)) % &p;
                for (line, limb) in lines.iter_mut().zip(limbs::<N>(&value)) {
                    line[entry] = limb;
                }
            }
        }
    }
    let generated: Vec<_> = rows.iter().map(|row| row.0).collect();
    let compiled_in = C::GENERATOR_TABLE.iter().map(|row| row.0);
    assert_table(C::FILE, compiled_in, &generated);
    assert_eq!(C::GENERATOR.map(integer), C::coordinates(&C::generator()));
    for path in C::paths() {
        assert!(*path.build(&C::generator()).unwrap() == rows);
    }
}

/// The scalar whose digits below `split` and from it stand for equal points: they differ by the
/// order. The high ones are the odd multiple of their weight that is nearest to it.
fn doubling_scalar<C: Reference>(split: usize) -> C::PrivateKey {
    let high = (C::order() >> (5 * split) | BigUint::from(1u8)) << (5 * split);
    C::bytes(&(high * 2u8 % C::order()))
}

fn scalars_near_zero_and_the_order_and_those_that_double<C: Tested<N>, const N: usize>() {
    // Where the window, the two tables' runs and the one table have their last addition.
    let splits = [1, C::DIGITS / 2, C::DIGITS - 1];
    let mut scalars = Vec::from(splits.map(doubling_scalar::<C>));
    for k in (1..=66u8).map(BigUint::from) {
        scalars.extend([C::bytes(&k), C::bytes(&(C::order() - k))]);
    }
    let point = C::public_key(&C::repeated(7));
    for path in C::hardware() {
        path.check(&scalars, &point);
    }
    C::EMULATED.check(&scalars[..2 * MAX_LANES], &point);
    C::EMULATED_HALVES.check(&scalars[..MAX_LANES], &point);
}

fn a_carry_crosses_each_run_of_limbs<C: Tested<N>, const N: usize>() {
    let (n, limb_bits) = (C::order(), crate::nist::scalar::LIMB_BITS);
    let chains = field::carry_chains(&n, limb_bits, (n.bits() as u32).div_ceil(limb_bits));
    // Only an even scalar has the order added.
    let all_but_first = (BigUint::from(1u8) << n.bits()) - 2u8;
    let even = chains.into_iter().map(|scalar| scalar & &all_but_first);
    let in_range = even.filter(|scalar| *scalar != BigUint::ZERO && *scalar < n);
    let scalars: Vec<_> = in_range.map(|scalar| C::bytes(&scalar)).collect();
    assert!(scalars.len() > 2 * N);
    // The recoding is the same code on every path.
    C::paths()[0].check(&scalars, &C::public_key(&C::repeated(7)));
}

fn random_scalars_and_points_in_any_number_of_lanes<C: Tested<N>, const N: usize>() {
    let mut random = Seeded(256);
    for path in C::paths() {
        let point = C::public_key(&C::random(&mut random, 1)[0]);
        path.check(&C::random(&mut random, 2 * path.lanes - 1), &point);
    }
    for path in C::batch_paths() {
        for count in 1..=path.lanes {
            let scalars = C::random(&mut random, count);
            let points = Vec::from_iter(C::random(&mut random, count).iter().map(C::public_key));
            let mut shared = vec![C::PrivateKey::ZERO; count];
            let invalid = Batches::agree_all(path, &scalars, &Vec::from_iter(&points), &mut shared);
            assert!(invalid.is_empty());
            for ((scalar, point), shared) in scalars.iter().zip(&points).zip(shared) {
                assert!(Some(shared) == C::shared_x(scalar, point));
            }
        }
    }
}

fn points_with_x_zero_go_in_and_come_out<C: Tested<N>, const N: usize>() {
    let (n, on_the_axis) = (C::order(), C::on_the_axis());
    let scalars = [1u8.into(), &n - 1u8, &n / 3u8];
    let inverse = C::bytes(&scalars[2].modinv(&n).unwrap());
    let scalars = scalars.each_ref().map(C::bytes);
    for path in C::paths() {
        path.check(&scalars, &on_the_axis);
        let point = path.multiply_table(&[inverse], &path.build(&on_the_axis).unwrap())[0];
        path.check(&scalars, &point);
        assert!(path.multiply_table(&scalars[2..], &path.build(&point).unwrap()) == [on_the_axis]);
    }
}

fn an_invalid_point_in_any_lane_spoils_no_other<C: Tested<N>, const N: usize>() {
    let (generator, scalar, zero) = (C::generator(), C::repeated(0x5a), BigUint::ZERO);
    let [x, y] = C::coordinates(&generator);
    let largest = BigUint::from_bytes_be(C::repeated(0xff).as_ref());
    let off_curve = C::point(&x, &(y + 1u8));
    let unreduced = C::point(&integer(C::LIMBS), &C::coordinates(&C::on_the_axis())[1]);
    let of_order_two = C::point(&x, &zero);
    let [zeros, ones] = [zero, largest].map(|both| C::point(&both, &both));
    let invalid = [off_curve, unreduced, of_order_two, zeros, ones];
    for path in C::paths() {
        assert!(invalid.iter().all(|point| path.build(point).is_none()));
    }
    for path in C::batch_paths() {
        for turn in 0..path.lanes.max(invalid.len()) {
            let mut points = vec![&generator; path.lanes];
            let mut expected = vec![Some(C::public_key(&scalar)); path.lanes];
            let lane = turn % path.lanes;
            (points[lane], expected[lane]) = (&invalid[turn % invalid.len()], None);
            assert!(path.multiply(&[scalar], &points) == expected, "turn {turn}");
        }
    }
}

fn only_scalars_between_zero_and_the_order_are_in_range<C: Tested<N>, const N: usize>() {
    let is_taken = |scalar: C::PrivateKey| is_in_range(scalar.as_ref(), C::GROUP_ORDER);
    let n = C::order();
    let scalars = [0u8.into(), 1u8.into(), &n - 1u8, n.clone(), &n + 1u8];
    let verdicts = scalars.each_ref().map(C::bytes).map(is_taken);
    assert_eq!(verdicts, [false, true, true, false, false]);
    assert!(!is_taken(C::repeated(0xff)));
}

fn the_known_answers_come_out<C: Tested<N>, const N: usize>() {
    for path in C::paths() {
        assert!(C::ANSWERS.come_from_tables(path).is_some());
    }
    assert!(C::batch_paths().all(|path| C::ANSWERS.come_from_batches(path)));
}

fn kernels_leave_no_secret_behind<C: Tested<N>, const N: usize>() {
    let (generator, table) = (C::generator(), C::GENERATOR_TABLE.to_vec());
    for path in C::hardware() {
        let mut scalars = vec![C::PrivateKey::ZERO; path.lanes];
        let (mut public, mut shared) = (vec![generator; path.lanes], scalars.clone());
        if let Some(any_points) = path.any_points {
            assert_wiped("any points", &mut |secret| {
                any_points(AnyPoints {
                    scalars: copied(secret, &mut scalars),
                    points: slice::from_ref(&&generator),
                    products: Products {
                        public: &mut [],
                        shared: &mut shared,
                    },
                    is_valid: &mut [false; _],
                });
            });
        }
        assert_wiped("one table", &mut |secret| {
            path.public_keys(copied(secret, &mut scalars), &mut public);
        });
        assert_wiped("two tables", &mut |secret| {
            let job = Agree {
                scalar: &copied(secret, &mut scalars)[0],
                shared: &mut shared[0],
                public: Some(&mut public[0]),
            };
            path.agree(&table, job);
        });
    }
}

/// A real call, so that no copy stays in the caller's frame.
#[inline(never)]
fn copied<'a, A: ByteArray>(secret: &[u8], scalars: &'a mut [A]) -> &'a [A] {
    for (scalar, bytes) in scalars.iter_mut().zip(secret.chunks(A::LEN)) {
        scalar.as_mut().copy_from_slice(bytes);
    }
    scalars
}
