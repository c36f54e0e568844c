//! x86's calling conventions, and what calls and a few instructions destroy.

use super::registers::{
    ALL_GENERAL, ALL_MASKS, ALL_MMX, AX, BP, BX, CX, DI, DX, R8, R9, R10, R11, R12, R13, R14, R15,
    SI, number, set_of, vectors,
};
use crate::abi::{Convention, DataModel, Family, Prototype};
use crate::compiler::bank::{MASK, VECTOR};
use crate::compiler::convention::{RegList, Registers, ResultPointer, Rules, RulesRef, Variadics};
use crate::regalloc::{Clobber, ClobberId, PhysReg, RegSet};
use crate::x86::Target;
use crate::{Error, ErrorKind};

/// These integer registers, and the first vector and mask registers.
const fn registers(integers: &[PhysReg], vectors: usize, masks: usize) -> Registers {
    Registers {
        integers: RegList::new(integers),
        vectors: RegList::EMPTY.then(number(VECTOR, 0), vectors),
        masks: RegList::EMPTY.then(number(MASK, 1), masks),
        takes_floats: true,
    }
}

/// On 32 bits a float argument is on the stack, and a float result on the x87 stack.
const fn without_floats(mut registers: Registers) -> Registers {
    registers.takes_floats = false;
    registers
}

pub(super) const SYSV64: Rules = Rules {
    convention: Convention::Sysv64,
    is_c: true,
    is_jit: false,
    family: &Family::Sysv64,
    model: DataModel::Bits64,
    arguments: registers(&[DI, SI, DX, CX, R8, R9], 8, 0),
    results: registers(&[AX, DX], 2, 0),
    positional: false,
    variadics: Variadics::AsOthers,
    packs_stack: false,
    wastes_turns: false,
    structs_waste_turns: false,
    vector_count: Some(AX),
    scratch: R11,
    spare: RegSet::EMPTY,
    probe: AX,
    shadow_space: 0,
    stack_alignment: 16,
    callee_pops: false,
    result_pointer: ResultPointer::First,
    pops_result_pointer: false,
    callee_saved: set_of(&[BX, BP, R12, R13, R14, R15]),
    half_saved: RegSet::EMPTY,
    clobber: ClobberId::new(1),
    word: 8,
};

pub(super) const WIN64: Rules = Rules {
    convention: Convention::Win64,
    family: &Family::Win64,
    arguments: registers(&[CX, DX, R8, R9], 4, 0),
    positional: true,
    vector_count: None,
    shadow_space: 32,
    callee_saved: RegSet(
        set_of(&[BX, BP, SI, DI, R12, R13, R14, R15]).0 | vectors(16).0 ^ vectors(6).0,
    ),
    clobber: ClobberId::new(2),
    ..SYSV64
};

const CDECL: Rules = Rules {
    convention: Convention::Cdecl,
    family: &Family::Sysv32,
    model: DataModel::Bits32,
    arguments: without_floats(registers(&[], 3, 0)),
    results: without_floats(SYSV64.results),
    vector_count: None,
    scratch: AX,
    // Windows promises no more.
    stack_alignment: 4,
    pops_result_pointer: true,
    callee_saved: set_of(&[BX, BP, SI, DI]),
    clobber: ClobberId::new(3),
    word: 4,
    ..SYSV64
};

const STDCALL: Rules = Rules {
    convention: Convention::Stdcall,
    callee_pops: true,
    ..CDECL
};

const FASTCALL: Rules = Rules {
    convention: Convention::Fastcall,
    arguments: without_floats(registers(&[CX, DX], 3, 0)),
    wastes_turns: true,
    structs_waste_turns: true,
    ..STDCALL
};

/// `extern "jit"` beside the convention `c`. It passes values in the registers that `c` does not
/// preserve, so an epilog restores none of them before a tail call. No argument is in `scratch` or
/// `probe`. No value travels by reference, which would point into a frame that a tail call ends.
const fn jit(c: Rules, arguments: &[PhysReg], results: &[PhysReg], vectors: usize) -> Rules {
    Rules {
        is_c: false,
        is_jit: true,
        family: if c.word == 8 {
            &Family::Sysv64
        } else {
            c.family
        },
        arguments: registers(arguments, vectors, 7),
        results: registers(results, vectors, 7),
        positional: false,
        shadow_space: 0,
        callee_pops: true,
        ..c
    }
}

