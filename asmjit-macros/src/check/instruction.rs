//! Sorts out the statements that look like instructions, and hands the true ones to the dialect.

use syn::ext::IdentExt;
use syn::{Expr, Result};

use super::checker::Checker;
use super::modifiers;
use crate::ast::Instruction;
use crate::seen::Place;

impl Checker<'_> {
    pub(super) fn instruction(&self, instruction: &mut Instruction) -> Result<()> {
        modifiers::check_words(&instruction.modifiers, self.dialect)?;
        match self
            .context
            .vocabulary()
            .directive(&instruction.call.name.to_string())
        {
            Some(word) => self.directive(word, instruction),
            None => self.dialect.check_instruction(instruction, &self.context),
        }
    }

    /// Tells a modified instruction from `as_rust`, the other reading of the same chain of calls.
    ///
    /// The macro cannot see which functions a program has, so whatever may well be Rust stays Rust.
    pub(super) fn is_instruction(&self, chain: &Instruction, as_rust: &Expr) -> bool {
        let (scope, vocabulary) = (&self.context.scope, self.context.vocabulary());
        let first = &chain.modifiers[0];
        if scope.binding(&first.name).is_some() {
            return false;
        }
        let name = chain.call.name.unraw().to_string();
        if vocabulary.directive(&name).is_some() {
            let is_near = || !modifiers::similar(&first.name.to_string(), vocabulary).is_empty();
            return modifiers::is_bare(first, vocabulary) || (name == "jmp_table" && is_near());
        }
        let misuses_variable = scope.check_times(as_rust, Place::Other).is_err();
        self.dialect
            .is_instruction(chain, misuses_variable, &self.context)
    }
}
