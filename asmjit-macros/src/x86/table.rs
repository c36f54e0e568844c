//! The shared matcher over x86's table.

use std::sync::LazyLock;

use asmjit_table::x86::{Mnemonic, Overload, Spelling, X86};

use super::vocabulary::CONDITIONALS;

pub type Candidates<'a> = crate::check::candidates::Candidates<'a, X86>;

/// A mnemonic of the table, or one such as `jcc`, whose forms are those after its condition.
pub fn mnemonic(name: &str) -> Option<&'static Mnemonic> {
    static FAMILIES: LazyLock<[Mnemonic; 3]> = LazyLock::new(|| {
        CONDITIONALS.map(|name| {
            let member = asmjit_table::x86::mnemonic(&name.replace("cc", "e"));
            let member = member.expect("the table has it");
            Mnemonic {
                name,
                forms: member.forms.clone(),
                overloads: member.overloads.clone(),
            }
        })
    });
    match CONDITIONALS.iter().position(|&family| family == name) {
        Some(at) => Some(&FAMILIES[at]),
        None => asmjit_table::x86::mnemonic(name),
    }
}

/// The overloads that an emitter takes: a `Compiler` needs variables for implicit registers.
pub fn usable(candidates: &Candidates) -> impl Iterator<Item = &'static Overload> + use<> {
    let mnemonic: &'static Mnemonic = candidates.mnemonic;
    let needs_explicit = candidates.on_compiler
        && mnemonic
            .forms
            .iter()
            .any(|form| form.spelling == Spelling::Explicit);
    mnemonic.overloads.iter().filter(move |overload| {
        !needs_explicit
            || mnemonic
                .forms_of(overload)
                .any(|form| form.hidden.is_empty())
    })
}
