//! What a `Compiler` holds.

use std::sync::Arc;

use super::arrival::Arrival;
use super::body::Body;
use super::convention::Rules;
use super::declared::Declared;
use super::globals::Globals;
use super::op::Slot;
use super::outline::Outline;
use super::output::Output;
use super::places::{Passing, Place, Places};
use super::request::Value;
use super::spot::Spot;
use crate::Error;
use crate::Label;
use crate::abi::{CustomConvention, Layout, Prototype, ValueType};
use crate::arch::Arch;
use crate::error::Site;
use crate::handle::Stamp;
use crate::operand::VarRef;
use crate::regalloc::RegSet;
use crate::regalloc::{Allocator, BlockId, Clobber, ClobberId, IdVec, PhysReg, VarId};

/// Generates functions from instructions on variables, for the architecture `A`. It allocates the
/// registers, and writes each prolog and epilog.
///
/// Each architecture's module names it `Compiler`, without the parameter, and has an example.
pub struct Compiler<A: Arch> {
    /// Owns the labels, the pool, the bytes and the first error.
    pub(crate) asm: A::Assembler,
    pub(crate) is_64_bit: bool,
    /// Only `enter` changes it.
    pub(super) phase: Phase,
    /// `try_known` records while the function has fewer instructions. It is 0 unless the phase is
    /// `Body` and the target has 64 bits, so one comparison stands for three.
    pub(super) known_limit: usize,
    /// The owner of the current function's variables.
    pub(super) stamp: Stamp,
    /// The current function, among `declared`.
    pub(super) current: usize,
    /// The function between `begin` and `end`, also after an error.
    pub(super) begun: Option<usize>,
    pub(super) declared: Vec<Declared>,
    pub(super) globals: Globals,
    pub(super) passes: Passes<A>,
    pub(super) recorder: Recorder,
    pub(crate) body: Body<A>,
    pub(crate) allocator: Allocator,
    /// Up to the last variable that has one.
    pub(super) slots: IdVec<VarId, Slot>,
    pub(super) has_met_large_function: bool,
    pub(super) output: Output,
    /// It is set once a signature needs it.
    pub(super) extension: Option<&'static Extension<A>>,
}

/// The functions that `record::extension` is about.
#[allow(clippy::type_complexity, reason = "each is the type of one function")]
pub(super) struct Extension<A: Arch> {
    pub send:
        fn(&mut Compiler<A>, &ValueType, Value<'_, A>, Passing, Spot, Site) -> Result<(), Error>,
    pub writable_spot: fn(&mut Compiler<A>, Value<'_, A>, &Layout, Site) -> Result<Spot, Error>,
    pub deliver: fn(&mut Compiler<A>, &Arrival, Spot, Site) -> Result<(), Error>,
    pub custom_rules: fn(A::Target, &Rules, &CustomConvention, &Prototype) -> Result<Rules, Error>,
    pub custom_clobber: fn(
        &mut Compiler<A>,
        &Arc<CustomConvention>,
        &Rules,
        &Places,
    ) -> Result<(ClobberId, Clobber), Error>,
}

impl<A: Arch> Compiler<A> {
    pub(super) fn extension(&self) -> &'static Extension<A> {
        self.extension.expect("the builder calls `prepare_for`")
    }
}

/// The passes that only some functions need. Each is set by the method that calls for it, so a
/// program that has no such call does not link it.
pub(super) struct Passes<A: Arch> {
    pub move_cold_code: Option<Pass<A, ()>>,
    /// It gives the registers of the globals that the function may change.
    pub pin_globals: Option<Pass<A, RegSet>>,
}

type Pass<A, T> = fn(&mut Compiler<A>) -> Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Between functions, or after an error.
    Idle,
    /// A function has begun, and has no instruction yet.
    Parameters,
    Body,
}

/// What recording keeps beside the `Body`.
#[derive(Default)]
pub(crate) struct Recorder {
    /// What each label stands for, as far as any was used.
    pub labels: Vec<LabelRole>,
    pub parameters: Vec<Arrival>,
    /// So many of the first have their uses in the entry already.
    pub received: usize,
    /// The address for the function's results that have no register, and where it arrives.
    pub result_pointer: Option<(VarRef, Place)>,
    /// What the call or return that is being recorded passes in registers, and a call's results.
    pub sent: Vec<(VarRef, PhysReg)>,
    pub results: Vec<Arrival>,
    /// The labels and alignments that the current block starts with.
    pub block_marks: usize,
    /// Execution cannot get here, because no label has come since a jump or return.
    pub cut_off: bool,
    /// How many labels of the function lie behind.
    pub labels_bound: u32,
    /// The labels whose address an instruction takes, in any function.
    pub addressed_labels: Vec<(u32, Site)>,
    /// The extras of all instructions before the current one.
    pub claimed_extras: usize,
    /// The block in which execution runs off the end of the body, or `NONE`.
    pub end: BlockId,
    pub outline: Outline,
    /// Whether each label was called cold, up to the last that was.
    pub cold_labels: Vec<bool>,
    pub shared_tables: Vec<SharedTable>,
}

/// A `table`.
pub(crate) struct SharedTable {
    /// Until it has a hub.
    pub labels: Vec<Label>,
    pub count: usize,
    pub hub: Option<Hub>,
    /// Where an index past the end goes, unless its jump has a default.
    pub trap: Option<Label>,
}

/// The block that jumps through a shared table.
#[derive(Clone, Copy)]
pub(crate) struct Hub {
    pub label: Label,
    pub index: VarRef,
    /// The table's address, on 64 bits.
    pub base: Option<VarRef>,
}

impl Recorder {
    /// Comes before the first instruction of a body.
    #[inline]
    pub fn start_body(&mut self) {
        (self.block_marks, self.claimed_extras, self.labels_bound) = (0, 0, 0);
        (self.cut_off, self.end) = (false, BlockId::NONE);
    }

    pub fn clear(&mut self) {
        if !(self.outline.is_empty()
            && self.cold_labels.is_empty()
            && self.shared_tables.is_empty())
        {
            self.start_afresh();
        }
        self.labels.clear();
        self.addressed_labels.clear();
    }

    #[cold]
    fn start_afresh(&mut self) {
        *self = Self::default();
    }
}

/// What a label stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LabelRole {
    Unbound,
    /// The entry of the function with this index.
    Function(u32),
    Block {
        function: u32,
        block: BlockId,
    },
    /// A block of a finished function that no path leads to.
    Unreachable,
}
