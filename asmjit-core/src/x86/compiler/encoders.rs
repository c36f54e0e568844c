//! The short way to emit what was recorded.
//!
//! A simple instruction is recorded with its `Shortcut`, so that only its registers are left to fill
//! in. Nothing here reports an error: what is declined goes the general way.

use super::usage::{mark, own};
use crate::compiler::emit::Writer;
use crate::compiler::op::{Anchor, Extra, Op, Rest};
use crate::imm::ImmRange;
use crate::regalloc::{Location, Use};
use crate::x86::Assembler;
use crate::x86::arch::X86;
use crate::x86::assembler::{Fields, FrameAddress, Indexing, Rm};
use crate::x86::instruction::{Operand, Overload};
use crate::x86::table::{ABSENT, Class, Pattern, Shortcut, common_patterns};

/// The shortcut of an overload that has only one, in both modes.
pub(super) const fn only(overload: Overload) -> Shortcut {
    let [shortcut, ..] = overload.first_shortcuts(Shortcut::FOR_VARIABLES);
    assert!(shortcut.is(Shortcut::IN_64));
    shortcut
}

/// The immediate that a shortcut must take, if there is one; or nothing if none takes the operands.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn immediate_of(operands: &[Operand]) -> Option<Option<i64>> {
    // No loop: the optimiser would not unroll it early enough to fold it.
    if !(suits(operands.first()) && suits(operands.get(1)) && suits(operands.get(2))) {
        return None;
    }
    match operands.last() {
        Some(&Operand::Imm(imm)) => (imm.range == ImmRange::Signed).then_some(Some(imm.bits)),
        _ => Some(None),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn suits(operand: Option<&Operand>) -> bool {
    let Some(Operand::Mem(address)) = operand else {
        return true;
    };
    // An `Address` has a scale that x86 can encode, or else 0.
    address.segment.is_none()
        && matches!(address.scale, 1..=8)
        && i32::try_from(address.displacement).is_ok()
}

/// Emits `op`, and takes what is its own from `rest`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn simple(
    asm: &mut Assembler,
    shortcut: &Shortcut,
    op: &Op<X86>,
    rest: &mut Rest<'_>,
) -> bool {
    macro_rules! by_class {
        ($($class:ident = ($($part:expr),*),)*) => {
            match shortcut.class {
                $(Class::$class => {
                    in_pattern(const { Pattern::of($($part),*) }, asm, shortcut, op, rest).is_some()
                })*
                Class::Other => in_any_pattern(asm, shortcut, op, rest),
            }
        };
    }
    // The commonest is spared the indirect jump, which is hard to predict.
    const UPDATE: Pattern = Pattern::of(1, 0, ABSENT, 0);
    match shortcut.pattern.is(UPDATE) {
        true => in_pattern(UPDATE, asm, shortcut, op, rest).is_some(),
        false => common_patterns!(by_class),
    }
}

