//! The prolog and the epilog.
//!
//! The prolog probes, makes room for tail calls, saves registers, points `x29` at its own saved
//! value, and lowers the stack pointer to the rest of the frame. Windows can unwind only that order.

use super::registers::{ALL_GENERAL, FP, IP0, IP1, LR, SP, physical};
use crate::Error;
use crate::aarch64::arch::AArch64;
use crate::aarch64::instruction::{Operand, Overload, Reg, RegClass};
use crate::aarch64::table::Kind;
use crate::abi::Convention;
use crate::builder::backend::Numbered;
use crate::code::{FrameChange, Saved, SavedKind};
use crate::compiler::frame::{Frame, PAGE};
use crate::imm::Imm;
use crate::operand::{Address, Mode, Register};
use crate::regalloc::{PhysReg, RegSet};
use crate::view::View;

type Writer<'a> = crate::compiler::emit::Writer<'a, AArch64>;

/// A caller has touched the stack at most this far above its stack pointer. gcc and clang keep the
/// same rule.
const UNTOUCHED: u32 = 1024;

/// How far below its stack pointer a function can go without skipping a guard page.
const STRIDE: u32 = PAGE - UNTOUCHED;

/// The most that one instruction adds or subtracts.
const MOST_AT_ONCE: u32 = 0xFFF << 12;

const RET: Overload = Overload::named("ret", &[]);
const MOV: Overload = Overload::named("mov", &[Kind::X, Kind::X]);
const AND: Overload = Overload::named("and", &[Kind::Sp, Kind::X, Kind::Imm]);
const SUBS: Overload = Overload::named("subs", &[Kind::X, Kind::X, Kind::Imm]);
const B_HS: Overload = Overload::named("b_hs", &[Kind::Label]);
const TOUCH: Overload = Overload::named("ldr", &[Kind::Xzr, Kind::Mem]);
const LOADS: [[Overload; 2]; 3] = accesses("ldr", "ldp");
const STORES: [[Overload; 2]; 3] = accesses("str", "stp");

/// By `SavedKind`, for one register and for two.
const fn accesses(single: &str, pair: &str) -> [[Overload; 2]; 3] {
    const fn of(kind: Kind, single: &str, pair: &str) -> [Overload; 2] {
        [
            Overload::named(single, &[kind, Kind::Mem]),
            Overload::named(pair, &[kind, kind, Kind::Mem]),
        ]
    }
    [
        of(Kind::X, single, pair),
        of(Kind::D, single, pair),
        of(Kind::Q, single, pair),
    ]
}

pub(super) fn prolog(w: &mut Writer<'_>) -> Result<(), Error> {
    let (frame, summary) = (w.job.frame, &w.body.summary);
    let rest = frame.allocated + frame.realigned.unwrap_or(0);
    let depth = summary.growth + frame.pushed_depth + rest;
    if depth > STRIDE {
        probe(w, depth)?;
    }
    move_stack(w, summary.growth, FrameChange::Allocate)?;
    let saves = Saves::new(w);
    if !saves.are_indexed() {
        move_stack(w, frame.pushed_depth, FrameChange::Allocate)?;
    }
    for &saved in saves.all() {
        transfer(w, saved, FrameChange::Save)?;
    }
    if frame.frame_pointer {
        w.put(MOV, &[word(FP), word(SP)])?;
        w.step(FrameChange::PointFrame(0));
    }
    match frame.realigned {
        Some(alignment) => {
            w.add_integer(IP0, SP, -i64::from(frame.allocated))?;
            let mask = immediate(-i64::from(alignment));
            w.put(AND, &[word(SP), word(IP0), mask])?;
        }
        None if frame.frame_pointer => lower_stack(w, frame.allocated.into())?,
        None => move_stack(w, frame.allocated, FrameChange::Allocate)?,
    }
    // A function that calls has just saved `x30`, which counts as a touch.
    if summary.outgoing.is_some() && rest > UNTOUCHED && depth <= STRIDE {
        touch(w, &w.based(SP, 0))?;
    }
    Ok(())
}

