//! A recorded instruction, apart from what the allocator sees of it.

use super::arch::Spec;
use super::usage::{Role, Usage};
use crate::abi::Convention;
use crate::arch::Arch;
use crate::error::Site;
use crate::imm::ImmRange;
use crate::operand::Address;
use crate::regalloc::{PhysReg, Use};
use crate::view::View;

/// The most operands of an instruction.
pub(crate) const MAX_OPERANDS: usize = 7;

/// What to emit for one of the allocator's instructions.
#[derive(Clone, Copy)]
pub(crate) struct Op<A: Arch> {
    pub site: Site,
    /// For the short way to emit it. Whoever changes what it emits must clear this.
    pub shortcut: Option<A::Shortcut>,
    pub code: Opcode<A>,
    /// How many of the function's uses and of `Body::extras` are its own.
    pub uses: u8,
    pub extras: u8,
    /// The positions of the operands that are tied to the first: they have no use, and repeat its
    /// register.
    pub tied: u8,
    /// For its shortcut: its address has an index.
    pub is_indexed: bool,
}

impl<A: Spec> Op<A> {
    #[inline]
    pub fn new(code: Opcode<A>, site: Site) -> Self {
        Self {
            site,
            shortcut: None,
            code,
            uses: 0,
            extras: 0,
            tied: 0,
            is_indexed: false,
        }
    }

    /// The overload that it emits, unless that is chosen only then.
    pub fn overload(&self) -> Option<A::Overload> {
        use Opcode::{Adaptive, Call, Copy, Instruction, Jump, TableJump, TailCall};
        match self.code {
            Instruction(overload)
            | Copy(overload)
            | Adaptive(overload)
            | Jump(overload)
            | TableJump(overload)
            | TailCall(overload)
            | Call(overload, _) => Some(overload),
            _ => None,
        }
    }

    pub fn usage(&self) -> Option<Usage> {
        self.overload().map(A::usage)
    }

    /// The roles of its overload's operands, if it has one.
    pub fn roles(&self) -> &'static [Role] {
        self.usage().map_or(&[], A::roles)
    }

    /// The role of one of its uses, if that is an operand of an overload.
    pub fn role(&self, used: &Use) -> Option<&'static Role> {
        self.roles().get(usize::from(used.operand))
    }
}

/// What belongs to the instructions that have yet to be emitted.
#[derive(Clone, Copy)]
pub(crate) struct Rest<'a> {
    pub uses: &'a [Use],
    pub extras: &'a [Extra],
    /// By variable, up to the last that has one.
    pub slots: &'a [Slot],
}

impl<'a> Rest<'a> {
    /// Takes what belongs to `op`, which is the next instruction.
    #[inline(always)]
    pub fn take<A: Arch>(&mut self, op: &Op<A>) -> (&'a [Use], &'a [Extra]) {
        let (uses, extras);
        (uses, self.uses) = self.uses.split_at(op.uses.into());
        (extras, self.extras) = self.extras.split_at(op.extras.into());
        (uses, extras)
    }
}

/// The address of a variable's slot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot {
    pub base: PhysReg,
    pub displacement: i32,
    /// What `Spec::encode_slot` makes of those.
    pub encoded: u64,
    /// The view that spills keep, if they are plain stores to this place.
    pub spilled: Option<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opcode<A: Arch> {
    /// The overload as it stands.
    Instruction(A::Overload),
    /// The same, unless both operands are one register.
    Copy(A::Overload),
    /// The overload, or what `Emit::adapt` gives for it once the whole function is known.
    Adaptive(A::Overload),
    /// The overload, to the label of the next edge.
    Jump(A::Overload),
    /// The overload, whose target comes from the next table.
    TableJump(A::Overload),
    /// The overload, to a function of this convention. Its uses are the arguments and the result.
    Call(A::Overload, Convention),
    /// The overload, after an epilog. Its first extra says how far its stack arguments are shifted.
    TailCall(A::Overload),
    /// A copy, in the instruction that suits the variables.
    Move,
    /// The value of its one extra, in the instruction that suits the variable.
    Constant,
    /// A `Constant` that stands for this instruction of the user's.
    Immediate(A::Overload),
    /// A load of the variable's declared width.
    Load,
    /// A store of this view.
    Store(View),
    /// Takes back the stack that a callee popped.
    Unpop,
    /// The one of `Body::raws` that its extra numbers. It destroys the registers of all its uses.
    Raw,
    Return,
    Label,
    Align,
    /// Nothing, but execution may go on at the label of the next edge.
    MayJump,
    /// Nothing, but its block is cold.
    Cold,
    /// Nothing: it only tells the allocator something.
    Note,
}