#[inline(never)]
fn in_any_pattern(
    asm: &mut Assembler,
    shortcut: &Shortcut,
    op: &Op<X86>,
    rest: &mut Rest<'_>,
) -> bool {
    in_pattern(shortcut.pattern, asm, shortcut, op, rest).is_some()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_pattern(
    pattern: Pattern,
    asm: &mut Assembler,
    shortcut: &Shortcut,
    op: &Op<X86>,
    rest: &mut Rest<'_>,
) -> Option<()> {
    // One comparison, which spares one for each use.
    let [in_reg, in_rm, _] = pattern.places();
    if in_reg != ABSENT && in_reg != in_rm && rest.uses.len() < 2 {
        return None;
    }
    let mut found = Found {
        rest: *rest,
        uses: [&Use::IN_FIRST_REGISTER; 3],
        address: None,
    };
    let immediate = match pattern.has(Pattern::IMMEDIATE) {
        true => match *found.rest.extras.split_off_first()? {
            Extra::Imm { bits, .. } => bits,
            _ => return None,
        },
        false => 0,
    };
    // Operands were recorded from the last to the first.
    found.add(2, pattern, op)?;
    found.add(1, pattern, op)?;
    found.add(0, pattern, op)?;

    let [reg, rm, vvvv] = found.uses;
    let (core, fields) = (
        shortcut.core,
        Fields {
            reg: reg.location.number(),
            rm: found.address.unwrap_or(Rm::Register(rm.location.number())),
            vvvv: vvvv.location.number(),
            immediate,
        },
    );
    // Slots and the upper vector registers have such a bit, and so has an operand that is left out.
    let odd_bits = if pattern.has(Pattern::EXTENDED) {
        0x10
    } else {
        0xF0
    };
    if (fields.reg | rm.location.number() | fields.vvvv) & odd_bits == 0 {
        let is_idle = pattern.has(Pattern::COPY) && reg.location == rm.location;
        let is_for_ax = pattern.has(Pattern::IMMEDIATE)
            && !pattern.has(Pattern::MEMORY)
            && rm.location.number() == 0
            && shortcut.is(Shortcut::HAS_AX_FORM);
        let emitted = match is_for_ax {
            true => in_ax_form(asm, shortcut, immediate),
            false => !is_idle && asm.try_fields(shortcut, pattern, core, fields),
        };
        return emitted.then(|| found.take_from(rest, pattern));
    }
    if pattern.has(Pattern::MEMORY | Pattern::NO_MODRM) {
        return None;
    }
    // Only as an argument can a closure have an attribute.
    let mut fold = std::convert::identity(
        #[inline(always)]
        |in_slot: &Use, reg: u8, core, way| {
            let folds = (reg | fields.vvvv) & odd_bits == 0 && shortcut.is(way);
            let slot = rest.slots.get(in_slot.var.index()).filter(|_| folds)?;
            let rm = Rm::Frame(FrameAddress(slot.encoded));
            let fields = Fields { reg, rm, ..fields };
            (asm.try_fields(shortcut, pattern, core, fields))
                .then(|| found.take_from(rest, pattern))
        },
    );
    if rm.location == Location::SLOT {
        fold(rm, fields.reg, core, Shortcut::FOLDS)
    } else if in_reg != ABSENT && reg.location == Location::SLOT {
        let (other, core) = (rm.location.number(), shortcut.other_core());
        fold(reg, other, core, Shortcut::FOLDS_EXCHANGED)
    } else {
        None
    }
}

#[inline(never)]
fn in_ax_form(asm: &mut Assembler, shortcut: &Shortcut, immediate: i64) -> bool {
    let flags = Pattern::IMMEDIATE | Pattern::NO_MODRM | Pattern::EXTENDED;
    let fields = Fields {
        reg: 0,
        rm: Rm::Register(0),
        vvvv: 0,
        immediate,
    };
    let pattern = Pattern::of(ABSENT, 0, ABSENT, flags);
    asm.try_fields(shortcut, pattern, shortcut.other_core(), fields)
}

/// The operands of a simple instruction.
struct Found<'a> {
    rest: Rest<'a>,
    /// Those of `reg`, `rm` and `vvvv`.
    uses: [&'a Use; 3],
    address: Option<Rm>,
}

impl<'a> Found<'a> {
    #[inline(always)]
    fn take_from(&self, rest: &mut Rest<'a>, pattern: Pattern) {
        rest.uses = self.rest.uses;
        if pattern.has(Pattern::IMMEDIATE | Pattern::MEMORY) {
            rest.extras = self.rest.extras;
        }
    }

    /// Takes the operand at `place`, unless that is an immediate or there is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, place: u8, pattern: Pattern, op: &Op<X86>) -> Option<()> {
        let [reg, rm, vvvv] = pattern.places();
        if place == rm && pattern.has(Pattern::MEMORY) {
            let Extra::Memory(memory) = *self.rest.extras.split_off_first()? else {
                return None;
            };
            let base = self.rest.uses.split_off_first()?.location.number();
            let (mut index, mut indexing) = (0, Indexing::NONE);
            if op.is_indexed {
                index = self.rest.uses.split_off_first()?.location.number();
                indexing = Indexing::new(index, memory.scale);
            }
            self.address = Some(Rm::Memory {
                base,
                index,
                indexing,
                displacement: memory.displacement as i32,
            });
        } else if place == reg || place == rm || place == vvvv {
            let used = self.rest.uses.split_off_first()?;
            let [in_reg, in_rm, in_vvvv] = self.uses;
            self.uses = [
                if place == reg { used } else { in_reg },
                if place == rm { used } else { in_rm },
                if place == vvvv { used } else { in_vvvv },
            ];
        }
        Some(())
    }
}

/// A call of a label, or through an entry of the pool, in a function that leaves the vector and MMX
/// units clean.
#[inline]
pub(super) fn call(w: &mut Writer<'_, X86>, overload: Overload, callee: &Extra) -> bool {
    !w.body.summary.uses(mark::WIDE | mark::MMX)
        && match (overload, *callee) {
            (own::CALL_LABEL, Extra::Label { index, .. }) => w.asm.try_call(&[0xE8], index),
            (own::CALL_M64, Extra::Memory(memory)) if memory.anchor == Anchor::Constant => {
                w.asm.try_call(&[0xFF, 0x15], memory.id)
            }
            _ => false,
        }
}
