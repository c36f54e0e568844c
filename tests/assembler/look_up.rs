//! `emit` picks the overload that the table's matcher picks, as the typed methods do.
//!
//! `ui-tests/tests/forms.rs` holds the typed methods to the same matcher.

use std::panic::Location;

use asmjit::x86::{Assembler, DynOperand, Emitter, Mem, Mnemonic, Target, reg::*};
use asmjit::{ErrorKind, Label};
use asmjit_core::testing::{
    Backend, Instruction, Modifiers, Overload, Reg, RegClass, Register, erase_dynamic,
};
use asmjit_table::x86::{Field, Form, Kind, Trait, table};
use fastrand::Rng;

/// An operand of `kind` at position `at`, which `form` takes if it has that kind.
fn operand(kind: Kind, at: usize, form: &Form, target: Target, label: Label) -> DynOperand {
    let wanted = form.operands.get(at);
    let id = wanted.and_then(|wanted| wanted.fixed);
    let base = |id| match target == Target::X64 {
        true => Mem::at(Reg64::new(id)),
        false => Mem::at(Reg32::new(id)),
    };
    let memory = match wanted.map(|wanted| wanted.field) {
        Some(Field::Vsib(Kind::Xmm)) => base(0).index(XMM7, 4),
        Some(Field::Vsib(Kind::Ymm)) => base(0).index(YMM7, 4),
        Some(Field::Vsib(_)) => base(0).index(ZMM7, 4),
        Some(Field::Moffs) => Mem::absolute(64),
        _ => base(id.unwrap_or(0)),
    };
    let id = id.unwrap_or([2, 0, 3, 1, 4, 5, 6][at]);
    macro_rules! by_kind {
        ($($register:ident $class:ident)*; $($width:ident $method:ident)*) => {
            match kind {
                $(Kind::$register => $class::new(id).into(),)*
                $(Kind::$width => memory.$method().into(),)*
                Kind::Imm => 1.into(),
                Kind::Label => label.into(),
            }
        };
    }
    by_kind!(
        R8 Reg8 R16 Reg16 R32 Reg32 R64 Reg64 Mm RegMm Xmm RegXmm Ymm RegYmm Zmm RegZmm
        Mask RegMask St RegSt Segment RegSegment Control RegControl Debug RegDebug Tile RegTile
        Bound RegBound;
        Mem bare M8 byte M16 word M32 dword M48 fword M64 qword M80 tbyte M128 xmmword
        M256 ymmword M512 zmmword Bcst16 word_bcst Bcst32 dword_bcst Bcst64 qword_bcst
    )
}

/// The bytes or the error of what `emit` does with operands of these kinds.
fn outcome(
    kinds: &[Kind],
    form: &Form,
    emit: impl FnOnce(&mut Assembler, &[DynOperand]),
) -> Result<Vec<u8>, (ErrorKind, String)> {
    let prefers_32 = kinds.contains(&Kind::Label) || kinds.first() == Some(&Kind::R32);
    let target = match !form.in_64 || (form.in_32 && prefers_32 && !kinds.contains(&Kind::R64)) {
        true => Target::X86,
        false => Target::X64,
    };
    let mut a = Assembler::new(target);
    let label = a.label();
    a.bind(label);
    let operand = |(at, &kind)| operand(kind, at, form, target, label);
    emit(
        &mut a,
        &Vec::from_iter(kinds.iter().enumerate().map(operand)),
    );
    // The two ways are called from different lines.
    let words = |error: &asmjit::Error| {
        let location = error
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        error.to_string().replace(&location, "")
    };
    let code = a.finish().map_err(|error| (error.kind(), words(&error)));
    code.map(|code| code.bytes().to_vec())
}