/// Which part of an instruction a use is: an operand's position, or one of these.
pub(crate) mod part {
    pub const BASE: u8 = 8;
    pub const INDEX: u8 = 9;
    pub const V128_INDEX: u8 = 10;
    pub const V256_INDEX: u8 = 11;
    pub const V512_INDEX: u8 = 12;
    /// These four say the `Mode` of their address too.
    pub const ZERO_EXTENDED_INDEX: u8 = 13;
    pub const SIGN_EXTENDED_INDEX: u8 = 14;
    pub const PRE_INDEXED_BASE: u8 = 15;
    pub const POST_INDEXED_BASE: u8 = 16;
    pub const ADDRESS: std::ops::RangeInclusive<u8> = BASE..=POST_INDEXED_BASE;
    pub const MASK: u8 = 17;
    /// It appears in no operand.
    pub const UNSEEN: u8 = 18;
    /// It is one of `Function::presumed_new`.
    pub const NEW: u8 = 19;
    /// It is `UNSEEN`, and an argument or result of more than 16 bytes.
    pub const WIDE: u8 = 20;

    /// That of an argument or a result.
    #[inline(always)]
    pub fn of_value(view: super::View) -> u8 {
        match view {
            super::View::V256 | super::View::V512 => WIDE,
            _ => UNSEEN,
        }
    }
}

/// A part of an instruction that is no variable. `at` is the operand's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extra {
    Imm {
        at: u8,
        bits: i64,
        range: ImmRange,
    },
    Label {
        at: u8,
        index: u32,
    },
    Memory(Memory),
    /// The register that reads as zero, and discards what is written.
    ZeroRegister {
        at: u8,
    },
    /// Those of `Modifiers`.
    Modifiers {
        bits: u32,
        merges: bool,
    },
}

impl Extra {
    pub fn zero() -> Self {
        Self::integer(0)
    }

    pub fn integer(bits: i64) -> Self {
        let (at, range) = (1, ImmRange::Signed);
        Self::Imm { at, bits, range }
    }
}

/// An address without its variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Memory {
    pub displacement: i64,
    /// The index of the label or the offset of the area that `anchor` calls for.
    pub id: u32,
    pub at: u8,
    pub scale: u8,
    /// The segment register's id plus one, or 0.
    pub segment: u8,
    pub anchor: Anchor,
}

impl Memory {
    /// What `address` has beside its variables.
    #[inline]
    pub fn of<A: Arch>(address: &Address<A>, at: u8, anchor: Anchor, id: u32) -> Self {
        Self {
            scale: address.scale,
            segment: address.segment.map_or(0, |id| id.saturating_add(1)),
            ..Self::at(at, anchor, id, address.displacement)
        }
    }

    #[inline]
    pub fn at(at: u8, anchor: Anchor, id: u32, displacement: i64) -> Self {
        Self {
            displacement,
            id,
            anchor,
            at,
            scale: 1,
            segment: 0,
        }
    }
}

/// What an address starts from, apart from a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    None,
    Label,
    Constant,
    /// The user's areas in the frame.
    Area,
    /// The stack arguments of a call.
    Outgoing,
    /// The function's own stack parameters.
    Incoming,
}
