//! Which registers and memory an instruction reads and writes, by the table and by iced.

use std::collections::BTreeMap;

use asmjit_table::x86::{Access, Field, Kind, Trait};
use iced_x86::{Instruction, InstructionInfo, OpAccess, OpKind, Register};

use super::sample::{BASE, INDEX, MASK, Sample};

/// For each whole register, and for memory as `Register::None`.
#[derive(Debug, Default, PartialEq)]
pub struct Uses(pub BTreeMap<Register, Use>);

/// A register that keeps any of its old value counts as read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Read,
    Write,
    Both,
}

impl Uses {
    fn add(&mut self, register: Register, new: Use) {
        // Every address reads a segment register, which the table leaves unsaid.
        if !(register.is_segment_register() && new == Use::Read) {
            let known = self.0.entry(register.full_register()).or_insert(new);
            *known = if *known == new { new } else { Use::Both };
        }
    }

    fn add_ours(&mut self, register: Register, access: Access) {
        match access {
            Access::None => {}
            Access::Read | Access::ReadAbove(_) => self.add(register, Use::Read),
            Access::Write => self.add(register, Use::Write),
            Access::MaybeWrite if register == Register::None => self.add(register, Use::Write),
            _ => self.add(register, Use::Both),
        }
    }

    fn add_theirs(&mut self, register: Register, access: OpAccess) {
        match access {
            OpAccess::None | OpAccess::NoMemAccess => {}
            OpAccess::Read | OpAccess::CondRead => self.add(register, Use::Read),
            OpAccess::Write => self.add(register, Use::Write),
            OpAccess::CondWrite if register == Register::None => self.add(register, Use::Write),
            _ => self.add(register, Use::Both),
        }
    }

    pub fn ours(sample: &Sample) -> Self {
        let form = sample.form;
        let mut uses = Self::default();
        for hidden in &form.hidden {
            uses.add_ours(register(hidden.kind, hidden.id), hidden.access);
        }
        for operand in &form.operands {
            let kind = sample.kind(operand);
            if kind.is_register() {
                uses.add_ours(register(kind, sample.id(operand)), operand.access);
            } else if kind.is_memory() {
                uses.add_ours(Register::None, operand.access);
                if operand.field != Field::Moffs {
                    uses.add(
                        register(Kind::R64, operand.fixed.unwrap_or(BASE)),
                        Use::Read,
                    );
                }
                if let Field::Vsib(index) = operand.field {
                    uses.add(register(index, INDEX), Use::Read);
                }
            }
        }
        if sample.masked {
            let has = |fact| form.traits.contains(&fact);
            let mask = if has(Trait::ConsumesMask) {
                Use::Both
            } else {
                Use::Read
            };
            uses.add(register(Kind::Mask, MASK), mask);
            let (first, kind) = (&form.operands[0], sample.kind(&form.operands[0]));
            if kind.is_register() && !has(Trait::MaskSelects) {
                uses.add(register(kind, sample.id(first)), Use::Read);
            }
        }
        uses
    }

    /// Memory counts only if `sample` has an operand for it.
    pub fn theirs(sample: &Sample, instruction: &Instruction, info: &InstructionInfo) -> Self {
        let mut uses = Self::default();
        for used in info.used_registers() {
            uses.add_theirs(used.register(), used.access());
        }
        if sample
            .form
            .operands
            .iter()
            .any(|o| sample.kind(o).is_memory())
        {
            for (index, kind) in (0..).zip(instruction.op_kinds()) {
                if kind >= OpKind::MemorySegSI {
                    uses.add_theirs(Register::None, info.op_access(index));
                }
            }
        }
        uses
    }
}

/// A general-purpose register of which iced reads more bytes than the form names.
pub fn too_narrow(sample: &Sample, info: &InstructionInfo) -> Option<Register> {
    let form = sample.form;
    let hidden = form.hidden.iter().map(|hidden| (hidden.kind, hidden.id));
    let fixed = (form.operands.iter()).filter_map(|o| Some((sample.kind(o), o.fixed?)));
    let mut named = hidden.chain(fixed).filter(|&(kind, _)| kind <= Kind::R64);
    named.find_map(|(kind, id)| {
        let mut reads = info
            .used_registers()
            .iter()
            .filter(|used| used.access() != OpAccess::Write);
        let wider = reads.find(|used| {
            used.access() != OpAccess::CondWrite
                && used.register().full_register() == register(Kind::R64, id)
                && used.register().size() > kind.bytes().into()
        });
        Some(wider?.register())
    })
}

/// A register of the same whole register as the one meant.
fn register(kind: Kind, id: u8) -> Register {
    let first = match kind {
        Kind::R8 | Kind::R16 | Kind::R32 | Kind::R64 => Register::RAX,
        Kind::Xmm | Kind::Ymm | Kind::Zmm => Register::ZMM0,
        Kind::Mm => Register::MM0,
        Kind::Mask => Register::K0,
        Kind::St => Register::ST0,
        Kind::Segment => Register::ES,
        Kind::Control => Register::CR0,
        Kind::Debug => Register::DR0,
        Kind::Tile => Register::TMM0,
        Kind::Bound => Register::BND0,
        _ => panic!("{kind:?} is no register"),
    };
    first + u32::from(id)
}
