//! The tree: nodes, and the terms that are their operands.

use std::borrow::Cow;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use super::op::Op;
use super::ty::{Class, Lane, Ty};
use crate::Label;
use crate::handle::{Handle, Stamp};
use crate::operand::VarRef;
use crate::view::View;

/// The most operations from the root of an expression to a leaf. It bounds every recursion over
/// a tree, dropping it too.
pub(crate) const MAX_DEPTH: u16 = 256;

/// A virtual register: a variable of the back end, seen as one type.
#[derive(Clone, Copy, Debug)]
pub struct Reg {
    // A `Handle` would bring its padding.
    stamp: Stamp,
    index: u32,
    pub(crate) view: View,
    pub(crate) ty: Ty,
}

/// An address that is fixed while a function runs.
#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    /// An area of the frame.
    Stack(Handle),
    /// An entry of the pool.
    Constant(Label),
    Function(Label),
    /// One of this process, other than null.
    Process(usize),
}

/// An operand.
#[derive(Clone, Debug)]
pub enum Term {
    /// Fills a node with fewer than three.
    None,
    /// A variable.
    Reg(Reg),
    /// A scalar variable in every lane. Unlike a tree of `Op::Splat`, it allocates nothing.
    Splat(Reg),
    /// The bits of a scalar or of every lane, with zeros above. Those of a mask are all alike.
    Const(u64, Ty),
    /// A pointer.
    Symbol(Symbol),
    /// The lanes that `Op::Shuffle` picks. One that is out of every range is 255.
    Indices(Box<[u8]>),
    /// An operation.
    Tree(Tree),
}

/// A node in a box. Most trees last for one statement, so their boxes are used again.
#[derive(Debug)]
pub struct Tree(ManuallyDrop<Box<Node>>);

const MOST_SPARE_BOXES: usize = 64;

thread_local! {
    /// Their nodes own nothing.
    #[allow(clippy::vec_box, reason = "the boxes are the point")]
    static SPARE_BOXES: RefCell<Vec<Box<Node>>> = const { RefCell::new(Vec::new()) };
}

/// An operation with its operands.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) op: Op,
    /// That of the result.
    pub(crate) ty: Ty,
    pub(crate) args: [Term; 3],
    pub(crate) depth: u16,
    /// It or a node below it is atomic.
    pub(crate) has_atomics: bool,
}

impl Reg {
    #[inline]
    pub(crate) fn new(Handle { stamp, index }: Handle, view: View, ty: Ty) -> Self {
        Self {
            stamp,
            index,
            view,
            ty,
        }
    }

    #[inline]
    pub(crate) fn var(self) -> VarRef {
        self.seen_as(self.view)
    }

    /// The variable at another width of its bank. Reading more than it has makes it grow.
    #[inline]
    pub(crate) fn seen_as(self, view: View) -> VarRef {
        let Self { stamp, index, .. } = self;
        let handle = Handle { stamp, index };
        VarRef { handle, view }
    }

    /// Whether both are one variable, seen as any types.
    #[inline]
    pub(crate) fn is(self, other: Self) -> bool {
        self.index == other.index && self.stamp == other.stamp
    }

    /// The same variable with another lane. A scalar stays in its bank, and takes the lane's width.
    #[inline]
    pub(crate) fn with_lane(self, lane: Lane) -> Self {
        let view = match self.ty.class {
            Class::Scalar => lane.view(),
            _ => self.view,
        };
        let ty = self.ty.with_lane(lane);
        Self { view, ty, ..self }
    }
}

impl Tree {
    #[inline]
    fn new(node: Node) -> Self {
        let spare = SPARE_BOXES.try_with(|spare| spare.borrow_mut().pop());
        Self(ManuallyDrop::new(match spare {
            Ok(Some(mut spare)) => {
                std::mem::forget(std::mem::replace(&mut *spare, node));
                spare
            }
            _ => Box::new(node),
        }))
    }
}

