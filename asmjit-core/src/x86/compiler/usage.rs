//! What each overload does to its operands, generated from the opcode table.

use super::convention::{CLOBBERS_MMX, CLOBBERS_UPPER_HALVES, CLOBBERS_VECTORS};
use super::registers::{MMX, number};
use crate::compiler::bank::{GENERAL, MASK, VECTOR};
use crate::compiler::usage::{Access as A, Effect, Refusal, Role, Shape, Usage, WIDTH_CLASSES};
use crate::regalloc::{Bank, Constraint, Flags};
use crate::view::View as V;
use crate::x86::table::Overload;

/// x86's own bits of `Usage::marks`.
pub(super) mod mark {
    use super::{Flags, Usage};

    /// It is a VEX, XOP or EVEX vector instruction.
    pub const VEX: Flags<Usage> = Flags::bit(0);
    /// It names a `ymm` or `zmm` register.
    pub const WIDE: Flags<Usage> = Flags::bit(1);
    pub const MMX: Flags<Usage> = Flags::bit(2);
}

impl Overload {
    #[inline]
    pub(super) const fn usage(self) -> Usage {
        USAGES[USAGE_OF[self.0 as usize] as usize]
    }

    /// The roles of the first four operands, filled up with one that has no register.
    pub(super) const fn first_roles(self) -> [Role; 4] {
        let usage = self.usage();
        let none = r(
            V::Native,
            A::Read,
            0,
            0,
            (0, false),
            any(GENERAL),
            (0, 0, false),
        );
        let (mut roles, mut at) = ([none; 4], 0);
        while at < usage.role_count as usize && at < roles.len() {
            roles[at] = ROLES[usage.first_role as usize + at];
            at += 1;
        }
        roles
    }

    /// The overload that takes memory for the operand of `role`, or itself if there is none.
    #[inline]
    pub(super) const fn folded(self, role: &Role) -> Self {
        Self(self.0.wrapping_add_signed(role.fold_distance as i16))
    }
}

// The generated rows are written with these short names.

const fn u(first_role: u16, role_count: u8, shape: Shape, marks: u8, is_simple: bool) -> Usage {
    Usage {
        first_role,
        role_count,
        shape,
        marks: Flags::from_bits(marks),
        is_simple,
    }
}

const fn r(
    view: V,
    access: A,
    bytes: u8,
    reach: u8,
    (sees, carries): (u8, bool),
    constraint: Constraint,
    (fold_distance, fold_bytes, fold_aligned): (i8, u8, bool),
) -> Role {
    let role = Role {
        view,
        access,
        bytes,
        reach,
        sees,
        carries,
        constraint,
        fold_distance,
        fold_bytes,
        fold_aligned,
        effects: [Effect::NONE; WIDTH_CLASSES],
    };
    role.with_effects()
}

const fn any(bank: Bank) -> Constraint {
    Constraint::any(bank)
}

const fn part(bank: Bank) -> Constraint {
    Constraint::restricted(bank)
}

const fn fixed(bank: Bank, id: u8) -> Constraint {
    Constraint::fixed(number(bank, id))
}

include!(concat!(env!("OUT_DIR"), "/usage.rs"));
