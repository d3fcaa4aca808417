//! Every kernel, emulated and real, against AWS-LC and RFC 7748.

use std::vec::Vec;
use std::{println, vec};

use hex_literal::hex;
use num_bigint::BigUint;

use super::{Job, VECTORS};
use crate::arch::testing::{assert_wiped, or_skip};
use crate::arch::{Avx2, Cpu, Emulated, Ifma, MAX_LANES, Neon};
use crate::x25519::engine::{Engine, On32, On52, Spread};
use crate::x25519::testing::{Seeded, aws_lc, p};
use crate::x25519::{BASE_POINT, Bytes};

type Kernel = fn(Job<'_>);
type Named = (&'static str, Kernel);

const EMULATED: [Named; 3] = [
    ("emulated IFMA", |job| Emulated::run(On52(job))),
    ("emulated AVX2", |job| Emulated::run(On32(job))),
    ("emulated spread", |job| Emulated::run(Spread(job))),
];

fn hardware() -> Vec<Named> {
    let mut kernels = Vec::<Named>::new();
    if or_skip::<Ifma>().is_some() {
        kernels.push(("IFMA", |job| Engine::Ifma(Ifma::detect().unwrap()).run(job)));
        kernels.push(("spread", |job| {
            Engine::Spread(Ifma::detect().unwrap()).run(job)
        }));
    }
    if or_skip::<Avx2>().is_some() {
        kernels.push(("AVX2", |job| Engine::Avx2(Avx2::detect().unwrap()).run(job)));
    }
    if Neon::detect().is_some() {
        kernels.push(("NEON", |job| Engine::Neon(Neon::detect().unwrap()).run(job)));
    }
    kernels
}

#[test]
fn nothing_that_depends_on_a_scalar_stays_behind() {
    let points = Seeded(9).strings(64);
    let points: Vec<_> = points.iter().collect();
    let mut outputs = vec![[0; 32]; 64];
    for (name, kernel) in hardware() {
        for points in [Some(&points[..]), None] {
            assert_wiped(name, &mut |secret| {
                let scalars: [_; 64] = core::array::from_fn(|i| &secret.as_chunks().0[i]);
                kernel(Job {
                    scalars: &scalars,
                    points,
                    outputs: &mut outputs,
                });
            });
        }
    }
}

fn all() -> Vec<Named> {
    [hardware(), EMULATED.into()].concat()
}

fn compute(kernel: Kernel, scalars: &[Bytes], points: Option<&[Bytes]>) -> Vec<Bytes> {
    let mut outputs = vec![[0xaa; 32]; scalars.len()];
    let points = points.map(|points| points.iter().collect::<Vec<_>>());
    kernel(Job {
        scalars: &scalars.iter().collect::<Vec<_>>(),
        points: points.as_deref(),
        outputs: &mut outputs,
    });
    outputs
}

/// Returns what they all agreed on.
fn compare(kernels: &[Named], scalars: &[Bytes], points: Option<&[Bytes]>) -> Vec<Bytes> {
    let point = |i| points.map_or(&BASE_POINT, |points: &[Bytes]| &points[i]);
    let expected: Vec<_> = scalars
        .iter()
        .enumerate()
        .map(|(i, scalar)| aws_lc(scalar, point(i)))
        .collect();
    for &(name, kernel) in kernels {
        for (i, output) in compute(kernel, scalars, points).iter().enumerate() {
            assert_eq!(
                output,
                &expected[i],
                "{name}, item {i}: {:02x?} times {:02x?}",
                scalars[i],
                point(i)
            );
        }
    }
    expected
}

/// Puts each of `special` in each lane, among ordinary points. Returns the special results.
fn compare_in_every_lane(special: &[Bytes]) -> Vec<Bytes> {
    // A stride of 9 moves one lane on, for every width.
    const STRIDE: usize = MAX_LANES + 1;
    let count = STRIDE * MAX_LANES;
    let (kernels, mut random, mut results) = (all(), Seeded(3), Vec::new());
    // A few at a time leave ordinary points in between, which share their inversion.
    for few in special.chunks(STRIDE - 3) {
        let mut points = random.strings(count);
        for stretch in points.chunks_mut(STRIDE) {
            stretch[..few.len()].copy_from_slice(few);
        }
        let outputs = compare(&kernels, &random.strings(count), Some(&points));
        for stretch in outputs.chunks(STRIDE) {
            assert!(!stretch[few.len()..].contains(&[0; 32]));
            results.extend(&stretch[..few.len()]);
        }
    }
    results
}

fn bytes(value: BigUint) -> Bytes {
    let digits = value.to_bytes_le();
    core::array::from_fn(|i| digits.get(i).copied().unwrap_or(0))
}

fn with_top_bit_too(points: impl IntoIterator<Item = Bytes>) -> Vec<Bytes> {
    let both = |low: Bytes| {
        let mut high = low;
        high[31] |= 0x80;
        [low, high]
    };
    points.into_iter().flat_map(both).collect()
}

#[test]
fn random_inputs_match_at_every_fill_of_a_vector_and_a_block() {
    let (kernels, mut random) = (all(), Seeded(4));
    let block = VECTORS * MAX_LANES;
    for count in (0..=MAX_LANES + 1).chain([block / 2 + 1, block, block + 1]) {
        let scalars = random.strings(count);
        compare(&kernels, &scalars, Some(&random.strings(count)));
        compare(&kernels, &scalars, None);
    }
}

#[test]
fn extreme_scalars_match() {
    // The repeated digits reach every entry of the base point's table, with both signs.
    let scalars: Vec<Bytes> = (0..16).map(|digit| [0x11 * digit; 32]).collect();
    compare(&all(), &scalars, None);
    compare(&all(), &scalars, Some(&Seeded(5).strings(scalars.len())));
}

#[test]
fn low_order_points_give_zero_in_their_own_lane_only() {
    let order_8 = [
        hex!("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"),
        hex!("5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157"),
    ];
    let others = [0u8.into(), 1u8.into(), p() - 1u8, p(), p() + 1u8].map(bytes);
    let results = compare_in_every_lane(&with_top_bit_too(order_8.into_iter().chain(others)));
    assert_eq!(results, [[0; 32]; 14 * MAX_LANES]);
    assert_eq!(
        compare(&all(), &Seeded(6).strings(9), Some(&[[0; 32]; 9])),
        [[0; 32]; 9]
    );
}

#[test]
fn twist_points_match_in_every_lane() {
    let on_twist =
        |u: &BigUint| (u * u * u + u * u * 486_662u32 + u).modpow(&(p() >> 1), &p()) == p() - 1u8;
    let small = (2..20u8).map(BigUint::from).filter(on_twist).take(3);
    let large = (2..20u8)
        .map(|offset| p() - offset)
        .filter(on_twist)
        .take(3);
    let results = compare_in_every_lane(&small.chain(large).map(bytes).collect::<Vec<_>>());
    assert!(results.len() == 6 * MAX_LANES && !results.contains(&[0; 32]));
}

#[test]
fn non_canonical_points_match_in_every_lane() {
    let points = with_top_bit_too((2..19u8).map(|excess| bytes(p() + excess)));
    assert!(!compare_in_every_lane(&points).contains(&[0; 32]));
}

/// Section 5.2 of RFC 7748. Each iteration runs in the next lane.
fn iterate(kernel: Kernel, name: &str, iterations: usize) -> Bytes {
    let width = if name.contains("spread") {
        1
    } else {
        MAX_LANES
    };
    let (mut k, mut u) = (BASE_POINT, BASE_POINT);
    for i in 0..iterations {
        let count = i % width + 1;
        (k, u) = (
            compute(kernel, &vec![k; count], Some(&vec![u; count]))[count - 1],
            k,
        );
    }
    k
}

#[test]
fn rfc_7748_iterated_vector() {
    // One emulation is slow enough, and the other two share their code with it or with AVX2.
    for (name, kernel) in hardware().into_iter().chain([EMULATED[0]]) {
        let expected = hex!("684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51");
        assert_eq!(iterate(kernel, name, 1000), expected, "{name}");
    }
}

#[test]
#[ignore = "takes minutes: run `cargo xtask ct --million`"]
fn a_million_random_inputs_match() {
    let (kernels, mut random) = (hardware(), Seeded(7));
    assert!(!kernels.is_empty(), "this CPU has no vector path");
    for _ in 0..1000 {
        let scalars = random.strings(1000);
        compare(&kernels, &scalars, Some(&random.strings(1000)));
        compare(&kernels, &scalars, None);
    }
    for (name, _) in kernels {
        println!("{name}: 1,000,000 random points and 1,000,000 base points match AWS-LC");
    }
}
