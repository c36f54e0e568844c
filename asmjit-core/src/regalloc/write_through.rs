//! Landing pads, which execution may reach from the middle of any instruction.
//!
//! A pad finds nothing in the registers. The variables that are live there are *written through*:
//! each write is followed by a store, so their slots are always up to date.

use super::live_set::LiveSet;
use super::liveness::Liveness;
use super::{Action, Cause, Edit, Edits, Fault, Function, InstId, Kind, Location, Use, Var, VarId};

/// Adds the stores to a finished assignment, and the variables that need a slot now to `spilled`.
#[cold]
pub(super) fn add_stores(
    function: &mut Function,
    edits: &mut Edits,
    spilled: &mut Vec<VarId>,
) -> Result<(), Fault> {
    for &id in function.nonlocals.iter() {
        let var = &mut function.vars[id];
        if var.is(Var::WRITTEN_THROUGH) && !var.is(Var::SPILLED | Var::ON_STACK) {
            var.flags |= Var::SPILLED;
            spilled.push(id);
        }
    }
    let mut stores = Vec::new();
    for block in function.block_ids() {
        let (insts, mut position) = (function.insts_of(block), function.blocks[block].first_use);
        for inst in insts {
            let uses = function.insts[inst].uses_from(position);
            position = uses.end;
            for used in &function.uses[uses] {
                let is_due = used.is(Use::WRITE)
                    && function.vars[used.var].is(Var::WRITTEN_THROUGH)
                    && used.location != Location::SLOT;
                if is_due && inst.next() == insts.end && !function.edges_of(block).is_empty() {
                    return Err(fault(inst, used.var));
                }
                if is_due {
                    stores.push(store_after(function, inst, used));
                }
            }
        }
    }
    // A store comes before whatever might take its register.
    let mut stores = stores.into_iter().peekable();
    for edit in std::mem::take(&mut edits.inline) {
        while let Some(store) = stores.next_if(|store| store.before <= edit.before) {
            edits.inline.push(store);
        }
        edits.inline.push(edit);
    }
    edits.inline.extend(stores);
    let leads_to_pad = |edge| function.pad_edges.binary_search(&edge).is_ok();
    edits.stubs.retain(|stub| !leads_to_pad(stub.edge));
    Ok(())
}

/// Finds the variables that are written through, before the assignment.
#[cold]
pub(super) fn mark_variables(function: &mut Function, liveness: &Liveness) -> Result<(), Fault> {
    let pads = function.pad_edges.iter().map(|&edge| function.edges[edge]);
    let mut live = LiveSet::default();
    live.unite(liveness, pads);
    for &id in function.nonlocals.iter() {
        let var = &mut function.vars[id];
        if !live.has(var) || var.is_rematerialised() {
            continue;
        }
        if !var.has_slot() {
            let first_use = var.first_use;
            return Err(fault(function.inst_of(first_use), id));
        }
        var.flags |= Var::WRITTEN_THROUGH;
    }
    Ok(())
}

fn store_after(function: &Function, inst: InstId, written: &Use) -> Edit {
    let is_displaced = function.insts[inst.next()].kind == Kind::Unpop;
    Edit {
        before: if is_displaced { inst.next() } else { inst }.next(),
        var: written.var,
        action: Action::Store(written.location.reg()),
        on_edge: false,
    }
}

fn fault(inst: InstId, var: VarId) -> Fault {
    let cause = Cause::UnsavedAtPad;
    Fault { cause, inst, var }
}
