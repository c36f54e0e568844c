//! Says what would work, where an instruction matches no form.

use asmjit_table::wording::{self, MAX_FORMS, abridge};
use asmjit_table::x86::{Access, Field, Kind, Overload, Spelling, immediate_range};
use proc_macro2::Ident;
use syn::{Error, Result};

use super::hints::{other_mnemonic, other_operand};
use super::table::{Candidates, usable};
use crate::check::candidates::Refusal;
use crate::errors::{mistake, show, show_range};
use crate::seen::Seen;

pub fn refuse_stack_instruction(name: &Ident) -> Result<()> {
    let help = match name.to_string().as_str() {
        "push" | "pop" => "keep the value in a variable, or in memory from `stack(size, align)`",
        "call" => "write `invoke(f, a, b)`",
        "ret" => "write `return;` or `return x;`",
        _ => return Ok(()),
    };
    Err(mistake(
        name,
        format!("`{name}` is for the `Assembler`: a `Compiler` manages the stack itself"),
        help,
    ))
}

/// The error, with what would work.
pub fn explain(candidates: &Candidates, refusal: Refusal) -> Error {
    match refusal {
        Refusal::Count => wrong_count(candidates),
        Refusal::Operand(at) => no_form(candidates, at),
        Refusal::Literal(at, value) => out_of_range(candidates, at, value),
    }
}

fn wrong_count(candidates: &Candidates) -> Error {
    let (call, name) = (candidates.call, candidates.mnemonic.name);
    let given = call.operands.len();
    let mut counts: Vec<_> = usable(candidates)
        .map(|overload| overload.kinds.len())
        .collect();
    counts.sort_unstable();
    counts.dedup();
    let is_intel_spelling = candidates
        .mnemonic
        .overloads
        .iter()
        .any(|overload| overload.kinds.len() == given);
    let mut help = Vec::new();
    if is_intel_spelling {
        help.push(format!(
            "a `Compiler` takes variables for the implicit registers: {}",
            explicit_spelling(candidates)
        ));
    } else if counts.last() > Some(&0) {
        let starts_alike = |overload: &&Overload| {
            given == 0
                || overload
                    .kinds
                    .first()
                    .is_none_or(|&kind| candidates.may_be(0, kind))
        };
        let mut forms: Vec<_> = usable(candidates).filter(starts_alike).collect();
        if forms.is_empty() {
            forms = usable(candidates).collect();
        }
        help.push(takes_forms(candidates, &forms));
    } else {
        help.push(format!("write `{name}()`"));
    }
    let has_separate_destination = given == 3
        && counts == [2]
        && usable(candidates)
            .flat_map(|overload| candidates.mnemonic.forms_of(overload))
            .all(|form| form.operands[0].access == Access::ReadWrite);
    help.extend(other_mnemonic(candidates).or_else(|| {
        has_separate_destination
            .then(|| "its first operand is both a source and the destination".into())
    }));
    candidates.wrong_count(&counts, help.join("; "))
}

/// `div(hi, lo, src)`, or for a rarer instruction the registers that its operands stand for.
fn explicit_spelling(candidates: &Candidates) -> String {
    let name = candidates.mnemonic.name;
    let operands = match name {
        "mul" | "imul" | "div" | "idiv" => "hi, lo, src",
        "cwd" | "cdq" | "cqo" | "rdtsc" => "hi, lo",
        "mulx" => "hi, lo, a, b",
        "cmpxchg" => "[p], new, expected",
        "cpuid" => "a, b, c, d",
        "pblendvb" | "blendvps" | "blendvpd" => "a, b, mask",
        _ => {
            let is_explicit = |overload: &&'static Overload| {
                candidates
                    .mnemonic
                    .forms_of(overload)
                    .any(|form| form.spelling == Spelling::Explicit)
            };
            return list_forms(
                candidates,
                &usable(candidates).filter(is_explicit).collect::<Vec<_>>(),
            );
        }
    };
    format!("`{name}({operands})`")
}