impl Drop for Tree {
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: nothing uses the field after this.
        let mut node = unsafe { ManuallyDrop::take(&mut self.0) };
        if node.owns_memory() {
            node.args = [Term::None, Term::None, Term::None];
        }
        _ = SPARE_BOXES.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MOST_SPARE_BOXES {
                spare.push(node);
            }
        });
    }
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        Self::new(Node::clone(self))
    }
}

impl Deref for Tree {
    type Target = Node;

    #[inline]
    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Term {
    /// The constant with the low bits of `bits`.
    #[inline]
    pub(crate) fn constant(bits: u64, ty: Ty) -> Self {
        Self::Const(bits & ty.lane.ones(), ty)
    }

    /// The constant of a float type that is nearest to `value`.
    pub(crate) fn float(value: f64, ty: Ty) -> Self {
        match ty.lane {
            Lane::F32 => Self::Const((value as f32).to_bits().into(), ty),
            _ => Self::Const(value.to_bits(), ty),
        }
    }

    #[inline]
    pub(crate) fn ty(&self) -> Ty {
        match self {
            Self::Reg(reg) => reg.ty,
            Self::Splat(reg) => reg.ty.lane.vector(),
            Self::Const(_, ty) => *ty,
            Self::Tree(node) => node.ty,
            Self::None | Self::Symbol(_) | Self::Indices(_) => Ty::USIZE,
        }
    }

    /// The bits of each lane, if it is a constant.
    #[inline]
    pub(crate) fn bits(&self) -> Option<u64> {
        match *self {
            Self::Const(bits, _) => Some(bits),
            _ => None,
        }
    }

    /// The same, extended as the type's sign says.
    #[inline]
    pub(crate) fn integer(&self) -> Option<i64> {
        self.bits().map(|bits| self.ty().lane.extend(bits))
    }

    #[inline]
    pub(crate) fn node(&self) -> Option<&Node> {
        match self {
            Self::Tree(node) => Some(node),
            _ => None,
        }
    }

    /// Its operands, if it is a tree of `op`.
    #[inline]
    pub(crate) fn args_of(&self, op: Op) -> Option<&[Term; 3]> {
        self.node()
            .filter(|node| node.op == op)
            .map(|node| &node.args)
    }

    /// The scalar that it has in every lane, if that is no constant.
    pub(crate) fn splatted(&self) -> Option<Cow<'_, Term>> {
        match self {
            Self::Splat(reg) => Some(Cow::Owned(Self::Reg(*reg))),
            _ => self.args_of(Op::Splat).map(|[a, ..]| Cow::Borrowed(a)),
        }
    }

    /// Those of `Op::Shuffle`'s third operand.
    pub(crate) fn indices(&self) -> &[u8] {
        match self {
            Self::Indices(indices) => indices,
            _ => &[],
        }
    }

    /// Whether it is just this variable.
    #[inline]
    pub(crate) fn is(&self, reg: Reg) -> bool {
        matches!(self, Self::Reg(own) if own.is(reg))
    }

    /// Whether evaluating it reads `reg`.
    #[inline]
    pub(crate) fn mentions(&self, reg: Reg) -> bool {
        match self {
            Self::Reg(own) | Self::Splat(own) => own.is(reg),
            Self::Tree(node) => node.mentions(reg),
            _ => false,
        }
    }

    /// Itself as a `ty`, which is its own type unless it is a scalar that stands for all lanes.
    #[inline]
    pub(crate) fn spread(self, ty: Ty) -> Self {
        match ty.is_scalar() || !self.ty().is_scalar() {
            true => self,
            false => self.splat(ty),
        }
    }

    fn splat(self, ty: Ty) -> Self {
        match (self, ty.class) {
            (Self::Const(truth, _), Class::Mask) => Self::constant(truth.wrapping_neg(), ty),
            (Self::Const(bits, _), _) => Self::Const(bits, ty),
            (Self::Reg(reg), Class::Vector) => Self::Splat(reg),
            (truth, Class::Mask) => {
                let args = [truth, Self::constant(!0, ty), Self::Const(0, ty)];
                Node::new(Op::Select, ty, args).into()
            }
            (scalar, _) => Node::unary(Op::Splat, ty, scalar).into(),
        }
    }

