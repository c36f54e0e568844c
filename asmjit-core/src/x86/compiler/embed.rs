//! x86's part of `raw`: its registers in the allocator's terms, and what its instructions change.

use super::registers::{ALL_GENERAL, ALL_MASKS, ALL_MMX, CX, MMX, number, vectors};
use super::usage::mark;
use crate::Error;
use crate::abi::Convention;
use crate::compiler::arch::{Embed, Footprint, Physical};
use crate::compiler::bank::{GENERAL, MASK, VECTOR};
use crate::compiler::usage::Usage;
use crate::regalloc::{PhysReg, RegSet};
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::assembler::check_register;
use crate::x86::instruction::{Instruction, Modifiers, Operand, Reg, RegClass, Register};
use crate::x86::table::OVERLOAD_COUNT;
use crate::x86::{Assembler, Feature, Target};

/// What an overload changes.
struct Writes {
    /// A bit for each operand's position.
    operands: u8,
    /// A bit for each general-purpose and each vector register that no operand stands for.
    general: u16,
    vectors: u32,
    masks: bool,
    mmx: bool,
    /// Execution goes to its label, or comes back from a call.
    jumps: bool,
    calls: bool,
}

static WRITES: &[Writes] = &include!(concat!(env!("OUT_DIR"), "/writes.rs"));
static WRITES_OF: [u8; OVERLOAD_COUNT] = *include_bytes!(concat!(env!("OUT_DIR"), "/writes_of"));

impl Embed for X86 {
    fn allocatable(target: Target) -> RegSet {
        use Feature::{Avx512Bw, Avx512Dq, Avx512Vl};
        let has_32 = [Avx512Vl, Avx512Bw, Avx512Dq]
            .into_iter()
            .all(|f| target.has(f));
        let (general, count) = match target.is_64_bit() {
            true => (ALL_GENERAL, 16 << u8::from(has_32)),
            false => (RegSet(0xFF), 8),
        };
        general | ALL_MASKS | ALL_MMX | vectors(count)
    }

    fn physical(target: Target, reg: Reg) -> Result<Physical, Error> {
        check_register(reg, target.is_64_bit())?;
        let of = |bank| RegSet::of(number(bank, reg.id));
        let (overlaps, view) = match reg.class {
            RegClass::R8 => (of(GENERAL), Some(View::R8)),
            RegClass::R16 => (of(GENERAL), Some(View::R16)),
            RegClass::R32 => (of(GENERAL), Some(View::R32)),
            RegClass::R64 => (of(GENERAL), Some(View::R64)),
            RegClass::Xmm => (of(VECTOR), Some(View::V128)),
            RegClass::Ymm => (of(VECTOR), Some(View::V256)),
            RegClass::Zmm => (of(VECTOR), Some(View::V512)),
            RegClass::Mm => (of(MMX), Some(View::Aux64)),
            RegClass::Mask => (of(MASK), Some(View::Mask)),
            RegClass::R8High => (RegSet::of(number(GENERAL, reg.id % 4)), None),
            RegClass::St => (ALL_MMX, None),
            _ => (RegSet::EMPTY, None),
        };
        // Only EVEX moves a variable to the upper 16 registers.
        let marks = mark::VEX.only_if(reg.id >= 16);
        Ok(Physical {
            overlaps,
            view,
            marks,
        })
    }

    fn narrowest_view(reg: PhysReg) -> View {
        let banks = [
            (ALL_GENERAL, View::R32),
            (ALL_MASKS, View::Mask),
            (ALL_MMX, View::Aux64),
        ];
        let bank = banks.into_iter().find(|bank| bank.0.has(reg));
        bank.map_or(View::F32, |bank| bank.1)
    }

    fn start_watching(asm: &mut Assembler) {
        asm.start_watching(see);
    }

    fn stop_watching(asm: &mut Assembler) -> Footprint {
        asm.stop_watching()
    }
}

fn see(footprint: &mut Footprint, target: Target, instruction: &Instruction<'_>) {
    let (usage, modifiers) = (instruction.overload.usage(), instruction.modifiers);
    let writes = &WRITES[usize::from(WRITES_OF[usize::from(instruction.overload.0)])];
    // The encoder reports a register that does not exist.
    let overlaps = |reg| X86::physical(target, reg).map_or(RegSet::EMPTY, |it| it.overlaps);
    footprint.marks |= usage.marks & (mark::VEX | mark::WIDE | mark::MMX);
    footprint.changed |= RegSet(writes.general.into())
        | RegSet(u64::from(writes.vectors) << number(VECTOR, 0).index())
        | ALL_MASKS.only_if(writes.masks)
        | ALL_MMX.only_if(writes.mmx)
        | RegSet::of(CX).only_if(modifiers.flags & (Modifiers::REP | Modifiers::REPNE) != 0);
    if let (Some(Register::Physical(mask)), true) = (modifiers.mask, usage.is(Usage::CONSUMES_MASK))
    {
        footprint.changed |= overlaps(mask);
    }
    for (at, operand) in instruction.operands.iter().enumerate() {
        match *operand {
            Operand::Reg(reg) if writes.operands >> at & 1 != 0 => {
                footprint.changed |= overlaps(reg)
            }
            Operand::Label(label) if writes.jumps => footprint.targets.push(label),
            _ => {}
        }
    }
    if writes.calls {
        let has_shadow_space = target.c_convention() == Convention::Win64;
        footprint.outgoing = Some(if has_shadow_space { 32 } else { 0 });
    }
}
