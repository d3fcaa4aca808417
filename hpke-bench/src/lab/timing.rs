//! Timing workloads against each other.
//!
//! A machine's speed drifts over seconds. Short samples, taken in turn and in changing order,
//! give every workload the same share of the fast and the slow moments.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::cycles::CycleCounter;
use crate::workload::Workload;

/// Long enough to hide the clock's cost, short enough to fit between interruptions.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(200);
const LONGEST_PADDED_SAMPLE: Duration = Duration::from_millis(1);

/// How long to go on: until both are spent.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub(super) time: Duration,
    pub(super) rounds: usize,
}

/// One workload's samples, per message.
#[derive(Clone, Default)]
pub(super) struct Samples {
    pub(super) nanoseconds: Vec<f64>,
    pub(super) cycles: Vec<f64>,
}

pub(super) fn interleave(
    workloads: &mut [Workload],
    budget: Budget,
    mut counter: Option<&mut CycleCounter>,
) -> Result<Vec<Samples>> {
    let start = Instant::now();
    let calls = calls_per_sample(workloads)?;
    let mut samples = vec![Samples::default(); workloads.len()];
    let mut order: Vec<usize> = (0..workloads.len()).collect();
    let mut seed = 1;
    for round in 0.. {
        if round >= budget.rounds && start.elapsed() >= budget.time {
            break;
        }
        shuffle(&mut order, &mut seed);
        for &index in &order {
            let (workload, calls) = (&mut workloads[index], calls[index]);
            // Win back the caches and branch predictors from the previous workload.
            workload.run(calls.min(2) - 1, &mut |calls| calls())?;
            let (time, cycles) = sample(workload, calls, counter.as_deref_mut())?;
            let messages = calls as f64 * workload.messages() as f64;
            samples[index]
                .nanoseconds
                .push(time.as_nanos() as f64 / messages);
            samples[index]
                .cycles
                .extend(cycles.map(|cycles| cycles as f64 / messages));
        }
    }
    Ok(samples)
}

/// Gives every sample about the same length, since a short one escapes noise more often.
fn calls_per_sample(workloads: &mut [Workload]) -> Result<Vec<u64>> {
    let costs: Vec<f64> = workloads
        .iter_mut()
        .map(seconds_per_call)
        .collect::<Result<_>>()?;
    let slowest = costs.iter().copied().fold(0.0, f64::max);
    let length = slowest.clamp(
        SHORTEST_SAMPLE.as_secs_f64(),
        LONGEST_PADDED_SAMPLE.as_secs_f64(),
    );
    Ok(costs
        .iter()
        .map(|cost| ((length / cost).round() as u64).max(1))
        .collect())
}

fn seconds_per_call(workload: &mut Workload) -> Result<f64> {
    let (mut calls, mut least, mut readings) = (1, f64::MAX, 0);
    while readings < 3 {
        let (time, _) = sample(workload, calls, None)?;
        if time < SHORTEST_SAMPLE / 8 {
            calls *= 4;
            continue;
        }
        least = least.min(time.as_secs_f64() / calls as f64);
        // One reading of a long call is enough: it gets a sample to itself whatever the others say.
        readings += if time > LONGEST_PADDED_SAMPLE * 20 {
            3
        } else {
            1
        };
    }
    Ok(least)
}

fn sample(
    workload: &mut Workload,
    calls: u64,
    mut counter: Option<&mut CycleCounter>,
) -> Result<(Duration, Option<u64>)> {
    let (mut time, mut cycles) = (Duration::ZERO, None);
    workload.run(calls, &mut |calls| {
        let mut read = || counter.as_deref_mut().map(CycleCounter::read).transpose();
        let before = read()?;
        let start = Instant::now();
        calls()?;
        time += start.elapsed();
        if let Some((after, before)) = read()?.zip(before) {
            *cycles.get_or_insert(0) += after - before;
        }
        Ok(())
    })?;
    Ok((time, cycles))
}

fn shuffle(order: &mut [usize], seed: &mut u64) {
    for last in 1..order.len() {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        order.swap(last, (*seed >> 33) as usize % (last + 1));
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeSet;
    use std::rc::Rc;

    use super::*;

    #[test]
    fn every_workload_follows_every_other() {
        let log = Rc::new(RefCell::new(Vec::new()));
        let mut workloads = [0, 1, 2].map(|id| {
            let log = log.clone();
            let call = move |_: &mut [u8], _: &mut _| {
                log.borrow_mut().push(id);
                Ok(())
            };
            Workload::expecting(Box::new(call), Vec::new(), &[]).unwrap()
        });
        let budget = Budget {
            time: Duration::ZERO,
            rounds: 20,
        };
        let samples = interleave(&mut workloads, budget, None).unwrap();
        assert!(samples.iter().all(|each| each.nanoseconds.len() == 20));
        let mut turns = log.take();
        turns.dedup();
        let successions: BTreeSet<_> = turns.windows(2).collect();
        assert_eq!(successions.len(), 6);
    }
}