    #[inline]
    fn summary(&self) -> (u16, bool) {
        self.node()
            .map_or((0, false), |node| (node.depth, node.has_atomics))
    }
}

impl Node {
    #[inline]
    pub(crate) fn new(op: Op, ty: Ty, args: [Term; 3]) -> Self {
        let (a, b, c) = (args[0].summary(), args[1].summary(), args[2].summary());
        Self {
            op,
            ty,
            args,
            depth: 1 + a.0.max(b.0).max(c.0),
            has_atomics: op.is_atomic() | a.1 | b.1 | c.1,
        }
    }

    #[inline]
    pub(crate) fn unary(op: Op, ty: Ty, a: Term) -> Self {
        Self::new(op, ty, [a, Term::None, Term::None])
    }

    #[inline]
    pub(crate) fn binary(op: Op, ty: Ty, a: Term, b: Term) -> Self {
        Self::new(op, ty, [a, b, Term::None])
    }

    /// A shift or rotation, with a constant count as `Op::Shl` describes it.
    #[inline]
    pub(crate) fn shift(op: Op, a: Term, count: Term) -> Self {
        let ty = a.ty();
        match count
            .bits()
            .map(|count| count & u64::from(ty.lane.bits() - 1))
        {
            Some(0) => Self::unary(Op::Identity, ty, a),
            Some(count) => Self::binary(op, ty, a, Term::Const(count, Lane::U32.scalar())),
            None => Self::binary(op, ty, a, count),
        }
    }

    #[inline(never)]
    fn mentions(&self, reg: Reg) -> bool {
        self.args.iter().any(|arg| arg.mentions(reg))
    }

    /// Whether its result or an operand is a vector or a mask.
    #[inline]
    pub(crate) fn has_lanes(&self) -> bool {
        !(self.ty.is_scalar() && self.args[0].ty().is_scalar())
    }

    /// Its two operands. Where they may change places, a constant or a load is the second.
    #[inline]
    pub(crate) fn operands(&self) -> (&Term, &Term) {
        let rank = |term: &Term| match term {
            Term::Const(..) => 2,
            _ => u8::from(term.args_of(Op::Read).is_some()),
        };
        let [a, b, _] = &self.args;
        match rank(a) > rank(b) && self.op.commutes(a.ty().lane) {
            true => (b, a),
            false => (a, b),
        }
    }

    /// Drops it, and quickly if it owns no memory.
    #[inline(always)]
    pub(crate) fn release(self) {
        if !self.owns_memory() {
            std::mem::forget(self);
        }
    }

    #[inline(always)]
    fn owns_memory(&self) -> bool {
        self.depth > 1 || matches!(self.op, Op::Shuffle)
    }

    #[inline(never)]
    fn boxed(mut self) -> Term {
        if self.depth > MAX_DEPTH {
            // Each node above it is too deep as well, so the root tells.
            (self.op, self.depth) = (Op::TooDeep, MAX_DEPTH + 1);
            self.args = [Term::None, Term::None, Term::None];
        }
        Term::Tree(Tree::new(self))
    }
}

impl From<Node> for Term {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(node: Node) -> Self {
        match node.op {
            // It has no other operand to drop.
            Op::Identity => std::mem::replace(&mut ManuallyDrop::new(node).args[0], Term::None),
            _ => node.boxed(),
        }
    }
}

impl From<Term> for Node {
    #[inline]
    fn from(term: Term) -> Self {
        match term {
            Term::Tree(mut tree) => {
                let empty = Self::unary(Op::Identity, tree.ty, Term::None);
                std::mem::replace(&mut tree.0, empty)
            }
            leaf => Self::unary(Op::Identity, leaf.ty(), leaf),
        }
    }
}

impl From<Reg> for Term {
    #[inline]
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// A copy of all of it. A tree that is used twice is also evaluated twice.
impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}
