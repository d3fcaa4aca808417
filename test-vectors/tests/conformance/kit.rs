//! Each provider through the kit, with the counts that show that nothing was left out.

use test_vectors::{Algorithms, Report, check};

use crate::providers;

fn passes(provider: &Algorithms, reference: &Algorithms) -> Report {
    let t = std::time::Instant::now();
    let report = check(provider, reference);
    println!("{:?}", t.elapsed());
    report.assert_passed();
    report
}

#[test]
fn rust_crypto() {
    let _ = passes(&providers::rust_crypto(), &providers::aws_lc());
}
#[test]
fn aws_lc() {
    let _ = passes(&providers::aws_lc(), &providers::rust_crypto());
}
#[test]
fn ring() {
    let _ = passes(&providers::ring(), &providers::aws_lc());
}
#[test]
fn default_provider() {
    let _ = passes(&providers::default(), &providers::rust_crypto());
}
#[test]
fn libcrux() {
    let _ = passes(&providers::libcrux(), &providers::aws_lc());
}
#[test]
fn libcrux_portable() {
    let _ = passes(&providers::libcrux_portable(), &providers::aws_lc());
}
#[test]
fn ring_with_libcrux() {
    let _ = passes(&providers::ring_with_libcrux(), &providers::aws_lc());
}
