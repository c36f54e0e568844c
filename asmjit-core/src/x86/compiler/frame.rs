//! The layout of a function's frame, and the registers that it leaves to variables.
//!
//! From high addresses to low: stack parameters, return address, pushed registers, saved vector
//! registers, padding, the user's areas, spill slots, outgoing arguments.

use super::body::{FrameStyle, Summary};
use super::convention::CLOBBERS;
use super::op::Slot;
use super::registers::{ALL_GP, ALL_MASKS, ALL_MMX, BP, SP, set_of, vectors};
use crate::regalloc::{Demands, Machine, RegSet, Var};
use crate::x86::{Feature, Target};
use crate::{Error, ErrorKind};

/// The largest frame.
pub(super) const MAX_FRAME: u64 = 1 << 30;
pub(super) const PAGE: u32 = 4096;
const RED_ZONE: u32 = 128;

#[cold]
pub(super) fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the frame would be larger than 1 GiB")
}

/// `next_multiple_of` for a power of two, without its division.
fn round_up(value: u64, alignment: u32) -> u64 {
    (value + u64::from(alignment - 1)) & !u64::from(alignment - 1)
}

impl Summary {
    /// The alignment that the caller guarantees. 32-bit Windows promises only four bytes.
    #[inline]
    fn given_alignment(&self) -> u32 {
        if self.rules.word == 8 { 16 } else { 4 }
    }

    /// The alignment that areas and calls need.
    fn needed_alignment(&self) -> u32 {
        let for_calls = if self.outgoing.is_some() { 16 } else { 1 };
        self.areas_alignment.max(for_calls)
    }

    /// A realigned stack pointer can only be restored from a frame pointer.
    fn has_frame_pointer(&self) -> bool {
        self.style == FrameStyle::Framed || self.needed_alignment() > self.given_alignment()
    }

    /// Whether slots of this size will be aligned to it.
    #[inline]
    pub(super) fn aligns_slots_of(&self, size: u8) -> bool {
        self.style == FrameStyle::Framed || u32::from(size) <= self.given_alignment()
    }

    #[inline]
    pub(super) fn machine(&self, target: &Target, instructions: usize) -> Machine {
        use Feature::{Avx512Bw, Avx512Dq, Avx512Vl};
        let (general, bytes, low_vectors) = match self.rules.word {
            8 => (ALL_GP, ALL_GP, vectors(16)),
            _ => (RegSet(0xFF), RegSet(0xF), vectors(8)),
        };
        let taken = match self.style == FrameStyle::AllocableEbp && !self.has_frame_pointer() {
            true => set_of(&[SP]),
            false => set_of(&[SP, BP]),
        };
        let all_32 = self.rules.word == 8
            && self.is_vex()
            && [Avx512Vl, Avx512Bw, Avx512Dq]
                .into_iter()
                .all(|f| target.has(f));
        let all_vectors = if all_32 { vectors(32) } else { low_vectors };
        // A push and a pop take two bytes, which a register that needs no REX prefix soon repays.
        let short = RegSet(0xFF);
        let repaid = short.only_if(self.rules.word == 8 && instructions > 64);
        Machine {
            sets: [
                general - taken,
                ALL_MASKS,
                ALL_MMX,
                all_vectors,
                bytes - taken,
                ALL_MASKS,
                ALL_MMX,
                low_vectors,
            ],
            costly: self.rules.callee_saved - repaid,
            short,
            clobbers: &CLOBBERS,
        }
    }
}

/// A finished layout.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub frame_pointer: bool,
    /// Not the frame pointer.
    pub pushed: RegSet,
    pub saved_vectors: RegSet,
    /// How far below the caller's stack pointer the pushed registers end.
    pub pushed_depth: u32,
    /// How far the stack pointer is lowered after the pushes.
    pub allocated: u32,
    /// What the stack pointer is then rounded down to.
    pub realigned: Option<u32>,
    /// How far the frame pointer is above the stack pointer in the body, if that is fixed.
    frame_pointer_offset: Option<i64>,
    /// From the stack pointer in the body.
    pub slots: i64,
    pub areas: i64,
}

