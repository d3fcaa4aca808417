//! Do a fixed scalar and random scalars take the same time? The method is dudect's (Reparaz,
//! Balasch and Verbauwhede): Welch's t-test on the two classes, measured in random order.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::time::Instant;

use hpke_backend_simd::{Auto, Avx2, Path, Selection, Simd};
use hpke_core::Secret;

use crate::lanes::{Scalar, open_batch, open_one, seal_batch};
use crate::rigged::Rigged;

const SAMPLES: usize = 20_000;
/// Chance does not reach this, and a leak passes it given enough samples.
const LEAK: f64 = 10.0;

type Operation = fn(&Scalar) -> Secret<[u8; 32]>;

/// Whether every path of this CPU passed, and the planted leak did not.
pub(crate) fn run() -> bool {
    let mut operations = batches::<Auto>();
    let Some(&(_, fastest)) = operations.first() else {
        println!("FAILED: this CPU has no vector path to time");
        return false;
    };
    if Simd::<Rigged>::batch_path() == Path::Avx2 {
        println!("SKIPPED: this CPU has no AVX-512 IFMA");
    } else {
        operations.extend(batches::<Avx2>());
    }
    match Simd::<Rigged>::single_path() {
        Path::Wrapped => println!("SKIPPED: this CPU does not use the spread ladder"),
        path => operations.push((format!("{path}, one message"), open_one)),
    }

    let mut passed = true;
    for (name, operation) in operations {
        let t = largest_t(operation);
        passed &= crate::report(&format!("timing, {name}: |t| = {t:.1}"), t < LEAK);
    }
    let t = largest_t(|scalar| {
        // A few cycles for each set bit: far less than a field multiplication would cost.
        for i in 0..8 * scalar.iter().map(|byte| byte.count_ones()).sum::<u32>() {
            black_box(i);
        }
        fastest(scalar)
    });
    passed
        & crate::report(
            &format!("timing, a planted leak is caught: |t| = {t:.1}"),
            t > LEAK,
        )
}

fn batches<S: Selection>() -> Vec<(String, Operation)> {
    match Simd::<Rigged, S>::batch_path() {
        Path::Wrapped => Vec::new(),
        path => vec![
            (format!("{path}, opening"), open_batch::<S>),
            (format!("{path}, sealing"), seal_batch::<S>),
        ],
    }
}

fn largest_t(operation: impl Fn(&Scalar) -> Secret<[u8; 32]>) -> f64 {
    let random = RandomState::new();
    // All inputs are made beforehand, so that both classes are read from memory alike.
    let inputs: Vec<(bool, Scalar)> = (0..SAMPLES)
        .map(|sample| match random.hash_one(sample) % 2 {
            0 => (true, [0; 32]),
            _ => (
                false,
                std::array::from_fn(|i| random.hash_one((sample, i)) as u8),
            ),
        })
        .collect();
    let time = |(fixed, scalar): &(bool, Scalar)| {
        let start = Instant::now();
        black_box(operation(black_box(scalar)));
        (start.elapsed().as_secs_f64(), *fixed)
    };
    let mut samples: Vec<_> = inputs.iter().map(time).collect();
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Interruptions only add time, so the fastest samples show a small leak best.
    let cuts = [10, 25, 50, 75, 90, 100].map(|percent| welch(&samples[..SAMPLES * percent / 100]));
    cuts.into_iter().fold(0.0, f64::max)
}

fn welch(samples: &[(f64, bool)]) -> f64 {
    let [(mean_a, error_a), (mean_b, error_b)] = [true, false].map(|class| {
        let times = || {
            samples
                .iter()
                .filter(move |sample| sample.1 == class)
                .map(|sample| sample.0)
        };
        let count = times().count() as f64;
        let mean = times().sum::<f64>() / count;
        (
            mean,
            times().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0) / count,
        )
    });
    let t = (mean_a - mean_b).abs() / (error_a + error_b).sqrt();
    // A cut that all but lacks one class is as plain a leak as there can be.
    if t.is_nan() { f64::INFINITY } else { t }
}
