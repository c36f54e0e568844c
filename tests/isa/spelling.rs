//! Where the table and iced-x86 spell one instruction in different ways.

use asmjit_core::testing::RegClass;
use iced_x86::{Code, CpuidFeature, Instruction, Mnemonic, OpCodeOperandKind};

use crate::case::{Arg, Case, Mode, reg};

/// Other names of conditions, with iced's.
const CONDITIONS: &[(&str, &str)] = &[
    ("c", "b"),
    ("nae", "b"),
    ("nb", "ae"),
    ("nc", "ae"),
    ("z", "e"),
    ("nz", "ne"),
    ("na", "be"),
    ("nbe", "a"),
    ("pe", "p"),
    ("po", "np"),
    ("nge", "l"),
    ("nl", "ge"),
    ("ng", "le"),
    ("nle", "g"),
];

/// The conditions that iced spells otherwise in `cmpccxadd`, as Intel does.
const XADD_CONDITIONS: &[(&str, &str)] = &[
    ("ae", "nb"),
    ("e", "z"),
    ("ne", "nz"),
    ("a", "nbe"),
    ("ge", "nl"),
    ("g", "nle"),
];

/// Aliases, with iced's names.
const ALIASES: &[(&str, &str)] = &[
    ("fcompi", "fcomip"),
    ("fucompi", "fucomip"),
    ("fwait", "wait"),
    ("icebp", "int1"),
    ("iret", "iretd"),
    ("lcall", "call"),
    ("ljmp", "jmp"),
    ("loopnz", "loopne"),
    ("loopz", "loope"),
    ("movabs", "mov"),
    ("pcmpestriq", "pcmpestri64"),
    ("pcmpestrmq", "pcmpestrm64"),
    ("popa", "popad"),
    ("pusha", "pushad"),
    ("pushw", "push"),
    ("retf", "retfd"),
    ("sal", "shl"),
    ("vpcmpestriq", "vpcmpestri64"),
    ("vpcmpestrmq", "vpcmpestrm64"),
    ("xlat", "xlatb"),
    ("xstorerng", "xstore"),
];

fn translate<'a>(names: &[(&'a str, &'a str)], name: &'a str) -> &'a str {
    let found = names.iter().find(|(alias, _)| *alias == name);
    found.map_or(name, |(_, canonical)| canonical)
}

/// iced's name for the mnemonic of a case.
pub fn canonical(case: &Case, decoded: &Instruction) -> String {
    let name = case.form.mnemonic;
    for stem in ["j", "set", "cmov"] {
        if let Some(condition) = name.strip_prefix(stem) {
            return format!("{stem}{}", translate(CONDITIONS, condition));
        }
    }
    if let Some(condition) = name
        .strip_prefix("cmp")
        .and_then(|rest| rest.strip_suffix("xadd"))
    {
        let condition = translate(XADD_CONDITIONS, translate(CONDITIONS, condition));
        return format!("cmp{condition}xadd");
    }
    let letter = |bytes: usize| char::from(b"bwdq"[bytes.clamp(1, 8).ilog2() as usize]);
    let length = char::from(b'x' + decoded.op_code().l() as u8);
    match name {
        "movs" | "cmps" | "stos" | "lods" | "scas" | "ins" | "outs" => {
            format!("{name}{}", letter(decoded.memory_size().size()))
        }
        "pushf" | "popf" => format!("{name}{}", letter(case.mode.bits() as usize / 8)),
        "movsx"
            if case.form.operands[1]
                .kinds
                .iter()
                .all(|kind| kind.bytes() == 4) =>
        {
            "movsxd".into()
        }
        // The last letter must be that of the decoded length.
        _ if only_broadcasts(name) => name.strip_suffix(length).unwrap_or(name).into(),
        _ => translate(ALIASES, name).into(),
    }
}

/// Whether a mnemonic exists only to give the length of a broadcast: `vcvtpd2psy`.
fn only_broadcasts(name: &str) -> bool {
    name.ends_with(['x', 'y', 'z']) && {
        let mut overloads = asmjit_table::x86::mnemonic(name).unwrap().overloads.iter();
        overloads.all(|overload| overload.kinds.iter().any(|kind| kind.is_broadcast()))
    }
}

