//! Puts the assigned registers and slots into one recorded instruction.

use super::Writer;
use crate::regalloc::Use;
use crate::x86::compiler::op::{Anchor, Extra, Memory, Op, part};
use crate::x86::compiler::record::MAX_OPERANDS;
use crate::x86::compiler::registers::{self, SP, physical};
use crate::x86::compiler::usage::Usage;
use crate::x86::instruction::{Address, Base, Imm, Modifiers, Operand, Overload, RegClass};
use crate::x86::instruction::{Register, Width};
use crate::{Error, Label};

impl Writer<'_> {
    /// Emits `op` as `overload`. `target` is the label of a jump.
    pub(super) fn instruction(
        &mut self,
        op: &Op,
        overload: Overload,
        uses: &[Use],
        extras: &[Extra],
        target: Option<Label>,
    ) -> Result<(), Error> {
        self.general(op, overload, uses, extras, target)?;
        self.comment(|body| body.names(uses));
        Ok(())
    }

    #[inline]
    fn general(
        &mut self,
        op: &Op,
        mut overload: Overload,
        uses: &[Use],
        extras: &[Extra],
        target: Option<Label>,
    ) -> Result<(), Error> {
        let usage = Usage::of(overload);
        let roles = usage.roles();
        let blank = target.map_or(Operand::Imm(Imm::new(0)), Operand::Label);
        let mut operands = [blank; MAX_OPERANDS];
        let mut modifiers = Modifiers::NONE;
        let mut memory = None;
        for extra in extras {
            match *extra {
                Extra::Imm { at, bits, range } => {
                    operands[usize::from(at)] = Operand::Imm(Imm { bits, range })
                }
                Extra::Label { at, index } => {
                    operands[usize::from(at)] = Operand::Label(self.label(index))
                }
                Extra::Memory(given) => memory = Some((given.at, self.address(&given, uses))),
                Extra::Modifiers { flags, rounding } => {
                    (modifiers.flags, modifiers.rounding) = (flags, rounding)
                }
            }
        }
        for used in uses {
            let at = usize::from(used.operand);
            if let Some(role) = roles.get(at) {
                operands[at] = registers::operand(role.class, used.reg);
                if used.reg == Use::IN_SLOT {
                    overload = role.twin(overload);
                    memory = Some((used.operand, self.slot(used.var)));
                }
            } else if used.operand == part::MASK {
                modifiers.mask = Some(Register::Physical(physical(RegClass::Mask, used.reg)));
            }
        }
        if let (1.., Operand::Reg(first)) = (op.mirrors, operands[0]) {
            for at in (1..roles.len()).filter(|at| op.mirrors >> at & 1 != 0) {
                let (class, id) = (roles[at].class, first.id);
                operands[at] = Operand::Reg(crate::x86::instruction::Reg { class, id });
            }
        }
        if let Some((at, address)) = &memory {
            operands[usize::from(*at)] = Operand::Mem(address);
        }
        self.encode(overload, &operands[..roles.len()], &modifiers)
    }

    /// The address that `memory` and the base and index among `uses` make.
    #[inline]
    pub(super) fn address(&self, memory: &Memory, uses: &[Use]) -> Address {
        let in_frame = |start: i64| {
            let offset = start + i64::from(memory.id);
            self.based(SP, memory.displacement.saturating_add(offset))
        };
        let from = |base| Address {
            base,
            ..self.based(SP, memory.displacement)
        };
        let mut address = match memory.anchor {
            Anchor::None => from(Base::None),
            Anchor::Label => from(Base::Label(self.label(memory.id))),
            Anchor::Constant => from(Base::Constant(self.label(memory.id))),
            Anchor::Area => in_frame(self.job.frame.areas),
            Anchor::Outgoing => in_frame(0),
        };
        address.scale = memory.scale;
        address.segment = memory.segment.checked_sub(1);
        for used in uses {
            let register = |class| Register::Physical(physical(class, used.reg));
            match used.operand {
                part::BASE => address.base = Base::Register(register(self.native)),
                part::INDEX => address.index = Some(register(self.native)),
                part::XMM_INDEX => address.index = Some(register(RegClass::Xmm)),
                part::YMM_INDEX => address.index = Some(register(RegClass::Ymm)),
                part::ZMM_INDEX => address.index = Some(register(RegClass::Zmm)),
                _ => {}
            }
        }
        address
    }

    #[inline]
    pub(super) fn based(&self, base: u8, displacement: i64) -> Address {
        Address {
            base: Base::Register(Register::Physical(physical(self.native, base))),
            index: None,
            scale: 1,
            displacement,
            is_absolute: false,
            segment: None,
            width: Width::Fixed,
            fault: None,
        }
    }

    /// What lies `offset` above the caller's stack pointer.
    #[inline]
    pub(super) fn above_entry(&self, offset: i64) -> Address {
        let (base, displacement) = self
            .job
            .frame
            .above_entry(offset, self.body.summary.rules.word);
        self.based(base, displacement)
    }

    #[inline]
    pub(super) fn slot(&self, var: u32) -> Address {
        let slot = self.rest.slots[var as usize];
        self.based(slot.base, slot.displacement.into())
    }
}
