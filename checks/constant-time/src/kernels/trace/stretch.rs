//! Machine code, cut into stretches whose whole trace follows from the registers at their start.
//!
//! Stopping a child costs as much as many thousand instructions. A stretch ends before a branch,
//! and before an access whose address or mask it computes itself, so one stop serves for all of it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use iced_x86::{
    CpuidFeature, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfo,
    InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register, UsedMemory,
};

use super::Fault;
use super::child::Child;

/// How far a child runs between stops.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stride {
    Instruction,
    Stretch,
}

pub(super) struct Stretch {
    pub(super) probes: Vec<Probe>,
    pub(super) exit: Exit,
}

/// One entry of the trace, in terms of the registers at the start of the stretch.
pub(super) enum Probe {
    Instruction(u64),
    /// With what the stretch has added to the address by then.
    Address(UsedMemory, u64),
    /// A general register that says how far an access reaches.
    Extent(Register),
    /// The low bits of a mask register.
    Mask(Register, u32),
    /// The sign bits of a vector's elements, of this many bytes each.
    Signs(Register, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// The stretch is one instruction, which may branch.
    Step,
    RunTo(u64),
    /// The traced work is over.
    Mark,
}

/// The code that a case's children share.
#[derive(Default)]
pub(super) struct Program {
    stretches: HashMap<(u64, Stride), Rc<Stretch>>,
    features: HashSet<CpuidFeature>,
}

impl Program {
    pub(super) fn stretch_at(
        &mut self,
        start: u64,
        stride: Stride,
        child: &Child,
    ) -> Result<Rc<Stretch>, Fault> {
        if let Some(known) = self.stretches.get(&(start, stride)) {
            return Ok(known.clone());
        }
        let stretch = Rc::new(self.cut(start, stride, child)?);
        self.stretches.insert((start, stride), stretch.clone());
        Ok(stretch)
    }

    pub(super) fn uses(&self, feature: CpuidFeature) -> bool {
        self.features.contains(&feature)
    }

    fn cut(&mut self, start: u64, stride: Stride, child: &Child) -> Result<Stretch, Fault> {
        let mut factory = InstructionInfoFactory::new();
        let (mut probes, mut changes, mut address) = (Vec::new(), Changes::default(), start);
        let exit = loop {
            let instruction = decode(address, child)?;
            let info = factory.info(&instruction);
            let next = successor(&instruction);
            let own = changes.probes(&instruction, info);
            if address != start && (next.is_none() || own.is_none()) {
                break Exit::RunTo(address);
            }
            if instruction.mnemonic() == Mnemonic::Int3 {
                break Exit::Mark;
            }
            if marks_a_path(&instruction) {
                self.features.extend(instruction.cpuid_features());
            }
            probes.extend(own.expect("nothing has changed before the first instruction"));
            changes.apply(&instruction, info);
            match next {
                // A single step would stop after each repetition.
                Some(next) if instruction.is_string_instruction() => break Exit::RunTo(next),
                Some(next) if stride == Stride::Stretch => address = next,
                _ => break Exit::Step,
            }
        };
        Ok(Stretch { probes, exit })
    }
}

fn decode(address: u64, child: &Child) -> Result<Instruction, Fault> {
    let words = [child.read(address)?, child.read(address + 8)?].map(u64::to_le_bytes);
    let instruction =
        Decoder::with_ip(64, words.as_flattened(), address, DecoderOptions::NONE).decode();
    if is_refused(&instruction) {
        return Err(Fault::Refused(address, instruction.code()));
    }
    Ok(instruction)
}

fn name_of(instruction: &Instruction) -> String {
    format!("{:?}", instruction.mnemonic()).to_lowercase()
}

/// Copying and wiping use the CPU's widest vectors on every path.
fn marks_a_path(instruction: &Instruction) -> bool {
    let name = name_of(instruction);
    !["mov", "xor", "broadcast"]
        .iter()
        .any(|part| name.contains(part))
}

fn is_refused(instruction: &Instruction) -> bool {
    let name = name_of(instruction);
    let stops_on_data = instruction.has_rep_prefix() || instruction.has_repne_prefix();
    instruction.is_invalid()
        // Gathers and scatters.
        || instruction.is_vsib()
        || name.contains("div")
        || name.contains("sqrt")
        || name.contains("maskmovq")
        || name.contains("maskmovdqu")
        || (stops_on_data && (name.starts_with("cmps") || name.starts_with("scas")))
}

/// The next instruction, where the code alone settles it.
fn successor(instruction: &Instruction) -> Option<u64> {
    match instruction.flow_control() {
        FlowControl::Next => Some(instruction.next_ip()),
        _ if instruction.is_call_near() || instruction.is_jmp_short_or_near() => {
            Some(instruction.near_branch_target())
        }
        _ => None,
    }
}

/// What a stretch has added to each register that it has written, where that is a constant.
#[derive(Default)]
struct Changes(HashMap<Register, Option<u64>>);

impl Changes {
    fn added_to(&self, register: Register) -> Option<u64> {
        *self.0.get(&register.full_register()).unwrap_or(&Some(0))
    }

