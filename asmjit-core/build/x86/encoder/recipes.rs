//! A form's recipe, and its operands' slots.

use asmjit_table::x86 as table;
use asmjit_table::x86::{Form, FormOperand, Kind, Mnemonic, Modifier, Spelling, Table, Trait};

use super::records::{Field, Listed, MANDATORY_PREFIXES, Recipe, Scheme, Slot};

fn set_of(members: &[(u16, bool)]) -> u16 {
    let present = members.iter().filter(|(_, is_member)| *is_member);
    present.fold(0, |set, (bit, _)| set | bit)
}

fn bit(modifier: Modifier) -> u16 {
    use super::records::modifier::*;
    match modifier {
        Modifier::Lock => LOCK,
        Modifier::Rep => REP,
        Modifier::Repne => REPNE,
        Modifier::Short => SHORT,
        Modifier::Sae => SAE,
        Modifier::Round => ROUND,
        Modifier::Mask => MASK,
        Modifier::Maskz => ZEROING,
        Modifier::Xacquire => XACQUIRE,
        Modifier::Xrelease => XRELEASE,
        Modifier::Notrack => NOTRACK,
        Modifier::Bnd => BND,
        Modifier::Long => LONG,
        Modifier::Vex => VEX,
        Modifier::Evex => EVEX,
    }
}

pub fn recipe(table: &Table, mnemonic: &Mnemonic, form: &Form, slots: u16, needs: u8) -> Recipe {
    let encoding = &form.encoding;
    let scheme = match encoding.scheme {
        table::Scheme::Legacy => Scheme::Legacy,
        table::Scheme::Vex => Scheme::Vex,
        table::Scheme::Xop => Scheme::Xop,
        table::Scheme::Evex => Scheme::Evex,
    };
    let in_modrm = |op: &FormOperand| {
        use table::Field::{Reg, RegAndRm, Rm, Sib, Vsib};
        matches!(op.field, Reg | Rm | RegAndRm | Vsib(_) | Sib)
    };
    let stores =
        |op: &FormOperand| op.kinds.iter().any(|kind| kind.is_memory()) && op.access.writes();
    let exchanges = form.is_one_byte(&[0x86, 0x87]);
    let relaxes = Modifier::Short.suits(form)
        && mnemonic
            .forms
            .iter()
            .any(|other| Modifier::Long.suits(other));
    let takes_address_apart = ["bndmk", "bndldx", "bndstx"].contains(&form.mnemonic);
    // These came after their EVEX forms, which kept the plain spelling.
    let came_late = form.features.iter().any(|&feature| {
        ["AvxVnni", "AvxIfma", "AvxNeConvert"].contains(&table.features[feature].name)
    });

    let flags = set_of(&[
        (Recipe::IN_32, form.in_32),
        (Recipe::IN_64, form.in_64),
        (Recipe::W, encoding.w),
        (Recipe::OPERAND_16, encoding.operand_size_16),
        (Recipe::WAIT, encoding.wait),
        (
            Recipe::HAS_MODRM,
            encoding.modrm.is_some() || form.operands.iter().any(in_modrm),
        ),
        (Recipe::HAS_SUFFIX, encoding.suffix.is_some()),
        (Recipe::STORES, form.operands.iter().any(stores)),
        (Recipe::NEEDS_REP, form.has(Trait::NeedsRep)),
        (Recipe::NEEDS_MASK, form.has(Trait::ConsumesMask)),
        (
            Recipe::DISTINCT_DESTINATION,
            form.has(Trait::DistinctDestination),
        ),
        (Recipe::ALL_DISTINCT, form.has(Trait::AllDistinct)),
        (Recipe::RELAXES, relaxes),
        (Recipe::ELIDES_UNLOCKED, exchanges || form.is_plain_store()),
        (Recipe::SAYS_VEX, came_late),
        (
            Recipe::NOT_RELATIVE,
            form.has_field(table::Field::Sib) || takes_address_apart,
        ),
    ]);
    let modifiers = set_of(&Modifier::ALL.map(|modifier| (bit(modifier), modifier.suits(form))));
    let prefix = MANDATORY_PREFIXES
        .iter()
        .position(|&p| p == encoding.prefix);
    Recipe {
        flags,
        modifiers,
        slots,
        needs,
        scheme,
        prefix: prefix.expect("not a mandatory prefix") as u8,
        map: encoding.map,
        opcode: encoding.opcode,
        modrm: encoding.modrm.unwrap_or(0),
        suffix: encoding.suffix.unwrap_or(0),
        length: encoding.length,
        disp8_scale: match scheme {
            Scheme::Evex => encoding.disp8_scale.max(1),
            _ => 1,
        },
        address_size: encoding.address_size,
    }
}

pub fn slots(mnemonic: &Mnemonic, form: &Form) -> Vec<Slot> {
    let slot = |operand| slot(form, operand, listed(mnemonic, form, operand));
    form.operands.iter().map(slot).collect()
}

fn listed(mnemonic: &Mnemonic, form: &Form, operand: &FormOperand) -> Listed {
    let broadcasts =
        |op: &FormOperand| matches!(op.kinds[..], [Kind::Bcst16 | Kind::Bcst32 | Kind::Bcst64]);
    let only_broadcasts = |form: &Form| form.operands.iter().any(broadcasts);
    match (form.spelling, operand.field) {
        _ if operand.implicit => Listed::Not,
        (Spelling::Explicit, table::Field::Implied) if operand.fixed == Some(1) => Listed::AsCl,
        (Spelling::Explicit, table::Field::Vvvv) => Listed::AsDestination,
        _ if broadcasts(operand) && mnemonic.forms.iter().all(only_broadcasts) => Listed::ForSuffix,
        _ => Listed::AsGiven,
    }
}

fn slot(form: &Form, operand: &FormOperand, listed: Listed) -> Slot {
    let grouped = form.has(Trait::RegisterGroup);
    let mask_pair = grouped && form.operands[0].kinds == [Kind::Mask];
    let (field, size) = match operand.field {
        table::Field::Implied => (Field::Implied, 0),
        table::Field::Reg => (Field::Reg, if mask_pair { 2 } else { 0 }),
        table::Field::Rm => (Field::Rm, 0),
        table::Field::RegAndRm => (Field::RegAndRm, 0),
        table::Field::Vsib(Kind::Xmm) => (Field::Vsib, 16),
        table::Field::Vsib(Kind::Ymm) => (Field::Vsib, 32),
        table::Field::Vsib(_) => (Field::Vsib, 64),
        table::Field::Sib => (Field::Sib, 0),
        table::Field::Vvvv => (Field::Vvvv, if grouped && !mask_pair { 4 } else { 0 }),
        table::Field::Opcode => (Field::Opcode, 0),
        table::Field::Is4 => (Field::Is4, 0),
        table::Field::Imm4 => (Field::Imm4, 0),
        table::Field::Imm { bytes: 4, .. } if form.has(Trait::FarPointer) => (Field::FarOffset, 4),
        table::Field::Imm { bytes, .. } => (Field::Imm, bytes),
        table::Field::One => (Field::One, 0),
        table::Field::Rel(bytes) => (Field::Rel, bytes),
        table::Field::Moffs => (Field::Moffs, 0),
        table::Field::ImpliedMemory => (Field::ImpliedMemory, 0),
    };
    Slot {
        field,
        fixed: operand.fixed.unwrap_or(Slot::ANY),
        size,
        extends_to: match operand.field {
            table::Field::Imm { extends_to, .. } => extends_to.max(size),
            _ => size,
        },
        listed,
    }
}
