//! The function being recorded: what the allocator sees, and beside it what the emitter needs.

use std::ops::Range;

use super::convention::Rules;
use super::op::{Extra, Op};
use super::registers::{GP, MASK, MMX, VECTOR};
use super::usage::Usage;
use crate::error::Site;
use crate::regalloc::{Function, Use};
use crate::x86::Assembler;
use crate::x86::instruction::{Overload, Reg, View};

/// How a function's prolog and epilog are built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameStyle {
    /// With `push rbp; mov rbp, rsp`.
    #[default]
    Framed,
    /// Without a frame pointer, unless the stack must be realigned. Registers that the convention
    /// preserves are still saved.
    Naked,
    /// As `Naked`, and `rbp` may hold variables.
    AllocableEbp,
}

/// A variable's declaration.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declaration {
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
pub(crate) type Hook = Box<dyn Fn(&mut Assembler, Reg)>;

/// A `spill_with`.
pub(super) struct Hooks {
    /// For the spill, and for the reload.
    pub code: [Hook; 2],
    /// The width of the view that they were written for.
    pub bytes: u8,
    pub site: Site,
}

/// A `jmp_table`.
#[derive(Debug)]
pub(super) struct JumpTable {
    /// The label of its data.
    pub label: u32,
    /// For each entry, its edge.
    pub entries: Vec<u32>,
    pub edge_count: usize,
    pub site: Site,
}

/// Everything about one function, until it is emitted.
pub(super) struct Body {
    pub function: Function,
    /// One for each of `function.vars`.
    pub declarations: Vec<Declaration>,
    /// One for each of `function.insts`.
    pub ops: Vec<Op>,
    pub extras: Vec<Extra>,
    /// For each of `function.edges`, the label that it leads to and the line that jumps.
    pub jumps: Vec<(u32, Site)>,
    pub tables: Vec<JumpTable>,
    /// By variable.
    pub hooks: std::collections::BTreeMap<u32, Hooks>,
    /// The offsets of each of the user's areas.
    pub areas: Vec<Range<u32>>,
    /// The labels that are bound in it, in order, with their blocks.
    pub labels: Vec<(u32, u32)>,
    /// Some variable is read beyond its declared width.
    pub has_wide_reads: bool,
    /// The integer variables whose first write is narrower than they are.
    pub partly_written: Vec<u32>,
    /// Variables that hold the address of a label, by label.
    pub label_addresses: Vec<(u32, u32)>,
    pub summary: Summary,
}

/// What the frame and the inserted code depend on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub rules: &'static Rules,
    pub style: FrameStyle,
    /// The `Usage` marks of all instructions and variables.
    pub marks: u8,
    pub areas_size: u32,
    pub areas_alignment: u32,
    /// The most stack that a call's arguments take, if there is a call.
    pub outgoing: Option<u32>,
    /// The stack space of the parameters.
    pub incoming: u32,
    /// The area through which floats reach the x87 stack and leave it, on 32 bits.
    pub x87_area: Option<u32>,
    /// The load of the result from there.
    pub x87_result: Option<Overload>,
    /// The 128 bytes below the stack pointer are safe from signals.
    pub red_zone: bool,
}

impl Summary {
    pub fn new(rules: &'static Rules, style: FrameStyle) -> Self {
        Self {
            rules,
            style,
            marks: 0,
            areas_size: 0,
            areas_alignment: 1,
            outgoing: None,
            incoming: 0,
            x87_area: None,
            x87_result: None,
            red_zone: false,
        }
    }

    #[inline]
    pub fn uses(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    pub fn is_vex(&self) -> bool {
        self.uses(Usage::VEX)
    }
}

impl Body {
    pub fn new() -> Self {
        Self {
            function: Function::default(),
            declarations: Vec::new(),
            ops: Vec::new(),
            extras: Vec::new(),
            jumps: Vec::new(),
            tables: Vec::new(),
            hooks: Default::default(),
            areas: Vec::new(),
            labels: Vec::new(),
            has_wide_reads: false,
            partly_written: Vec::new(),
            label_addresses: Vec::new(),
            summary: Summary::new(Rules::DEFAULT, FrameStyle::Framed),
        }
    }

    pub fn reset(&mut self, summary: Summary) {
        self.function.reset();
        self.declarations.clear();
        self.ops.clear();
        self.extras.clear();
        self.jumps.clear();
        self.tables.clear();
        self.areas.clear();
        self.labels.clear();
        self.has_wide_reads = false;
        self.partly_written.clear();
        self.label_addresses.clear();
        self.drop_hooks();
        self.summary = summary;
    }

    /// Each instruction, with its uses.
    pub fn instructions(&self) -> impl Iterator<Item = (&Op, &[Use])> {
        let mut rest = &self.function.uses[..];
        (self.ops.iter().zip(&self.function.insts)).map(move |(op, inst)| {
            let uses;
            (uses, rest) = rest.split_at(inst.use_count.into());
            (op, uses)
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

    #[inline]
    pub fn drop_hooks(&mut self) {
        if !self.hooks.is_empty() {
            self.hooks.clear();
        }
    }
}

impl View {
    #[inline]
    pub(crate) fn bytes(self, is_64_bit: bool) -> u8 {
        match self {
            Self::R8 => 1,
            Self::R16 => 2,
            Self::R32 | Self::F32 => 4,
            Self::Native => 4 << u8::from(is_64_bit),
            Self::R64 | Self::F64 | Self::Mm | Self::Mask => 8,
            Self::Xmm => 16,
            Self::Ymm => 32,
            Self::Zmm => 64,
        }
    }

    /// The view of the same register that has `bytes`, which is more than this one has.
    pub(super) fn widened(self, bytes: u8) -> Self {
        match (self.bank(), bytes) {
            (GP, 2) => Self::R16,
            (GP, 4) => Self::R32,
            (GP, _) => Self::R64,
            (_, 8) => Self::F64,
            (_, 16) => Self::Xmm,
            (_, 32) => Self::Ymm,
            _ => Self::Zmm,
        }
    }

    #[inline]
    pub(super) fn bank(self) -> u8 {
        match self {
            Self::R8 | Self::R16 | Self::R32 | Self::R64 | Self::Native => GP,
            Self::F32 | Self::F64 | Self::Xmm | Self::Ymm | Self::Zmm => VECTOR,
            Self::Mm => MMX,
            Self::Mask => MASK,
        }
    }
}
