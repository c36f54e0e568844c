use crate::choices::Lists;
use crate::index::forms;
use crate::source::Result;
use crate::x86::{Field, Form, Kind, Scheme, Trait, X86, mnemonic_names, table};

fn parse(row: &str) -> Result<Vec<Form>> {
    let mut lists = Lists::default();
    lists.define("$op = a:1 b:2")?;
    let mut all = Vec::new();
    for (name, choices) in lists.names(row)? {
        all.append(&mut forms::<X86>(name.leak(), row, choices, &lists)?);
    }
    Ok(all)
}

#[test]
fn every_row_parses() {
    assert_eq!(table().mnemonics.len(), mnemonic_names().count());
}

#[test]
fn one_shape_chooses_together_and_shapes_multiply() {
    let forms = parse("x$op{s,d} | | 0F {10,20}+$op+<0,4> |").unwrap();
    let found: Vec<_> = forms
        .iter()
        .map(|f| (f.mnemonic, f.encoding.opcode))
        .collect();
    #[rustfmt::skip]
    assert_eq!(found, [
        ("xas", 0x11), ("xas", 0x15), ("xad", 0x21), ("xad", 0x25),
        ("xbs", 0x12), ("xbs", 0x16), ("xbd", 0x22), ("xbd", 0x26),
    ]);
}

#[test]
fn vex_forms_drop_what_is_for_evex() {
    let row = "x | w:V V H/m/b32 | vex.x evex.xz 66 0F eW1 58 /r | Avx; Avx512F | kz er";
    let [vex, short, long] = &parse(row).unwrap()[..] else {
        panic!("the row has three forms")
    };
    let fields: Vec<_> = vex.operands.iter().map(|operand| operand.field).collect();
    assert_eq!(fields, [Field::Reg, Field::Vvvv, Field::Rm]);
    assert_eq!((vex.encoding.scheme, vex.encoding.w), (Scheme::Vex, false));
    assert_eq!(vex.operands[2].kinds, [Kind::Xmm, Kind::M64]);
    assert_eq!(vex.traits, []);
    assert_eq!((short.features.len(), short.encoding.disp8_scale), (2, 8));
    assert_eq!(short.traits, [Trait::Mask, Trait::Zeroing]);
    assert_eq!(
        long.operands[2].kinds,
        [Kind::Ymm, Kind::M256, Kind::Bcst32]
    );
    assert!(long.encoding.w && long.traits.contains(&Trait::Rounding));
}

#[test]
fn bad_rows_say_what_is_wrong() {
    for (row, problem) in [
        ("x | r32", "four or five columns"),
        ("X | | 90 |", "bad mnemonic `X`"),
        ("x{a,b | | 90 |", "not closed"),
        ("x{a,b} | | {90,91,92} |", "3 choices after 2"),
        ("x$no | | 90 |", "unknown list"),
        ("x | r33 | 90+r |", "bad operand `r33`"),
        ("x | q:r32 | 90+r |", "bad access"),
        ("x | V | 90+r |", "bad operand `V`"),
        ("x | (r32) | 90 |", "not one register"),
        ("x | r32 | 90 |", "0 fields for 1 operands"),
        ("x | rv ry | 90 /r |", "different sizes"),
        ("x | m32 m32 | 90 /r |", "two operands can be memory"),
        ("x | m32 r32 | 90 /rm |", "memory must go to `rm`"),
        ("x | xmm xmm xmm | 90 /r |", "legacy"),
        ("x | zmm zmm | vex.x 0F 90 /r |", "needs EVEX"),
        ("x | | F0+10 |", "`F0+10` is out of place"),
        ("x | | 90 | Sse9", "unknown feature `Sse9`"),
        ("x | | 90 | Sse; Avx", "2 sets of features"),
        ("x | | 90 | | fast", "unknown fact `fast`"),
        ("x | | 90 | | wf=q", "no flag"),
        ("x | r64 | 90+r | | only32", "no mode"),
    ] {
        let error = parse(row).unwrap_err();
        assert!(error.contains(problem), "{row}: {error}");
    }
}
