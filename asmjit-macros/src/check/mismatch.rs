//! The errors of instructions that match no form. The dialect adds what would work.

use std::fmt::Display;

use asmjit_table::{Isa, OperandKind, Overload, wording};
use proc_macro2::Ident;
use syn::Error;
use syn::ext::IdentExt;

use super::candidates::Candidates;
use crate::errors::{in_backticks, mistake, show};
use crate::seen::Seen;
use crate::spelling::nearest;
use crate::vocabulary::Vocabulary;
use crate::words::BUILTINS;

pub fn unknown_mnemonic(
    name: &Ident,
    mnemonics: impl Iterator<Item = &'static str>,
    vocabulary: &Vocabulary,
) -> Error {
    let word = name.unraw().to_string();
    if let Some(operand) = vocabulary.modifier(&word).map(|word| word.operand) {
        let next = if word == "unchecked" {
            "jmp_table"
        } else {
            "mnemonic"
        };
        let help = format!("put it in front of one, with a dot: `{word}({operand}).{next}(..);`");
        return mistake(
            name,
            format!("`{word}` is a modifier, not an instruction"),
            help,
        );
    }
    let words = mnemonics
        .chain(vocabulary.directives().map(|word| word.name))
        .chain(BUILTINS.iter().map(|word| word.name))
        .chain(["invoke"]);
    let similar = nearest(&word.to_lowercase(), words);
    let help = match &similar[..] {
        [] => format!(
            "to call a Rust function while generating, write `let _ = {word}(..);` or `with(|c| {word}(c, ..));`; to call it from the generated code, `invoke`"
        ),
        _ => format!(
            "did you mean {}? To call a Rust function, write `let _ = {word}(..);`",
            in_backticks(similar)
        ),
    };
    mistake(name, wording::no_instruction(&word), help)
}

impl<I: Isa> Candidates<'_, I> {
    /// `counts` are the numbers of operands that would do, in order.
    pub fn wrong_count(&self, counts: &[usize], help: impl Display) -> Error {
        let (name, operands) = (self.mnemonic.name, &self.call.operands);
        let what = wording::wrong_count(name, counts, operands.len());
        match operands.get(counts.last().copied().unwrap_or(0)) {
            Some(surplus) => mistake(&surplus.tokens, what, help),
            None => mistake(&self.call.name, what, help),
        }
    }

    pub fn no_form(&self, at: usize, help: impl Display) -> Error {
        let given: Vec<_> = self.seen.iter().map(Seen::describe).collect();
        let what = wording::no_form(self.mnemonic.name, &given);
        mistake(&self.call.operands[at].tokens, what, help)
    }

    pub fn out_of_range(&self, at: usize, value: i128, help: impl Display) -> Error {
        let name = self.mnemonic.name;
        let what = format!("{} does not fit in the immediate of `{name}`", show(value));
        mistake(&self.call.operands[at].tokens, what, help)
    }

    /// The overloads that most operands fit, with the pointees' widths before `refused` included.
    pub fn nearest_overloads(&self, refused: usize) -> Vec<&'static Overload<I::Kind>> {
        let agreement = |overload: &&Overload<I::Kind>| {
            let fits = |&at: &usize| self.may_be(at, overload.kinds[at]);
            let fits_pointee = |&at: &usize| match &self.seen[at] {
                Seen::Memory(address) => {
                    address.pointee_bytes().and_then(I::Kind::memory) == Some(overload.kinds[at])
                }
                _ => false,
            };
            (
                (0..self.seen.len()).filter(fits).count(),
                (0..refused).filter(fits_pointee).count(),
            )
        };
        let best = self.overloads.iter().map(agreement).max();
        let mut nearest = self.overloads.clone();
        nearest.retain(|overload| Some(agreement(overload)) == best);
        nearest
    }
}
