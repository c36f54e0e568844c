//! A function as the allocator sees it: blocks of instructions that use variables.
//!
//! Recording links each use to its variable's next one, so no backward pass is needed.

use std::ops::Range;

use super::ids::BATCH_SIZE;
use super::{Constraint, Inst, Kind, NO_REG, NONE, RegSet, Use, Var};

/// A basic block. It ends where the next one starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub first_inst: u32,
    pub first_use: u32,
    /// Its last instruction jumps along the edges from this one.
    pub first_edge: u32,
    pub falls_through: bool,
}

/// The function that is being recorded or allocated.
#[derive(Default)]
pub(crate) struct Function {
    pub vars: Vec<Var>,
    pub insts: Vec<Inst>,
    pub uses: Vec<Use>,
    /// Once it is sealed, the last is a sentinel.
    pub blocks: Vec<Block>,
    /// The block that each jump leads to, which is never the entry.
    pub edges: Vec<u32>,
    /// Once it is analyzed, the variables with a `global` number, in that order.
    pub globals: Vec<u32>,
    /// The registers that instructions other than calls insist on.
    pub fixed: RegSet,
    /// The registers that calls destroy.
    pub clobbered: RegSet,
    /// For each call, the position after its arguments.
    pub calls: Vec<u32>,
    /// The positions of writes that only say that their variable is new, and so has nothing for
    /// the next use to keep. Each is its variable's first use. `Allocator::analyze` confirms them.
    pub presumed_new: Vec<u32>,
    /// Some variable has another priority than the default.
    pub has_priorities: bool,
    global_count: u32,
    block_start: u32,
    inst_start: u32,
}

impl Function {
    /// Empties it, and opens the entry block.
    pub fn reset(&mut self) {
        self.vars.clear();
        self.insts.clear();
        self.uses.clear();
        self.blocks.clear();
        self.edges.clear();
        self.globals.clear();
        self.global_count = 0;
        (self.fixed, self.clobbered) = (RegSet::EMPTY, RegSet::EMPTY);
        self.calls.clear();
        self.presumed_new.clear();
        (self.inst_start, self.has_priorities) = (0, false);
        self.start_block();
    }

    /// Ends the current block, which falls through unless that was switched off.
    #[inline]
    pub fn start_block(&mut self) {
        self.block_start = self.uses.len() as u32;
        self.blocks.push(Block {
            first_inst: self.insts.len() as u32,
            first_use: self.block_start,
            first_edge: self.edges.len() as u32,
            falls_through: true,
        });
    }

    /// Says that execution does not run off the end of the current block.
    #[inline]
    pub fn stop_flow(&mut self) {
        if let Some(block) = self.blocks.last_mut() {
            block.falls_through = false;
        }
    }

    /// Ends the last block.
    pub fn seal(&mut self) {
        self.stop_flow();
        self.start_block();
    }

    /// Makes the write at `position`, its variable's first use, an optional read.
    pub(super) fn turn_into_read(&mut self, position: u32) {
        let used = &mut self.uses[position as usize];
        debug_assert_eq!(self.vars[used.var as usize].first_use, position);
        used.flags = used.flags & !Use::WRITE | Use::READ | Use::OPTIONAL | Use::EXPOSED;
        let var = &mut self.vars[used.var as usize];
        if var.global == NONE {
            var.global = self.global_count;
            self.global_count += 1;
        }
    }

    /// Fills in `globals`. If they make several batches, the unspillable ones come first.
    #[inline]
    pub(super) fn list_globals(&mut self) {
        if self.global_count == 0 {
            return;
        }
        self.globals.resize(self.global_count as usize, NONE);
        for (id, var) in (0..).zip(&self.vars) {
            if let Some(global) = self.globals.get_mut(var.global as usize) {
                *global = id;
            }
        }
        if self.has_priorities && self.globals.len() > BATCH_SIZE {
            let is_unspillable = |id: &u32| self.vars[*id as usize].is_pinned();
            let others: Vec<u32> = self
                .globals
                .extract_if(.., |id| !is_unspillable(id))
                .collect();
            self.globals.extend(others);
            for (global, &id) in (0..).zip(&self.globals) {
                self.vars[id as usize].global = global;
            }
        }
    }

    /// Takes the instructions out of an unsealed function, so that they can be recorded again with
    /// changes. The variables and the edges stay.
    pub fn take_code(&mut self) -> (Vec<Block>, Vec<Inst>, Vec<Use>) {
        for var in &mut self.vars {
            (var.first_use, var.last_use, var.next_use) = (NONE, NONE, NONE);
            var.global = NONE;
            var.flags &= !Var::WRITTEN;
        }
        (self.global_count, self.inst_start) = (0, 0);
        self.calls.clear();
        self.presumed_new.clear();
        use std::mem::take;
        (
            take(&mut self.blocks),
            take(&mut self.insts),
            take(&mut self.uses),
        )
    }

