//! Times each adapter against its stack's stock provider, and prints a line for each row: the work,
//! the stock provider's nanoseconds and the adapter's, with tabs between.

mod with_mls_rs;
mod with_openmls;
mod with_rustls;

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

const INFO: &[u8] = b"a label and a short context";
const MESSAGE: &[u8] = &[7; 1024];
const WELCOMED: u32 = 1000;

fn main() -> Result<()> {
    with_rustls::run()?;
    with_mls_rs::run()?;
    with_openmls::run()
}

/// The calls in a sample, and the samples of each side.
#[derive(Clone, Copy)]
struct Effort(u32, u32);

const MESSAGES: Effort = Effort(8, 200);
const WELCOMES: Effort = Effort(1, 5);

/// Prints the fastest sample of each side. They take turns to go first.
fn compare<T>(
    work: &str,
    Effort(calls, samples): Effort,
    mut stock: impl FnMut() -> Result<T>,
    mut adapted: impl FnMut() -> Result<T>,
) -> Result<()> {
    let sides: [&mut dyn FnMut() -> Result<T>; 2] = [&mut stock, &mut adapted];
    let mut best = [Duration::MAX; 2];
    for round in 0..samples as usize {
        for side in [round % 2, 1 - round % 2] {
            let start = Instant::now();
            for _ in 0..calls {
                black_box(sides[side]()?);
            }
            best[side] = best[side].min(start.elapsed() / calls);
        }
    }
    println!("{work}\t{}\t{}", best[0].as_nanos(), best[1].as_nanos());
    Ok(())
}
