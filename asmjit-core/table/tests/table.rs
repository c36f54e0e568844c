//! The matcher, and rules that hold across all rows.

use asmjit_table::x86::Kind::{self, *};
use asmjit_table::x86::{Access, Field, Mismatch, Mnemonic, Spelling, Trait, mnemonic, table};

fn select(name: &str, given: &[Kind]) -> Result<Vec<Kind>, Mismatch<Kind>> {
    let mnemonic = mnemonic(name).unwrap();
    Ok(mnemonic.overloads[mnemonic.select(given)?].kinds.clone())
}

#[test]
fn bare_memory_takes_the_one_width_that_fits() {
    assert_eq!(select("add", &[Mem, R16]), Ok(vec![M16, R16]));
    assert_eq!(select("imul", &[R16, Mem]), Ok(vec![R16, M16]));
    assert_eq!(select("addsd", &[Xmm, Mem]), Ok(vec![Xmm, M64]));
    assert_eq!(select("vaddps", &[Zmm, Zmm, Mem]), Ok(vec![Zmm, Zmm, M512]));
    let widths = vec![M8, M16];
    assert_eq!(
        select("movzx", &[R32, Mem]),
        Err(Mismatch::Ambiguous { operand: 1, widths })
    );
}

#[test]
fn a_form_without_a_width_takes_any_but_a_broadcast() {
    assert_eq!(select("lea", &[R64, M8]), Ok(vec![R64, Mem]));
    assert_eq!(select("lea", &[R64, Bcst32]), Err(Mismatch::Operand(1)));
}

#[test]
fn a_mismatch_names_the_first_operand_that_cannot_fit() {
    assert_eq!(select("add", &[R32]), Err(Mismatch::Count));
    assert_eq!(select("add", &[Xmm, R32]), Err(Mismatch::Operand(0)));
    assert_eq!(select("add", &[R32, R64]), Err(Mismatch::Operand(1)));
    assert_eq!(select("add", &[Mem, Mem]), Err(Mismatch::Operand(1)));
    assert!(mnemonic("addd").is_none());
}

#[test]
fn every_overload_selects_itself() {
    for mnemonic in &table().mnemonics {
        for (index, overload) in mnemonic.overloads.iter().enumerate() {
            assert_eq!(
                mnemonic.select(&overload.kinds),
                Ok(index),
                "{}",
                mnemonic.name
            );
        }
    }
}

#[test]
fn forms_come_shortest_first() {
    let add = mnemonic("add").unwrap();
    let forms = &add.overloads[add.select(&[R32, Imm]).unwrap()].forms;
    let opcodes: Vec<_> = forms
        .iter()
        .map(|&i| add.forms[i].encoding.opcode)
        .collect();
    assert_eq!(opcodes, [0x83, 0x05, 0x81]);
}

#[test]
fn explicit_forms_order_the_implicit_registers_as_documented() {
    let (ax, cx, dx, bx, si, di, any) =
        (Some(0), Some(1), Some(2), Some(3), Some(6), Some(7), None);
    type Case<'a> = (&'a str, &'a [Kind], &'a [Option<u8>]);
    let cases: &[Case] = &[
        ("div", &[R32, R32, M32], &[dx, ax, any]),
        ("imul", &[R64, R64, R64], &[dx, ax, any]),
        ("cqo", &[R64, R64], &[dx, ax]),
        ("rol", &[R8, R64], &[any, cx]),
        ("mulx", &[R64, R64, R64, R64], &[any, any, dx, any]),
        ("cmpxchg", &[M32, R32, R32], &[any, any, ax]),
        (
            "cmpxchg16b",
            &[M128, R64, R64, R64, R64],
            &[any, dx, ax, cx, bx],
        ),
        ("pblendvb", &[Xmm, Xmm, Xmm], &[any, any, Some(0)]),
        ("movsb", &[R64, R64, R64], &[di, si, cx]),
        ("stosb", &[R32, R8, R32], &[di, ax, cx]),
        ("cpuid", &[R32, R32, R32, R32], &[ax, bx, cx, dx]),
        ("rdtsc", &[R32, R32], &[dx, ax]),
    ];
    for &(name, kinds, expected) in cases {
        let mnemonic = mnemonic(name).unwrap();
        let form = &mnemonic.forms[mnemonic.overloads[mnemonic.select(kinds).unwrap()].forms[0]];
        let fixed: Vec<_> = form.operands.iter().map(|operand| operand.fixed).collect();
        assert_eq!(
            (form.spelling, &fixed[..]),
            (Spelling::Explicit, expected),
            "{name}"
        );
        assert_eq!(form.hidden, [], "{name}");
    }
}

/// A slot that replaced such a register would keep stale bytes above the store.
#[test]
fn a_store_narrower_than_its_register_twin_is_marked() {
    let mut unmarked = Vec::new();
    for mnemonic in &table().mnemonics {
        for overload in &mnemonic.overloads {
            for form in overload.forms.iter().map(|&index| &mnemonic.forms[index]) {
                let Some(first) = form.operands.first() else {
                    continue;
                };
                let stores = overload.kinds[0] > Mem
                    && first.field == Field::Rm
                    && first.access != Access::Read;
                if stores
                    && !form.traits.contains(&Trait::MemoryDiffers)
                    && !form.traits.contains(&Trait::X87)
                    && has_only_wider_twins(mnemonic, &overload.kinds)
                {
                    unmarked.push((mnemonic.name, &overload.kinds));
                }
            }
        }
    }
    assert_eq!(unmarked, []);
}

/// Whether the first operand can be a register, but none as narrow as this memory.
fn has_only_wider_twins(mnemonic: &Mnemonic, kinds: &[Kind]) -> bool {
    let all = mnemonic
        .overloads
        .iter()
        .filter_map(|overload| overload.kinds.split_first());
    let twins = all.filter(|(first, rest)| first.is_register() && **rest == kinds[1..]);
    let narrowest = twins.map(|(first, _)| first.bytes()).min();
    narrowest.is_some_and(|bytes| bytes > kinds[0].bytes())
}
