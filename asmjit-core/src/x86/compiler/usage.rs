//! What each overload does to its operands, generated from the opcode table.

use super::registers::{self, GP, MASK, MMX, VECTOR};
use crate::regalloc::{Constraint, Use, Var};
use crate::x86::instruction::{Overload, RegClass};

/// What the allocator must know of an overload.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    first_role: u16,
    role_count: u8,
    pub shape: Shape,
    /// A set of the constants below.
    pub marks: u8,
    /// Only its first operand may be written, and no register of it is fixed or merely merged.
    pub is_simple: bool,
}

impl Usage {
    /// It is a VEX, XOP or EVEX vector instruction.
    pub const VEX: u8 = 1 << 0;
    /// It names a `ymm` or `zmm` register.
    pub const WIDE: u8 = 1 << 1;
    pub const MMX: u8 = 1 << 2;
    /// Some operand has a fixed register.
    pub const FIXED: u8 = 1 << 3;
    /// Merge-masking does not read its destination.
    pub const MASK_SELECTS: u8 = 1 << 4;
    /// It clears its mask.
    pub const CONSUMES_MASK: u8 = 1 << 5;
    /// Its second operand is `Access::ReadAbove`.
    pub const MERGES: u8 = 1 << 6;
    #[cfg(all(feature = "check", debug_assertions))]
    pub const WRITES_FLAGS: u8 = 1 << 7;

    #[inline]
    pub const fn of(overload: Overload) -> Self {
        USAGES[USAGE_OF[overload.0 as usize] as usize]
    }

    /// The roles of the first four operands, filled up with one that has no register.
    pub const fn first_roles(overload: Overload) -> [Role; 4] {
        let usage = Self::of(overload);
        let mut roles = [r(C::Rip, A::Read, 0, 0, (0, false), any(GP), (0, 0, false)); 4];
        let mut at = 0;
        while at < usage.role_count as usize && at < roles.len() {
            roles[at] = ROLES[usage.first_role as usize + at];
            at += 1;
        }
        roles
    }

    #[inline]
    pub fn roles(self) -> &'static [Role] {
        let first = usize::from(self.first_role);
        &ROLES[first..first + usize::from(self.role_count)]
    }

    #[inline]
    pub fn is(self, marks: u8) -> bool {
        self.marks & marks != 0
    }
}

/// What is special about an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Plain,
    /// Copies one register to another.
    Copy,
    /// `mov` of an immediate to a register.
    Immediate,
    /// Loads a whole vector.
    Load,
    /// With one register as its last two operands, the result does not depend on it.
    Idiom,
    /// An idiom that gives zero and leaves the flags alone.
    Zeroing,
    /// `vpternlog`, whose immediate says which operands it ignores.
    Ternary,
    /// Its destination differs from its other vector registers.
    Distinct,
    Jump,
    Branch,
    Trap,
    ZeroUpper,
    ZeroAll,
    EndMmx,
    Refused(Refusal),
}

/// Why a `Compiler` does not take an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Call,
    Return,
    Jump,
    Stack,
    X87,
    /// It uses registers that other overloads have operands for.
    Implicit,
    /// It changes registers that no operand stands for.
    Unlisted,
}

/// What an overload does to one operand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    /// `Rip` for what is no register of a variable.
    pub class: RegClass,
    pub access: Access,
    /// The width of the register.
    pub bytes: u8,
    /// How many low bytes a write replaces, or `ReadAbove` ignores.
    pub reach: u8,
    /// How many low bytes it always reads. For memory, 0 unless all of its width is accessed.
    pub sees: u8,
    /// The bytes above those matter as far as the first operand is wide, and written.
    pub carries: bool,
    /// For memory, that of a vector index.
    pub constraint: Constraint,
    /// From this overload to the one that takes memory here with the same meaning.
    twin_distance: i8,
    /// The width of that memory, or 0 if there is no such overload.
    pub twin_bytes: u8,
    pub twin_aligned: bool,
    /// By `width_class`.
    effects: [u8; WIDTH_CLASSES],
}

/// The seven widths from 1 to 64 bytes, then the three of vectors again, with unaligned slots.
const WIDTH_CLASSES: usize = 10;

/// All that a role's effect on a variable depends on, as an index.
#[inline]
pub(super) fn width_class(bytes: u8, slot_is_aligned: bool) -> u8 {
    let class = bytes.trailing_zeros() as u8;
    if slot_is_aligned || bytes < 16 {
        class
    } else {
        class + 3
    }
}

/// What a role does to a variable of one width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Effect(u8);

