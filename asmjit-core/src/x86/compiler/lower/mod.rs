//! x86's choice of instructions for addresses, conditions, jump tables and calls.

mod address;
mod call;
mod condition;
mod jump_table;
mod narrow;

use super::alias::Compiler;
use super::encoders;
use super::usage::own;
use crate::compiler::arch::{Conversion, Direction, Lower};
use crate::compiler::bank::GENERAL;
use crate::compiler::op::Extra;
use crate::compiler::request::{Callee, Condition, Subject, Value};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{AddressFault, VarRef};
use crate::regalloc::{PhysReg, Var};
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::assembler::fault_error;
use crate::x86::instruction::{Address, Operand, Overload};
use crate::x86::table::Shortcut;
use crate::{Error, Label};

impl Lower for X86 {
    const JUMP: Overload = own::JMP_LABEL;
    const TIES_SOURCE: bool = false;
    const HAS_ADDRESS_MODES: bool = false;

    fn halt(c: &mut Compiler, site: Site) -> Result<(), Error> {
        c.lower(own::UD2, &[], site)
    }

    fn narrow(c: &Compiler, overload: Overload, operands: &[Operand]) -> Result<Overload, Error> {
        c.narrow(overload, operands)
    }

    #[inline]
    fn legalize(
        c: &mut Compiler,
        overload: Option<Overload>,
        address: &Address,
        site: Site,
    ) -> Result<Option<Address>, Error> {
        if address.scale == 0 {
            let scaled = c.multiply_index(address, site)?;
            let legal = Self::legalize(c, overload, &scaled, site)?;
            return Ok(legal.or(Some(scaled)));
        }
        // `movabs` is the one instruction that holds a whole address, and must.
        let rebases = c.needs_rebase(address) && overload.is_none_or(|o| o.mnemonic() != "movabs");
        rebases.then(|| c.rebase(address, site)).transpose()
    }

    #[inline]
    fn try_access(
        _: &mut Compiler,
        _: Direction,
        _: VarRef,
        _: &Address,
        _: Site,
    ) -> Result<bool, Error> {
        Ok(false)
    }

    #[inline]
    fn zero_register(_: View) -> Option<Self::Reg> {
        None
    }

    #[inline]
    fn moves_constant(_: Overload, _: i64) -> bool {
        true
    }

    #[inline]
    fn is_float_immediate(_: View, bits: u64) -> bool {
        bits == 0
    }

    fn address_error(fault: AddressFault) -> Error {
        fault_error(fault)
    }

