//! Works out ahead what the general encoder does with an overload's plain operands.

use asmjit_table::x86::{Field, Form, FormOperand, Kind, Trait};

use super::records::{ESCAPES, ImmediateField, MANDATORY_PREFIXES, Recipe, Scheme, Shortcut};

/// The place of a memory operand's index among the ids.
const INDEX: usize = 3;

const NONE: Shortcut = Shortcut {
    mask: 0,
    fixed: 0,
    last_weights: 0,
    rex_weights: 0,
    vvvv_weights: 0,
    starts: [0; 2],
    fifth: 0,
    last_at: 0,
    last: 0,
    extension_shift: 0,
    long_for: 0,
    immediate: ImmediateField::Qword,
    needs: Shortcut::NEVER,
    has_next: false,
};

/// The shortcuts to try in turn. They stop at the first form that has none, since the general
/// encoder might choose that one.
pub fn chain(kinds: &[Kind], forms: &[(&Form, Recipe)], is_64_bit: bool) -> Vec<Shortcut> {
    if !is_64_bit && kinds.contains(&Kind::R64) {
        return vec![NONE];
    }
    let usable = |(form, _): &&(&Form, Recipe)| {
        let in_mode = if is_64_bit { form.in_64 } else { form.in_32 };
        in_mode && form.operands.iter().all(|op| op.field != Field::Moffs)
    };
    let mut rest = forms.iter().filter(usable).map(|(form, recipe)| {
        let shortcut = shortcut(kinds, form, recipe)?;
        Some((
            shortcut,
            always_applies(form),
            narrow_rm(kinds, form, recipe),
        ))
    });
    let mut chain = Vec::new();
    while let Some(Some((shortcut, is_final, narrow))) = rest.next() {
        // Two VEX bytes can extend `reg` but not `rm`, so a twin with the two swapped may be shorter.
        if let Some(rm) = narrow
            && let Some((twin, _, Some(twin_rm))) =
                (rest.by_ref().flatten()).find(|twin| twin.2.is_some_and(|twin_rm| twin_rm != rm))
        {
            for (shortcut, rm) in [(shortcut, rm), (twin, twin_rm)] {
                let mask = shortcut.mask | 8 << (8 * rm);
                chain.push(Shortcut { mask, ..shortcut });
            }
        }
        chain.push(shortcut);
        chain.extend(with_rex(kinds, shortcut).filter(|_| is_64_bit));
        if is_final {
            break;
        }
    }
    let Some((_, earlier)) = chain.split_last_mut() else {
        return vec![NONE];
    };
    for shortcut in earlier {
        shortcut.has_next = true;
    }
    chain
}

/// The same shortcut for the byte registers that it leaves out, which all need a REX prefix.
fn with_rex(kinds: &[Kind], mut shortcut: Shortcut) -> Option<Shortcut> {
    let before = shortcut.mask;
    for (place, bits) in before.to_le_bytes().into_iter().enumerate() {
        if bits == 4 && kinds[place] == Kind::R8 {
            shortcut.mask &= !(4 << (8 * place));
        }
    }
    shortcut.long_for = Shortcut::ALWAYS;
    (shortcut.mask != before).then_some(shortcut)
}

fn always_applies(form: &Form) -> bool {
    let mut operands = form.operands.iter();
    !operands.any(|op| op.fixed.is_some() || matches!(op.field, Field::Imm { .. } | Field::One))
}

/// The operand in `rm`, if it is a register and the form may have a two-byte VEX prefix.
fn narrow_rm(kinds: &[Kind], form: &Form, recipe: &Recipe) -> Option<usize> {
    let rm = form.operands.iter().position(|op| op.field == Field::Rm)?;
    let short = recipe.scheme == Scheme::Vex && recipe.map == 1 && !recipe.has(Recipe::W);
    (short && kinds[rm].is_register()).then_some(rm)
}

/// Multiplying by this moves the id at `place`, times `weight`, to the top byte.
fn weight(place: usize, weight: u32) -> u32 {
    weight << (24 - 8 * place)
}

