//! Builds a `Function`. Each use is linked to its variable's next one as it arrives, so no backward
//! pass is needed.

use super::function::Block;
use super::ids::BATCH_SIZE;
use super::{
    BlockId, ConstantId, Constraint, Flags, Function, Inst, Kind, Location, NonlocalId, PhysReg,
    RegSet, Use, UseId, Var, VarId,
};
use crate::room::Room;

impl Function {
    /// Empties it, and opens the entry block.
    #[inline]
    pub fn reset(&mut self) {
        self.vars.clear();
        self.pad_edges.clear();
        self.copies.clear();
        self.forwarded.clear();
        self.first_cold = BlockId::NONE;
        self.insts.clear();
        self.uses.clear();
        self.blocks.clear();
        self.edges.clear();
        self.nonlocals.clear();
        self.next_nonlocal = NonlocalId::FIRST;
        (self.fixed, self.clobbered) = (RegSet::EMPTY, RegSet::EMPTY);
        self.listed = RegSet::EMPTY;
        self.stretches.clear();
        self.calls.clear();
        self.presumed_new.clear();
        self.has_constants = false;
        (self.open_uses, self.has_priorities) = (0, false);
        self.start_block();
    }

    /// Ends the current block, which falls through unless that was switched off.
    #[inline]
    pub fn start_block(&mut self) {
        self.block_start = self.uses.next_id();
        self.blocks.push_privately(Block {
            first_inst: self.insts.next_id(),
            first_use: self.block_start,
            first_edge: self.edges.next_id(),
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
    pub(super) fn turn_into_read(&mut self, position: UseId) {
        let used = &mut self.uses[position];
        debug_assert_eq!(self.vars[used.var].first_use, position);
        used.flags = (used.flags - Use::WRITE) | Use::READ | Use::OPTIONAL | Use::EXPOSED;
        let id = used.var;
        self.expose(id);
    }

    /// Notes that some block reads the variable before it writes it.
    pub(super) fn expose(&mut self, id: VarId) {
        let var = &mut self.vars[id];
        if var.nonlocal.is_none() {
            (var.nonlocal, self.next_nonlocal) = (self.next_nonlocal, self.next_nonlocal.next());
        }
    }

    /// Fills in `nonlocals`.
    #[inline(never)]
    pub(super) fn list_nonlocals(&mut self) {
        self.nonlocals
            .resize(self.next_nonlocal.index(), VarId::NONE);
        for (id, var) in self.vars.with_ids() {
            if let Some(nonlocal) = self.nonlocals.get_mut(var.nonlocal) {
                *nonlocal = id;
            }
        }
        if self.nonlocals.len() > BATCH_SIZE {
            self.order_nonlocals();
        }
    }

    /// Puts the unspillable ones first, and then those with a long life, so that the later batches
    /// have few blocks to visit.
    #[inline(never)]
    fn order_nonlocals(&mut self) {
        /// A long life has more than this part of all positions.
        const LONG: usize = 8;
        let long = (self.uses.len() / LONG) as u32;
        let mut classes = [const { Vec::new() }; 3];
        for &id in self.nonlocals.iter() {
            let var = &self.vars[id];
            let is_short = var.last_use.since(var.first_use) <= long;
            classes[usize::from(!var.is_unspillable()) << usize::from(is_short)].push(id);
        }
        self.nonlocals.clear();
        for &id in classes.iter().flatten() {
            self.vars[id].nonlocal = self.nonlocals.push(id);
        }
    }

    /// Takes the code out of the function, so that it can be recorded again with changes. The
    /// variables stay, as if nothing had used them.
    pub fn take_code(&mut self) -> Self {
        let mut code = std::mem::take(self);
        self.insts.reserve(code.insts.capacity());
        self.uses.reserve(code.uses.capacity());
        self.blocks.reserve(code.blocks.capacity());
        self.reset();
        self.vars = std::mem::take(&mut code.vars);
        for var in self.vars.iter_mut() {
            (var.first_use, var.last_use, var.next_use) = (UseId::NONE, UseId::NONE, UseId::NONE);
            (var.nonlocal, var.home) = (NonlocalId::NONE, PhysReg::NONE);
            var.constant = ConstantId::NONE;
            var.flags -= Var::WRITTEN;
        }
        (self.fixed, self.clobbered) = (code.fixed, code.clobbered);
        self.has_priorities = code.has_priorities;
        code
    }

    /// Pins each use of `id` to the reserved `reg`: it becomes a read of `stand_in`, a new variable.
    /// `saved` gets the uses as they must be once the function is allocated.
    pub fn pin(&mut self, id: VarId, reg: PhysReg, stand_in: VarId, saved: &mut Vec<(UseId, Use)>) {
        self.vars[stand_in].reg = reg;
        // It must not take over the register of what is copied to it.
        for &(inst, read) in &self.copies {
            if self.uses[read.next()].var == id {
                self.insts[inst].kind = Kind::Plain;
            }
        }
        self.vars[id].constant = ConstantId::NONE;
        let mut position = std::mem::replace(&mut self.vars[id].first_use, UseId::NONE);
        while let Some(used) = self.uses.get_mut(position) {
            used.location = Location::of(reg);
            saved.push((position, *used));
            position = std::mem::replace(&mut used.next, UseId::NONE);
            (used.var, used.flags) = (stand_in, Use::READ | Use::READ_AGAIN);
            used.constraint = Constraint::fixed(reg);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.vars.shrink_to_fit();
        self.insts.shrink_to_fit();
        self.uses.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// Adds a use to the instruction that the next `end_inst` ends.
    #[inline]
    pub fn add_use(&mut self, id: VarId, flags: Flags<Use>, constraint: Constraint, operand: u8) {
        if let Some(reg) = constraint.fixed_reg() {
            self.suggest_home(id, reg);
        }
        self.add_free_use(id, flags, constraint, operand);
    }

    /// Gives a variable the home `reg`, unless it has one.
    #[inline(always)]
    pub fn suggest_home(&mut self, id: VarId, reg: PhysReg) {
        let home = &mut self.vars[id].home;
        if home.is_none() {
            *home = reg;
        }
    }

    /// `add_use`, without a look at whether the constraint suggests a home.
    #[inline(always)]
    pub fn add_free_use(
        &mut self,
        id: VarId,
        flags: Flags<Use>,
        constraint: Constraint,
        operand: u8,
    ) {
        self.uses.reserve(1);
        self.add_open_use_in_room(id, flags, constraint, operand);
    }

    /// The same, where `uses` has room.
    #[inline(always)]
    pub fn add_open_use_in_room(
        &mut self,
        id: VarId,
        flags: Flags<Use>,
        constraint: Constraint,
        operand: u8,
    ) {
        self.open_uses += 1;
        self.add_use_in_room(id, flags, constraint, operand);
    }

    /// Adds a use that `add_inst_in_room` has counted, where `uses` has room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add_use_in_room(
        &mut self,
        id: VarId,
        flags: Flags<Use>,
        constraint: Constraint,
        operand: u8,
    ) {
        let (position, var) = (self.uses.next_id(), &mut self.vars[id]);
        let (reads, writes) = (flags.has(Use::READ), flags.has(Use::WRITE));
        let (earlier, new) = self.uses.push_in_room(Use {
            var: id,
            next: UseId::NONE,
            flags: flags | Use::LAST_IN_BLOCK,
            constraint,
            operand,
            location: Location::LEFT_OUT,
        });
        if writes {
            var.constant = ConstantId::NONE;
        }
        var.flags |=
            Var::WRITTEN.only_if(writes) | Var::RESTRICTED.only_if(constraint.is_restricted());
        let last_use = std::mem::replace(&mut var.last_use, position);
        if let Some(previous) = earlier.get_mut(last_use.index()) {
            previous.next = position;
            if last_use >= self.block_start {
                debug_assert!(previous.is(Use::LAST_IN_BLOCK) && !previous.is(Use::READ_AGAIN));
                previous.flags ^= Use::LAST_IN_BLOCK | Use::READ_AGAIN.only_if(reads);
                return;
            }
        } else {
            (var.first_use, var.next_use) = (position, position);
        }
        if reads {
            new.flags = flags | Use::LAST_IN_BLOCK | Use::EXPOSED;
            if var.nonlocal.is_none() {
                var.nonlocal = self.next_nonlocal;
                self.next_nonlocal = self.next_nonlocal.next();
            }
        }
    }

    /// Says that the uses so far come before a call that destroys `clobbered`.
    pub fn mark_call(&mut self, clobbered: RegSet) {
        self.calls.push(self.uses.next_id());
        self.clobbered |= clobbered;
    }

    /// Ends the instruction whose uses have been added, and returns how many those are.
    #[inline(always)]
    pub fn end_inst(&mut self, kind: Kind) -> u8 {
        let count = std::mem::take(&mut self.open_uses);
        debug_assert!(kind.admits(&self.uses.as_slice()[self.uses.len() - count..]));
        self.insts.reserve(1);
        self.add_inst_in_room(kind, UseId::new(self.uses.len() - count), count as u8);
        count as u8
    }

    /// Whether it takes an instruction of this kind and its uses without growing.
    #[inline(always)]
    pub fn has_room_for(&self, kind: Kind, use_count: u8) -> bool {
        self.insts.has_room_for(1)
            && self.uses.has_room_for(use_count.into())
            && (kind != Kind::Copy || self.copies.has_room_for(1))
    }

    /// Makes room for an instruction of any kind with so many uses.
    pub fn reserve(&mut self, use_count: u8) {
        self.insts.reserve(1);
        self.uses.reserve(use_count.into());
        self.copies.reserve(1);
    }

    /// Adds an instruction whose uses start at `first`, and may still be to come.
    #[inline(always)]
    pub fn add_inst_in_room(&mut self, kind: Kind, first: UseId, use_count: u8) {
        let inst = self.insts.next_id();
        self.insts.push_in_room(Inst { kind, use_count });
        if kind == Kind::Copy {
            self.copies.push_privately((inst, first));
        }
    }
}
