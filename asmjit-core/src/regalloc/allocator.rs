//! The driver, which runs the passes in order.

use super::flow::Flow;
use super::liveness::Liveness;
use super::slots::Slots;
use super::{BlockId, Edits, Fault, Function, Machine, NonlocalId, RegSet, SlotArea};
use super::{assign, forwarding, presumed_new, uninitialized, write_through};

/// The passes, with the buffers that they keep from function to function.
#[derive(Default)]
pub(crate) struct Allocator {
    flow: Flow,
    liveness: Liveness,
    assigner: assign::State,
    slots: Slots,
    /// The code to insert.
    pub edits: Edits,
}

/// What an allocation asks of the frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demands {
    /// Every register that the function changes.
    pub changed: RegSet,
    pub slots: SlotArea,
}

impl Allocator {
    /// One copy of this serves all callers.
    #[inline(never)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds the flow graph of `function`, whose edges must all have their targets.
    #[inline]
    pub fn analyze(&mut self, function: &mut Function) {
        self.flow.build(function);
        if !function.presumed_new.is_empty() {
            presumed_new::confirm(function, &self.flow);
        }
        // A landing pad may read a copy at any time.
        if !function.copies.is_empty() && function.pad_edges.is_empty() {
            forwarding::forward_copies(function, &self.flow);
        }
        if function.next_nonlocal != NonlocalId::FIRST {
            function.list_nonlocals();
        }
    }

    /// Whether a path from the entry leads to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.flow.nodes[block].reachable
    }

    /// What the next `run` may use.
    #[inline]
    pub fn machine(&mut self) -> &mut Machine {
        &mut self.assigner.machine
    }

    /// Allocates the function that was last analyzed. If it is to be `frugal`, each pass frees its
    /// buffers, so that the next can use the memory.
    #[inline]
    pub fn run(&mut self, function: &mut Function, frugal: bool) -> Result<Demands, Fault> {
        self.liveness.compute(function, &self.flow)?;
        if frugal {
            self.liveness.free_scratch();
        }
        if !function.nonlocals.is_empty() {
            self.check_reads(function)?;
        }
        if !function.pad_edges.is_empty() {
            write_through::mark_variables(function, &self.liveness)?;
        }
        self.edits.clear();
        let (work, edits) = (&mut self.assigner, &mut self.edits);
        assign::run(function, &self.flow, &self.liveness, work, edits).map_err(|fault| *fault)?;
        let changed = self.assigner.changed;
        let spilled = &mut self.assigner.spilled;
        if !function.pad_edges.is_empty() {
            write_through::add_stores(function, &mut self.edits, spilled)?;
        }
        let slots = match spilled.is_empty() {
            true => SlotArea::default(),
            false => self.slots.lay_out(function, &self.liveness, spilled),
        };
        if frugal {
            self.free_all_but_edits();
        }
        Ok(Demands { changed, slots })
    }

    #[inline(never)]
    fn check_reads(&self, function: &Function) -> Result<(), Fault> {
        uninitialized::check(function, &self.flow, self.liveness.at_entry(function))
    }

    #[cold]
    fn free_all_but_edits(&mut self) {
        let mut edits = std::mem::take(&mut self.edits);
        edits.inline.shrink_to_fit();
        edits.in_stubs.shrink_to_fit();
        *self = Self::new();
        self.edits = edits;
    }
}
