//! Tells a modified instruction from a chain of Rust calls, where the first name does not.
//!
//! The macro cannot see which functions a program has, so whatever may well be Rust stays Rust.

use asmjit_table::x86::Mnemonic;
use syn::Expr;
use syn::ext::IdentExt;

use super::modifiers::{similar, takes};
use super::scope::Scope;
use super::spelling::nearest;
use crate::ast::{Instruction, Operand, OperandKind};
use crate::errors::quoted;
use crate::words::{directive, is_modifier};

/// Mnemonics that a program's own types may well have as methods.
const EVERYDAY: &str = "add and bound call cmp dec div enter inc into jmp leave mul neg not or \
    out pause pop push ret shl shr str sub test wait xor";

/// `as_rust` is the other reading of `chain`.
pub fn is_instruction(chain: &Instruction, as_rust: &Expr, scope: &Scope) -> bool {
    let Some(first) = chain.modifiers.first() else {
        return true;
    };
    if scope.binding(&first.name).is_some() {
        return false;
    }
    let (word, name) = (first.name.to_string(), chain.call.name.unraw().to_string());
    let is_modified = is_modifier(&word) && first.operands.is_empty();
    let operands = &chain.call.operands;
    let Some(mnemonic) = asmjit_table::x86::mnemonic(&name) else {
        let is_misspelt_avx = || {
            let is_near = || !nearest(&name, asmjit_table::x86::mnemonic_names()).is_empty();
            name.starts_with('v') && operands.len() > 1 && is_near()
        };
        return match is_modified {
            true => directive(&name).is_some() || is_misspelt_avx(),
            false => name == "jmp_table" && !similar(&word).is_empty(),
        };
    };
    let has_memory = operands.iter().any(is_memory);
    if has_memory && scope.check_rust_statement(as_rust).is_err() {
        return true;
    }
    let is_everyday = EVERYDAY.split(' ').any(|everyday| everyday == name);
    if !is_modified {
        // A misspelt modifier, if the right one would fit.
        let fits =
            |right| right != word && (has_memory || right != "lock") && ever_takes(mnemonic, right);
        return (has_memory || !is_everyday) && similar(&word).into_iter().any(fits);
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
    mnemonic.overloads.iter().any(|overload| {
        let mut forms = overload.forms.iter().map(|&form| &mnemonic.forms[form]);
        forms.any(|form| takes(word, overload, form))
    })
}
