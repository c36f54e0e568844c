//! What an overload does to its operands. Each architecture generates these from its table.

use super::bank::GENERAL;
use crate::regalloc::{ClobberId, Constraint, Flags, Kind, Use, Var};
use crate::view::View;

/// What the allocator must know of an overload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    /// Where its roles lie in `Spec::ROLES`.
    pub first_role: u16,
    pub role_count: u8,
    pub shape: Shape,
    /// The three lowest bits are the architecture's own.
    pub marks: Flags<Usage>,
    /// Only its first operand may be written, and no register of it is fixed or merely merged.
    pub is_simple: bool,
}

impl Usage {
    pub const fn new(
        first_role: u16,
        role_count: u8,
        shape: Shape,
        marks: u8,
        is_simple: bool,
    ) -> Self {
        Self {
            first_role,
            role_count,
            shape,
            marks: Flags::from_bits(marks),
            is_simple,
        }
    }

    /// Its own among `all` roles.
    #[inline]
    pub fn roles(self, all: &[Role]) -> &[Role] {
        &all[self.first_role.into()..][..self.role_count.into()]
    }

    /// The roles of the first four operands among `all`, filled up with `Role::NONE`.
    pub const fn first_roles(self, all: &[Role]) -> [Role; 4] {
        let (mut roles, mut at) = ([Role::NONE; 4], 0);
        while at < self.role_count as usize && at < roles.len() {
            roles[at] = all[self.first_role as usize + at];
            at += 1;
        }
        roles
    }

    /// The marks that a function collects.
    pub const OF_ARCHITECTURE: Flags<Self> = Flags::from_bits(0b111);
    /// Some operand has a fixed register.
    pub const FIXED: Flags<Self> = Flags::bit(3);
    /// Merge-masking does not read its destination.
    pub const MASK_SELECTS: Flags<Self> = Flags::bit(4);
    /// It clears its mask.
    pub const CONSUMES_MASK: Flags<Self> = Flags::bit(5);
    /// Its second operand is `Access::ReadAbove`.
    pub const MERGES: Flags<Self> = Flags::bit(6);
    #[cfg(feature = "check")]
    pub const WRITES_FLAGS: Flags<Self> = Flags::bit(7);

    #[inline]
    pub fn is(self, marks: Flags<Usage>) -> bool {
        self.marks.has(marks)
    }
}

/// What is special about an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Plain,
    /// Copies one register to another.
    Copy,
    /// Copies an immediate to a register.
    Immediate,
    /// Loads a whole vector.
    Load,
    /// With one register as its last two operands, the result does not depend on it.
    Idiom,
    /// An idiom that gives zero and leaves the flags alone.
    Zeroing,
    /// Its immediate is a truth table for three operands, of which it may ignore some.
    Ternary,
    /// Its destination differs from its other vector registers.
    EarlyClobber,
    Jump,
    Branch,
    Trap,
    /// It destroys these registers.
    Clobbers(ClobberId),
    /// The allocator has a kind of its own for it.
    #[cfg_attr(not(feature = "aarch64"), expect(dead_code))]
    Special(Kind),
    Refused(Refusal),
}

/// Why a `Compiler` does not take an overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Call,
    Return,
    Jump,
    Stack,
    /// It works on registers that no variable can have.
    Unallocated,
    /// It uses registers that other overloads have operands for.
    Implicit,
    /// It changes registers that no operand stands for.
    Unlisted,
}

/// What an overload does to one operand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Role {
    /// The register, or `Native` for what is no register of a variable.
    pub view: View,
    pub access: Access,
    /// The width of the register.
    pub bytes: u8,
    /// How many low bytes a write replaces, or `ReadAbove` ignores.
    pub reach: u8,
    /// How many low bytes it always reads. For memory, 0 unless all of its width is accessed.
    pub sees: u8,
    /// The bytes above those matter as far as the first operand is wide, and written.
    pub carries: bool,
    /// It reads a lane, which may lie anywhere in the view that it is given.
    pub is_lane: bool,
    /// For memory, that of a vector index.
    pub constraint: Constraint,
    /// From this overload to the one that takes memory here with the same meaning.
    pub fold_distance: i8,
    /// The width of that memory, or 0 if there is no such overload.
    pub fold_bytes: u8,
    pub fold_aligned: bool,
    /// By `width_class`. `with_effects` works them out.
    pub effects: [Effect; WIDTH_CLASSES],
}

