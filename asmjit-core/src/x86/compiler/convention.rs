//! x86's calling conventions, and what calls and a few instructions destroy.

use super::registers::{
    ALL_GENERAL, ALL_MASKS, ALL_MMX, AX, BP, BX, CX, DI, DX, R8, R9, R12, R13, R14, R15, SI,
    number, set_of, vectors,
};
use crate::abi::{Convention, Signature};
use crate::compiler::bank::VECTOR;
use crate::compiler::convention::Rules;
use crate::regalloc::{Clobber, ClobberId, PhysReg, RegSet};
use crate::x86::Target;
use crate::{Error, ErrorKind};

const FLOATS: [PhysReg; 8] = {
    let (mut all, mut id) = ([PhysReg::NONE; 8], 0);
    while id < all.len() {
        all[id] = number(VECTOR, id as u8);
        id += 1;
    }
    all
};

pub(super) const SYSV64: Rules = Rules {
    convention: Convention::Sysv64,
    integer_arguments: &[DI, SI, DX, CX, R8, R9],
    vector_arguments: &FLOATS,
    positional: false,
    vector_count: Some(AX),
    integer_results: [AX, DX],
    vector_result: Some(FLOATS[0]),
    shadow_space: 0,
    stack_alignment: 16,
    callee_pops: false,
    callee_saved: set_of(&[BX, BP, R12, R13, R14, R15]),
    clobber: ClobberId::new(1),
    word: 8,
};

const WIN64: Rules = Rules {
    convention: Convention::Win64,
    integer_arguments: &[CX, DX, R8, R9],
    vector_arguments: FLOATS.split_at(4).0,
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
    integer_arguments: &[],
    vector_arguments: &[],
    vector_count: None,
    // It is on the x87 stack.
    vector_result: None,
    // Windows promises no more.
    stack_alignment: 4,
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
    integer_arguments: &[CX, DX],
    ..STDCALL
};

pub(super) const CLOBBERS_UPPER_HALVES: ClobberId = ClobberId::new(4);
pub(super) const CLOBBERS_VECTORS: ClobberId = ClobberId::new(5);
pub(super) const CLOBBERS_MMX: ClobberId = ClobberId::new(6);

/// What calls, `vzeroupper`, `vzeroall` and `emms` destroy.
pub(super) static CLOBBERS: [Clobber; 7] = {
    const fn clobber(whole: RegSet, upper: RegSet) -> Clobber {
        // What is preserved of a vector register is its `xmm` part.
        Clobber {
            whole,
            upper,
            kept_bytes: 16,
        }
    }
    const fn call(rules: &Rules) -> Clobber {
        let all = ALL_GENERAL.0 | ALL_MASKS.0 | ALL_MMX.0 | vectors(32).0;
        clobber(RegSet(all & !rules.callee_saved.0), vectors(32))
    }
    [
        clobber(RegSet::EMPTY, RegSet::EMPTY),
        call(&SYSV64),
        call(&WIN64),
        call(&CDECL),
        clobber(RegSet::EMPTY, vectors(16)),
        clobber(vectors(16), RegSet::EMPTY),
        clobber(ALL_MMX, RegSet::EMPTY),
    ]
};

/// The rules that `signature` follows on `target`.
#[inline]
pub(super) fn rules(signature: &Signature, target: &Target) -> Result<&'static Rules, Error> {
    let convention = match signature.convention {
        Convention::C => target.c_convention(),
        named => named,
    };
    let rules = match convention {
        Convention::Sysv64 => &SYSV64,
        Convention::Win64 => &WIN64,
        Convention::Stdcall => &STDCALL,
        Convention::Fastcall => &FASTCALL,
        Convention::Jit if target.is_64_bit() => &SYSV64,
        Convention::Cdecl | Convention::C | Convention::Jit => &CDECL,
    };
    let refuse = |why: &str| {
        let name = format!("{convention:?}").to_ascii_lowercase();
        let message = format!("the convention \"{name}\" {why}");
        Err(Error::new(ErrorKind::Function, message))
    };
    match (rules.word, target.is_64_bit()) {
        (8, false) => refuse("is for 64-bit targets; this one has cdecl, stdcall and fastcall"),
        (4, true) => refuse("is for 32-bit targets; this one has sysv64 and win64"),
        _ if signature.variadic && rules.callee_pops => refuse("cannot be variadic; cdecl can"),
        _ => Ok(rules),
    }
}
