//! Works out ahead what the general encoder does with an overload's plain operands.

use asmjit_table::x86::{Field, Form, FormOperand, Kind, Mnemonic, Table, Trait};

use super::records::{MANDATORY_PREFIXES, Recipe, Scheme};
use super::shortcut::{ABSENT, Class, ImmediateField, Pattern, Shortcut};
use crate::pack::Pack;
use crate::x86::usage::Subject;

/// The guard of an operand that must be register 0.
const ONLY_AX: u32 = 0xF0;

/// The shortcuts of the overload of this `number`, for both modes. `recipes` are the mnemonic's.
pub fn of_overload(
    table: &Table,
    mnemonic: &Mnemonic,
    number: usize,
    recipes: &[Recipe],
) -> Vec<Shortcut> {
    let subject = Subject::new(table, mnemonic, number);
    let [mut all, narrow] = [true, false].map(|is_64_bit| {
        let chain = |number| chain(mnemonic, number, recipes, is_64_bit);
        let mut own = chain(number);
        for place in 0..mnemonic.overloads[number].kinds.len() {
            if let Some(folded) = subject.folded(place).filter(|_| !own.is_empty()) {
                allow_slot(&mut own, place as u8, &chain(folded));
            }
        }
        own
    });
    let is_shared = bytes(&all) == bytes(&narrow);
    for shortcut in &mut all {
        shortcut.flags |= Shortcut::IN_64 | if is_shared { Shortcut::IN_32 } else { 0 };
    }
    for mut shortcut in narrow.into_iter().filter(|_| !is_shared) {
        shortcut.flags |= Shortcut::IN_32;
        all.push(shortcut);
    }
    let is_copy = !all.is_empty() && subject.is_copy();
    for shortcut in &mut all {
        shortcut.pattern.bits |= if is_copy { Pattern::COPY } else { 0 };
        shortcut.class = Class::of(shortcut.pattern);
        shortcut.flags |= Shortcut::HAS_NEXT;
    }
    match all.last_mut() {
        Some(last) => last.flags -= Shortcut::HAS_NEXT,
        None => all.push(Shortcut::NONE),
    }
    all
}

fn bytes(shortcuts: &[Shortcut]) -> Vec<u8> {
    let mut bytes = Vec::new();
    shortcuts.pack(&mut bytes);
    bytes
}

/// The shortcuts to try in turn in one mode. They stop at the first form that has none, since the
/// general encoder might choose that one.
fn chain(mnemonic: &Mnemonic, number: usize, recipes: &[Recipe], is_64_bit: bool) -> Vec<Shortcut> {
    let overload = &mnemonic.overloads[number];
    let kinds = &overload.kinds[..];
    let usable = |(form, _): &(&Form, &Recipe)| {
        let in_mode = match is_64_bit {
            true => form.in_64,
            false => form.in_32 && !kinds.contains(&Kind::R64),
        };
        in_mode && form.operands.iter().all(|op| op.field != Field::Moffs)
    };
    let forms = (overload.forms.iter()).map(|&k| (&mnemonic.forms[k], &recipes[k]));
    let mut rest = (forms.filter(usable))
        .map(|(form, recipe)| Some((shortcut(kinds, form, recipe, is_64_bit)?, form)));
    // Whether no earlier shortcut is right for only some registers, but for one for register 0.
    let (mut for_variables, mut for_ax) = (true, None);
    let mut chain = Vec::new();
    while let Some(Some((mut shortcut, form))) = rest.next() {
        let rm = shortcut.pattern.places()[1];
        let is_twin = |(twin, _): &(Shortcut, _)| twin.pattern.places()[1] != rm;
        if has_short_vex(&shortcut)
            && let Some((twin, _)) = (rest.by_ref().flatten())
                .filter(|(twin, _)| has_short_vex(twin))
                .find(is_twin)
            && !allow_exchange(&mut shortcut, &twin, Shortcut::EXCHANGES)
        {
            break;
        }
        let fixed = form.operands.iter().filter(|op| op.fixed.is_some()).count();
        let has_number = kinds.last() == Some(&Kind::Imm);
        if fixed == 0 && suits_variables(kinds) {
            for_variables &= for_ax.is_none_or(|shorter| allow_ax_form(&mut shortcut, &shorter));
            shortcut.flags |= Shortcut::FOR_VARIABLES * u8::from(for_variables);
        } else if fixed == 1 && shortcut.guard == ONLY_AX && has_number && kinds.len() == 2 {
            for_variables &= for_ax.replace(shortcut).is_none();
        } else {
            for_variables = false;
        }
        chain.push(shortcut);
        if fixed == 0 && !shortcut.pattern.has(Pattern::IMMEDIATE) {
            break;
        }
    }
    chain
}

