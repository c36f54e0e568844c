//! A recorded instruction, apart from what the allocator sees of it.

use super::usage::{Role, Usage};
use crate::error::Site;
use crate::regalloc::Use;
use crate::x86::Assembler;
use crate::x86::instruction::{ImmRange, Overload, View};

/// What to emit for one of the allocator's instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    pub site: Site,
    /// The short way to emit it, if it has one.
    pub encoder: Option<Encoder>,
    pub overload: Overload,
    pub code: Opcode,
    /// How many of `Body::extras` are its own.
    pub extras: u8,
    /// The operands that have no use, and repeat the register number of the first.
    pub mirrors: u8,
    /// For its encoder: its address has an index.
    pub is_indexed: bool,
}

impl Op {
    #[inline]
    pub fn new(code: Opcode, overload: Overload, site: Site) -> Self {
        Self {
            site,
            encoder: None,
            overload,
            code,
            extras: 0,
            mirrors: 0,
            is_indexed: false,
        }
    }

    /// Whether `overload` is what it emits.
    pub fn is_overload(&self) -> bool {
        use Opcode::{Call, Copy, FloatCompare, Instruction, Jump, TableJump};
        matches!(
            self.code,
            Instruction | Copy | FloatCompare | Jump | TableJump | Call
        )
    }

    /// The role of one of its uses, if that is an operand of an overload.
    pub fn role(&self, used: &Use) -> Option<&'static Role> {
        let roles = Usage::of(self.overload).roles();
        let role = roles.get(usize::from(used.operand));
        role.filter(|_| self.is_overload())
    }
}

/// Emits an `Op` and takes what is its own from the `Rest`, or returns false and does neither.
pub(super) type Encoder = fn(&mut Assembler, &mut Rest<'_>, &Op) -> bool;

/// What belongs to the instructions that have yet to be emitted.
pub(super) struct Rest<'a> {
    pub uses: &'a [Use],
    pub extras: &'a [Extra],
    /// The number of the next edge, and of the next that has a stub.
    pub edge: usize,
    pub next_stubbed_edge: usize,
    /// By edge.
    pub jumps: &'a [(u32, Site)],
    /// By variable, as far as any has one.
    pub slots: &'a [Slot],
}

/// The address of a variable's slot.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub base: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    /// The overload as it stands.
    Instruction,
    /// The same, unless both operands are one register.
    Copy,
    /// The overload or its VEX twin, as the function's other instructions are.
    FloatCompare,
    /// The overload, to the label of the next edge.
    Jump,
    /// The overload, whose target comes from the next table.
    TableJump,
    /// A copy, in the instruction that suits the variables.
    Move,
    /// The value of its one extra, in the instruction that suits the variable. If it stands for
    /// a `mov` of the user's, it has that overload.
    Constant,
    /// A load of the variable's declared width.
    Load,
    /// A store of this view.
    Store(View),
    /// The overload, after what the vector and MMX state needs. Its uses are the arguments.
    Call,
    /// Takes back the stack that a callee popped.
    Unpop,
    Return,
    Label,
    Align,
    /// Nothing: it only tells the allocator something.
    Note,
}

/// Which part of an instruction a use is: an operand's position, or one of these.
pub(super) mod part {
    pub const BASE: u8 = 8;
    pub const INDEX: u8 = 9;
    pub const XMM_INDEX: u8 = 10;
    pub const YMM_INDEX: u8 = 11;
    pub const ZMM_INDEX: u8 = 12;
    pub const MASK: u8 = 13;
    /// It appears in no operand.
    pub const UNSEEN: u8 = 14;
    /// It is one of `Function::presumed_new`.
    pub const NEW: u8 = 15;
}

/// A part of an instruction that is no variable. `at` is the operand's position.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extra {
    Imm { at: u8, bits: i64, range: ImmRange },
    Label { at: u8, index: u32 },
    Memory(Memory),
    Modifiers { flags: u16, rounding: u8 },
}

/// An address without its variables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Memory {
    pub displacement: i64,
    /// The index of the label or the offset of the area that `anchor` calls for.
    pub id: u32,
    pub at: u8,
    pub scale: u8,
    /// The segment register's id plus one, or 0.
    pub segment: u8,
    pub anchor: Anchor,
}

/// What an address starts from, apart from a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    None,
    Label,
    Constant,
    /// The user's areas in the frame.
    Area,
    /// The stack arguments of a call.
    Outgoing,
}