fn shortcut(kinds: &[Kind], form: &Form, recipe: &Recipe) -> Option<Shortcut> {
    if kinds == [Kind::Label] {
        return opcode_bytes(recipe, false).filter(|_| recipe.has(Recipe::RELAXES));
    }
    let special = Recipe::WAIT
        | Recipe::HAS_SUFFIX
        | Recipe::NEEDS_REP
        | Recipe::DISTINCT_DESTINATION
        | Recipe::ALL_DISTINCT;
    let may_be_nop = recipe.map == 0 && recipe.opcode == 0x90 && !kinds.is_empty();
    let immediates = kinds.iter().filter(|&&kind| kind == Kind::Imm).count();
    if recipe.has(special)
        || recipe.address_size != 0
        || form.traits.contains(&Trait::RegisterGroup)
        || may_be_nop
        || immediates > 1
    {
        return None;
    }
    let in_modrm = |op: &FormOperand| matches!(op.field, Field::Reg | Field::Rm);
    let mut shortcut = opcode_bytes(recipe, form.operands.iter().any(in_modrm))?;
    for (place, (operand, &kind)) in form.operands.iter().zip(kinds).enumerate() {
        if kind == Kind::Imm {
            shortcut.immediate = match operand.field {
                Field::One => ImmediateField::One,
                Field::Imm { bytes, extends_to } => match (bytes, extends_to > bytes) {
                    (1, false) => ImmediateField::Byte,
                    (1, true) => ImmediateField::SignedByte,
                    (2, false) => ImmediateField::Word,
                    (4, false) => ImmediateField::Dword,
                    (4, true) => ImmediateField::SignedDword,
                    (8, _) => ImmediateField::Qword,
                    _ => return None,
                },
                _ => return None,
            };
            continue;
        }
        // The bits of an id that the general encoder must judge, beyond those that no mode allows.
        let unusual = match kind {
            _ if place >= INDEX => return None,
            Kind::R8 if recipe.scheme != Scheme::Legacy => return None,
            Kind::R8 => 4,
            Kind::Mm | Kind::Mask | Kind::St => 8,
            Kind::R16 | Kind::R32 | Kind::R64 | Kind::Xmm | Kind::Ymm => 0,
            _ if kind.is_memory() => 0,
            _ => return None,
        };
        shortcut.mask |= unusual << (8 * place);
        if let Some(id) = operand.fixed.map(u32::from) {
            shortcut.mask |= 0xFF << (8 * place);
            shortcut.fixed |= id << (8 * place);
        }
        match operand.field {
            Field::Implied => {}
            Field::Reg => {
                shortcut.last_weights |= weight(place, 8);
                shortcut.rex_weights |= weight(place, 4);
            }
            Field::Rm | Field::Opcode => {
                shortcut.last_weights |= weight(place, 1);
                shortcut.rex_weights |= weight(place, 1) | weight(INDEX, 2);
            }
            Field::Vvvv => shortcut.vvvv_weights |= weight(place, 1),
            _ => return None,
        }
    }
    Some(shortcut)
}

/// The shortcut of a recipe, before its operands are entered.
fn opcode_bytes(recipe: &Recipe, has_operand_in_modrm: bool) -> Option<Shortcut> {
    let w = u8::from(recipe.has(Recipe::W));
    let (prefixes, extension_shift, long_for) = match recipe.scheme {
        Scheme::Legacy => {
            let prefix = match (recipe.has(Recipe::OPERAND_16), recipe.prefix) {
                (false, 0) => &[][..],
                (false, prefix) => &[MANDATORY_PREFIXES[usize::from(prefix)]],
                (true, 0) => &[0x66],
                (true, _) => return None,
            };
            let escapes = ESCAPES[usize::from(recipe.map)];
            let both = [&[][..], &[0x40 | w << 3]].map(|rex| [prefix, rex, escapes].concat());
            let choices = if w == 0 {
                Shortcut::R_X_OR_B
            } else {
                Shortcut::ALWAYS
            };
            (both, 8 * prefix.len() as u8, choices)
        }
        Scheme::Vex => {
            let tail = 0xF << 3 | recipe.length << 2 | recipe.prefix;
            let short = vec![0xC5, 0x80 | tail];
            let long = vec![0xC4, 0xE0 | recipe.map, w << 7 | tail];
            let has_short = w == 0 && recipe.map == 1;
            let choices = if has_short {
                Shortcut::X_OR_B
            } else {
                Shortcut::ALWAYS
            };
            ([short, long], 13, choices)
        }
        Scheme::Xop | Scheme::Evex => return None,
    };
    let (opcode, last) = match recipe.has(Recipe::HAS_MODRM) {
        true if has_operand_in_modrm => (&[recipe.opcode][..], recipe.modrm | 0xC0),
        true => (&[recipe.opcode][..], recipe.modrm),
        false => (&[][..], recipe.opcode),
    };
    let heads = prefixes
        .each_ref()
        .map(|prefix| [prefix, opcode, &[0; 5]].concat());
    Some(Shortcut {
        starts: heads
            .each_ref()
            .map(|head| u32::from_le_bytes([0, 1, 2, 3].map(|k| head[k]))),
        fifth: heads[1][4],
        last_at: (prefixes[0].len() + opcode.len()) as u8,
        last,
        extension_shift,
        long_for,
        needs: recipe.needs,
        ..NONE
    })
}
