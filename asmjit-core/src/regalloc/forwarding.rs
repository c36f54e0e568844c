//! Copy forwarding: what only reads a copy reads its source instead, and the copy is left out.
//!
//! It takes a copy whose reads all follow it in straight-line code, which branches may leave but
//! nothing enters, and whose source is not written before the last of them.

use super::flow::Flow;
use super::{BlockId, Flags, Function, InstId, Kind, Span, Use, UseId, Var, VarId};

/// How many positions the last read may lie behind the copy. This keeps the work linear.
const REACH: u32 = 512;

/// Forwards the copies that allow it, and lists each use that changed in `Function::forwarded`.
pub(super) fn forward_copies(function: &mut Function, flow: &Flow) {
    for k in 0..function.copies.len() {
        let (inst, read) = function.copies[k];
        if let Some(last) = last_read(function, flow, inst, read) {
            function.forward(read, last);
            function.insts[inst].kind = Kind::Forwarded;
        }
    }
}

/// The last read of the copy `inst`, whose source is at `read`, if it can be forwarded.
#[inline]
fn last_read(function: &Function, flow: &Flow, inst: InstId, read: UseId) -> Option<UseId> {
    let (source, target) = (function.uses[read], function.uses[read.next()]);
    let (from, to) = (&function.vars[source.var], &function.vars[target.var]);
    // A source that dies here gives its register to the copy anyway.
    let lives_on = source.next.is_some() || from.nonlocal.is_some();
    let is_plain_read = |used: &Use| used.is(Use::READ) && !used.is(Use::WRITE | Use::OPTIONAL);
    if !lives_on || !function.uses.get(target.next).is_some_and(is_plain_read) {
        return None;
    }

    let (mut last, mut leaves_block) = (read.next(), false);
    while let used = function.uses[last]
        && function.uses.get(used.next).is_some_and(is_plain_read)
        && used.next.since(read) <= REACH
    {
        leaves_block |= used.is(Use::LAST_IN_BLOCK);
        last = used.next;
    }
    let end = function.uses[last];
    let is_only_value = to.first_use == read.next() && end.next.is_none();
    let dies_in_block = match end.is(Use::LAST_IN_BLOCK) {
        true => to.nonlocal.is_none(),
        false => !end.is(Use::READ_AGAIN),
    };
    let is_complete = match leaves_block {
        true => is_only_value && is_never_entered(function, flow, read, last),
        false => is_only_value || dies_in_block,
    };
    let is_safe = is_complete
        && source.var != target.var
        && are_alike(from, to)
        && keeps_value(function, source.var, inst, Span::new(read, last.next()));
    is_safe.then_some(last)
}

/// Whether one can stand for the other. A parameter's place on the stack may be another's later.
fn are_alike(source: &Var, target: &Var) -> bool {
    let shape = |var: &Var| (var.bank, var.size, var.width, var.priority);
    shape(source) == shape(target)
        && !source.is(Var::HOOKED | Var::ON_STACK)
        && !target.is(Var::HOOKED)
}

/// Whether each block from `first` to `last` is only reached by falling into it.
fn is_never_entered(function: &Function, flow: &Flow, first: UseId, last: UseId) -> bool {
    let (first, last) = (function.block_of(first), function.block_of(last));
    let is_fallen_into = |block: BlockId| flow.predecessors(block).eq([block.previous()]);
    let later = Span::new(first.next(), last.next());
    later.len() <= REACH as usize && later.into_iter().all(is_fallen_into)
}

/// Whether `var` can be read at any of `uses`, which start with those of `inst`, and has one value.
fn keeps_value(function: &Function, var: VarId, inst: InstId, uses: Span<UseId>) -> bool {
    let mut position = uses.start;
    for inst in function.insts[Span::new(inst, function.insts.next_id())]
        .iter()
        .take(REACH as usize)
    {
        let own = inst.uses_from(position);
        position = own.end;
        let writes = (function.uses[own].iter()).any(|used| used.var == var && used.is(Use::WRITE));
        if position >= uses.end {
            // The last reader may write it, unless it wants the two in different registers.
            return !writes || matches!(inst.kind, Kind::Plain | Kind::Copy | Kind::Boundary(_));
        }
        if writes {
            break;
        }
    }
    false
}

