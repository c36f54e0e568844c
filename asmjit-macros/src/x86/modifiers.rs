//! Holds the modifiers against an instruction's forms and operands.

use asmjit_table::x86::{Flow, Form, Kind, Mnemonic, Modifier, Overload, Trait};
use syn::Result;

use super::kinds::operand_kind;
use super::table::Candidates;
use super::vocabulary::group;
use crate::ast::Call;
use crate::check::modifiers::UNCHECKED_HELP;
use crate::errors::{mistake, quoted};
use crate::seen::Seen;

pub fn conflict(one: &str, other: &str) -> Option<&'static str> {
    use Modifier::{Mask, Sae, Vex};
    match (Modifier::named(one)?, Modifier::named(other)?) {
        (Vex, other) | (other, Vex) if matches!(group(other), Mask | Sae) => {
            Some("only EVEX has masks, `sae` and `round`, so drop `vex`")
        }
        _ => None,
    }
}

/// `operands` has what was seen of each modifier's operand.
pub fn check(candidates: &Candidates, modifiers: &[Call], operands: &[Seen]) -> Result<()> {
    for (modifier, operand) in modifiers.iter().zip(operands) {
        check_operand(modifier, operand)?;
        check_form(candidates, modifier)?;
    }
    let name = candidates.mnemonic.name;
    for (needed, wanted, what, example) in [
        (
            Trait::NeedsRep,
            Modifier::Rep,
            "has a count, so it needs `rep` or `repne`",
            "rep()",
        ),
        (
            Trait::ConsumesMask,
            Modifier::Mask,
            "needs a mask in this form",
            "mask(k)",
        ),
    ] {
        if candidates.forms().all(|form| form.has(needed))
            && !modifiers
                .iter()
                .any(|call| named(call).map(group) == Some(wanted))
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

/// `None` for a modifier that is not x86's own.
fn named(call: &Call) -> Option<Modifier> {
    Modifier::named(&call.name.to_string())
}

fn check_operand(modifier: &Call, operand: &Seen) -> Result<()> {
    let name = &modifier.name;
    if let ([written], Some(kind)) = (&modifier.operands[..], operand_kind(operand))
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

/// Whether a form of this overload may take the modifier.
pub fn takes(modifier: Modifier, mnemonic: &Mnemonic, overload: &Overload) -> bool {
    (mnemonic.forms_of(overload)).any(|form| form_takes(modifier, form, &overload.kinds))
}

fn form_takes(modifier: Modifier, form: &Form, kinds: &[Kind]) -> bool {
    use Modifier::*;
    let stores = || {
        (kinds.iter().zip(&form.operands))
            .any(|(kind, operand)| kind.is_memory() && operand.access.writes())
    };
    match modifier {
        Lock => modifier.suits(form) && stores(),
        Maskz => modifier.suits(form) && kinds.first().is_some_and(|kind| kind.is_register()),
        Sae | Round => modifier.suits(form) && !kinds.iter().any(|kind| kind.is_memory()),
        // Only a hint that is far off is refused here; the emitter has the last word.
        Notrack | Bnd => form.flow != Flow::Next,
        Xacquire | Xrelease => form_takes(Lock, form, kinds) || form.mnemonic == "mov",
        _ => modifier.suits(form),
    }
}

fn check_form(candidates: &Candidates, call: &Call) -> Result<()> {
    let (modifier, mnemonic) = (named(call), candidates.mnemonic);
    let is_taken_by =
        |overload| modifier.is_some_and(|modifier| takes(modifier, mnemonic, overload));
    if candidates.overloads.iter().copied().any(is_taken_by) {
        return Ok(());
    }
    let mut what = format!("`{}` does not take `{}`", mnemonic.name, call.name);
    if mnemonic.overloads.iter().any(is_taken_by) {
        what += " with these operands";
    }
    let help = modifier.map_or(UNCHECKED_HELP, |modifier| purpose(modifier, candidates));
    Err(mistake(&call.name, what, help))
}

fn purpose(modifier: Modifier, candidates: &Candidates) -> &'static str {
    use Modifier::*;
    match modifier {
        Lock => {
            "`lock` is for instructions that read and write memory, such as `add([p], 1)`, `xadd` and `cmpxchg`"
        }
        Rep => "`rep` is for string instructions, such as `movsb` and `stosb`",
        Repne => "`repne` is for the string instructions that compare, such as `cmpsb` and `scasb`",
        Maskz if candidates.forms().any(|form| Mask.suits(form)) => {
            "only a vector destination can be zeroed; use `mask`"
        }
        Mask | Maskz => "masks are for AVX-512 instructions, such as `vaddps` and `vpaddd`",
        Sae if candidates.forms().any(|form| Round.suits(form)) => {
            "`round(Rounding::Nearest)` suppresses exceptions too"
        }
        Sae => {
            "`sae` is for AVX-512 instructions such as `vmaxps`, on `Zmm` or scalar operands, none of them memory"
        }
        Round => {
            "`round` is for AVX-512 instructions such as `vaddps`, on `Zmm` or scalar operands, none of them memory"
        }
        Short => "`short` is for jumps to a label",
        Long => {
            "`long` is for `jmp`, `call`, `xbegin` and the jumps on flags, to a label or an address"
        }
        Vex => {
            "`vex` is for AVX and BMI instructions, such as `vaddps`, with no `Zmm` and no broadcast"
        }
        Evex => "`evex` is for instructions that AVX-512 has, such as `vaddps` and `vpandd`",
        Notrack | Bnd => "it is for jumps and calls",
        Xacquire | Xrelease => "it is for the instructions that take `lock`",
    }
}
