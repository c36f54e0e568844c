//! The function being recorded: what the allocator sees, and beside it what the emitter needs.

use std::ops::Range;
use std::sync::Arc;

use super::arch::Spec;
use super::convention::RulesRef;
use super::op::{Extra, Op};
use super::usage::Usage;
use crate::Error;
use crate::abi::CustomConvention;
use crate::arch::Arch;
use crate::error::Site;
use crate::regalloc::{
    BlockId, Clobber, ConstantId, EdgeId, Flags, Function, IdVec, InstId, RegSet, Use, UseId, VarId,
};
use crate::view::View;

/// What becomes of the frame pointer's register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePointer {
    /// The prolog sets it up, unless the return address can stay in a link register.
    Kept,
    /// It is left alone, unless the stack must be realigned.
    Reserved,
    /// The same, and it may hold variables.
    Allocable,
}

/// A variable's declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Declaration {
    pub name: &'static str,
    /// Never `Native`.
    pub view: View,
    /// The declared width.
    pub bytes: u8,
    /// What a spill or a move keeps: `view`, or the widest view that is read.
    pub kept: View,
    /// How many of the function's labels were bound before it was declared.
    pub labels_before: u32,
}

impl Declaration {
    #[inline]
    pub fn has_grown(&self) -> bool {
        self.kept != self.view
    }

    #[inline]
    pub fn kept_bytes(&self) -> u8 {
        self.kept.bytes(true)
    }
}

/// The user's code in place of a spill or a reload.
pub(crate) type Hook<A> = Box<dyn Fn(&mut <A as Arch>::Assembler, <A as Arch>::Reg)>;

/// Appends the code of a `raw`.
pub(crate) type RawCode<A> = Box<dyn Fn(&mut <A as Arch>::Assembler) -> Result<(), Error>>;

/// A `spill_with`.
pub(crate) struct Hooks<A: Arch> {
    /// For the spill, and for the reload.
    pub code: [Hook<A>; 2],
    /// The width of the view that they were written for.
    pub bytes: u8,
    pub site: Site,
}

/// A `jmp_table`.
#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    /// The label of its data.
    pub label: u32,
    /// For each entry, which of the jump's edges it takes.
    pub entries: Vec<u32>,
    pub edge_count: usize,
    /// On 64 bits it then holds addresses, and otherwise distances from its start.
    pub is_shared: bool,
    pub site: Site,
}

/// A kind of call in a custom convention.
#[derive(PartialEq)]
pub(crate) struct CustomCall {
    pub convention: Arc<CustomConvention>,
    /// The registers of its results.
    pub results: RegSet,
    pub preserved: RegSet,
    /// Those of them that keep only their low word.
    pub halved: RegSet,
}

impl CustomCall {
    pub fn clobber<A: Spec>(&self) -> Clobber {
        let mut clobber = A::clobber(self.preserved);
        clobber.upper |= self.halved;
        clobber
    }
}

/// Everything about one function, until it is emitted.
pub(crate) struct Body<A: Arch> {
    pub function: Function,
    pub declarations: IdVec<VarId, Declaration>,
    pub ops: IdVec<InstId, Op<A>>,
    pub extras: Vec<Extra>,
    /// The label that each edge leads to, and the line that jumps.
    pub jumps: IdVec<EdgeId, (u32, Site)>,
    pub tables: Vec<JumpTable>,
    /// Their `ClobberId`s follow those of `Spec::CLOBBERS`.
    pub custom_calls: Vec<CustomCall>,
    pub hooks: std::collections::BTreeMap<VarId, Hooks<A>>,
    pub raws: Vec<RawCode<A>>,
    /// The offsets of each of the user's areas.
    pub areas: Vec<Range<u32>>,
    /// The labels that are bound in it, in order, with their blocks.
    pub labels: Vec<(u32, BlockId)>,
    /// Some variable is read beyond its declared width.
    pub has_wide_reads: bool,
    /// It has an `Opcode::Cold` or an `Opcode::MayJump`.
    pub has_cold_code: bool,
    /// A tail call stores where the stack parameters are, so those cannot serve as slots.
    pub overwrites_parameters: bool,
    /// The first tail call of an `extern "jit"` function.
    pub tail_call_to_jit: Option<Site>,
    /// The uses of globals, while the allocator has the function.
    pub pinned: Vec<(UseId, Use)>,
    /// The return that the epilog stands in for, once paths are judged; `NONE` if no path returns.
    pub epilog: InstId,
    /// The integer variables whose first write is narrower than they are.
    pub partly_written: Vec<VarId>,
    /// Variables that hold the address of a label, by label.
    pub label_addresses: Vec<(u32, VarId)>,
    pub summary: Summary<A>,
}

