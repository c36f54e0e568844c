//! Errors and comments, in the user's terms.

use super::arch::Spec;
use super::body::Body;
use super::op::{Anchor, Extra, Opcode, part};
use super::usage::Refusal;
use crate::regalloc::{Cause, Fault, InstId, Span, Use, UseId, VarId};
use crate::{Error, ErrorKind};

impl<A: Spec> Body<A> {
    pub fn name(&self, var: VarId) -> String {
        match self.declarations[var].name {
            "" => format!("%{}", var.index()),
            name => name.escape_debug().to_string(),
        }
    }

    /// The names of the variables of `uses`, in the order of the operands.
    pub fn names(&self, uses: &[Use]) -> String {
        in_order(self.operands(uses))
    }

    fn operands(&self, uses: &[Use]) -> Vec<(u8, String)> {
        uses.iter().map(|u| (u.operand, self.name(u.var))).collect()
    }

    /// Instruction `inst` as the user might have written it. Linear; for errors only.
    pub fn spell(&self, inst: InstId) -> String {
        let (op, earlier) = (self.ops[inst], Span::new(InstId::FIRST, inst));
        let counts = self.function.insts[earlier].iter();
        let first = UseId::new(counts.map(|inst| usize::from(inst.use_count)).sum());
        let uses = &self.function.uses[self.function.insts[inst].uses_from(first)];
        let first: usize = self.ops[earlier]
            .iter()
            .map(|op| usize::from(op.extras))
            .sum();
        let extras = &self.extras[first..][..op.extras.into()];

        let head = match (op.code, op.overload()) {
            (Opcode::Call(..), _) => "invoke",
            (Opcode::Raw, _) => return "raw".into(),
            (Opcode::TailCall(_), _) => return "become".into(),
            (Opcode::Return, _) => "return",
            (Opcode::TableJump(_), _) => "jmp_table",
            (Opcode::MayJump, _) => "may_jump_to",
            (_, Some(overload)) => A::mnemonic(overload),
            (Opcode::Label | Opcode::Align | Opcode::Note | Opcode::Cold | Opcode::Unpop, _) => {
                return self.names(uses);
            }
            _ => "mov",
        };
        let mut operands = self.operands(uses);
        if let Some(first) = uses.iter().find(|used| used.operand == 0) {
            let tied = (1..u8::BITS as u8).filter(|at| op.tied >> at & 1 != 0);
            operands.extend(tied.map(|at| (at, self.name(first.var))));
        }
        let terms = operands.extract_if(.., |operand| part::ADDRESS.contains(&operand.0));
        let mut terms: Vec<_> = terms.map(|term| term.1).collect();
        for extra in extras {
            match *extra {
                Extra::Imm { at, bits, .. } => {
                    let spell = |overload| A::spell_immediate(overload, at, bits);
                    operands.push((at, op.overload().map_or(bits.to_string(), spell)));
                }
                Extra::Memory(memory) => {
                    if memory.anchor != Anchor::None || memory.displacement != 0 {
                        terms.push("..".into());
                    }
                    operands.push((memory.at, format!("[{}]", terms.join(" + "))));
                }
                Extra::ZeroRegister { at } => operands.push((at, "zero".into())),
                Extra::Label { .. } | Extra::Modifiers { .. } => {}
            }
        }
        format!("{head}({})", in_order(operands))
    }

    /// Adds the line and the text of instruction `inst` to an error in it.
    #[cold]
    pub fn blame(&self, inst: InstId, error: Error) -> Error {
        let error = error.at(self.ops[inst].site);
        match self.spell(inst) {
            text if text.is_empty() => error,
            text => error.within(text),
        }
    }

    #[cold]
    pub fn explain(&self, fault: Fault) -> Error {
        let name = self.name(fault.var);
        let (kind, message) = match fault.cause {
            Cause::Uninitialized => (
                ErrorKind::Uninitialized,
                format!(
                    "`{name}` is read here, but no path has written it before; give it a value \
                     first, or say `undefined({name})` if any will do"
                ),
            ),
            Cause::UnspillableCrowdedOut if !self.function.has_priorities => (
                ErrorKind::Allocation,
                format!("the globals leave no register for `{name}` here; declare fewer"),
            ),
            Cause::UnspillableCrowdedOut => (
                ErrorKind::Allocation,
                format!(
                    "`{name}` has priority 0, so it is never spilled, but too few registers are \
                     left here; give it or another variable a priority above 0"
                ),
            ),
            Cause::UnspillableClobbered => (
                ErrorKind::Allocation,
                format!(
                    "`{name}` has priority 0, so it is never spilled, but no register that \
                     survives this is left for it; give it a priority above 0"
                ),
            ),
            Cause::UnspillableSpilled => (
                ErrorKind::Allocation,
                format!("`spill` needs a slot, and `{name}` has priority 0, so it has none"),
            ),
            Cause::UnsavedAtPad => (
                ErrorKind::Allocation,
                format!(
                    "`{name}` is needed at the label of a `may_jump_to`, so each write must be \
                     stored at once; that rules out priority 0, `spill_with`, and a write by a jump"
                ),
            ),
        };
        self.blame(fault.inst, Error::new(kind, message))
    }
}

/// Why a `Compiler` does not take `overload`, and what to write instead.
#[cold]
pub(super) fn refusal<A: Spec>(overload: A::Overload, reason: Refusal) -> Error {
    let message = match reason {
        Refusal::Call => "a `Compiler` sets up calls itself; use `invoke(f, args..)`".into(),
        Refusal::Return => "a `Compiler` writes the epilog itself; use `return`".into(),
        Refusal::Jump => "a `Compiler` must know where a jump goes; jump to a label, or use \
                          `jmp_table(index, &labels)`"
            .into(),
        Refusal::Stack => "a `Compiler` owns the stack pointer; keep the value in a variable, or \
                           in an area from `stack(size, align)`"
            .into(),
        Refusal::Unlisted => "it changes registers that no operand stands for, so a `Compiler` \
                              cannot keep variables safe from it; use an `Assembler` through `raw`"
            .into(),
        Refusal::Unallocated | Refusal::Implicit => A::advice(overload, reason),
    };
    Error::new(ErrorKind::Operand, message)
}

/// Joins the texts of operands by their positions.
fn in_order(operands: Vec<(u8, String)>) -> String {
    // A stable sort would add 8 KB to every program.
    let last = operands.iter().map(|operand| operand.0).max().unwrap_or(0);
    let at = |position| operands.iter().filter(move |operand| operand.0 == position);
    let texts: Vec<_> = (0..=last).flat_map(at).map(|operand| &*operand.1).collect();
    texts.join(", ").replace(", .", ".")
}
