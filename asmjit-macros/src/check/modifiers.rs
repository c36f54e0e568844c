//! Checks what stands in front of a mnemonic.

use asmjit_table::x86::{Field, Flow, Form, Kind, Overload, Scheme, Trait};
use syn::Result;

use super::instruction::Candidates;
use super::operand::Seen;
use super::spelling::nearest;
use crate::ast::Call;
use crate::errors::{in_backticks, mistake, quoted};
use crate::words::MODIFIERS;

/// What to say of an `unchecked` that is out of place.
pub const UNCHECKED: &str = "`unchecked` is only for `unchecked().jmp_table(index, &labels)`";

/// Checks what is wrong in front of any instruction or directive.
pub fn check_words(modifiers: &[Call]) -> Result<()> {
    for (at, modifier) in modifiers.iter().enumerate() {
        check_spelling(modifier)?;
        let is_rival = |earlier: &&Call| excludes(earlier, modifier) || excludes(modifier, earlier);
        if let Some(rival) = modifiers[..at].iter().find(is_rival) {
            let what = format!("`{}` cannot follow `{}`", modifier.name, rival.name);
            let help = match group(rival) == group(modifier) {
                true => "keep one of them",
                false => "only EVEX has masks, `sae` and `round`, so drop `vex`",
            };
            return Err(mistake(&modifier.name, what, help));
        }
    }
    Ok(())
}

/// `operands` has what was seen of each modifier's operand.
pub fn check(candidates: &Candidates, modifiers: &[Call], operands: &[Seen]) -> Result<()> {
    for (modifier, operand) in modifiers.iter().zip(operands) {
        check_operand(modifier, operand)?;
        check_form(candidates, modifier)?;
    }
    let name = candidates.mnemonic.name;
    for (needed, group_name, what, example) in [
        (
            Trait::NeedsRep,
            "rep",
            "has a count, so it needs `rep` or `repne`",
            "rep()",
        ),
        (
            Trait::ConsumesMask,
            "mask",
            "needs a mask in this form",
            "mask(k)",
        ),
    ] {
        if candidates.forms().all(|form| form.traits.contains(&needed))
            && !modifiers.iter().any(|m| group(m) == group_name)
        {
            return Err(mistake(
                &candidates.call.name,
                format!("`{name}` {what}"),
                format!("write `{example}.{name}(..)`"),
            ));
        }
    }
    Ok(())
}

/// An instruction takes one modifier of each group.
fn group(modifier: &Call) -> String {
    let name = modifier.name.to_string();
    match name.as_str() {
        "repne" => "rep".into(),
        "maskz" => "mask".into(),
        "round" => "sae".into(),
        "xrelease" => "xacquire".into(),
        "long" => "short".into(),
        "evex" => "vex".into(),
        _ => name,
    }
}

fn excludes(one: &Call, other: &Call) -> bool {
    let other = group(other);
    group(one) == other || (one.name == "vex" && matches!(other.as_str(), "mask" | "sae"))
}

/// The modifiers that `word` may be a slip for.
pub fn similar(word: &str) -> Vec<&'static str> {
    nearest(word, MODIFIERS.iter().map(|known| known.0))
}

fn check_spelling(modifier: &Call) -> Result<()> {
    let name = &modifier.name;
    let Some((_, example)) = MODIFIERS.iter().find(|known| name == known.0) else {
        let help = match &similar(&name.to_string())[..] {
            [] if asmjit_table::x86::mnemonic(&name.to_string()).is_some() => {
                "modifiers go in front of the mnemonic: `mask(k).sae().vmaxps(..)`".into()
            }
            [] => format!(
                "a modifier is one of {}",
                in_backticks(MODIFIERS.map(|known| known.0))
            ),
            similar => format!("did you mean {}?", in_backticks(similar)),
        };
        return Err(mistake(name, format!("`{name}` is not a modifier"), help));
    };
    if modifier.operands.len() != usize::from(!example.is_empty()) {
        let count = if example.is_empty() {
            "no operands"
        } else {
            "one operand"
        };
        return Err(mistake(
            name,
            format!("`{name}` takes {count}"),
            format!("write `{name}({example})`"),
        ));
    }
    Ok(())
}