    fn unchanged(&self, register: Register) -> Option<Register> {
        (self.added_to(register)? == 0).then_some(register)
    }

    /// `None` if they depend on something that the stretch has computed.
    fn probes(&self, instruction: &Instruction, info: &InstructionInfo) -> Option<Vec<Probe>> {
        let mut probes = vec![Probe::Instruction(instruction.ip())];
        let accesses = accesses(instruction, info);
        for access in &accesses {
            let index = self.added_to(access.index())?;
            let added = (self.added_to(access.base())?)
                .wrapping_add(index.wrapping_mul(access.scale().into()));
            probes.push(Probe::Address(*access, added));
        }
        if accesses.is_empty() {
            return Some(probes);
        }

        if instruction.op_mask() != Register::None {
            let mask = self.unchanged(instruction.op_mask())?;
            probes.push(Probe::Mask(mask, mask_bits(instruction)));
        }
        if instruction.is_string_instruction() && instruction.has_rep_prefix() {
            probes.push(Probe::Extent(self.unchanged(Register::RCX)?));
        }
        let second = instruction.op1_register();
        match instruction.mnemonic() {
            Mnemonic::Vmaskmovps | Mnemonic::Vpmaskmovd => {
                probes.push(Probe::Signs(self.unchanged(second)?, 4));
            }
            Mnemonic::Vmaskmovpd | Mnemonic::Vpmaskmovq => {
                probes.push(Probe::Signs(self.unchanged(second)?, 8));
            }
            // The bit's number moves the address.
            Mnemonic::Bt | Mnemonic::Btc | Mnemonic::Btr | Mnemonic::Bts if second.is_gpr() => {
                probes.push(Probe::Extent(self.unchanged(second)?));
            }
            _ => {}
        }
        Some(probes)
    }

    fn apply(&mut self, instruction: &Instruction, info: &InstructionInfo) {
        let constant = constant_change(instruction);
        let mut written: Vec<_> = (info.used_registers().iter())
            .filter(|used| !matches!(used.access(), OpAccess::Read | OpAccess::CondRead))
            .map(|used| used.register().full_register())
            .collect();
        written.sort();
        written.dedup();
        for register in written {
            let total = match constant {
                Some((target, step)) if target == register => {
                    self.added_to(register).map(|sum| sum.wrapping_add(step))
                }
                _ => None,
            };
            self.0.insert(register, total);
        }
    }
}

fn accesses(instruction: &Instruction, info: &InstructionInfo) -> Vec<UsedMemory> {
    let mut accesses = info.used_memory().to_vec();
    // Prefetches and cache flushes count as no access to the decoder, but the cache sees them.
    let is_hint = accesses.is_empty()
        && instruction.op_kinds().any(|kind| kind == OpKind::Memory)
        && !instruction.is_ip_rel_memory_operand()
        && !matches!(instruction.mnemonic(), Mnemonic::Lea | Mnemonic::Nop);
    if is_hint {
        accesses.push(UsedMemory::new(
            instruction.memory_segment(),
            instruction.memory_base(),
            instruction.memory_index(),
            instruction.memory_index_scale(),
            instruction.memory_displacement64(),
            instruction.memory_size(),
            OpAccess::Read,
        ));
    }
    accesses
}

/// At least as many bits as the access has elements. Compilers leave anything in the higher ones.
fn mask_bits(instruction: &Instruction) -> u32 {
    let memory = instruction.memory_size();
    let registers = (0..instruction.op_count()).map(|op| instruction.op_register(op).size());
    let widest = registers.fold(memory.size(), usize::max);
    (widest / memory.element_size().max(1)).clamp(1, 64) as u32
}

/// The register that `instruction` moves by a constant, and by how much.
fn constant_change(instruction: &Instruction) -> Option<(Register, u64)> {
    let target = instruction.op0_register();
    let immediate = || instruction.try_immediate(1).ok();
    match instruction.mnemonic() {
        Mnemonic::Add if target.is_gpr64() => Some((target, immediate()?)),
        Mnemonic::Sub if target.is_gpr64() => Some((target, immediate()?.wrapping_neg())),
        Mnemonic::Push | Mnemonic::Pop | Mnemonic::Call if target != Register::RSP => {
            let step = i64::from(instruction.stack_pointer_increment());
            Some((Register::RSP, step as u64))
        }
        _ => None,
    }
}