pub(super) fn epilog(w: &mut Writer<'_>) -> Result<(), Error> {
    before_tail_call(w, w.body.summary.popped.into())?;
    ret(w)
}

/// Undoes the prolog, and leaves the stack pointer `shift` above where it was at the entry. It
/// changes no register but those that it restores.
pub(super) fn before_tail_call(w: &mut Writer<'_>, shift: i64) -> Result<(), Error> {
    let frame = w.job.frame;
    if !frame.frame_pointer {
        move_stack(w, frame.allocated, FrameChange::Deallocate)?;
    } else if frame.allocated > 0 || frame.realigned.is_some() {
        w.put(MOV, &[word(SP), word(FP)])?;
        w.step(FrameChange::Rewind);
    }
    let saves = Saves::new(w);
    for &saved in saves.all().iter().rev() {
        transfer(w, saved, FrameChange::Restore)?;
    }
    if !saves.are_indexed() {
        move_stack(w, frame.pushed_depth, FrameChange::Deallocate)?;
    }
    // The room for tail calls covers any shift downwards.
    let left = (frame.parameters + shift) as u32;
    move_stack(w, left, FrameChange::Deallocate)
}

pub(super) fn try_bare_return(w: &mut Writer<'_>) -> Result<bool, Error> {
    let summary = &w.body.summary;
    let is_bare = w.job.frame.is_empty() && summary.popped + summary.growth == 0;
    if is_bare {
        ret(w)?;
    }
    Ok(is_bare)
}

#[inline]
fn ret(w: &mut Writer<'_>) -> Result<(), Error> {
    match w.asm.try_known::<Numbered<{ RET.0 }>>(&[], None) {
        true => Ok(()),
        false => w.put(RET, &[]),
    }
}

/// Lowers the stack pointer, and tells no unwinder.
pub(super) fn lower_stack(w: &mut Writer<'_>, bytes: i64) -> Result<(), Error> {
    match bytes {
        0 => Ok(()),
        _ => w.add_integer(SP, SP, -bytes),
    }
}

/// Moves the stack pointer, which stays aligned, by instructions that are a step each.
fn move_stack(
    w: &mut Writer<'_>,
    mut bytes: u32,
    step: fn(u32) -> FrameChange,
) -> Result<(), Error> {
    while bytes > 0 {
        let now = match bytes {
            ..0x1000 => bytes,
            _ => bytes.min(MOST_AT_ONCE) & MOST_AT_ONCE,
        };
        let change = step(now);
        let sign = if change.is_in_prolog() { -1 } else { 1 };
        w.add_integer(SP, SP, sign * i64::from(now))?;
        w.step(change);
        bytes -= now;
    }
    Ok(())
}

/// Reads the stack from the top down to `depth` below the stack pointer. Windows grows a stack a page
/// at a time, and elsewhere a guard page must not be skipped.
fn probe(w: &mut Writer<'_>, depth: u32) -> Result<(), Error> {
    w.add_integer(IP0, SP, -i64::from(depth))?;
    w.set_integer(View::R64, IP1, ((depth - 1) / STRIDE * STRIDE).into())?;
    let again = w.new_label();
    w.bind(again);
    let page = Address {
        index: Some(Register::Physical(physical(View::R64, IP1))),
        ..w.based(IP0, 0)
    };
    touch(w, &page)?;
    w.put(SUBS, &[word(IP1), word(IP1), immediate(STRIDE.into())])?;
    w.put(B_HS, &[Operand::Label(again)])
}

fn touch(w: &mut Writer<'_>, address: &Address<AArch64>) -> Result<(), Error> {
    let (class, id) = (RegClass::Xzr, 31);
    w.put(
        TOUCH,
        &[Operand::Reg(Reg { class, id }), Operand::Mem(address)],
    )
}