/// The operands that an instruction has when none is written.
pub fn default_operands(mnemonic: Mnemonic) -> &'static [Arg] {
    use Mnemonic::*;
    const ST1: Arg = Arg::Reg(reg(RegClass::St, 1));
    match mnemonic {
        Aam | Aad => &[Arg::Imm(10)],
        Faddp | Fmulp | Fsubp | Fsubrp | Fdivp | Fdivrp => &[ST1],
        Fcom | Fcomp | Fucom | Fucomp | Fxch => &[ST1],
        _ => &[],
    }
}

/// Whether `rep` is a part of the opcode, as it is in most of PadLock.
pub fn always_repeats(decoded: &Instruction) -> bool {
    use CpuidFeature::*;
    matches!(
        decoded.cpuid_features(),
        [PADLOCK_ACE | PADLOCK_PHE | PADLOCK_PMM | PADLOCK_GMI]
    )
}

/// Whether the two do the same, although their mnemonics or operands differ.
pub fn is_known_equivalent(case: &Case, decoded: &Instruction) -> bool {
    match (case.form.mnemonic, &case.args[..]) {
        // In 64-bit mode `xchg eax, eax` clears the upper half of `rax`.
        ("xchg", &[Arg::Reg(a), Arg::Reg(b)]) => {
            let clears = case.mode == Mode::X64 && a.class == RegClass::R32;
            a == b && !clears && decoded.mnemonic() == Mnemonic::Nop
        }
        (name, &[Arg::Imm(selector), offset @ (Arg::Imm(_) | Arg::Label)]) => {
            let offset = match offset {
                Arg::Imm(offset) => offset,
                _ => 0,
            };
            let far = if name.ends_with("jmp") {
                Code::Jmp_ptr1632
            } else {
                Code::Call_ptr1632
            };
            let pointer = (decoded.far_branch_selector(), decoded.far_branch32());
            decoded.code() == far && pointer == (selector as u16, offset as u32)
        }
        _ => false,
    }
}

/// Which other widths may name a general-purpose register, to the same effect.
#[derive(PartialEq)]
pub enum Latitude {
    None,
    /// 32 and 64 bits are alike, since the result fits in 32.
    ZeroExtended,
    /// Any, since only low bits are read.
    LowBits,
}

pub fn latitude(code: Code, index: u32) -> Latitude {
    use Mnemonic::*;
    let kinds = code.op_code().op_kinds();
    let moves_segment = kinds.contains(&OpCodeOperandKind::seg_reg);
    match (code.mnemonic(), index) {
        (Pextrb | Pextrw | Extractps | Movmskps | Movmskpd | Pmovmskb, 0)
        | (Vpextrb | Vpextrw | Vextractps | Vmovmskps | Vmovmskpd | Vpmovmskb, 0)
        | (Vmovw | Sldt | Str, 0) => Latitude::ZeroExtended,
        (Lldt | Ltr | Lmsw | Lkgs | Verr | Verw | Tpause | Umwait, 0)
        | (Pinsrb | Pinsrw | Vmovw | Lar | Lsl, 1)
        | (Vpinsrb | Vpinsrw | Shlx | Shrx | Sarx, 2)
        | (Arpl, _) => Latitude::LowBits,
        (Mov, 0) if moves_segment => Latitude::ZeroExtended,
        (Mov, 1) if moves_segment => Latitude::LowBits,
        _ if kinds[index as usize] == OpCodeOperandKind::cl => Latitude::LowBits,
        _ => Latitude::None,
    }
}

/// Whether the opcode leaves no choice for this operand.
pub fn is_implied(kind: OpCodeOperandKind) -> bool {
    use OpCodeOperandKind::*;
    matches!(
        kind,
        al | ax
            | eax
            | rax
            | cl
            | dx
            | st0
            | imm8_const_1
            | seg_rSI
            | seg_rDI
            | es_rDI
            | seg_rBX_al
    )
}

/// The x87 instruction that is `fwait` followed by this one.
pub fn with_wait(code: Code) -> Option<Code> {
    Some(match code {
        Code::Fnclex => Code::Fclex,
        Code::Fndisi => Code::Fdisi,
        Code::Fneni => Code::Feni,
        Code::Fnsetpm => Code::Fsetpm,
        Code::Fninit => Code::Finit,
        Code::Fnsave_m108byte => Code::Fsave_m108byte,
        Code::Fnstcw_m2byte => Code::Fstcw_m2byte,
        Code::Fnstenv_m28byte => Code::Fstenv_m28byte,
        Code::Fnstsw_AX => Code::Fstsw_AX,
        Code::Fnstsw_m2byte => Code::Fstsw_m2byte,
        _ => return None,
    })
}