#[test]
fn every_overload_has_the_same_bytes_either_way() {
    let (mut rng, mut first) = (Rng::with_seed(7), 0);
    let (mut all, mut refused) = (0, 0);
    for (mnemonic, &value) in table().mnemonics.iter().zip(Mnemonic::ALL) {
        for overload in &mnemonic.overloads {
            let form = mnemonic.forms_of(overload).next().unwrap();
            let exact = overload.kinds.clone();
            let bare = |&kind: &Kind| if kind.is_memory() { Kind::Mem } else { kind };
            let mut changed = exact.clone();
            match changed.get_mut(rng.usize(..=exact.len())) {
                Some(kind) => *kind = rng.choice(Kind::ALL).unwrap(),
                None => changed.push(Kind::R32),
            }
            let variants = [exact.iter().map(bare).collect(), changed];
            for (k, kinds) in [exact].iter().chain(&variants).enumerate() {
                let case = format!("{value} {kinds:?}");
                let (is_masked, repeats) =
                    (form.has(Trait::ConsumesMask), form.has(Trait::NeedsRep));
                let looked_up = outcome(kinds, form, |a, operands| match (is_masked, repeats) {
                    (true, _) => Emitter::emit(&mut a.mask(K1), value, operands),
                    (_, true) => Emitter::emit(&mut a.rep(), value, operands),
                    _ => Emitter::emit(a, value, operands),
                });
                let Ok(index) = mnemonic.select(kinds) else {
                    let (kind, message) = looked_up.expect_err(&case);
                    assert_eq!(kind, ErrorKind::Operand, "{case}");
                    let words = ["no form of", " operand", "nothing says how wide"];
                    assert!(
                        words.iter().any(|w| message.contains(w)),
                        "{case}: {message}"
                    );
                    refused += 1;
                    continue;
                };
                let mut modifiers = Modifiers::NONE;
                if is_masked {
                    let (class, id) = (RegClass::Mask, 1);
                    modifiers.flags = Modifiers::MASK;
                    modifiers.mask = Some(Register::Physical(Reg { class, id }));
                } else if repeats {
                    modifiers.flags = Modifiers::REP;
                }
                let numbered = outcome(kinds, form, |a, operands| {
                    let instruction = Instruction {
                        overload: Overload((first + index) as u16),
                        operands: &operands.iter().map(erase_dynamic).collect::<Vec<_>>(),
                        modifiers: &modifiers,
                        site: Location::caller(),
                    };
                    Backend::emit(a, &instruction);
                });
                assert_eq!(looked_up, numbered, "{case}");
                if k == 0 {
                    // A short jump to an address, and a label in a narrow immediate, never encode.
                    let never = ["a short jump takes a label", "does not fit in a 32-bit imm"];
                    if let Err((_, message)) = looked_up {
                        assert!(never.iter().any(|w| message.contains(w)), "{message}");
                    }
                    all += 1;
                }
            }
        }
        first += mnemonic.overloads.len();
    }
    assert_eq!(all, asmjit_core::testing::OVERLOAD_COUNT);
    assert!(refused > 5000, "{refused}");
}

#[test]
fn mnemonics_go_to_text_and_back() {
    let names: Vec<_> = table().mnemonics.iter().map(|m| m.name).collect();
    assert_eq!(
        Vec::from_iter(Mnemonic::ALL.iter().map(ToString::to_string)),
        names
    );
    for (name, &mnemonic) in names.iter().zip(Mnemonic::ALL) {
        assert_eq!(name.parse::<Mnemonic>().unwrap(), mnemonic);
        assert_eq!(name.to_uppercase().parse::<Mnemonic>().unwrap(), mnemonic);
    }
    assert_eq!(format!("{:>5}", Mnemonic::Loop), " loop");
    for word in ["", "ad", "add ", "imul_3", "zzz", "ädd"] {
        let error = word.parse::<Mnemonic>().unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("there is no instruction `{word}`")
        );
    }
}

#[test]
fn any_number_of_operands_is_only_an_error() {
    let mut a = Assembler::new(Target::X64);
    Emitter::emit(&mut a, Mnemonic::Add, &[EAX.into(); 100]);
    let error = a.finish().unwrap_err().to_string();
    assert!(error.contains("`add` takes 2 operands, not 100"), "{error}");
}
