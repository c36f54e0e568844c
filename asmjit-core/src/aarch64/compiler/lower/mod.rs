//! AArch64's choice of instructions for addresses, conditions, jump tables and calls.

mod address;
mod condition;
mod target;

use super::access;
use super::alias::Compiler;
use super::encoders::{self, Encoder};
use super::integer::is_movable;
use super::own::*;
use crate::aarch64::arch::AArch64;
use crate::aarch64::assembler::fault_error;
use crate::aarch64::instruction::{Address, Operand, Overload, Reg, RegClass, Shift};
use crate::aarch64::table::rules::immediate::Immediate;
use crate::compiler::arch::{Conversion, Direction, Lower};
use crate::compiler::bank::GENERAL;
use crate::compiler::op::Extra;
use crate::compiler::request::{Callee, Condition, Subject, Value};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{AddressFault, VarRef};
use crate::regalloc::{PhysReg, Var};
use crate::view::View;
use crate::{Error, Label};

impl Lower for AArch64 {
    const JUMP: Overload = B_LABEL;
    const TIES_SOURCE: bool = true;
    const HAS_ADDRESS_MODES: bool = true;

    fn halt(c: &mut Compiler, site: Site) -> Result<(), Error> {
        c.lower(UDF_IMM, &[Operand::Imm(Imm::new(0))], site)
    }

    #[inline]
    fn legalize(
        c: &mut Compiler,
        overload: Option<Overload>,
        address: &Address,
        site: Site,
    ) -> Result<Option<Address>, Error> {
        match overload {
            Some(overload) if address::is_out_of_sight(address) => {
                c.fit_address(overload, address, site)
            }
            _ => Ok(None),
        }
    }

    #[inline]
    fn takes_field(overload: Overload, address: &Address) -> bool {
        overload.takes_address(address)
    }

    #[inline]
    fn try_access(
        c: &mut Compiler,
        direction: Direction,
        var: VarRef,
        address: &Address,
        site: Site,
    ) -> Result<bool, Error> {
        c.access_memory(access::access(direction, var.view), var, address, site)?;
        Ok(true)
    }

    #[inline]
    fn zero_register(view: View) -> Option<Reg> {
        let class = match view {
            View::R32 => RegClass::Wzr,
            View::R64 => RegClass::Xzr,
            _ => return None,
        };
        Some(Reg { class, id: 31 })
    }

    #[inline]
    fn moves_constant(mov: Overload, bits: i64) -> bool {
        match mov {
            MOV_W_IMM => is_movable(bits.cast_unsigned(), 32),
            MOV_X_IMM => is_movable(bits.cast_unsigned(), 64),
            _ => bits == 0,
        }
    }

    fn is_float_immediate(view: View, bits: u64) -> bool {
        let rule = Immediate::Float { vector: false };
        bits == 0
            || rule
                .bits(super::integer::as_double(view, bits).into(), 0)
                .is_some()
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
        c.branch_on_subject_in_place(condition, when, label, site)
    }

    fn keep_bits(
        c: &mut Compiler,
        var: VarRef,
        mask: Value<Self>,
        site: Site,
    ) -> Result<(), Error> {
        c.mask_bits(var, var, mask, site)
    }

    fn opposite(branch: Overload, _: bool) -> Option<Overload> {
        condition::opposite(branch)
    }

    fn subtract(c: &mut Compiler, var: VarRef, amount: Imm, site: Site) -> Result<(), Error> {
        c.subtract(var, amount, site)
    }

    fn greatest_result(overload: Overload, extras: &[Extra]) -> Option<u64> {
        match (overload, extras) {
            (LDRB_W_MEM | UXTB_W_W, _) => Some(u8::MAX.into()),
            (LDRH_W_MEM | UXTH_W_W, _) => Some(u16::MAX.into()),
            (AND_W_W_IMM | AND_X_X_IMM, &[Extra::Imm { bits, .. }]) => bits.try_into().ok(),
            _ => None,
        }
    }

    fn add_table_target(
        c: &mut Compiler,
        table: u32,
        base: Option<VarRef>,
        index: VarRef,
        site: Site,
    ) -> Result<Overload, Error> {
        c.add_table_target(table, base, index, site).map(|()| BR_X)
    }

    #[inline]
    fn add_callee(c: &mut Compiler, callee: Callee, scratch: PhysReg, site: Site) -> Overload {
        c.add_callee(callee, scratch, site)
    }

    fn tail_jump(call: Overload) -> Overload {
        if call == BL_LABEL { B_LABEL } else { BR_X }
    }

    fn load_address(
        c: &mut Compiler,
        pointer: VarRef,
        address: &Address,
        site: Site,
    ) -> Result<(), Error> {
        c.lower(
            ADR_X_MEM,
            &[Operand::Var(pointer), Operand::Mem(address)],
            site,
        )
    }

    fn conversion(conversion: Conversion) -> Overload {
        match conversion {
            Conversion::ZeroExtend(View::R8) => UXTB_W_W,
            Conversion::ZeroExtend(View::R16) => UXTH_W_W,
            Conversion::ZeroExtend(View::R32) => MOV_W_W,
            Conversion::ZeroExtend(_) => MOV_B16_B16,
            Conversion::SignExtend(View::R8) => SXTB_W_W,
            Conversion::SignExtend(View::R32) => SXTW_X_W,
            Conversion::SignExtend(_) => SXTH_W_W,
            Conversion::Promote => FCVT_D_S,
            Conversion::FloatBits(View::F32) => FMOV_W_S,
            Conversion::FloatBits(_) => FMOV_X_D,
        }
    }

    fn join_halves(
        c: &mut Compiler,
        low: VarRef,
        high: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        let extend = Conversion::ZeroExtend(View::R32);
        let whole = c.converted(extend, View::R64, low, site)?;
        let high = c.converted(extend, View::R64, high, site)?;
        let [target, high] = [whole, high].map(Operand::Var);
        let shift = Operand::Imm(Shift::Lsl.packed(Imm::new(32)));
        c.lower(ORR_X_X_SHIFTED, &[target, target, high, shift], site)?;
        Ok(whole)
    }

    fn shift_down(c: &mut Compiler, var: VarRef, site: Site) -> Result<(), Error> {
        let var = Operand::Var(var);
        c.lower(LSR_X_X_IMM, &[var, var, Operand::Imm(Imm::new(32))], site)
    }

    #[inline]
    fn stores_directly(_: &Var, bits: i64) -> bool {
        bits == 0
    }

    #[inline]
    fn move_shortcut(var: &Var) -> Option<Encoder> {
        Some(Encoder(match (var.bank, var.size) {
            (GENERAL, 4) => encoders::simple::<encoders::MovW>,
            (GENERAL, _) => encoders::simple::<encoders::MovX>,
            _ => encoders::simple::<encoders::MovVector>,
        }))
    }

    #[inline]
    fn constant_shortcut(bits: i64) -> Option<Encoder> {
        (u32::try_from(bits).is_ok()).then_some(Encoder(encoders::small_constant))
    }
}
