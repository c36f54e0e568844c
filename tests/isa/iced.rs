//! Decoding with iced-x86, and whether what it decodes is the instruction that a case asks for.

use std::cell::RefCell;

use asmjit_core::testing::{Modifiers, Reg, RegClass, Register as AnyRegister};
use asmjit_table::x86::Kind;
use iced_x86::{
    Decoder, DecoderOptions, EncodingKind, FormatMnemonicOptions, Formatter, Instruction,
    IntelFormatter, Mnemonic, OpKind, Register, RoundingControl,
};

use crate::case::{Arg, Case, Mem, Mode};
use crate::spelling::{self, Latitude};

/// The instruction that `bytes` start with, at address 0. Its length includes a leading `fwait`.
pub fn decode(mode: Mode, bytes: &[u8]) -> Instruction {
    let mut decoder = Decoder::with_ip(mode.bits(), bytes, 0, DecoderOptions::MPX);
    let first = decoder.decode();
    if first.mnemonic() != Mnemonic::Wait {
        return first;
    }
    let mut second = decoder.decode();
    let Some(waiting) = spelling::with_wait(second.code()) else {
        return first;
    };
    second.set_code(waiting);
    second.set_len(second.len() + 1);
    second
}

/// The iced name of a register.
pub fn register(reg: Reg) -> Register {
    let first = match reg.class {
        // iced has the high bytes between `bl` and `spl`.
        RegClass::R8 if reg.id >= 4 => Register::AH,
        RegClass::R8 | RegClass::R8High => Register::AL,
        RegClass::R16 => Register::AX,
        RegClass::R32 => Register::EAX,
        RegClass::R64 => Register::RAX,
        RegClass::Mm => Register::MM0,
        RegClass::Xmm => Register::XMM0,
        RegClass::Ymm => Register::YMM0,
        RegClass::Zmm => Register::ZMM0,
        RegClass::Mask => Register::K0,
        RegClass::St => Register::ST0,
        RegClass::Segment => Register::ES,
        RegClass::Control => Register::CR0,
        RegClass::Debug => Register::DR0,
        RegClass::Tile => Register::TMM0,
        RegClass::Bound => Register::BND0,
        RegClass::Rip => Register::RIP,
    };
    first + u32::from(reg.id)
}

/// What differs between a case and a decoded instruction.
pub fn compare(case: &Case, decoded: &Instruction) -> Result<(), String> {
    let difference = if decoded.is_invalid() {
        "nothing valid"
    } else if spelling::is_known_equivalent(case, decoded) {
        return Ok(());
    } else {
        match hidden_immediates(case, decoded) {
            None => "another mnemonic",
            Some(hidden) if !same_operands(case, decoded, hidden) => "other operands",
            Some(_) if !same_modifiers(case, decoded) => "other modifiers",
            Some(_) => return Ok(()),
        }
    };
    Err(format!("{difference}: `{decoded}` ({:?})", decoded.code()))
}

/// If the mnemonics agree, how many of iced's last operands ours stands for: one for `cmpltps`.
fn hidden_immediates(case: &Case, decoded: &Instruction) -> Option<u32> {
    thread_local!(static FORMATTER: RefCell<IntelFormatter> = RefCell::default());
    let ours = spelling::canonical(case, decoded);
    let is_ours = |name: String| {
        let stem = name.split('_').next().unwrap();
        name.eq_ignore_ascii_case(&ours) || stem.eq_ignore_ascii_case(&ours)
    };
    // Only the name of the encoding has the size of `iretw` or `retfq`.
    if is_ours(format!("{:?}", decoded.mnemonic())) || is_ours(format!("{:?}", decoded.code())) {
        return Some(0);
    }
    FORMATTER.with_borrow_mut(|formatter| {
        let mut printed = String::new();
        formatter.format_mnemonic_options(
            decoded,
            &mut printed,
            FormatMnemonicOptions::NO_PREFIXES,
        );
        let last = decoded.op_count().checked_sub(1);
        let ends_in_immediate =
            last.is_some_and(|last| decoded.op_kind(last) == OpKind::Immediate8);
        let is_pseudo_op = ends_in_immediate && !matches!(case.args.last(), Some(Arg::Imm(_)));
        (printed == ours).then_some(is_pseudo_op.into())
    })
}