fn check_operand(modifier: &Call, operand: &Seen) -> Result<()> {
    let name = &modifier.name;
    if let ([written], Some(kind)) = (&modifier.operands[..], operand.kind())
        && (name == "round" || kind != Kind::Mask)
    {
        let help = if name == "round" {
            "it takes `Rounding::Nearest`, `Down`, `Up` or `Zero`"
        } else {
            "it takes a variable of type `Mask`, which `kmovw` or a comparison such as `vpcmpeqd` fills"
        };
        let what = format!(
            "`{name}` cannot take `{}` ({})",
            quoted(&written.tokens),
            operand.describe()
        );
        return Err(mistake(&written.tokens, what, help));
    }
    Ok(())
}

fn has(form: &Form, wanted: Trait) -> bool {
    form.traits.contains(&wanted)
}

/// Whether a form of this overload may take the modifier `word`.
pub fn takes(word: &str, overload: &Overload, form: &Form) -> bool {
    let no_memory = |overload: &Overload| !overload.kinds.iter().any(|kind| kind.is_memory());
    match word {
        "lock" => {
            has(form, Trait::Lock)
                && overload
                    .kinds
                    .iter()
                    .zip(&form.operands)
                    .any(|(kind, operand)| {
                        kind.is_memory() && operand.access != asmjit_table::x86::Access::Read
                    })
        }
        "rep" => has(form, Trait::Rep),
        "repne" => has(form, Trait::Repne),
        "mask" => has(form, Trait::Mask) || has(form, Trait::ConsumesMask),
        "maskz" => {
            has(form, Trait::Zeroing)
                && overload
                    .kinds
                    .first()
                    .is_some_and(|kind| kind.is_register())
        }
        "sae" => has(form, Trait::Sae) && no_memory(overload),
        "round" => has(form, Trait::Rounding) && no_memory(overload),
        "short" => form
            .operands
            .iter()
            .any(|operand| operand.field == Field::Rel(1)),
        "long" => (form.operands.iter()).any(|operand| operand.field == Field::Rel(4)),
        "vex" => form.encoding.scheme == Scheme::Vex,
        "evex" => form.encoding.scheme == Scheme::Evex,
        "unchecked" => false,
        // The table does not record the hints, so the emitter has the last word.
        "notrack" | "bnd" => form.flow != Flow::Next,
        _ => takes("lock", overload, form) || form.mnemonic == "mov",
    }
}

fn check_form(candidates: &Candidates, modifier: &Call) -> Result<()> {
    let word = modifier.name.to_string();
    let is_taken_by = |overload: &'static Overload| {
        candidates
            .forms_of(overload)
            .any(|form| takes(&word, overload, form))
    };
    if candidates
        .overloads
        .iter()
        .any(|overload| is_taken_by(overload))
    {
        return Ok(());
    }
    let name = candidates.mnemonic.name;
    let what = if candidates.mnemonic.overloads.iter().any(is_taken_by) {
        format!("`{name}` does not take `{word}` with these operands")
    } else {
        format!("`{name}` does not take `{word}`")
    };
    let help = match word.as_str() {
        "lock" => {
            "`lock` is for instructions that read and write memory, such as `add([p], 1)`, `xadd` and `cmpxchg`"
        }
        "rep" => "`rep` is for string instructions, such as `movsb` and `stosb`",
        "repne" => {
            "`repne` is for the string instructions that compare, such as `cmpsb` and `scasb`"
        }
        "maskz" if candidates.forms().any(|form| has(form, Trait::Mask)) => {
            "only a vector destination can be zeroed; use `mask`"
        }
        "mask" | "maskz" => "masks are for AVX-512 instructions, such as `vaddps` and `vpaddd`",
        "sae" if candidates.forms().any(|form| has(form, Trait::Rounding)) => {
            "`round(Rounding::Nearest)` suppresses exceptions too"
        }
        "sae" => {
            "`sae` is for AVX-512 instructions such as `vmaxps`, on `Zmm` or scalar operands, none of them memory"
        }
        "round" => {
            "`round` is for AVX-512 instructions such as `vaddps`, on `Zmm` or scalar operands, none of them memory"
        }
        "short" => "`short` is for jumps to a label",
        "long" => {
            "`long` is for `jmp`, `call`, `xbegin` and the jumps on flags, to a label or an address"
        }
        "vex" => {
            "`vex` is for AVX and BMI instructions, such as `vaddps`, with no `Zmm` and no broadcast"
        }
        "evex" => "`evex` is for instructions that AVX-512 has, such as `vaddps` and `vpandd`",
        "unchecked" => UNCHECKED,
        "notrack" | "bnd" => "it is for jumps and calls",
        _ => "it is for the instructions that take `lock`",
    };
    Err(mistake(&modifier.name, what, help))
}