/// The encoders for variables take neither masks nor MMX, and an immediate only last.
fn suits_variables(kinds: &[Kind]) -> bool {
    let is_odd = |kind: &Kind| matches!(kind, Kind::Mm | Kind::Mask | Kind::St | Kind::Label);
    !kinds.iter().any(is_odd) && !kinds.iter().rev().skip(1).any(|&kind| kind == Kind::Imm)
}

/// Whether `rm` is a register, and VEX may have two bytes.
fn has_short_vex(Shortcut { pattern, core, .. }: &Shortcut) -> bool {
    pattern.has(Pattern::VEX)
        && !pattern.has(Pattern::MEMORY)
        && pattern.places()[1] != ABSENT
        && *core as u8 != Shortcut::LONG_VEX
}

/// Whether an encoder does the same for both, if `a` has these `places` and this `core`.
fn agree(a: &Shortcut, places: [u8; 3], core: u32, b: &Shortcut) -> bool {
    let steps = Pattern::IMMEDIATE | Pattern::NO_MODRM | Pattern::VEX | Pattern::BYTE_REG;
    let rest = |it: &Shortcut| (it.prefix, it.map, it.needs, it.pattern.bits & steps);
    (places, core & 0xFF_FFFF, a.immediate, rest(a))
        == (b.pattern.places(), b.core & 0xFF_FFFF, b.immediate, rest(b))
}

/// Sets `flag`, if `other` differs only in its opcode and in having `reg` and `rm` exchanged.
fn allow_exchange(shortcut: &mut Shortcut, other: &Shortcut, flag: u8) -> bool {
    let [reg, rm, vvvv] = shortcut.pattern.places();
    let mut exchanging = *shortcut;
    if !shortcut.is(Shortcut::EXCHANGES) {
        exchanging.core |= u32::from(other.opcode()) << 24;
    }
    exchanging.flags |= flag;
    let is_alike = agree(shortcut, [rm, reg, vvvv], exchanging.other_core(), other)
        && shortcut.pattern.has(Pattern::BYTE_REG) == shortcut.pattern.has(Pattern::BYTE_RM);
    if is_alike {
        *shortcut = exchanging;
    }
    is_alike
}

/// Sets `HAS_AX_FORM`, if `shorter` differs only in its opcode and in having no ModRM.
fn allow_ax_form(shortcut: &mut Shortcut, shorter: &Shortcut) -> bool {
    let rest = |it: &Shortcut| (it.core as u8, it.prefix, it.map, it.needs, it.immediate);
    let is_alike = rest(shortcut) == rest(shorter) && shorter.pattern.has(Pattern::NO_MODRM);
    if is_alike {
        shortcut.core |= u32::from(shorter.opcode()) << 24;
        shortcut.flags |= Shortcut::HAS_AX_FORM;
    }
    is_alike
}

/// Lets the operand at `place` be a slot, where that is what the shortcuts of `folded` come to.
fn allow_slot(own: &mut [Shortcut], place: u8, folded: &[Shortcut]) {
    let is_for_variables = |shortcut: &Shortcut| shortcut.is(Shortcut::FOR_VARIABLES);
    let own = own.iter_mut().filter(|it| is_for_variables(it));
    for (shortcut, other) in own.zip(folded.iter().take_while(|it| is_for_variables(it))) {
        let places = shortcut.pattern.places();
        if places[1] == place && agree(shortcut, places, shortcut.core, other) {
            shortcut.flags |= Shortcut::FOLDS;
        } else if places[0] != place || !allow_exchange(shortcut, other, Shortcut::FOLDS_EXCHANGED)
        {
            return;
        }
    }
}

