//! Verifies that the short way records what the general way would.

use std::fmt::Debug;

use super::address::variable;
use crate::Error;
use crate::arch::Arch;
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::body::Body;
use crate::compiler::check;
use crate::compiler::request::{Call, Callee, Instruction, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::operand::{Address, Base, Operand, VarRef};
use crate::regalloc::{UseId, VarId};

/// Only so many instructions of a function are verified, so that long ones stay quick to test.
const MOST_VERIFIED: usize = 1 << 12;

impl<A: Lower> Compiler<A> {
    /// `compare_ways` for an instruction.
    #[inline(never)]
    pub(super) fn compare_instructions(
        &mut self,
        overload: A::Overload,
        operands: &[Operand<'_, A>],
        site: Site,
        short: &dyn Fn(&mut Self) -> bool,
    ) {
        let modifiers = None;
        let instruction = Instruction {
            overload,
            operands,
            modifiers,
            site,
        };
        let general = |c: &mut Self| c.record_general(&instruction).is_ok();
        self.compare_ways(A::mnemonic(overload), operands, site, [short, &general]);
    }

    /// `compare_ways` for a call.
    pub(super) fn compare_calls(&mut self, call: &Call<'_, A>) {
        let values = call.arguments.iter().map(|argument| argument.1);
        let operands =
            (values.chain(call.results.iter().flatten().copied())).filter_map(
                |value| match value {
                    Value::Operand(operand) => Some(operand),
                    _ => None,
                },
            );
        let callee = match call.callee {
            Callee::Var(var) => Some(Operand::Var(var)),
            _ => None,
        };
        let short = |c: &mut Self| c.try_simple_call(call).unwrap_or(false);
        let general = |c: &mut Self| c.record_call(call).is_ok();
        let operands = Vec::from_iter(operands.chain(callee));
        self.compare_ways("invoke", &operands, call.site, [&short, &general]);
    }

    /// Places the parameters the general way, and fails unless the short way has just done the same.
    pub(super) fn compare_entries(&mut self) -> Result<(), Error> {
        let trace = |c: &Self| {
            let (summary, parameters) = (&c.body.summary, c.recorder.parameters.iter());
            (
                Vec::from_iter(parameters.map(|parameter| parameter.passing)),
                (summary.incoming, summary.popped),
                (summary.takes_wide, summary.returns_wide),
                c.recorder.result_pointer.is_some(),
            )
        };
        let by_short = trace(self);
        self.place_parameters()?;
        match trace(self) {
            general if general == by_short => Ok(()),
            general => Err(check::fault(format!(
                "the short way places the parameters as {by_short:?}, not as {general:?}"
            ))),
        }
    }

    /// Tries both ways, and fails if `short` accepts and they differ. It leaves the function as it
    /// was, provided that they change no variables but those of `operands`.
    fn compare_ways(
        &mut self,
        name: &str,
        operands: &[Operand<'_, A>],
        site: Site,
        [short, general]: [&dyn Fn(&mut Self) -> bool; 2],
    ) {
        if !check::is_on() || self.body.ops.len() > MOST_VERIFIED {
            return;
        }
        let Some(by_short) = self.trial(operands, short) else {
            return;
        };
        let general = self.trial(operands, general);
        if general.as_ref() != Some(&by_short) {
            let what =
                format!("the short way records `{name}` as {by_short:?}, not as {general:?}");
            self.asm.section_mut().fail(check::fault(what).at(site));
        }
    }

    /// Runs `record` on an empty body with the same variables, and returns all that it did.
    fn trial(
        &mut self,
        operands: &[Operand<'_, A>],
        record: &dyn Fn(&mut Self) -> bool,
    ) -> Option<impl Debug + PartialEq + use<A>> {
        let owned = operands
            .iter()
            .flat_map(variables)
            .flatten()
            .filter(|&var| self.index_of(var).is_ok());
        let ids: Vec<_> = owned.map(|var| var.id()).collect();
        let state = |body: &Body<A>| -> Vec<_> {
            let of = |&id: &VarId| (body.function.vars[id].clone(), body.declarations[id]);
            ids.iter().map(of).collect()
        };
        let before = state(&self.body);
        let mut other = Body::new();
        other.reset(self.body.summary.clone());
        self.exchange_bodies(&mut other);
        self.make_room();
        for &id in &ids {
            self.body.function.vars[id].last_use = UseId::NONE;
        }
        let claimed_extras = std::mem::take(&mut self.recorder.claimed_extras);

        let trace = record(self).then(|| {
            let (body, function, summary) = (&self.body, &self.body.function, &self.body.summary);
            let ops: Vec<_> = body
                .ops
                .iter()
                .map(|op| (op.code, op.extras, op.tied))
                .collect();
            let code = (
                ops,
                function.insts.to_vec(),
                function.uses.to_vec(),
                body.extras.clone(),
            );
            let notes = (
                (summary.marks, summary.outgoing, summary.areas_alignment),
                (summary.calls_jit, summary.halved),
                (function.calls.clone(), function.clobbered),
                body.partly_written.clone(),
                function.presumed_new.clone(),
            );
            (code, notes, state(body))
        });

        self.recorder.claimed_extras = claimed_extras;
        self.exchange_bodies(&mut other);
        for (&id, saved) in ids.iter().zip(before) {
            (self.body.function.vars[id], self.body.declarations[id]) = saved;
        }
        trace
    }

    /// Swaps the body with `other`, apart from its variables.
    fn exchange_bodies(&mut self, other: &mut Body<A>) {
        std::mem::swap(&mut self.body, other);
        std::mem::swap(&mut self.body.function.vars, &mut other.function.vars);
        std::mem::swap(&mut self.body.declarations, &mut other.declarations);
    }
}

fn variables<A: Arch>(operand: &Operand<'_, A>) -> [Option<VarRef>; 2] {
    let of = |register| variable::<A>(register).ok();
    match *operand {
        Operand::Var(var) => [Some(var), None],
        Operand::Mem(&Address {
            base: Base::Register(base),
            index,
            ..
        }) => [of(base), index.and_then(of)],
        _ => [None; 2],
    }
}