const JIT_SYSV64: Rules = jit(
    SYSV64,
    &[DI, SI, DX, CX, R8, R9, R10],
    &[AX, DX, CX, SI, DI, R8, R9, R10],
    16,
);
const JIT_WIN64: Rules = jit(WIN64, &[CX, DX, R8, R9, R10], &[AX, DX, CX, R8, R9, R10], 6);
const JIT_32: Rules = jit(CDECL, &[CX, DX], &[AX, DX, CX], 8);

pub(super) const CLOBBERS_UPPER_HALVES: ClobberId = ClobberId::new(4);
pub(super) const CLOBBERS_VECTORS: ClobberId = ClobberId::new(5);
pub(super) const CLOBBERS_MMX: ClobberId = ClobberId::new(6);

const fn clobber(whole: RegSet, upper: RegSet) -> Clobber {
    // What is preserved of a vector register is its `xmm` part.
    Clobber {
        whole,
        upper,
        kept_bytes: 16,
    }
}

pub(super) const fn clobber_of_call(preserved: RegSet) -> Clobber {
    let all = ALL_GENERAL.0 | ALL_MASKS.0 | ALL_MMX.0 | vectors(32).0;
    clobber(RegSet(all & !preserved.0), vectors(32))
}

/// What calls, `vzeroupper`, `vzeroall` and `emms` destroy.
pub(super) static CLOBBERS: [Clobber; 7] = [
    clobber(RegSet::EMPTY, RegSet::EMPTY),
    clobber_of_call(SYSV64.callee_saved),
    clobber_of_call(WIN64.callee_saved),
    clobber_of_call(CDECL.callee_saved),
    clobber(RegSet::EMPTY, vectors(16)),
    clobber(vectors(16), RegSet::EMPTY),
    clobber(ALL_MMX, RegSet::EMPTY),
];

/// The rules that `signature` follows on `target`.
#[inline(always)]
pub(super) fn rules(signature: &Prototype, target: &Target) -> Result<RulesRef, Error> {
    let (c, model) = match signature.is_on_host && target.has_host_mode() {
        true => (Convention::HOST_C, DataModel::HOST),
        false => (target.c_convention(), target.data_model()),
    };
    let convention = match signature.convention {
        Convention::C => c,
        named => named,
    };
    let rules = match (convention, c) {
        (Convention::Sysv64, _) => &SYSV64,
        (Convention::Win64, _) => &WIN64,
        (Convention::Stdcall, _) => &STDCALL,
        (Convention::Fastcall, _) => &FASTCALL,
        (Convention::Cdecl | Convention::C, _) => &CDECL,
        (Convention::Jit, Convention::Sysv64) => &JIT_SYSV64,
        (Convention::Jit, Convention::Win64) => &JIT_WIN64,
        (Convention::Jit, _) => &JIT_32,
        _ => return Err(convention.of_another_architecture()),
    };
    match !signature.variadic && rules.model == model && !convention.has_disputed_structs() {
        true => Ok(RulesRef::Fixed(rules)),
        false => adapt(*rules, signature, target, model).map(|own| RulesRef::Made(own.into())),
    }
}

/// What `signature` makes of its named convention's `rules`.
#[inline(never)]
fn adapt(
    mut rules: Rules,
    signature: &Prototype,
    target: &Target,
    model: DataModel,
) -> Result<Rules, Error> {
    if model == DataModel::Windows32 && rules.is_c {
        (rules.family, rules.model) = (&Family::Win32, model);
        (rules.result_pointer, rules.pops_result_pointer) = (ResultPointer::OnStack, false);
    }
    if signature.is_rust && rules.convention.has_disputed_structs() {
        (rules.structs_waste_turns, rules.result_pointer) = (false, ResultPointer::OnStack);
    }
    let why = match (rules.word, target.is_64_bit(), signature.custom()) {
        (8, false, _) => "is for 64-bit targets; this one has cdecl, stdcall and fastcall",
        (4, true, _) => "is for 32-bit targets; this one has sysv64 and win64",
        (.., Some(_)) => return Ok(rules),
        _ if signature.variadic && !rules.is_c => "cannot be variadic; C can",
        _ if signature.variadic && rules.callee_pops => "cannot be variadic; cdecl can",
        _ => return Ok(rules),
    };
    let name = format!("{:?}", signature.convention).to_ascii_lowercase();
    let message = format!("the convention \"{name}\" {why}");
    Err(Error::new(ErrorKind::Function, message))
}