/// The seven widths from 1 to 64 bytes, then the three of vectors again, with unaligned slots.
pub(crate) const WIDTH_CLASSES: usize = 10;

/// All that a role's effect on a variable depends on, as an index.
#[inline]
pub(crate) fn width_class(bytes: u8, slot_is_aligned: bool) -> u8 {
    let class = bytes.trailing_zeros() as u8;
    if slot_is_aligned || bytes < 16 {
        class
    } else {
        class + 3
    }
}

/// What a role does to a variable of one width.
///
/// Its low four bits are the flags of the use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect(Flags<Self>);

impl Effect {
    pub const NONE: Self = Self(Flags::EMPTY);

    const OVERREADS: Flags<Self> = Flags::bit(4);
    const MAY_OVERREAD: Flags<Self> = Flags::bit(5);
    const WHOLE: Flags<Self> = Flags::bit(6);
    const MERGES: Flags<Self> = Flags::bit(7);

    const fn of(role: &Role, class: usize) -> Self {
        let aligned = class < 7;
        let declared = 1 << if aligned { class } else { class - 3 };
        let slot = if declared < 4 { 4 } else { declared };
        let merges = role.reach < declared;
        let flags = role.access.flags(merges);
        // A slot cannot imitate a write that zeroes declared bytes beyond the operand.
        let zeroes = flags.has(Use::WRITE) && role.bytes < role.reach && role.bytes < declared;
        let fits =
            role.fold_bytes != 0 && role.fold_bytes <= slot && (aligned || !role.fold_aligned);
        let whole = !merges && role.bytes >= declared;
        let flags = flags.with(Use::FOLDABLE.only_if(fits && !zeroes));
        assert!(flags.bits() < Self::OVERREADS.bits());
        Self(
            Flags::from_bits(flags.bits())
                .with(Self::OVERREADS.only_if(role.sees > declared))
                .with(
                    Self::MAY_OVERREAD
                        .only_if((role.carries || role.is_lane) && role.bytes > declared),
                )
                .with(Self::WHOLE.only_if(whole))
                .with(Self::MERGES.only_if(merges)),
        )
    }

    /// As the flags of a `Use`.
    #[inline]
    pub fn flags(self) -> Flags<Use> {
        Flags::from_bits(self.0.bits() % Self::OVERREADS.bits())
    }

    /// Whether they differ in nothing that bears on the use. Only a write can be whole, or merge.
    #[inline]
    pub fn is_like(self, other: Self) -> bool {
        let moot = (Self::WHOLE | Self::MERGES).only_if(!self.flags().has(Use::WRITE));
        self.0 - moot == other.0 - moot
    }

    /// It reads more bytes than the variable has.
    #[inline]
    pub fn overreads(self) -> bool {
        self.0.has(Self::OVERREADS)
    }

    /// It does if the first operand's variable is wider, or the view of its lane.
    #[inline]
    pub fn may_overread(self) -> bool {
        self.0.has(Self::MAY_OVERREAD)
    }

    /// The operand spans all declared bytes.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.0.has(Self::WHOLE)
    }

    /// A write leaves some declared bytes as they were.
    #[inline]
    pub fn merges(self) -> bool {
        self.0.has(Self::MERGES)
    }
}

impl Role {
    /// That of an operand that is no register.
    pub const NONE: Self = Self {
        view: View::Native,
        access: Access::Read,
        bytes: 0,
        reach: 0,
        sees: 0,
        carries: false,
        is_lane: false,
        constraint: Constraint::any(GENERAL),
        fold_distance: 0,
        fold_bytes: 0,
        fold_aligned: false,
        effects: [Effect::NONE; WIDTH_CLASSES],
    };

    pub const fn with_effects(mut self) -> Self {
        let mut class = 0;
        while class < WIDTH_CLASSES {
            self.effects[class] = Effect::of(&self, class);
            class += 1;
        }
        self
    }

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
        self.effects[usize::from(width_class)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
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
    pub const fn flags(self, merges: bool) -> Flags<Use> {
        match self {
            Self::Read | Self::ReadAbove => Use::READ,
            Self::ReadWrite => Use::READ.with(Use::WRITE),
            Self::Write if !merges => Use::WRITE,
            Self::Write | Self::MaybeWrite => Use::READ.with(Use::WRITE).with(Use::OPTIONAL),
        }
    }
}