fn same_operands(case: &Case, decoded: &Instruction, hidden: u32) -> bool {
    let mut ours: Vec<_> = case.intel_args().collect();
    if ours.is_empty() {
        ours.extend(
            spelling::default_operands(decoded.mnemonic())
                .iter()
                .map(|&arg| (arg, false)),
        );
    }
    if let (Mnemonic::Imul, &[product, (Arg::Imm(_) | Arg::Label, _)]) =
        (decoded.mnemonic(), &ours[..])
    {
        ours.insert(0, product);
    }
    let theirs = decoded.op_count() - hidden;
    let commutes = matches!(
        decoded.mnemonic(),
        Mnemonic::Xchg | Mnemonic::Fxch | Mnemonic::Test
    );
    align(case, &ours, decoded, 0, theirs) || {
        ours.reverse();
        commutes && align(case, &ours, decoded, 0, theirs)
    }
}

/// Pairs `ours` with iced's operands from `next` to `end`. Whichever side has more may leave out
/// those that the opcode implies: `st0` in `fadd st0, m32`.
fn align(case: &Case, ours: &[(Arg, bool)], decoded: &Instruction, next: u32, end: u32) -> bool {
    let theirs = (end - next) as usize;
    let paired = || same_operand(case, ours[0].0, decoded, next);
    let implied = || spelling::is_implied(decoded.op_code().op_kind(next));
    (ours.is_empty() && theirs == 0)
        || (ours.len().min(theirs) > 0
            && paired()
            && align(case, &ours[1..], decoded, next + 1, end))
        || (ours.len() < theirs && implied() && align(case, ours, decoded, next + 1, end))
        || (ours.len() > theirs && ours[0].1 && align(case, &ours[1..], decoded, next, end))
}

fn same_operand(case: &Case, ours: Arg, decoded: &Instruction, index: u32) -> bool {
    use OpKind::*;
    let immediate = |value: i64, bits: u32| {
        let fits = (-1 << (bits - 1)..1 << bits).contains(&i128::from(value));
        fits && (decoded.immediate(index) ^ value as u64) << (64 - bits) == 0
    };
    let string = |mem: Mem, base| mem.base.map(register) == Some(base) && same_width(mem, decoded);
    match (ours, decoded.op_kind(index)) {
        (Arg::Reg(reg), Register) => {
            let (ours, theirs) = (register(reg), decoded.op_register(index));
            let is_part = reg.class != RegClass::R8High
                && ours.is_gpr()
                && ours.full_register() == theirs.full_register();
            ours == theirs
                || is_part
                    && match spelling::latitude(decoded.code(), index) {
                        Latitude::None => false,
                        Latitude::ZeroExtended => ours.size().min(theirs.size()) == 4,
                        Latitude::LowBits => true,
                    }
        }
        (Arg::Imm(value), Immediate8 | Immediate8_2nd) => immediate(value, 8),
        (Arg::Imm(value), Immediate16 | Immediate8to16) => immediate(value, 16),
        (Arg::Imm(value), Immediate32 | Immediate8to32) => immediate(value, 32),
        (Arg::Imm(value), Immediate64 | Immediate8to64 | Immediate32to64) => immediate(value, 64),
        (Arg::Imm(to), NearBranch32 | NearBranch64) => decoded.near_branch_target() == to as u64,
        (Arg::Label, NearBranch32 | NearBranch64) => decoded.near_branch_target() == 0,
        (Arg::Label, Immediate32 | Immediate64) => decoded.immediate(index) == 0,
        (Arg::Mem(mem), Memory) => {
            same_width(mem, decoded) && same_address(case.mode, mem, decoded)
        }
        (Arg::Mem(mem), MemorySegESI) => string(mem, self::Register::ESI),
        (Arg::Mem(mem), MemorySegRSI) => string(mem, self::Register::RSI),
        (Arg::Mem(mem), MemorySegEDI | MemoryESEDI) => string(mem, self::Register::EDI),
        (Arg::Mem(mem), MemorySegRDI | MemoryESRDI) => string(mem, self::Register::RDI),
        _ => false,
    }
}