impl Frame {
    #[inline]
    pub fn new(summary: &Summary, demands: Demands) -> Result<Self, Error> {
        let word = summary.rules.word;
        let frame_pointer = summary.has_frame_pointer();
        let saved = demands.changed & summary.rules.callee_saved;
        let (pushed, saved_vectors) = (saved & ALL_GP, saved - ALL_GP);
        let pushed_depth = word * (1 + u32::from(frame_pointer) + pushed.len() as u32);

        // Only vector slots are worth realigning the stack for.
        let slot_alignment = match u32::from(demands.slots.alignment) {
            size @ 16.. if summary.style == FrameStyle::Framed => size,
            size => size.clamp(1, summary.given_alignment()),
        };
        let alignment = summary.needed_alignment().max(slot_alignment).max(word);
        let slots = round_up(summary.outgoing.unwrap_or(0).into(), slot_alignment);
        let areas = round_up(slots + demands.slots.size, summary.areas_alignment);
        let locals = areas + u64::from(summary.areas_size);
        if locals > MAX_FRAME {
            return Err(too_large());
        }

        let saves_depth = match saved_vectors.len() as u32 {
            0 => pushed_depth,
            count => pushed_depth.next_multiple_of(16) + 16 * count,
        };
        let realigned = (alignment > summary.given_alignment()).then_some(alignment);
        let rounding = if realigned.is_some() { word } else { alignment };
        let depth = round_up(u64::from(saves_depth) + locals, rounding) as u32;
        let mut allocated = depth - pushed_depth;
        // Using the red zone saves the adjustment, and doubles the slots with a short displacement.
        let mut below = 0;
        // A frame that needs probes lies above the stack pointer, which is where they touch.
        let is_simple_leaf = summary.outgoing.is_none() && realigned.is_none() && allocated < PAGE;
        if summary.red_zone && is_simple_leaf {
            below = allocated.min(RED_ZONE);
            allocated -= below;
        }
        Ok(Self {
            frame_pointer,
            pushed,
            saved_vectors,
            pushed_depth,
            allocated,
            realigned,
            frame_pointer_offset: (frame_pointer && realigned.is_none())
                .then(|| i64::from(pushed_depth + allocated - 2 * word)),
            slots: slots as i64 - i64::from(below),
            areas: areas as i64 - i64::from(below),
        })
    }

    /// The register and displacement of what lies `offset` above the caller's stack pointer.
    pub fn above_entry(&self, offset: i64, word: u32) -> (u8, i64) {
        match self.frame_pointer {
            true => (BP, offset + 2 * i64::from(word)),
            false => (SP, offset + i64::from(self.pushed_depth + self.allocated)),
        }
    }

    /// Lists the address of each variable's slot, up to the last that has one.
    #[inline]
    pub fn locate_slots(&self, vars: &[Var], word: u32, slots: &mut Vec<Slot>) {
        let last = vars
            .iter()
            .rposition(|var| var.is(Var::SPILLED | Var::ON_STACK));
        let locate = |var: &Var| {
            let (base, displacement) = match var.is(Var::ON_STACK) {
                true => self.above_entry(var.slot.into(), word),
                false => self.local(self.slots + i64::from(var.slot)),
            };
            // `MAX_FRAME` keeps it in range.
            let displacement = displacement as i32;
            Slot { base, displacement }
        };
        slots.clear();
        slots.extend(vars[..last.map_or(0, |last| last + 1)].iter().map(locate));
    }

    /// The register and displacement of what lies `offset` above the stack pointer in the body.
    /// An address from the frame pointer is a byte shorter, as far as a short displacement reaches.
    #[inline]
    pub fn local(&self, offset: i64) -> (u8, i64) {
        match self.frame_pointer_offset {
            Some(above) if offset - above >= -128 => (BP, offset - above),
            _ => (SP, offset),
        }
    }

    /// Each saved vector register, and how far below the caller's stack pointer it lies.
    pub fn vector_saves(&self) -> impl Iterator<Item = (u8, u32)> + use<> {
        let first = self.pushed_depth.next_multiple_of(16) + 16;
        self.saved_vectors.zip((first..).step_by(16))
    }

    pub fn is_empty(&self) -> bool {
        !self.frame_pointer && self.pushed.is_empty() && self.allocated == 0
    }
}
