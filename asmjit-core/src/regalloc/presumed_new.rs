//! Confirms that the variables which recording took for new are so.
//!
//! A write of a part of a variable keeps the rest, so the variable is live before it. For a new
//! variable that would reach back to the entry, so recording puts a write in front that emits
//! nothing. That is wrong only where a jump brings a value from code that was recorded later.

use super::dominators::Dominators;
use super::flow::Flow;
use super::{Function, Use, UseId};

/// Withdraws each such write that does not dominate all the others of its variable.
pub(super) fn confirm(function: &mut Function, flow: &Flow) {
    let mut dominators = None;
    for k in 0..function.presumed_new.len() {
        let first = function.presumed_new[k];
        let block = function.block_of(first);
        let end = function.uses_of(block).end;
        let is_bypassed = |(position, used): (UseId, &Use)| {
            position >= end && used.is(Use::WRITE) && {
                let other = function.block_of(position);
                let dominators = dominators.get_or_insert_with(|| Dominators::new(function, flow));
                flow.nodes[other].reachable && !dominators.dominates(block, other)
            }
        };
        let var = function.uses[first].var;
        if function.uses_of_var(var).any(is_bypassed) {
            function.turn_into_read(first);
        }
    }
}
