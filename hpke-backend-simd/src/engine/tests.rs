use core::sync::atomic::{AtomicUsize, Ordering};

use super::{AVX2, Candidate, IFMA, NEON};
use crate::field::Radix51;
use crate::kernel::{self, Job};
use crate::lanes::emulated::Emulated;
use crate::lanes::{MAX_LANES, ifma256};

#[inline(never)]
fn sound(job: Job<'_>) {
    kernel::run::<Radix51<Emulated>>(job);
}

#[test]
fn every_kernel_that_the_cpu_has_passes_its_check() {
    for candidate in [
        &IFMA,
        &AVX2,
        &NEON,
        &Candidate::new(ifma256::detect, || true),
    ] {
        assert_eq!(candidate.engine().is_some(), (candidate.detect)().is_some());
    }
}

#[test]
fn a_kernel_with_one_wrong_bit_in_any_lane_steps_aside() {
    /// Twice the lane, plus 1 for the base point's method.
    static FAULT: AtomicUsize = AtomicUsize::new(0);
    fn faulty(
        Job {
            scalars,
            points,
            outputs,
        }: Job<'_>,
    ) {
        sound(Job {
            scalars,
            points,
            outputs,
        });
        let fault = FAULT.load(Ordering::Relaxed);
        outputs[fault / 2][17] ^= u8::from(fault % 2 == usize::from(points.is_none()));
    }
    for fault in 0..2 * MAX_LANES {
        FAULT.store(fault, Ordering::Relaxed);
        let candidate = Candidate::new(|| Some(faulty), || true);
        assert!(candidate.engine().is_none() && candidate.engine().is_none());
    }
}

#[test]
fn a_kernel_that_does_not_pay_off_steps_aside() {
    assert!(Candidate::new(|| Some(sound), || false).engine().is_none());
}

#[test]
fn the_check_runs_only_at_first_use() {
    static CHECKS: AtomicUsize = AtomicUsize::new(0);
    let candidate = Candidate::new(
        || Some(sound),
        || CHECKS.fetch_add(1, Ordering::Relaxed) == 0,
    );
    assert!(candidate.engine().is_some() && candidate.engine().is_some());
    assert_eq!(CHECKS.load(Ordering::Relaxed), 1);
}

/// Reads the dead part of the stack through the kernel, since Rust may not.
#[cfg(target_os = "linux")]
mod stack {
    use std::fs::File;
    use std::os::unix::fs::FileExt;
    use std::{println, vec, vec::Vec};

    use super::super::{Engine, STACK};
    use super::*;
    use crate::Bytes;
    use crate::testing::Seeded;

    const WINDOW: usize = 4 * STACK;

    /// Keeps the frames of whatever reads the stack away from those of `work`.
    #[inline(never)]
    fn deep(work: &mut dyn FnMut()) -> u64 {
        let gap = [0u8; 8192];
        let top = core::hint::black_box(&gap).as_ptr() as u64;
        zeroize::zeroize_stack::<WINDOW>();
        work();
        core::hint::black_box(&gap);
        top
    }

    /// How many bytes of dead stack depend on the scalars, and how deep the last one lies.
    fn residue(run: impl Fn(Job<'_>), points: Option<&[&Bytes]>) -> (usize, usize) {
        let memory = File::open("/proc/self/mem").unwrap();
        let (mut scalars, mut outputs) = ([[0; 32]; 64], [[0; 32]; 64]);
        let mut images = vec![vec![0; WINDOW]; 2];
        for (seed, image) in images.iter_mut().enumerate() {
            scalars.copy_from_slice(&Seeded(seed as u64).strings(64));
            let scalars = &scalars.each_ref();
            let top = deep(&mut || {
                run(Job {
                    scalars,
                    points,
                    outputs: &mut outputs,
                })
            });
            memory.read_exact_at(image, top - WINDOW as u64).unwrap();
        }
        // The top of the window holds saved registers of this test, such as its loop counter.
        let differing: Vec<_> = (0..WINDOW - 256)
            .filter(|&i| images[0][i] != images[1][i])
            .collect();
        (differing.len(), differing.first().map_or(0, |i| WINDOW - i))
    }

    #[test]
    fn nothing_that_depends_on_a_scalar_stays_on_the_stack() {
        let points = Seeded(9).strings(64);
        let points: Vec<_> = points.iter().collect();
        for kernel in [IFMA.detect, AVX2.detect, NEON.detect, ifma256::detect]
            .iter()
            .filter_map(|detect| detect())
        {
            for points in [Some(&points[..]), None] {
                let (unwiped, depth) = residue(kernel, points);
                println!("unwiped: {unwiped} bytes, down to {depth}");
                assert!(unwiped > 100, "the test cannot see the kernel's stack");
                assert_eq!(residue(|job| Engine(kernel).run(job), points), (0, 0));
            }
        }
    }
}
