//! The forward pass that puts variables in registers.
//!
//! Its invariants:
//!
//! - A live variable that is in no register is in its slot, or is rematerialised.
//! - One in a register that is not *dirty* is in its slot too.
//! - A live unspillable variable is in a register, and dirty.
//!
//! There are two ways through an instruction. `instruction` is the general one. `short` passes
//! instructions that need no code inserted, and `verify` proves in tests that both agree.

mod assigner;
mod block;
mod boundary;
mod choice;
mod cold;
mod edge;
mod entry_states;
mod fold;
mod instruction;
#[cfg(feature = "aarch64")]
mod list;
mod loops;
mod operands;
mod own;
mod registers;
mod short;
mod state;
#[cfg(feature = "aarch64")]
mod stretch;
mod unspillable;
#[cfg(all(feature = "check", debug_assertions))]
mod verify;

use super::flow::Flow;
use super::liveness::Liveness;
use super::{BlockId, Edits, Function, InstId, Span};
use assigner::{Assigned, Assigner};
pub(super) use state::State;

/// Fills in every use's register, for the machine that `work` has.
pub(super) fn run(
    function: &mut Function,
    flow: &Flow,
    liveness: &Liveness,
    work: &mut State,
    edits: &mut Edits,
) -> Assigned<()> {
    let (blocks, first_cold) = (function.block_ids(), function.first_cold);
    if first_cold.is_some() {
        cold::leave_out(function, &work.machine);
    }
    let mut assigner = Assigner::new(function, flow, liveness, work, edits);
    let mut start = assigner.function.blocks[BlockId::FIRST];
    let (mut is_fallen_into, mut branched) = (false, false);
    for (block, node) in blocks.zip(flow.nodes.iter()) {
        if is_fallen_into {
            assigner.fall_into(block, node, branched);
        }
        if block == first_cold {
            cold::begin(assigner.function, assigner.work);
        }
        if !is_fallen_into {
            assigner.enter_afresh(block)?;
        }
        if node.innermost != assigner.work.current_loop.id {
            assigner.enter_loop(node.innermost);
        }
        #[cfg(all(feature = "check", debug_assertions))]
        assigner.verify_entry(block);
        let end = assigner.function.blocks[block.next()];
        assigner.assign_block(block, end.first_inst)?;
        let edges = Span::new(start.first_edge, end.first_edge);
        (is_fallen_into, branched, start) = (start.falls_through, !edges.is_empty(), end);
        if branched {
            assigner.take_edges(block, edges, is_fallen_into);
        }
    }
    Ok(())
}

impl Assigner<'_> {
    #[inline]
    fn assign_block(&mut self, block: BlockId, end: InstId) -> Assigned<()> {
        (self.work.live_out).load(self.liveness, block, |entry| entry.live_out);
        loop {
            // The entry has no short way.
            if self.inst != InstId::FIRST {
                #[cfg(all(feature = "check", debug_assertions))]
                self.verify_short_way(end);
                #[cfg(not(all(feature = "check", debug_assertions)))]
                self.take_short_way(end);
            }
            if self.inst == end {
                return Ok(());
            }
            self.take_general_way()?;
            #[cfg(all(feature = "check", debug_assertions))]
            self.verify_registers();
        }
    }
}

/// Has the compiler test for the other cases first.
#[cold]
fn seldom() {}
