//! The layout of a function's frame.
//!
//! From high addresses to low: stack parameters, room for tail calls, return address, pushed registers, saved vector
//! registers, padding, the user's areas, spill slots, outgoing arguments. With a
//! link register all saves are in one area, which has the frame pointer and that register lowest.

use super::arch::Spec;
use super::body::{Body, FramePointer, Summary};
use super::op::Slot;
use crate::regalloc::{Demands, IdVec, PhysReg, RegSet, Var, VarId};
use crate::{Error, ErrorKind};

/// The largest frame.
pub(crate) const MAX_FRAME: u64 = 1 << 30;
pub(crate) const PAGE: u32 = 4096;

#[cold]
pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the frame would be larger than 1 GiB")
}

/// `next_multiple_of` for a power of two, without its division.
#[inline]
pub(super) fn round_up(value: u64, alignment: u32) -> u64 {
    (value + u64::from(alignment - 1)) & !u64::from(alignment - 1)
}

impl<A: Spec> Summary<A> {
    /// The alignment that areas and calls need.
    fn needed_alignment(&self) -> u32 {
        let for_calls = match self.outgoing.is_some() || A::STACK.has_link_register {
            true => A::STACK.call_alignment,
            false => 1,
        };
        self.areas_alignment.max(for_calls)
    }

    /// A realigned stack pointer can only be restored from a frame pointer. And once an `extern
    /// "jit"` callee has made a tail call, an unwinder can find this frame from nothing else.
    pub fn has_frame_pointer(&self) -> bool {
        // Whoever walks the frames finds the caller of a leaf in the link register.
        let needs_no_record = A::STACK.has_link_register && self.outgoing.is_none();
        (self.frame_pointer == FramePointer::Kept && !needs_no_record)
            || self.calls_jit
            || self.needed_alignment() > self.rules.stack_alignment
    }

    /// Whether slots of this size will be aligned to it.
    #[inline]
    pub fn aligns_slots_of(&self, size: u8) -> bool {
        self.frame_pointer == FramePointer::Kept || u32::from(size) <= self.rules.stack_alignment
    }
}

/// A finished layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    pub frame_pointer: bool,
    /// The link register is saved.
    pub saves_link: bool,
    /// Those that are saved as one word, but not these two.
    pub pushed: RegSet,
    /// Those that are stored and not pushed: vectors, and all that are `untold`.
    pub saved_vectors: RegSet,
    /// The saves that unwinders are not told of. They lie below the others.
    pub untold: RegSet,
    /// How far below the caller's stack pointer the frame pointer points.
    linkage: u32,
    /// How far below the caller's stack pointer the pushed registers end, or the one area of saves.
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
    /// How far above the return address the parameters start. What the rest calls the caller's
    /// stack pointer is just above that address.
    pub parameters: i64,
}

/// A custom convention may save more than unwind tables can describe. Then they leave out these,
/// which no function that catches a panic counts on.
#[inline]
fn untold<A: Spec>(saved: RegSet, word: u32) -> RegSet {
    let (stack, others) = (A::STACK, saved - A::STACK.unwound);
    if others.is_empty() {
        return others;
    }
    let bytes = word * (saved & stack.pushed).len() as u32
        + stack.saved_vector_bytes * (saved - stack.pushed).len() as u32;
    others.only_if(bytes > stack.unwound_bytes)
}

#[inline]
fn is_in_memory(var: &Var) -> bool {
    var.is(Var::SPILLED | Var::ON_STACK)
}

impl Frame {
    /// Fills in a default one. To return it would take a copy, which has to wait for its parts.
    #[inline]
    pub fn lay_out<A: Spec>(
        &mut self,
        summary: &Summary<A>,
        demands: Demands,
    ) -> Result<(), Error> {
        let is_empty = summary.outgoing.is_none()
            && (
                demands.slots.size,
                summary.areas_size,
                summary.areas_alignment,
            ) == (0, 0, 1)
            && ((demands.changed | summary.halved) & summary.rules.callee_saved).is_empty()
            && !summary.has_frame_pointer();
        if !is_empty {
            return self.lay_out_parts(summary, demands);
        }
        self.linkage = summary.rules.word * A::STACK.return_words;
        (self.pushed_depth, self.parameters) = (self.linkage, summary.growth.into());
        Ok(())
    }