    #[inline]
    fn branch(
        c: &mut Compiler,
        condition: Condition<'_, Self>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        match condition.left.view.bank() {
            GENERAL => c.branch_on_integers(condition, when, label, site),
            _ => c.branch_on_floats(condition, when, label, site),
        }
    }

    fn branch_in_place(
        c: &mut Compiler,
        condition: Condition<'_, Self, Subject<'_, Self>>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        let (family, right) = match condition.left.mask {
            Some(mask) => (own::TEST_R32_R32, mask),
            None => (own::CMP_R32_R32, condition.right),
        };
        let view = View::of(condition.ty);
        c.combine(family, view, condition.left.operand, right, site)?;
        c.jump(condition::jump_after(&condition, when), label, site)
    }

    fn keep_bits(
        c: &mut Compiler,
        var: VarRef,
        mask: Value<Self>,
        site: Site,
    ) -> Result<(), Error> {
        c.combine(own::AND_R32_IMM, var.view, Operand::Var(var), mask, site)
    }

    /// A modifier may keep the jump short.
    fn opposite(branch: Overload, has_extras: bool) -> Option<Overload> {
        condition::opposite(branch).filter(|_| !has_extras)
    }

    fn subtract(c: &mut Compiler, var: VarRef, amount: Imm, site: Site) -> Result<(), Error> {
        c.subtract(var, amount, site)
    }

    fn greatest_result(overload: Overload, extras: &[Extra]) -> Option<u64> {
        jump_table::greatest_result(overload, extras)
    }

    fn add_table_target(
        c: &mut Compiler,
        table: u32,
        base: Option<VarRef>,
        index: VarRef,
        site: Site,
    ) -> Result<Overload, Error> {
        c.add_table_target(table, base, index, site)
    }

    #[inline]
    fn add_callee(c: &mut Compiler, callee: Callee, scratch: PhysReg, site: Site) -> Overload {
        c.add_callee(callee, scratch, site)
    }

    fn tail_jump(call: Overload) -> Overload {
        match call {
            own::CALL_LABEL => own::JMP_LABEL,
            own::CALL_IMM => own::JMP_IMM,
            own::CALL_R32 => own::JMP_R32,
            own::CALL_R64 => own::JMP_R64,
            own::CALL_M32 => own::JMP_M32,
            _ => own::JMP_M64,
        }
    }

    fn load_address(
        c: &mut Compiler,
        pointer: VarRef,
        address: &Address,
        site: Site,
    ) -> Result<(), Error> {
        let lea = [own::LEA_R32_MEM, own::LEA_R64_MEM][usize::from(c.is_64_bit)];
        c.lower(lea, &[Operand::Var(pointer), Operand::Mem(address)], site)
    }

    fn conversion(conversion: Conversion) -> Overload {
        match conversion {
            Conversion::ZeroExtend(View::R8) => own::MOVZX_R32_R8,
            Conversion::ZeroExtend(View::R16) => own::MOVZX_R32_R16,
            Conversion::ZeroExtend(View::R32) => own::MOV_R32_R32,
            Conversion::ZeroExtend(View::V256) => own::VMOVAPS_YMM_YMM,
            Conversion::ZeroExtend(_) => own::VMOVAPS_XMM_XMM,
            Conversion::SignExtend(View::R8) => own::MOVSX_R32_R8,
            Conversion::SignExtend(View::R32) => own::MOVSXD_R64_R32,
            Conversion::SignExtend(_) => own::MOVSX_R32_R16,
            Conversion::Promote => own::CVTSS2SD_XMM_XMM,
            Conversion::FloatBits(View::F32) => own::MOVD_R32_XMM,
            Conversion::FloatBits(_) => own::MOVQ_R64_XMM,
        }
    }

    fn join_halves(
        c: &mut Compiler,
        low: VarRef,
        high: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        c.join_halves(low, high, site)
    }

    fn shift_down(c: &mut Compiler, var: VarRef, site: Site) -> Result<(), Error> {
        c.shift_by_half(own::SHR_R64_IMM, var, site)
    }

    fn send_float(c: &mut Compiler, var: VarRef, site: Site) -> Result<(), Error> {
        c.stage_for_x87(var, site)
    }

    fn receive_float(
        c: &mut Compiler,
        view: View,
        target: Option<VarRef>,
        site: Site,
    ) -> Result<(), Error> {
        c.pop_x87(view, target, site)
    }

    #[inline]
    fn stores_directly(var: &Var, bits: i64) -> bool {
        var.size == 4 || i32::try_from(bits).is_ok()
    }

    #[inline(always)]
    fn shortcut(
        overload: Overload,
        operands: &[Operand],
        is_64_bit: bool,
    ) -> Option<Self::Shortcut> {
        let immediate = encoders::immediate_of(operands)?;
        let mode = if is_64_bit {
            Shortcut::IN_64
        } else {
            Shortcut::IN_32
        };
        overload.find_shortcut(mode | Shortcut::FOR_VARIABLES, |it| it.takes(immediate))
    }

    #[inline]
    fn move_shortcut(var: &Var) -> Option<Self::Shortcut> {
        match (var.bank, var.size) {
            (GENERAL, 4) => Some(const { &encoders::only(own::MOV_R32_R32) }),
            (GENERAL, _) => Some(const { &encoders::only(own::MOV_R64_R64) }),
            _ => None,
        }
    }

    /// A 32-bit move is the shortest, and clears the upper half.
    #[inline]
    fn constant_shortcut(bits: i64) -> Option<Self::Shortcut> {
        ((0..=0x7FFF_FFFF).contains(&bits)).then_some(const { &encoders::only(own::MOV_R32_IMM) })
    }
}