/// Emits a `Save` or a `Restore`.
fn transfer(w: &mut Writer<'_>, saved: Saved, step: fn(Saved) -> FrameChange) -> Result<(), Error> {
    let change = step(saved);
    let (overloads, mode, offset) = match (change.is_in_prolog(), saved.offset) {
        (true, offset @ ..0) => (&STORES, Mode::PreIndexed, offset),
        (true, offset) => (&STORES, Mode::Offset, offset),
        (false, offset @ ..0) => (&LOADS, Mode::PostIndexed, -offset),
        (false, offset) => (&LOADS, Mode::Offset, offset),
    };
    let address = Address {
        mode,
        ..w.based(SP, offset.into())
    };
    let class = [RegClass::X, RegClass::D, RegClass::Q][saved.kind as usize];
    let (register, memory) = (|id| Operand::Reg(Reg { class, id }), Operand::Mem(&address));
    let ([single, pair], first) = (overloads[saved.kind as usize], register(saved.first));
    match saved.second {
        Some(second) => w.put(pair, &[first, register(second), memory]),
        None => w.put(single, &[first, memory]),
    }?;
    w.step(change);
    Ok(())
}

/// The saves of a frame, from its lowest address up.
struct Saves {
    list: [Saved; 64],
    count: usize,
    end: i16,
    /// Windows' unwind codes have only pairs of neighbours.
    pairs_any: bool,
}

impl Saves {
    fn new(w: &Writer<'_>) -> Self {
        let frame: &Frame = w.job.frame;
        let mut saves = Self {
            list: [Saved {
                kind: SavedKind::General,
                first: 0,
                second: None,
                offset: 0,
            }; 64],
            count: 0,
            end: 0,
            pairs_any: w.asm.target().c_convention() != Convention::WinArm64,
        };
        let mut general = frame.pushed & ALL_GENERAL;
        if frame.frame_pointer {
            saves.add(SavedKind::General, FP, Some(LR));
        } else {
            general |= RegSet::of(LR).only_if(frame.saves_link);
        }
        // Pairs come first, where they are aligned.
        let general = saves.add_pairs(SavedKind::General, general);
        let doubles = saves.add_pairs(SavedKind::Double, frame.pushed - ALL_GENERAL);
        general.for_each(|reg| saves.add(SavedKind::General, reg, None));
        doubles.for_each(|reg| saves.add(SavedKind::Double, reg, None));
        saves.end += saves.end % 16;
        let vectors = saves.add_pairs(SavedKind::Vector, frame.saved_vectors);
        vectors.for_each(|reg| saves.add(SavedKind::Vector, reg, None));
        debug_assert_eq!(saves.end as u32, frame.pushed_depth);

        // The first also moves the stack pointer, if its restore can move it back.
        let first = &mut saves.list[0];
        if saves.end < if first.second.is_some() { 512 } else { 256 } {
            first.offset = -saves.end;
        }
        saves
    }

    fn all(&self) -> &[Saved] {
        &self.list[..self.count]
    }

    fn are_indexed(&self) -> bool {
        self.list[0].offset < 0
    }

    fn add(&mut self, kind: SavedKind, first: PhysReg, second: Option<PhysReg>) {
        self.list[self.count] = Saved {
            kind,
            first: first.number() % 32,
            second: second.map(|reg| reg.number() % 32),
            offset: self.end,
        };
        self.count += 1;
        let bytes = if kind == SavedKind::Vector { 16 } else { 8 };
        self.end += bytes << u8::from(second.is_some());
    }

    /// Returns those that have no partner.
    fn add_pairs(&mut self, kind: SavedKind, mut left: RegSet) -> RegSet {
        let mut singles = RegSet::EMPTY;
        while let Some(first) = left.next() {
            match left.first() {
                Some(second) if self.pairs_any || second.index() == first.index() + 1 => {
                    self.add(kind, first, left.next());
                }
                _ => singles |= RegSet::of(first),
            }
        }
        singles
    }
}

fn word(reg: PhysReg) -> Operand<'static> {
    Operand::Reg(physical(View::R64, reg))
}

fn immediate(value: i64) -> Operand<'static> {
    Operand::Imm(Imm::new(value))
}