fn shortcut(kinds: &[Kind], form: &Form, recipe: &Recipe, is_64_bit: bool) -> Option<Shortcut> {
    if kinds == [Kind::Label] {
        return without_operands(recipe, false).filter(|_| recipe.has(Recipe::RELAXES));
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
    let mut shortcut = without_operands(recipe, form.operands.iter().any(in_modrm))?;
    let (mut places, mut flags) = ([ABSENT; 3], 0);
    for (place, (operand, &kind)) in (0..).zip(form.operands.iter().zip(kinds)) {
        if kind == Kind::Imm {
            shortcut.immediate = immediate_field(operand.field)?;
            flags |= Pattern::IMMEDIATE;
            continue;
        }
        // The bits of a number that the general encoder must judge, beyond those that no mode allows.
        let unusual = match kind {
            _ if place >= ABSENT => return None,
            Kind::R8 if recipe.scheme != Scheme::Legacy => return None,
            Kind::R8 if !is_64_bit => 4,
            Kind::Mm | Kind::Mask | Kind::St => 8,
            Kind::R8 | Kind::R16 | Kind::R32 | Kind::R64 | Kind::Xmm | Kind::Ymm => 0,
            _ if kind.is_memory() && operand.field == Field::Rm => 0,
            _ => return None,
        };
        let guard = operand.fixed.map_or(unusual << 4, |id| 0xF0 | id);
        shortcut.guard |= u32::from(guard) << (8 * place);
        let (field, as_byte) = match operand.field {
            Field::Implied => continue,
            Field::Reg => (0, Pattern::BYTE_REG),
            Field::Rm | Field::Opcode => (1, Pattern::BYTE_RM),
            Field::Vvvv => (2, 0),
            _ => return None,
        };
        places[field] = place;
        flags |= if kind == Kind::R8 { as_byte } else { 0 };
        flags |= if kind.is_memory() { Pattern::MEMORY } else { 0 };
    }
    let [reg, rm, vvvv] = places;
    shortcut.pattern = Pattern::of(reg, rm, vvvv, flags | shortcut.pattern.flags());
    Some(shortcut)
}

fn immediate_field(field: Field) -> Option<ImmediateField> {
    let Field::Imm { bytes, extends_to } = field else {
        return (field == Field::One).then_some(ImmediateField::One);
    };
    Some(match (bytes, extends_to > bytes) {
        (1, false) => ImmediateField::Byte,
        (1, true) => ImmediateField::SignedByte,
        (2, false) => ImmediateField::Word,
        (4, false) => ImmediateField::Dword,
        (4, true) => ImmediateField::SignedDword,
        (8, _) => ImmediateField::Qword,
        _ => return None,
    })
}

/// The shortcut of a recipe, before its operands are entered.
fn without_operands(recipe: &Recipe, has_operand_in_modrm: bool) -> Option<Shortcut> {
    let w = u8::from(recipe.has(Recipe::W));
    let (first, prefix, mut flags) = match (recipe.scheme, recipe.has(Recipe::OPERAND_16)) {
        (Scheme::Legacy, false) => (0x48 * w, MANDATORY_PREFIXES[usize::from(recipe.prefix)], 0),
        (Scheme::Legacy, true) if recipe.prefix == 0 => (0x48 * w, 0x66, 0),
        (Scheme::Vex, _) => (
            Shortcut::LONG_VEX * u8::from(w != 0 || recipe.map != 1),
            w << 7 | 0xF << 3 | recipe.length << 2 | recipe.prefix,
            Pattern::VEX,
        ),
        _ => return None,
    };
    if (prefix, recipe.map, recipe.needs) != (0, 0, 0) {
        flags |= Pattern::EXTENDED;
    }
    if !recipe.has(Recipe::HAS_MODRM) {
        flags |= Pattern::NO_MODRM;
    }
    let modrm = recipe.modrm | if has_operand_in_modrm { 0xC0 } else { 0 };
    Some(Shortcut {
        core: u32::from_le_bytes([first, recipe.opcode, modrm, 0]),
        pattern: Pattern::of(ABSENT, ABSENT, ABSENT, flags),
        prefix,
        map: recipe.map,
        needs: recipe.needs,
        ..Shortcut::NONE
    })
}
