//! What the builder asks of a `Compiler`, without Rust's types.

use crate::Label;
use crate::abi::{Layout, Prototype, Type};
use crate::arch::Arch;
use crate::error::Site;
use crate::handle::Stamp;
use crate::operand::{Address, Operand, Register, VarRef};

/// One instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a, A: Arch> {
    pub overload: A::Overload,
    /// They have the overload's kinds.
    pub operands: &'a [Operand<'a, A>],
    pub modifiers: Option<&'a Modifiers<A>>,
    pub site: Site,
}

/// What stands in front of a mnemonic, and what it means for the registers.
#[derive(Clone, Copy)]
pub(crate) struct Modifiers<A: Arch> {
    /// All but the mask, in the architecture's own code. `Emit::encode` gets them back.
    pub bits: u32,
    pub mask: Option<Register<A>>,
    /// The elements that the mask leaves out keep their values.
    pub merges: bool,
    /// Vectors must be in the restricted part of their bank.
    pub restricts_vectors: bool,
}

/// `left comparison right`, where both have the type `ty`.
#[derive(Clone, Copy)]
pub(crate) struct Condition<'a, A: Arch, Left = VarRef> {
    pub left: Left,
    pub ty: Type,
    pub comparison: Comparison,
    pub right: Value<'a, A>,
}

impl<'a, A: Arch, Left> Condition<'a, A, Left> {
    pub fn with_left<L>(&self, left: L) -> Condition<'a, A, L> {
        Condition {
            left,
            ty: self.ty,
            comparison: self.comparison,
            right: self.right,
        }
    }
}

/// A left side that may be more than a variable: `operand & mask`.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a, A: Arch> {
    /// A variable or memory.
    pub operand: Operand<'a, A>,
    pub mask: Option<Value<'a, A>>,
}

/// How a condition compares two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

/// What initialises a variable, is returned, passed or compared with.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a, A: Arch> {
    /// A variable, an integer or memory.
    Operand(Operand<'a, A>),
    /// A pointer of this process, other than null.
    Pointer(usize),
    F32(f32),
    F64(f64),
    /// The low and the high half of an integer.
    Pair(VarRef, VarRef),
    /// A struct in memory.
    Struct(&'a Address<A>, &'a Layout),
}

/// What a `return` gives for one result.
#[derive(Clone, Copy)]
pub struct Returning<'a, A: Arch> {
    pub(crate) value: Value<'a, A>,
    /// The width of memory that has one.
    pub(crate) memory_bytes: Option<u8>,
}

/// A call.
pub(crate) struct Call<'a, A: Arch> {
    pub callee: Callee,
    pub signature: &'a Prototype,
    /// Each with the type that it has if it is for a `...`, and no struct.
    pub arguments: &'a [(Type, Value<'a, A>)],
    /// Where each result goes. One that has no place is dropped.
    pub results: &'a [Option<Value<'a, A>>],
    /// Those places were made for this call.
    pub results_are_new: bool,
    pub site: Site,
}

/// What a call calls.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Address(u64),
    Var(VarRef),
    /// A function of the same compiler.
    Function(Label),
    /// The stub of an import.
    Import(Label),
    /// Whatever the cell of a link at this address holds.
    Cell(usize),
    Closure(Kept),
}

/// A Rust closure that the code keeps.
#[derive(Clone, Copy, Debug)]
pub struct Kept {
    /// The function that runs it, which takes `context` after the closure's own arguments.
    pub address: usize,
    pub context: usize,
    pub owner: Stamp,
}

impl Kept {
    pub(crate) fn callee(self) -> Callee {
        Callee::Address(self.address as u64)
    }
}

/// A value as it travels: one variable, or the halves of an integer that is too wide for one.
pub(crate) type Pieces = (VarRef, Option<VarRef>);

/// Where a `jmp_table` leads.
#[derive(Clone, Copy)]
pub enum Targets<'a> {
    Labels(&'a [Label]),
    /// The label of a shared table's data, and its index.
    Shared(Label, usize),
}

/// What a jump table does with an index past its end.
#[derive(Clone, Copy)]
pub(crate) enum OutOfRange {
    Trap,
    JumpTo(Label),
    /// The user promises that there is none.
    Unchecked,
}
