//! The trace check, for code that valgrind cannot run.
//!
//! A case runs in one child process for each set of secrets. Every instruction's address, every
//! address that it reads or writes, and every mask on such an access must be the same in all of
//! them. Instructions whose time or addresses vary in ways that a trace cannot see are refused.

mod child;
mod planted;
mod stretch;
mod tracee;

use std::fmt;

use iced_x86::{Code, CpuidFeature};

use crate::case::{Needs, Secrets, TraceCase};
use child::Child;
use stretch::{Program, Stride};
use tracee::{Event, Tracee};

pub(crate) use planted::check_the_tracer;

pub(crate) struct Summary {
    instructions: usize,
    stops: usize,
}

#[derive(Debug)]
pub(crate) enum Fault {
    /// The instruction at this address was followed by different ones.
    Branch(u64),
    Address(u64),
    Mask(u64),
    Refused(u64, Code),
    PathNotTaken(Needs),
    SecretsUnused,
    /// The child panicked or crashed, or could not be traced.
    Child(String),
}

pub(crate) fn check(case: &TraceCase) -> Result<Summary, Fault> {
    check_in_strides(case, [Stride::Stretch; 4])
}

fn check_in_strides(case: &TraceCase, strides: [Stride; 4]) -> Result<Summary, Fault> {
    child::stay_on_this_cpu();
    // Nothing is allocated between the forks, so the children's heaps and stacks lie alike.
    let children = Secrets::sets().map(|mut secrets| Child::fork(|| (case.run)(&mut secrets).0));
    let mut tracees = Vec::new();
    for (child, stride) in children.into_iter().zip(strides) {
        tracees.push(Tracee::at_first_mark(child?, stride)?);
    }

    let mut program = Program::default();
    let (first, others) = tracees.split_first_mut().expect("there are four");
    let (mut instructions, mut latest) = (0, 0);
    loop {
        let event = first.next_event(&mut program)?;
        for other in &mut *others {
            if other.next_event(&mut program)? != event {
                return Err(match event {
                    Event::Instruction(_) | Event::End => Fault::Branch(latest),
                    Event::Address(_) => Fault::Address(latest),
                    Event::Mask(_) => Fault::Mask(latest),
                });
            }
        }
        match event {
            Event::Instruction(address) => (instructions, latest) = (instructions + 1, address),
            Event::End => break,
            Event::Address(_) | Event::Mask(_) => {}
        }
    }

    if !marks_of(case.needs).iter().all(|&mark| program.uses(mark)) {
        return Err(Fault::PathNotTaken(case.needs));
    }
    let stops = first.stops();
    if first.digest()? == others[0].digest()? {
        return Err(Fault::SecretsUnused);
    }
    Ok(Summary {
        instructions,
        stops,
    })
}

fn marks_of(needs: Needs) -> &'static [CpuidFeature] {
    match needs {
        Needs::Nothing => &[],
        Needs::Avx2 => &[CpuidFeature::AVX2],
        Needs::Avx512 | Needs::Avx512WithIfma => &[CpuidFeature::AVX512F],
        Needs::Ifma => &[CpuidFeature::AVX512_IFMA],
        Needs::Vbmi => &[CpuidFeature::AVX512_VBMI],
        Needs::Vaes => &[CpuidFeature::VAES],
        Needs::Vaes512 => &[CpuidFeature::VAES, CpuidFeature::AVX512F],
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} instructions, {} stops",
            self.instructions, self.stops
        )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = child::describe;
        match self {
            Self::Branch(at) => write!(f, "a branch depends on a secret at {}", place(*at)),
            Self::Address(at) => write!(f, "an address depends on a secret at {}", place(*at)),
            Self::Mask(at) => write!(f, "a memory mask depends on a secret at {}", place(*at)),
            Self::Refused(at, code) => write!(f, "{code:?} is refused, at {}", place(*at)),
            Self::PathNotTaken(needs) => write!(f, "no {needs:?} instruction ran"),
            Self::SecretsUnused => f.write_str("different secrets gave the same result"),
            Self::Child(cause) => f.write_str(cause),
        }
    }
}
