//! The shared matcher over x86's table.

use asmjit_table::x86::{Mnemonic, Overload, Spelling, X86};

pub type Candidates<'a> = crate::check::candidates::Candidates<'a, X86>;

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
