//! Code that is inserted at an earlier position, and parameters that are taken late.
//!
//! It is recorded at the end like any other. Its blocks go to their place when the function ends.

use super::errors::{foreign, misuse};
use super::replay::Recorded;
use crate::Error;
use crate::compiler::arch::Lower;
use crate::compiler::op::Opcode;
use crate::compiler::outline::{Outline, PointId, Suspended};
use crate::compiler::state::{Compiler, Phase};
use crate::error::Site;
use crate::handle::{Handle, Stamp};
use crate::regalloc::{BlockId, InstId, Kind, Use};

/// What `end_insertion` goes back to.
pub(crate) struct Insertion {
    function: Stamp,
    suspended: Suspended,
}

impl<A: Lower> Compiler<A> {
    #[inline(never)]
    pub(crate) fn new_position(&mut self, site: Site) -> Handle {
        let mut point = PointId::NONE;
        self.in_body(site, |c| {
            let block = c.split_off();
            point = c.recorder.outline.add_point(block);
            Ok(())
        });
        self.handle(point.number())
    }

    #[inline(never)]
    pub(crate) fn begin_insertion(&mut self, position: Handle, site: Site) -> Option<Insertion> {
        let mut insertion = None;
        self.in_body(site, |c| {
            let point = position
                .index_in(c.stamp)
                .ok_or_else(|| foreign("position"))?;
            insertion = Some(c.suspend(PointId::new(point)));
            Ok(())
        });
        insertion
    }

    #[inline(never)]
    pub(crate) fn end_insertion(&mut self, insertion: Insertion) {
        // After an error there is nothing to go back to.
        if self.phase == Phase::Body && self.stamp == insertion.function {
            let block = self.split_off();
            self.recorder.outline.resume(insertion.suspended, block);
        }
    }

    /// Has `receive` record the arrival of more parameters, at the entry.
    pub(super) fn at_entry(
        &mut self,
        receive: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let insertion = self.suspend(Outline::ENTRY);
        receive(self)?;
        self.end_insertion(insertion);
        Ok(())
    }

    fn suspend(&mut self, point: PointId) -> Insertion {
        let block = self.split_off();
        Insertion {
            function: self.stamp,
            suspended: self.recorder.outline.suspend(point, block),
        }
    }

    /// Starts a block. Anything may come to stand before it, a label too.
    fn split_off(&mut self) -> BlockId {
        self.next_block();
        self.recorder.cut_off = false;
        self.recorder.labels_bound += 1;
        self.current_block()
    }

    /// Puts the blocks of the sealed function in their order.
    #[cold]
    pub(super) fn place_insertions(&mut self) -> Result<(), Error> {
        if self.recorder.outline.is_inserting() {
            return Err(misuse("a function cannot end inside `at`"));
        }
        let end = self.body.function.block_ids().end;
        let order = self.recorder.outline.take_order(end);
        // The count of labels no longer says whether a variable has just been declared.
        for declaration in self.body.declarations.iter_mut() {
            declaration.labels_before = u32::MAX;
        }
        let is_entry = |code, kind| matches!((code, kind), (Opcode::Note, Kind::Boundary(_)));
        // All that arrives in registers does so at once, before anything can disturb them.
        let insts = &self.body.function.insts;
        let entries = self.body.instructions();
        let entries = entries.filter(|(id, op, _)| is_entry(op.code, insts[*id].kind));
        let mut arrivals: Vec<Use> = entries.flat_map(|(.., uses)| uses).copied().collect();
        let (op, kind) = (self.body.ops[InstId::FIRST], insts[InstId::FIRST].kind);
        self.replay(|c, tape| {
            c.record_again(Recorded {
                op,
                kind,
                uses: &mut arrivals,
                extras: &mut [],
                displaces_stack: false,
            });
            for block in order.into_iter().flatten() {
                c.replay_block(tape, block, &mut |c, recorded| {
                    if !is_entry(recorded.op.code, recorded.kind) {
                        c.record_again(recorded);
                    }
                });
            }
        });
        Ok(())
    }
}