impl Effect {
    const OVERREADS: u8 = 1 << 4;
    const MAY_OVERREAD: u8 = 1 << 5;
    const WHOLE: u8 = 1 << 6;
    const MERGES: u8 = 1 << 7;

    const fn of(role: &Role, class: usize) -> Self {
        let aligned = class < 7;
        let declared = 1 << if aligned { class } else { class - 3 };
        let slot = if declared < 4 { 4 } else { declared };
        let merges = role.reach < declared;
        let flags = role.access.flags(merges);
        // A slot cannot imitate a write that zeroes declared bytes beyond the operand.
        let zeroes = flags & Use::WRITE != 0 && role.bytes < role.reach && role.bytes < declared;
        let fits =
            role.twin_bytes != 0 && role.twin_bytes <= slot && (aligned || !role.twin_aligned);
        let whole = !merges && role.bytes >= declared;
        Self(
            flags
                | ((fits && !zeroes) as u8 * Use::FOLDABLE)
                | ((role.sees > declared) as u8 * Self::OVERREADS)
                | ((role.carries && role.bytes > declared) as u8 * Self::MAY_OVERREAD)
                | (whole as u8 * Self::WHOLE)
                | (merges as u8 * Self::MERGES),
        )
    }

    /// As the flags of a `Use`.
    #[inline]
    pub fn flags(self) -> u8 {
        self.0 & (Self::OVERREADS - 1)
    }

    /// It reads more bytes than the variable has.
    #[inline]
    pub fn overreads(self) -> bool {
        self.0 & Self::OVERREADS != 0
    }

    /// It does if the first operand's variable is wider.
    #[inline]
    pub fn may_overread(self) -> bool {
        self.0 & Self::MAY_OVERREAD != 0
    }

    /// The operand spans all declared bytes.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.0 & Self::WHOLE != 0
    }

    /// A write leaves some declared bytes as they were.
    #[inline]
    pub fn merges(self) -> bool {
        self.0 & Self::MERGES != 0
    }
}

impl Role {
    /// How many bytes it reads where the first operand has `target` and a variable of `bytes`.
    pub fn bytes_read(&self, target: &Role, bytes: u8) -> u8 {
        let carried = self.bytes.min(target.reach).min(bytes);
        self.sees.max(if self.carries { carried } else { 0 })
    }

    #[inline]
    pub fn effect_on(&self, var: &Var) -> Effect {
        self.effect_at(var.width)
    }

    #[inline]
    pub fn effect_at(&self, width_class: u8) -> Effect {
        Effect(self.effects[usize::from(width_class)])
    }

    #[inline]
    pub const fn twin(&self, overload: Overload) -> Overload {
        Overload(overload.0.wrapping_add_signed(self.twin_distance as i16))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// The source of the bytes that the result does not replace.
    ReadAbove,
    Write,
    ReadWrite,
    /// Each byte is either replaced or kept.
    MaybeWrite,
}

impl Access {
    /// As the flags of a `Use`. A write `merges` if it leaves a part of the variable alone.
    pub const fn flags(self, merges: bool) -> u8 {
        match self {
            Self::Read | Self::ReadAbove => Use::READ,
            Self::ReadWrite => Use::READ | Use::WRITE,
            Self::Write if !merges => Use::WRITE,
            Self::Write | Self::MaybeWrite => Use::READ | Use::WRITE | Use::OPTIONAL,
        }
    }
}

// The generated rows are written in these short names.
use {Access as A, RegClass as C};

const fn u(first_role: u16, role_count: u8, shape: Shape, marks: u8, is_simple: bool) -> Usage {
    Usage {
        first_role,
        role_count,
        shape,
        marks,
        is_simple,
    }
}

const fn r(
    class: RegClass,
    access: Access,
    bytes: u8,
    reach: u8,
    (sees, carries): (u8, bool),
    constraint: Constraint,
    (twin_distance, twin_bytes, twin_aligned): (i8, u8, bool),
) -> Role {
    let mut role = Role {
        class,
        access,
        bytes,
        reach,
        sees,
        carries,
        constraint,
        twin_distance,
        twin_bytes,
        twin_aligned,
        effects: [0; WIDTH_CLASSES],
    };
    let mut class = 0;
    while class < WIDTH_CLASSES {
        role.effects[class] = Effect::of(&role, class).0;
        class += 1;
    }
    role
}

const fn any(bank: u8) -> Constraint {
    Constraint::any(bank)
}

const fn part(bank: u8) -> Constraint {
    Constraint::restricted(bank)
}

const fn fixed(bank: u8, id: u8) -> Constraint {
    Constraint::fixed(registers::number(bank, id))
}

include!(concat!(env!("OUT_DIR"), "/usage.rs"));