/// The overloads that are left fit the operands before `at`.
fn no_form(candidates: &Candidates, at: usize) -> Error {
    let name = candidates.mnemonic.name;
    // Their only form with two operands works on bytes, and is rarely the one meant.
    let lacks_upper_half = matches!(name, "mul" | "div" | "idiv")
        && matches!(candidates.seen, [Seen::Variable(class, _), _] if class.is_general() && class.bytes() > Some(2));
    let nearest = candidates.nearest_overloads(at);
    let forms = takes_forms(candidates, &nearest);
    let help = match other_mnemonic(candidates) {
        _ if lacks_upper_half => format!(
            "a `Compiler` takes variables for the implicit registers: {}",
            explicit_spelling(candidates)
        ),
        // No form is near, and a long list would bury the advice.
        Some(hint) if at == 0 && nearest.len() > MAX_FORMS => hint,
        hint => match hint.or_else(|| other_operand(candidates, at)) {
            Some(hint) => format!("{forms}; {hint}"),
            None => forms,
        },
    };
    candidates.no_form(at, help)
}

fn takes_forms(candidates: &Candidates, overloads: &[&'static Overload]) -> String {
    let (mnemonic, forms) = (candidates.mnemonic, list_forms(candidates, overloads));
    wording::takes_forms(
        mnemonic.name,
        &forms,
        overloads.len() >= mnemonic.overloads.len(),
    )
}

fn list_forms(candidates: &Candidates, overloads: &[&'static Overload]) -> String {
    let is_system = |kind: &Kind| matches!(kind, Kind::Segment | Kind::Control | Kind::Debug);
    let mut overloads = overloads.to_vec();
    if !overloads
        .iter()
        .all(|overload| overload.kinds.iter().any(is_system))
    {
        overloads.retain(|overload| !overload.kinds.iter().any(is_system));
    }
    // A label as an immediate is rarely what was meant.
    if !candidates
        .seen
        .iter()
        .any(|seen| matches!(seen, Seen::Label))
    {
        overloads.retain(|overload| !has_label_as_immediate(candidates, overload));
    }
    overloads.sort_by_key(|overload| {
        (
            overload.kinds.len(),
            overload
                .kinds
                .iter()
                .map(|&kind| (kind == Kind::Imm, kind))
                .collect::<Vec<_>>(),
        )
    });
    let spell = |overload: &&'static Overload| {
        let operands: Vec<_> = (overload.kinds.iter().enumerate())
            .map(|(at, kind)| {
                let bytes = candidates.mnemonic.forms_of(overload).filter_map(|form| {
                    match form.operands[at].field {
                        Field::Imm { bytes, .. } => Some(bytes),
                        _ => None,
                    }
                });
                bytes
                    .max()
                    .filter(|_| *kind == Kind::Imm)
                    .map_or(kind.name().into(), |bytes| format!("imm{}", 8 * bytes))
            })
            .collect();
        format!("({})", operands.join(", "))
    };
    abridge(overloads.iter().map(spell).collect())
}

fn has_label_as_immediate(candidates: &Candidates, overload: &'static Overload) -> bool {
    let at = overload.kinds.iter().position(|&kind| kind == Kind::Label);
    let mut forms = candidates.mnemonic.forms_of(overload);
    at.is_some_and(|at| forms.all(|form| matches!(form.operands[at].field, Field::Imm { .. })))
}

fn out_of_range(candidates: &Candidates, at: usize, value: i128) -> Error {
    let ranges = candidates.forms().map(|form| immediate_range(form, at));
    let widest = ranges
        .max_by_key(|range| range.end() - range.start())
        .unwrap_or(0..=0);
    let mut help = format!("it takes {} here", show_range(&widest));
    if *widest.end() == i128::from(i32::MAX) {
        help += &format!(
            ", which the CPU sign-extends; put a larger value in a variable first: `let wide: u64 = {};`",
            show(value)
        );
    }
    candidates.out_of_range(at, value, help)
}
