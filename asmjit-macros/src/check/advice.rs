//! The errors of instructions that match no form, each with what would work.

use asmjit_table::x86::{Access, Field, Kind, Overload, Spelling};
use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Error, Result};

use super::hints::{other_mnemonic, other_operand};
use super::immediate::{self, show, show_range};
use super::instruction::{Candidates, may_be};
use super::operand::Seen;
use super::spelling::nearest;
use crate::errors::{in_backticks, mistake, one_of};
use crate::words::{BUILTINS, DIRECTIVES, MODIFIERS};

/// How many forms an error lists.
const MAX_FORMS: usize = 6;

pub fn unknown_mnemonic(name: &Ident) -> Error {
    let word = name.unraw().to_string();
    if let Some((_, operand)) = MODIFIERS.iter().find(|modifier| modifier.0 == word) {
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
    let own_words = DIRECTIVES
        .iter()
        .map(|word| word.name)
        .chain(BUILTINS.iter().map(|word| word.0));
    let similar = nearest(
        &word.to_lowercase(),
        asmjit_table::x86::mnemonic_names()
            .chain(own_words)
            .chain(["invoke"]),
    );
    let help = match &similar[..] {
        [] => format!(
            "to call a Rust function while generating, write `let _ = {word}(..);` or `with(|c| {word}(c, ..));`; to call it from the generated code, `invoke`"
        ),
        _ => format!(
            "did you mean {}? To call a Rust function, write `let _ = {word}(..);`",
            in_backticks(similar)
        ),
    };
    mistake(name, format!("there is no instruction `{word}`"), help)
}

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

pub fn wrong_count(candidates: &Candidates) -> Error {
    let (call, name) = (candidates.call, candidates.mnemonic.name);
    let given = call.operands.len();
    let mut counts: Vec<_> = candidates
        .usable()
        .map(|overload| overload.kinds.len())
        .collect();
    counts.sort_unstable();
    counts.dedup();
    let most = counts.last().copied().unwrap_or(0);
    let takes = match counts[..] {
        [0] => "no operands".into(),
        [1] => "1 operand".into(),
        _ => format!("{} operands", one_of(&counts)),
    };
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
    } else if most > 0 {
        let starts_alike = |overload: &&Overload| {
            candidates
                .seen
                .iter()
                .zip(&overload.kinds)
                .take(1)
                .all(|(seen, &kind)| may_be(seen, kind))
        };
        let mut forms: Vec<_> = candidates.usable().filter(starts_alike).collect();
        if forms.is_empty() {
            forms = candidates.usable().collect();
        }
        help.push(takes_forms(candidates, &forms));
    } else {
        help.push(format!("write `{name}()`"));
    }
    let has_separate_destination = given == 3
        && counts == [2]
        && candidates
            .usable()
            .flat_map(|overload| candidates.forms_of(overload))
            .all(|form| form.operands[0].access == Access::ReadWrite);
    help.extend(other_mnemonic(candidates).or_else(|| {
        has_separate_destination
            .then(|| "its first operand is both a source and the destination".into())
    }));
    let what = format!("`{name}` takes {takes}, not {given}");
    match call.operands.get(most) {
        Some(surplus) => mistake(&surplus.tokens, what, help.join("; ")),
        None => mistake(&call.name, what, help.join("; ")),
    }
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
                    .forms_of(overload)
                    .any(|form| form.spelling == Spelling::Explicit)
            };
            return list_forms(
                candidates,
                &candidates.usable().filter(is_explicit).collect::<Vec<_>>(),
            );
        }
    };
    format!("`{name}({operands})`")
}

/// The overloads that are left fit the operands before `at`.
pub fn no_form(candidates: &Candidates, at: usize) -> Error {
    let name = candidates.mnemonic.name;
    let given: Vec<_> = candidates.seen.iter().map(Seen::describe).collect();
    // Their only form with two operands works on bytes, and is rarely the one meant.
    let lacks_upper_half = matches!(name, "mul" | "div" | "idiv")
        && matches!(candidates.seen, [Seen::Variable(class, _), _] if class.is_general() && class.kind() > Kind::R16);
    // The nearest forms are those that most operands fit, a pointee's width included.
    let agreement = |overload: &&Overload| {
        let pairs = || candidates.seen.iter().zip(&overload.kinds);
        let by_pointee = |(seen, kind): &(&Seen, &Kind)| matches!(seen, Seen::Memory(address) if address.pointee_width() == Some(**kind));
        (
            pairs().filter(|(seen, kind)| may_be(seen, **kind)).count(),
            pairs().take(at).filter(by_pointee).count(),
        )
    };
    let best = candidates.overloads.iter().map(agreement).max();
    let mut nearest = candidates.overloads.clone();
    nearest.retain(|overload| Some(agreement(overload)) == best);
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
    mistake(
        &candidates.call.operands[at].tokens,
        format!("no form of `{name}` takes ({})", given.join(", ")),
        help,
    )
}

fn takes_forms(candidates: &Candidates, overloads: &[&'static Overload]) -> String {
    let here = if overloads.len() < candidates.mnemonic.overloads.len() {
        " here"
    } else {
        ""
    };
    format!(
        "`{}` takes {}{here}",
        candidates.mnemonic.name,
        list_forms(candidates, overloads)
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
                let bytes = candidates.forms_of(overload).filter_map(|form| {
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
    let mut forms: Vec<_> = overloads.iter().map(spell).collect();
    if forms.len() > MAX_FORMS + 1 {
        let more = forms.split_off(MAX_FORMS).len();
        forms.push(format!("{more} more"));
    }
    one_of(forms)
}

fn has_label_as_immediate(candidates: &Candidates, overload: &'static Overload) -> bool {
    let at = overload.kinds.iter().position(|&kind| kind == Kind::Label);
    let mut forms = candidates.forms_of(overload);
    at.is_some_and(|at| forms.all(|form| matches!(form.operands[at].field, Field::Imm { .. })))
}

pub fn out_of_range(candidates: &Candidates, at: usize, value: i128) -> Error {
    let ranges = candidates.forms().map(|form| immediate::range(form, at));
    let widest = ranges
        .max_by_key(|range| range.end() - range.start())
        .unwrap_or(0..=0);
    let name = candidates.mnemonic.name;
    let mut help = format!("it takes {} here", show_range(&widest));
    if *widest.end() == i128::from(i32::MAX) {
        help += &format!(
            ", which the CPU sign-extends; put a larger value in a variable first: `let wide: u64 = {};`",
            show(value)
        );
    }
    mistake(
        &candidates.call.operands[at].tokens,
        format!("{} does not fit in the immediate of `{name}`", show(value)),
        help,
    )
}
