//! Moves, loads, stores and constants of whole variables. None of them changes the flags.

use crate::Error;
use crate::aarch64::Assembler;
use crate::aarch64::arch::AArch64;
use crate::aarch64::compiler::access::access;
use crate::aarch64::compiler::encoders::{MovW, MovX};
use crate::aarch64::compiler::integer::as_double;
use crate::aarch64::compiler::own::*;
use crate::aarch64::compiler::registers::{operand, physical};
use crate::aarch64::instruction::{Address, Base, Operand, Register};
use crate::builder::backend::Numbered;
use crate::compiler::arch::{Direction, Lower, Transfer};
use crate::compiler::bank::GENERAL;
use crate::compiler::body::Hook;
use crate::compiler::emit::Writer;
use crate::compiler::op::{Extra, Slot};
use crate::imm::Imm;
use crate::regalloc::{Action, PhysReg};
use crate::view::View;

/// The view of a variable's slot.
fn whole(view: View) -> View {
    match view {
        View::R8 | View::R16 => View::R32,
        _ => view,
    }
}

impl Transfer for AArch64 {
    /// A copy of a whole vector is the one that cores make without executing it.
    fn copy(w: &mut Writer<'_, Self>, view: View, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        let (overload, view) = match whole(view) {
            View::R32 => (MOV_W_W, View::R32),
            View::R64 => (MOV_X_X, View::R64),
            _ => (MOV_B16_B16, View::V128),
        };
        w.put(overload, &[operand(view, to), operand(view, from)])
    }

    fn swap(w: &mut Writer<'_, Self>, view: View, a: PhysReg, b: PhysReg) -> Result<(), Error> {
        let (mix, view) = match view.bank() {
            GENERAL => (EOR_X_X_X, View::R64),
            _ => (EOR_B16_B16_B16, View::V128),
        };
        let [a, b] = [a, b].map(|reg| operand(view, reg));
        [a, b, a]
            .into_iter()
            .try_for_each(|to| w.put(mix, &[to, a, b]))
    }

    fn load(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        Self::load_exactly(w, whole(view), to, from)
    }

    fn store(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        Self::store_exactly(w, whole(view), to, from)
    }

    fn load_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        w.put_at(
            access(Direction::Load, view),
            &[operand(view, to), Operand::Mem(from)],
        )
    }

    fn store_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        w.put_at(
            access(Direction::Store, view),
            &[operand(view, from), Operand::Mem(to)],
        )
    }

    fn materialize(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        value: &Extra,
    ) -> Result<(), Error> {
        match (*value, view.bank()) {
            (Extra::Imm { bits, .. }, GENERAL) => w.set_integer(view, to, bits),
            (Extra::Memory(memory), GENERAL) => w.load_address(to, &w.address(&memory, &[])),
            (Extra::Memory(memory), _) => Self::load(w, view, to, &w.address(&memory, &[])),
            (Extra::Imm { bits, .. }, _) if bits != 0 => {
                let fmov = [FMOV_D_FLOAT, FMOV_S_FLOAT][usize::from(view == View::F32)];
                let float = Imm::new(as_double(view, bits.cast_unsigned()).cast_signed());
                w.put(fmov, &[operand(view, to), Operand::Imm(float)])
            }
            _ => w.put(
                MOVI_D2_IMM,
                &[operand(View::V128, to), Operand::Imm(Imm::new(0))],
            ),
        }
    }

    fn store_integer(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        bits: i64,
    ) -> Result<(), Error> {
        debug_assert_eq!(bits, 0);
        let zero = Self::zero_register(whole(view)).expect("an integer has one");
        w.put_at(
            access(Direction::Store, whole(view)),
            &[Operand::Reg(zero), Operand::Mem(to)],
        )
    }

    fn run_hook(
        w: &mut Writer<'_, Self>,
        hook: &Hook<Self>,
        view: View,
        reg: PhysReg,
    ) -> Result<(), Error> {
        hook(w.asm, physical(view, reg));
        Ok(())
    }

    /// The short way to move an integer, or to spill or reload a variable whose slot is in reach.
    #[inline]
    fn try_edit(asm: &mut Assembler, action: &Action, view: View, slot: &Slot) -> bool {
        match (*action, view) {
            (Action::Store(reg), View::R32) => transfer::<{ STR_W_MEM.0 }>(asm, view, reg, slot),
            (Action::Store(reg), View::R64) => transfer::<{ STR_X_MEM.0 }>(asm, view, reg, slot),
            (Action::Store(reg), View::V128) => transfer::<{ STR_Q_MEM.0 }>(asm, view, reg, slot),
            (Action::Load(reg), View::R32) => transfer::<{ LDR_W_MEM.0 }>(asm, view, reg, slot),
            (Action::Load(reg), View::R64) => transfer::<{ LDR_X_MEM.0 }>(asm, view, reg, slot),
            (Action::Load(reg), View::V128) => transfer::<{ LDR_Q_MEM.0 }>(asm, view, reg, slot),
            (Action::Move { to, from }, View::R32) => {
                asm.try_known::<MovW>(&[operand(view, to), operand(view, from)], None)
            }
            (Action::Move { to, from }, View::R64) => {
                asm.try_known::<MovX>(&[operand(view, to), operand(view, from)], None)
            }
            _ => false,
        }
    }
}

#[inline(always)]
fn transfer<const OVERLOAD: u16>(
    asm: &mut Assembler,
    view: View,
    reg: PhysReg,
    slot: &Slot,
) -> bool {
    let base = Base::Register(Register::Physical(physical(View::R64, slot.base)));
    let address = Address {
        displacement: slot.displacement.into(),
        ..Address::at(base)
    };
    asm.try_known::<Numbered<OVERLOAD>>(&[operand(view, reg), Operand::Mem(&address)], None)
}
