//! Room for the next instruction. What records one without a call, and so saves few registers, first
//! asks for room, and starts again if that had to be made.

use crate::compiler::arch::Lower;
use crate::compiler::op::Op;
use crate::compiler::state::{Compiler, Phase};
use crate::error::Site;
use crate::regalloc::Kind;
use crate::room::Room;

/// The most uses and extras of an instruction that is recorded in this way.
const MOST_USES: u8 = 8;
const MOST_EXTRAS: usize = 4;

impl<A: Lower> Compiler<A> {
    /// Records `op` if there is room for it, and for its uses and extras, which must follow. This
    /// order keeps the fewest values alive.
    #[inline(always)]
    pub(super) fn try_begin_op(&mut self, op: Op<A>, kind: Kind) -> bool {
        let has_room = self.has_room_for(&op, kind);
        if has_room {
            self.begin_op_in_room(op, kind);
        }
        has_room
    }

    #[inline(always)]
    pub(super) fn has_room_for(&self, op: &Op<A>, kind: Kind) -> bool {
        let body = &self.body;
        body.ops.has_room_for(1)
            && body.function.has_room_for(kind, op.uses)
            && body.extras.has_room_for(op.extras.into())
    }

    #[inline(always)]
    pub(super) fn begin_op_in_room(&mut self, op: Op<A>, kind: Kind) {
        let function = &mut self.body.function;
        self.recorder.claimed_extras += usize::from(op.extras);
        self.body.ops.push_in_room(op);
        function.add_inst_in_room(kind, function.uses.next_id(), op.uses);
    }

    /// Makes room, and then calls `record`.
    #[cold]
    #[inline(never)]
    pub(super) fn with_room<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> T {
        self.make_room();
        record(self)
    }

    /// Opens the body, and makes room in it. Returns whether that has changed anything, so that
    /// `try_known` is worth another try.
    #[inline(never)]
    pub(crate) fn prepare(&mut self, site: Site) -> bool {
        let opens = self.phase != Phase::Body && self.open_body(site);
        self.make_room() || opens
    }

    /// Returns whether there was none.
    #[inline]
    pub(super) fn make_room(&mut self) -> bool {
        let body = &self.body;
        let has_room = body.ops.has_room_for(1)
            && body.function.has_room_for(Kind::Copy, MOST_USES)
            && body.extras.has_room_for(MOST_EXTRAS);
        if !has_room {
            self.grow_body();
        }
        !has_room
    }

    #[cold]
    fn grow_body(&mut self) {
        self.body.function.reserve(MOST_USES);
        self.body.ops.reserve(1);
        self.body.extras.reserve(MOST_EXTRAS);
    }
}