    #[inline(never)]
    fn lay_out_parts<A: Spec>(
        &mut self,
        summary: &Summary<A>,
        demands: Demands,
    ) -> Result<(), Error> {
        let word = summary.rules.word;
        let frame_pointer = summary.has_frame_pointer();
        // A custom convention may leave the prolog only a preserved register to probe with. Saved
        // registers and padding take less than half a page, beside the areas' alignment.
        let extent = u64::from(summary.outgoing.unwrap_or(0) + summary.areas_alignment)
            + (demands.slots.size + u64::from(summary.areas_size));
        let probe = RegSet::single(summary.rules.probe).only_if(extent >= u64::from(PAGE / 2));
        let halved = summary.halved & summary.rules.wholly_saved();
        let saved = (demands.changed | probe | halved) & summary.rules.callee_saved;
        let untold = untold::<A>(saved, word) - probe;
        let pushed = (saved & (A::STACK.pushed | summary.rules.half_saved)) - untold;
        let saved_vectors = saved - pushed;
        let saves_link =
            A::STACK.has_link_register && (frame_pointer || summary.outgoing.is_some());
        let mut linkage =
            word * (A::STACK.return_words + u32::from(frame_pointer) + u32::from(saves_link));
        let mut pushed_depth = linkage + word * pushed.len() as u32;

        // Only vector slots are worth realigning the stack for.
        let slot_alignment = match u32::from(demands.slots.alignment) {
            size @ 16.. if summary.frame_pointer == FramePointer::Kept => size,
            size => size.clamp(1, summary.rules.stack_alignment),
        };
        let alignment = summary.needed_alignment().max(slot_alignment).max(word);
        let slots = round_up(summary.outgoing.unwrap_or(0).into(), slot_alignment);
        let areas = round_up(slots + demands.slots.size, summary.areas_alignment);
        let locals = areas + u64::from(summary.areas_size);
        if locals > MAX_FRAME {
            return Err(too_large());
        }

        let vector_bytes = A::STACK.saved_vector_bytes;
        let saves_depth = match saved_vectors.len() as u32 {
            0 if !A::STACK.has_link_register => pushed_depth,
            count => pushed_depth.next_multiple_of(vector_bytes) + vector_bytes * count,
        };
        if A::STACK.has_link_register {
            (linkage, pushed_depth) = (saves_depth, saves_depth);
        }
        let realigned = (alignment > summary.rules.stack_alignment).then_some(alignment);
        let rounding = match realigned {
            None => alignment,
            Some(_) if A::STACK.has_link_register => A::STACK.call_alignment,
            Some(_) => word,
        };
        let depth = round_up(u64::from(saves_depth) + locals, rounding) as u32;
        let mut allocated = depth - pushed_depth;
        // Using the red zone saves the adjustment, and doubles the slots with a short displacement.
        let mut below = 0;
        // A frame that needs probes lies above the stack pointer, which is where they touch.
        let is_simple_leaf = summary.outgoing.is_none() && realigned.is_none() && allocated < PAGE;
        if is_simple_leaf {
            below = allocated.min(summary.red_zone);
            allocated -= below;
        }
        *self = Self {
            frame_pointer,
            saves_link,
            pushed,
            saved_vectors,
            untold,
            linkage,
            pushed_depth,
            allocated,
            realigned,
            frame_pointer_offset: (frame_pointer && realigned.is_none())
                .then(|| i64::from(pushed_depth + allocated - linkage)),
            slots: slots as i64 - i64::from(below),
            areas: areas as i64 - i64::from(below),
            parameters: summary.growth.into(),
        };
        Ok(())
    }

    /// The register and displacement of what lies `offset` above the caller's stack pointer.
    pub fn above_entry<A: Spec>(&self, offset: i64) -> (PhysReg, i64) {
        match self.frame_pointer {
            true => (A::STACK.frame_pointer, offset + i64::from(self.linkage)),
            false => (
                A::STACK.pointer,
                offset + i64::from(self.pushed_depth + self.allocated),
            ),
        }
    }

    /// Lists the address of each variable's slot, up to the last that has one.
    #[inline]
    pub fn locate_slots<A: Spec>(&self, body: &Body<A>, slots: &mut IdVec<VarId, Slot>) {
        slots.clear();
        // Then the slots take no room, and no parameter is on the stack.
        match self.areas == self.slots && body.summary.incoming == 0 {
            true => debug_assert!(!body.function.vars.iter().any(is_in_memory)),
            false => self.list_slots(body, slots),
        }
    }

    #[inline(never)]
    fn list_slots<A: Spec>(&self, body: &Body<A>, slots: &mut IdVec<VarId, Slot>) {
        let vars = &body.function.vars;
        let count = vars
            .iter()
            .rposition(is_in_memory)
            .map_or(0, |last| last + 1);
        slots.resize(count, Slot::default());
        for ((slot, var), declaration) in slots
            .iter_mut()
            .zip(vars.iter())
            .zip(body.declarations.iter())
        {
            if !is_in_memory(var) {
                continue;
            }
            let (base, displacement) = match var.is(Var::ON_STACK) {
                true => self.above_entry::<A>(self.parameters + i64::from(var.slot)),
                false => self.local::<A>(self.slots + i64::from(var.slot)),
            };
            // `MAX_FRAME` keeps it in range.
            let displacement = displacement as i32;
            *slot = Slot {
                base,
                displacement,
                encoded: A::encode_slot(base, displacement),
                spilled: var.has_slot().then_some(declaration.kept),
            };
        }
    }

    /// The register and displacement of what lies `offset` above the stack pointer in the body.
    #[inline]
    fn local<A: Spec>(&self, offset: i64) -> (PhysReg, i64) {
        match self.frame_pointer_offset {
            Some(above) if above - offset <= A::STACK.frame_pointer_reach => {
                (A::STACK.frame_pointer, offset - above)
            }
            _ => (A::STACK.pointer, offset),
        }
    }

    /// Each saved vector register, and how far below the caller's stack pointer it lies, where
    /// there is no link register.
    pub fn vector_saves<A: Spec>(&self) -> impl Iterator<Item = (PhysReg, u32)> + use<A> {
        let bytes = A::STACK.saved_vector_bytes;
        let first = self.pushed_depth.next_multiple_of(bytes) + bytes;
        let registers = (self.saved_vectors - self.untold).chain(self.untold);
        registers.zip((first..).step_by(bytes as usize))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        let saves = self.pushed | self.saved_vectors;
        !self.frame_pointer && !self.saves_link && saves.is_empty() && self.allocated == 0
    }
}
