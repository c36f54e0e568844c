//! Variables that are filled in parts.
//!
//! A write that keeps the rest of its variable is an optional read: the old value must survive
//! until then, but need not exist.

use crate::compiler::arch::{Conversion, Lower};
use crate::compiler::op::{Op, Opcode, part};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::regalloc::{BlockId, IdVec, InstId, Use, VarId};
use crate::view::View;
use crate::{Error, ErrorKind};

impl<A: Lower> Compiler<A> {
    /// Whether nothing has used the variable, and no label has come since its declaration.
    pub(super) fn is_new(&self, var: VarId) -> bool {
        self.body.function.vars[var].first_use.is_none()
            && self.body.declarations[var].labels_before == self.recorder.labels_bound
    }

    /// Comes before an optional read. A new variable's life starts here, not at the entry.
    #[inline(never)]
    pub(super) fn start_life_if_new(&mut self, var: VarId, site: Site) {
        if self.is_new(var) {
            let function = &mut self.body.function;
            function.presumed_new.push(function.uses.next_id());
            self.add_undefined(var, part::NEW, site);
        }
    }

    /// Refuses a read of integer bytes that nothing in the function writes, as after a
    /// lone write of its low byte.
    /// For a vector only its shuffles could tell which lanes matter.
    #[inline(never)]
    pub(super) fn check_partial_writes(&self) -> Result<(), Error> {
        let (body, function) = (&self.body, &self.body.function);
        let replaces = |used: &Use| {
            used.is(Use::WRITE) && !used.is(Use::OPTIONAL) && used.operand != part::NEW
        };
        // For each suspect, the most bytes that a write reaches, and that write.
        let mut widest = IdVec::<VarId, _>::default();
        for &var in &body.partly_written {
            if !function.uses_of_var(var).any(|(_, used)| replaces(used)) {
                widest.resize(function.vars.len(), None);
                widest[var] = Some((0, InstId::FIRST));
            }
        }
        if widest.is_empty() {
            return Ok(());
        }
        for (inst, op, uses) in body.instructions() {
            for used in uses.iter().filter(|used| used.is(Use::WRITE)) {
                if let (Some(most), Some(role)) = (&mut widest[used.var], op.role(used))
                    && role.reach > most.0
                {
                    *most = (role.reach, inst);
                }
            }
        }
        for (inst, op, uses) in body.instructions() {
            for used in uses.iter().filter(|used| !used.is(Use::OPTIONAL)) {
                if let Some((written, write)) = widest[used.var]
                    && self.declared_bytes_read(op, uses, used) > written
                    && self.is_reachable(inst)
                {
                    let (name, read) = (body.name(used.var), body.spell(inst));
                    let message = format!(
                        "only the low {} bits of `{name}` are ever written, and `{read}` at {} \
                         reads more; widen it with `{}`, or give it a value first",
                        8 * written,
                        op.site,
                        A::mnemonic(A::conversion(Conversion::ZeroExtend(View::R8)))
                    );
                    return Err(body.blame(write, Error::new(ErrorKind::Uninitialized, message)));
                }
            }
        }
        Ok(())
    }

    fn declared_bytes_read(&self, op: &Op<A>, uses: &[Use], used: &Use) -> u8 {
        let declared = |used: &Use| self.body.declarations[used.var].bytes;
        let read = match (op.role(used), op.code, uses) {
            _ if !used.is(Use::READ) => 0,
            (Some(_), ..) if op.overload().is_some_and(A::tests_bits) => 0,
            (Some(role), ..) => role.sees,
            (None, Opcode::Move, [_, target]) => declared(target),
            _ => u8::MAX,
        };
        read.min(declared(used))
    }

    fn is_reachable(&self, inst: InstId) -> bool {
        let blocks = &self.body.function.blocks;
        let after = blocks.partition_point(|block| block.first_inst <= inst);
        self.allocator.is_reachable(BlockId::new(after - 1))
    }
}