    /// Starts a block with the edges of one that `take_code` gave.
    pub fn restart_block(&mut self, old: Block) {
        self.block_start = self.uses.len() as u32;
        self.blocks.push(Block {
            first_inst: self.insts.len() as u32,
            first_use: self.block_start,
            ..old
        });
    }

    pub fn shrink_to_fit(&mut self) {
        self.vars.shrink_to_fit();
        self.insts.shrink_to_fit();
        self.uses.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// Adds a use to the instruction that the next `end_inst` ends.
    #[inline]
    pub fn add_use(&mut self, id: u32, flags: u8, constraint: Constraint, operand: u8) {
        let var = &mut self.vars[id as usize];
        if let (Some(reg), NO_REG) = (constraint.fixed_reg(), var.home) {
            var.home = reg;
        }
        self.add_free_use(id, flags, constraint, operand);
    }

    /// The same, for a constraint that is not fixed.
    #[inline(always)]
    pub fn add_free_use(&mut self, id: u32, flags: u8, constraint: Constraint, operand: u8) {
        let position = self.uses.len() as u32;
        let var = &mut self.vars[id as usize];
        let reads = flags & Use::READ;
        let mut exposed = reads;
        let last_use = std::mem::replace(&mut var.last_use, position);
        match self.uses.get_mut(last_use as usize) {
            Some(previous) => {
                previous.next = position;
                if last_use >= self.block_start {
                    previous.flags ^= Use::LAST_IN_BLOCK | (reads * Use::READ_AGAIN);
                    exposed = 0;
                }
            }
            None => (var.first_use, var.next_use) = (position, position),
        }
        // Without branches: a write ends being a constant, as `NONE` has all bits set.
        let writes = flags & Use::WRITE != 0;
        var.constant |= NONE * u32::from(writes);
        var.flags |= (Var::WRITTEN * u8::from(writes))
            | (Var::RESTRICTED * u8::from(constraint.is_restricted()));
        if exposed != 0 && var.global == NONE {
            var.global = self.global_count;
            self.global_count += 1;
        }
        self.uses.push(Use {
            var: id,
            next: NONE,
            flags: flags | Use::LAST_IN_BLOCK | (exposed * Use::EXPOSED),
            constraint,
            operand,
            reg: NO_REG,
        });
    }

    /// Says that the uses so far come before a call that destroys `clobbered`.
    pub fn mark_call(&mut self, clobbered: RegSet) {
        self.calls.push(self.uses.len() as u32);
        self.clobbered |= clobbered;
    }

    #[inline(always)]
    pub fn end_inst(&mut self, kind: Kind) {
        let end = self.uses.len() as u32;
        debug_assert!(kind.admits(&self.uses[self.inst_start as usize..]));
        self.insts.push(Inst {
            kind,
            use_count: (end - self.inst_start) as u8,
        });
        self.inst_start = end;
    }

    /// The number of blocks of a sealed function.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len() - 1
    }

    #[inline]
    pub fn uses_of(&self, block: usize) -> Range<usize> {
        self.blocks[block].first_use as usize..self.blocks[block + 1].first_use as usize
    }

    #[inline]
    pub fn edges_of(&self, block: usize) -> Range<usize> {
        self.blocks[block].first_edge as usize..self.blocks[block + 1].first_edge as usize
    }

    #[inline]
    pub fn each_successor(&self, block: usize, mut visit: impl FnMut(usize)) {
        for &target in &self.edges[self.edges_of(block)] {
            visit(target as usize);
        }
        if self.blocks[block].falls_through {
            visit(block + 1);
        }
    }

    /// The position of the next use of the variable that is used at `position`. Either may be absent.
    #[inline]
    pub fn use_after(&self, position: u32) -> u32 {
        self.uses
            .get(position as usize)
            .map_or(NONE, |used| used.next)
    }

    /// The uses of a variable, with their positions.
    pub fn uses_of_var(&self, id: u32) -> impl Iterator<Item = (u32, &Use)> {
        let at = |position: u32| Some((position, self.uses.get(position as usize)?));
        let first = at(self.vars[id as usize].first_use);
        std::iter::successors(first, move |(_, used)| at(used.next))
    }

    /// The block that has the use at `position`.
    pub fn block_of(&self, position: u32) -> usize {
        self.blocks
            .partition_point(|block| block.first_use <= position)
            - 1
    }

    /// The registers that `uses` insist on.
    #[inline]
    pub fn fixed_regs(&self, uses: Range<usize>) -> RegSet {
        let regs = self.uses[uses].iter();
        let regs = regs.filter_map(|used| used.constraint.fixed_reg());
        regs.fold(RegSet::EMPTY, |set, reg| set | RegSet::of(reg))
    }

    /// The instruction that has the use at `position`. Linear; for errors only.
    pub fn inst_of(&self, position: usize) -> u32 {
        let mut end = 0;
        let holds_it = |inst: &Inst| {
            end += usize::from(inst.use_count);
            end > position
        };
        let inst = self.insts.iter().position(holds_it);
        inst.expect("every use has an instruction") as u32
    }
}