fn same_width(mem: Mem, decoded: &Instruction) -> bool {
    let size = decoded.memory_size().size();
    mem.kind.is_broadcast() == decoded.is_broadcast()
        && (mem.kind == Kind::Mem || size == mem.kind.bytes() as usize)
}

/// Compares addresses as sums, so `[rcx * 2]` is `[rcx + rcx]`.
fn same_address(mode: Mode, mem: Mem, decoded: &Instruction) -> bool {
    let terms = |base: Register, index: Register, scale: u32| {
        let mut terms = vec![base];
        terms.extend((0..scale).map(|_| index));
        // The `al` of `xlat` is not written, and a label's address is known.
        terms.retain(|term| !matches!(term, Register::None | Register::AL | Register::RIP));
        terms.sort();
        terms
    };
    let base = mem.base.map_or(Register::None, register);
    let (index, scale) =
        (mem.index).map_or((Register::None, 1), |(reg, scale)| (register(reg), scale));
    let ours = terms(base, index, scale.into());
    let theirs = terms(
        decoded.memory_base(),
        decoded.memory_index(),
        decoded.memory_index_scale(),
    );
    // A tile's index is its stride, and no part of a sum.
    let same_stride =
        decoded.memory_size() != iced_x86::MemorySize::Tile || index == decoded.memory_index();

    let is_relative = base == Register::RIP || (mem.at_label && mode == Mode::X64);
    let origin = if base == Register::RIP {
        decoded.next_ip()
    } else {
        0
    };
    let wraps = mode == Mode::X86 || base.is_gpr32() || index.is_gpr32();
    let bits = if wraps { u32::MAX.into() } else { u64::MAX };
    let displacement = origin.wrapping_add_signed(mem.displacement);
    let segment = (mem.segment).map_or(Register::None, |id| Register::ES + u32::from(id));
    ours == theirs
        && same_stride
        && is_relative == decoded.is_ip_rel_memory_operand()
        && (displacement ^ decoded.memory_displacement64()) & bits == 0
        && segment == decoded.segment_prefix()
}

fn same_modifiers(case: &Case, decoded: &Instruction) -> bool {
    use iced_x86::OpCodeOperandKind::{br32_4, br64_4, xbegin_4};
    let mask = match case.modifiers.mask {
        Some(AnyRegister::Physical(mask)) => register(mask),
        _ => Register::None,
    };
    let rounding = match (case.has(Modifiers::ROUND), case.modifiers.rounding) {
        (false, _) => RoundingControl::None,
        (true, 0) => RoundingControl::RoundToNearest,
        (true, 1) => RoundingControl::RoundDown,
        (true, 2) => RoundingControl::RoundUp,
        (true, _) => RoundingControl::RoundTowardZero,
    };
    let is_long = || {
        let mut kinds = decoded.op_code().op_kinds().iter();
        kinds.any(|kind| matches!(kind, br32_4 | br64_4 | xbegin_4))
    };
    decoded.op_mask() == mask
        && (!case.has(Modifiers::LONG) || is_long())
        && (!case.has(Modifiers::VEX) || decoded.encoding() == EncodingKind::VEX)
        && (!case.has(Modifiers::EVEX) || decoded.encoding() == EncodingKind::EVEX)
        && decoded.rounding_control() == rounding
        && decoded.zeroing_masking() == case.has(Modifiers::ZEROING)
        && decoded.suppress_all_exceptions() == case.has(Modifiers::SAE)
        && decoded.has_lock_prefix() == case.has(Modifiers::LOCK)
        && decoded.has_rep_prefix()
            == (case.has(Modifiers::REP) || spelling::always_repeats(decoded))
        && decoded.has_repne_prefix() == case.has(Modifiers::REPNE)
}
