//! One child's trace, as a stream of events.

use std::collections::VecDeque;

use iced_x86::Register;

use super::Fault;
use super::child::{Child, Registers, Vectors};
use super::stretch::{Exit, Probe, Program, Stride};

/// An address or a mask belongs to the instruction before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Instruction(u64),
    Address(u64),
    Mask(u64),
    End,
}

pub(super) struct Tracee {
    child: Child,
    stride: Stride,
    registers: Registers,
    pending: VecDeque<Event>,
    stops: usize,
}

impl Tracee {
    pub(super) fn at_first_mark(child: Child, stride: Stride) -> Result<Self, Fault> {
        Ok(Self {
            registers: child.registers()?,
            child,
            stride,
            pending: VecDeque::new(),
            stops: 0,
        })
    }

    #[inline]
    pub(super) fn next_event(&mut self, program: &mut Program) -> Result<Event, Fault> {
        if self.pending.is_empty() {
            self.advance(program)?;
        }
        Ok(self.pending.pop_front().unwrap_or(Event::End))
    }

    pub(super) fn stops(&self) -> usize {
        self.stops
    }

    /// Once the trace has ended, the digest of the result.
    pub(super) fn digest(&mut self) -> Result<u64, Fault> {
        // The mark that ended the trace is still ahead.
        self.child.run_to_mark()?;
        Ok(self.child.run_to_mark()?.rax)
    }

    fn advance(&mut self, program: &mut Program) -> Result<(), Fault> {
        let stretch = program.stretch_at(self.registers.rip, self.stride, &self.child)?;
        let mut vectors = None;
        for probe in &stretch.probes {
            let event = self.observe(probe, &mut vectors)?;
            self.pending.push_back(event);
        }
        self.registers = match stretch.exit {
            Exit::Step => self.child.step()?,
            Exit::RunTo(address) => self.child.run_to(address)?,
            Exit::Mark => return Ok(()),
        };
        self.stops += 1;
        Ok(())
    }

    fn observe(&self, probe: &Probe, vectors: &mut Option<Box<Vectors>>) -> Result<Event, Fault> {
        if vectors.is_none() && matches!(probe, Probe::Mask(..) | Probe::Signs(..)) {
            *vectors = Some(Box::new(self.child.vectors()?));
        }
        let vectors = || vectors.as_ref().expect("just read");
        Ok(match *probe {
            Probe::Instruction(address) => Event::Instruction(address),
            Probe::Address(access, added) => {
                let address = access
                    .virtual_address(0, |register, _, _| Some(self.value_of(register)))
                    .expect("every register has a value");
                Event::Address(address.wrapping_add(added))
            }
            Probe::Extent(register) => Event::Address(self.value_of(register)),
            Probe::Mask(register, bits) => {
                Event::Mask(vectors().mask(register.number()) << (u64::BITS - bits))
            }
            Probe::Signs(register, width) => {
                let bytes = vectors().ymm(register.number()).take(register.size());
                let tops = bytes.skip(width - 1).step_by(width);
                Event::Mask(tops.fold(0, |signs, top| signs << 1 | u64::from(top >> 7)))
            }
        })
    }

    /// A general register, or a segment's base.
    fn value_of(&self, register: Register) -> u64 {
        let r = &self.registers;
        match register {
            Register::FS => r.fs_base,
            Register::GS => r.gs_base,
            _ if register.is_segment_register() => 0,
            _ => {
                let all = [
                    r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi, r.r8, r.r9, r.r10,
                    r.r11, r.r12, r.r13, r.r14, r.r15,
                ];
                all[register.full_register().number()] & u64::MAX >> (64 - 8 * register.size())
            }
        }
    }
}