impl Function {
    /// Forwards the copies of variables that the allocator will not see, within a block. If it
    /// returns `true`, the links between uses are stale, and the function must be recorded again
    /// without those copies.
    #[cold]
    pub(crate) fn forward_copies_of_pinned(&mut self, is_pinned: impl Fn(VarId) -> bool) -> bool {
        let mut has_forwarded = false;
        for k in 0..self.copies.len() {
            let (inst, read) = self.copies[k];
            let (source, target) = (self.uses[read].var, self.uses[read.next()].var);
            if is_pinned(source)
                && !is_pinned(target)
                && are_alike(&self.vars[source], &self.vars[target])
                && let Some(end) = self.end_of_plain_reads(inst, read)
            {
                let uses = self.uses[Span::new(read.next().next(), end)].iter_mut();
                (uses.filter(|used| used.var == target)).for_each(|used| used.var = source);
                (self.insts[inst].kind, has_forwarded) = (Kind::Forwarded, true);
            }
        }
        has_forwarded
    }

    /// Where the last instruction ends that reads the target of the copy `inst`. All its other uses
    /// must be reads in this block that take any register, with no call and no write of the source
    /// before them.
    fn end_of_plain_reads(&self, inst: InstId, read: UseId) -> Option<UseId> {
        let (source, target) = (self.uses[read].var, self.uses[read.next()].var);
        let Var {
            first_use,
            last_use,
            ..
        } = self.vars[target];
        if first_use != read.next() || last_use >= self.uses_of(self.block_of(read)).end {
            return None;
        }
        let mut position = read.next().next();
        let later = self.insts[Span::new(inst.next(), self.insts.next_id())].iter();
        for inst in later.take(REACH as usize) {
            let own = inst.uses_from(position);
            position = own.end;
            let is_plain = matches!(inst.kind, Kind::Plain | Kind::Copy);
            let hinders = |used: &Use| match used.var == target {
                true => !is_plain || used.is(Use::WRITE | Use::OPTIONAL),
                false => used.var == source && used.is(Use::WRITE),
            };
            if matches!(inst.kind, Kind::Boundary(_)) || self.uses[own].iter().any(hinders) {
                break;
            }
            if position > last_use {
                return Some(position);
            }
        }
        None
    }

    /// Gives the reads of a copy's target, up to `last`, to its source, which is at `read`.
    fn forward(&mut self, read: UseId, last: UseId) {
        let (source, target) = (self.uses[read], self.uses[read.next()]);
        // The copy stays the source's read, and the target's write, for liveness' sake.
        self.uses[read.next()].next = self.uses[last].next;
        let after = self.uses[last].flags & (Use::LAST_IN_BLOCK | Use::READ_AGAIN);
        self.set_sequel(read.next(), after);

        let (mut previous, mut later) = (read, source.next);
        let mut block_end = self.uses_of(self.block_of(read)).end;
        let mut link = |function: &mut Self, position: UseId| {
            let is_same_block = position < block_end;
            let Some(used) = function.uses.get_mut(position) else {
                function.uses[previous].next = UseId::NONE;
                return function.set_sequel(previous, Use::LAST_IN_BLOCK);
            };
            let reads = used.is(Use::READ);
            used.flags =
                (used.flags - Use::EXPOSED) | Use::EXPOSED.only_if(reads && !is_same_block);
            function.uses[previous].next = position;
            if is_same_block {
                function.set_sequel(previous, Use::READ_AGAIN.only_if(reads));
            } else {
                function.set_sequel(previous, Use::LAST_IN_BLOCK);
                block_end = function.uses_of(function.block_of(position)).end;
                if reads {
                    function.expose(source.var);
                }
            }
            previous = position;
        };
        for position in Span::new(read.next().next(), last.next()) {
            let used = &mut self.uses[position];
            if position == later {
                later = used.next;
            } else if used.var == target.var {
                used.var = source.var;
                self.forwarded.push((position, target.var));
            } else {
                continue;
            }
            link(self, position);
        }
        link(self, later);

        let Var { flags, home, .. } = self.vars[target.var];
        let var = &mut self.vars[source.var];
        var.last_use = var.last_use.max(last);
        var.flags |= flags & Var::RESTRICTED;
        if var.home.is_none() {
            var.home = home;
        }
    }

    /// Says how the variable's next use follows the one at `position`.
    fn set_sequel(&mut self, position: UseId, sequel: Flags<Use>) {
        let flags = &mut self.uses[position].flags;
        *flags = (*flags - (Use::LAST_IN_BLOCK | Use::READ_AGAIN)) | sequel;
    }
}
