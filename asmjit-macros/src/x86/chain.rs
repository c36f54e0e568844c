//! Tells a modified instruction from a chain of Rust calls, where the first name does not.

use asmjit_table::x86::{Mnemonic, Modifier, mnemonic_names};
use syn::ext::IdentExt;

use super::modifiers::takes;
use super::table::mnemonic;
use crate::ast::{Instruction, Operand, OperandKind};
use crate::check::modifiers::{is_bare, similar};
use crate::errors::quoted;
use crate::resolve::Scope;
use crate::spelling::nearest;

/// Mnemonics that a program's own types may well have as methods.
const EVERYDAY: &str = "add and bound call cmp dec div enter inc into jmp leave mul neg not or \
    out pause pop push ret shl shr str sub test wait xor";

pub fn is_instruction(chain: &Instruction, misuses_variable: bool, scope: &Scope) -> bool {
    let first = &chain.modifiers[0];
    let (word, name) = (first.name.to_string(), chain.call.name.unraw().to_string());
    let is_modified = is_bare(first, scope.vocabulary);
    let operands = &chain.call.operands;
    let Some(mnemonic) = mnemonic(&name) else {
        // Only a misspelt AVX instruction is told from a method.
        let is_near = || !nearest(&name, mnemonic_names()).is_empty();
        return is_modified && name.starts_with('v') && operands.len() > 1 && is_near();
    };
    let has_memory = operands.iter().any(is_memory);
    if has_memory && misuses_variable {
        return true;
    }
    let is_everyday = EVERYDAY.split(' ').any(|everyday| everyday == name);
    if !is_modified {
        // A misspelt modifier, if the right one would fit.
        let fits =
            |right| right != word && (has_memory || right != "lock") && ever_takes(mnemonic, right);
        return (has_memory || !is_everyday)
            && similar(&word, scope.vocabulary).into_iter().any(fits);
    }
    // A modifier that does not fit is a mistake, if the rest looks like an instruction.
    let has_arity = (mnemonic.overloads.iter()).any(|known| known.kinds.len() == operands.len());
    let has_place = name != "push" && operands.first().is_some_and(|first| is_place(first, scope));
    ever_takes(mnemonic, &word) || (has_arity && (has_place || !is_everyday))
}

fn is_memory(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Memory(_))
}

/// Whether it is memory or a declared variable, or is named like a general-purpose register.
fn is_place(operand: &Operand, scope: &Scope) -> bool {
    let OperandKind::Rust(expr) = &operand.kind else {
        return is_memory(operand);
    };
    let text = quoted(expr);
    let is_capital = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit();
    scope.variable(expr).is_some() || (text.len() <= 4 && text.chars().all(is_capital))
}

fn ever_takes(mnemonic: &Mnemonic, word: &str) -> bool {
    let mut overloads = mnemonic.overloads.iter();
    Modifier::named(word)
        .is_some_and(|modifier| overloads.any(|overload| takes(modifier, mnemonic, overload)))
}