/// What the frame and the inserted code depend on.
#[derive(Clone, Debug)]
pub(crate) struct Summary<A: Arch> {
    pub rules: RulesRef,
    pub frame_pointer: FramePointer,
    /// The `Usage` marks of all instructions and variables.
    pub marks: Flags<Usage>,
    pub areas_size: u32,
    pub areas_alignment: u32,
    /// The most stack that a call's arguments take, if there is a call.
    pub outgoing: Option<u32>,
    /// The stack space of the parameters.
    pub incoming: u32,
    /// How much of that the function pops.
    pub popped: u32,
    /// The room that the prolog adds below the parameters, for tail calls that pass more.
    pub growth: u32,
    /// It calls an `extern "jit"` function.
    pub calls_jit: bool,
    /// The registers of which some callee keeps only the low word.
    pub halved: RegSet,
    /// Some parameter, or some result, is in a register and has more than 16 bytes.
    pub takes_wide: bool,
    pub returns_wide: bool,
    /// How many bytes below the stack pointer are safe from signals.
    pub red_zone: u32,
    pub notes: A::Notes,
}

impl<A: Arch> Summary<A> {
    pub fn new(rules: RulesRef, frame_pointer: FramePointer) -> Self {
        Self {
            rules,
            frame_pointer,
            marks: Flags::EMPTY,
            areas_size: 0,
            areas_alignment: 1,
            outgoing: None,
            incoming: 0,
            popped: 0,
            growth: 0,
            calls_jit: false,
            halved: RegSet::EMPTY,
            takes_wide: false,
            returns_wide: false,
            red_zone: 0,
            notes: A::Notes::default(),
        }
    }

    #[inline]
    pub fn uses(&self, marks: Flags<Usage>) -> bool {
        self.marks.has(marks)
    }
}

impl<A: Spec> Body<A> {
    #[inline(never)]
    pub fn new() -> Self {
        Self {
            function: Function::default(),
            declarations: IdVec::default(),
            ops: IdVec::default(),
            extras: Vec::new(),
            jumps: IdVec::default(),
            tables: Vec::new(),
            custom_calls: Vec::new(),
            hooks: Default::default(),
            raws: Vec::new(),
            areas: Vec::new(),
            labels: Vec::new(),
            has_wide_reads: false,
            has_cold_code: false,
            overwrites_parameters: false,
            tail_call_to_jit: None,
            pinned: Vec::new(),
            epilog: InstId::NONE,
            partly_written: Vec::new(),
            label_addresses: Vec::new(),
            summary: Summary::new(A::ANY_RULES, FramePointer::Kept),
        }
    }

    #[inline(always)]
    pub fn reset(&mut self, summary: Summary<A>) {
        self.function.reset();
        self.declarations.clear();
        self.ops.clear();
        self.extras.clear();
        self.jumps.clear();
        if !(self.tables.is_empty() && self.custom_calls.is_empty()) {
            self.drop_tables();
        }
        self.areas.clear();
        self.labels.clear();
        (self.has_wide_reads, self.has_cold_code) = (false, false);
        (self.overwrites_parameters, self.tail_call_to_jit) = (false, None);
        self.partly_written.clear();
        self.label_addresses.clear();
        self.drop_hooks();
        self.summary = summary;
    }

    #[inline(never)]
    fn drop_tables(&mut self) {
        self.tables.clear();
        self.custom_calls.clear();
    }

    /// Says that the extra which is added next is the only value that `var` has.
    #[inline]
    pub fn mark_constant(&mut self, var: VarId) {
        self.function.vars[var].constant = ConstantId::new(self.extras.len());
        self.function.has_constants = true;
    }

    /// Each instruction, with its uses.
    pub fn instructions(&self) -> impl Iterator<Item = (InstId, &Op<A>, &[Use])> {
        let mut rest = self.function.uses.as_slice();
        (self.ops.with_ids().zip(self.function.insts.iter())).map(move |((id, op), inst)| {
            let uses;
            (uses, rest) = rest.split_at(inst.use_count.into());
            (id, op, uses)
        })
    }

    #[cold]
    pub fn shrink_to_fit(&mut self) {
        self.function.shrink_to_fit();
        self.declarations.shrink_to_fit();
        self.ops.shrink_to_fit();
        self.extras.shrink_to_fit();
        self.jumps.shrink_to_fit();
    }

    #[inline(always)]
    pub fn drop_hooks(&mut self) {
        if !self.hooks.is_empty() || !self.raws.is_empty() {
            self.clear_hooks();
        }
    }

    #[cold]
    fn clear_hooks(&mut self) {
        self.hooks.clear();
        self.raws.clear();
    }
}
