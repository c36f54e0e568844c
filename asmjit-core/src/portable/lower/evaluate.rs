//! The walk over a tree, which hands each operation to the back end or else to its fallback.

use super::backend::{Backend, Lowering};
use super::fallback;
use crate::builder::int::Int;
use crate::compiler::request::Value;
use crate::imm::Imm;
use crate::operand::{Address, Operand};
use crate::portable::tree::{Checked, Class, Lane, MAX_DEPTH, Node, Op, Reg, Symbol, Term};
use crate::{ErrorKind, Label};

/// The deepest operand that a lowering gets. Lowerings have large frames, and may copy their operands.
const LOWERED_DEPTH: u16 = 12;

impl<A: Backend> Lowering<A> {
    /// The value of `term` in a variable that must not be written: its own, if it has one.
    #[inline]
    pub fn reg(&mut self, term: &Term) -> Reg {
        match term {
            Term::Reg(reg) => *reg,
            _ => self.computed(term),
        }
    }

    /// The same for a term that a lowering has built.
    pub fn evaluate(&mut self, term: impl Into<Term>) -> Reg {
        self.reg(&term.into())
    }

    fn computed(&mut self, term: &Term) -> Reg {
        let ty = term.ty();
        match term {
            Term::Tree(node) if renames(node) => self.reg(&node.args[0]).with_lane(ty.lane),
            Term::Const(..) | Term::Symbol(Symbol::Process(_)) if ty.is_scalar() => {
                // The allocator makes such a constant where it is needed, and never spills it.
                let (site, mut var) = (self.site, None);
                let (value, view) = (self.value(term), ty.lane.view());
                self.c.in_body(site, |c| {
                    var = Some(c.in_variable(value, view, site)?);
                    Ok(())
                });
                match var {
                    Some(var) => Reg::new(var.handle, view, ty),
                    None => self.temporary(ty),
                }
            }
            _ => self.copy(term),
        }
    }

    /// The value of `term` in a new variable, which may be written.
    pub fn copy(&mut self, term: &Term) -> Reg {
        let copy = self.temporary(term.ty());
        self.assign(copy, term);
        copy
    }

    /// `term` as the recorder takes it: a scalar constant, or else a variable.
    pub fn value(&mut self, term: &Term) -> Value<'static, A> {
        match *term {
            Term::Const(bits, ty) if ty.is_scalar() => match ty.lane {
                Lane::F32 => Value::F32(f32::from_bits(bits as u32)),
                Lane::F64 => Value::F64(f64::from_bits(bits)),
                Lane::U64 => Value::Operand(Operand::Imm(bits.imm())),
                lane => Value::Operand(Operand::Imm(Imm::new(lane.extend(bits)))),
            },
            Term::Symbol(Symbol::Process(address)) => Value::Pointer(address),
            Term::Symbol(Symbol::Function(label)) => Value::Operand(Operand::Label(label)),
            _ => Value::Operand(Operand::Var(self.reg(term).var())),
        }
    }

    /// Gives `to` the value of a term that a lowering has built.
    pub fn set(&mut self, to: Reg, term: impl Into<Term>) {
        self.assign(to, &term.into());
    }

    /// Gives `to` the value of `term`, which has its width and bank, and may mention it.
    pub fn assign(&mut self, to: Reg, term: &Term) {
        match *term {
            Term::Tree(ref node) => self.assign_node(to, node),
            Term::Reg(from) if from.is(to) => self.confirm(to),
            Term::Splat(from) => self.lower(to, &Node::unary(Op::Splat, term.ty(), from.into())),
            Term::Const(bits, ty) if !ty.is_scalar() => {
                let scalar = Term::Const(bits, ty.lane.scalar());
                self.lower(to, &Node::unary(Op::Splat, ty, scalar));
            }
            Term::Symbol(Symbol::Stack(_) | Symbol::Constant(_)) => {
                let address = self.address(term);
                self.load_address(to, &address);
            }
            _ => {
                let value = self.value(term);
                self.c.assign_var(to.var(), value, self.site);
            }
        }
    }

    /// Gives the user's variable `to` the value of `node`. A lowering may build that in steps, and a
    /// landing pad must see none of them if a later one faults.
    #[inline(always)]
    pub fn assign_at_once(&mut self, to: Reg, node: &Node) {
        match self.c.body.function.pad_edges.is_empty() {
            true => self.assign_node(to, node),
            false => self.assign_through_temporary(to, node),
        }
    }

    #[cold]
    #[inline(never)]
    fn assign_through_temporary(&mut self, to: Reg, node: &Node) {
        let result = self.new_reg(to.ty, to.view, "");
        self.assign_node(result, node);
        self.set(to, result);
    }

    /// Reports a variable of another function, where nothing is recorded that would.
    fn confirm(&mut self, reg: Reg) {
        self.c
            .in_body(self.site, |c| c.checked(reg.var()).map(drop));
    }

    #[inline(never)]
    pub fn assign_node(&mut self, to: Reg, node: &Node) {
        if !(node.depth == 1 && node.ty.is_word() && A::assign_short(self, to, node)) {
            self.assign_general(to, node);
        }
    }

    #[inline(never)]
    fn assign_general(&mut self, to: Reg, node: &Node) {
        let (a, lane) = (&node.args[0], node.args[0].ty().lane);
        match node.op {
            Op::Identity => match *a {
                Term::Const(bits, ty)
                    if ty.class == Class::Vector
                        && A::initialise(self, Reg::new(to.var().handle, to.view, ty), bits) => {}
                _ => self.assign(to, a),
            },
            Op::AndThen | Op::OrElse => self.assign_by_jumps(to, node),
            Op::Cast | Op::Bitcast if renames(node) => {
                if node.ty.is_scalar() && lane.bytes() != node.ty.lane.bytes() {
                    let low_part = self.reg(a).with_lane(node.ty.lane);
                    self.assign(to, &low_part.into());
                } else {
                    self.assign(to, a);
                }
            }
            Op::ReadCast(from) if is_same_bits(from, node.ty.lane) => {
                self.assign_node(to, &Node::unary(Op::Read, node.ty, a.clone()));
            }
            _ if !self.is_valid(node) => {}
            _ => match self.sequenced(node) {
                Some(node) => self.lower(to, &node),
                None => self.lower(to, node),
            },
        }
    }

    fn lower(&mut self, to: Reg, node: &Node) {
        let to = Reg::new(to.var().handle, to.view, node.ty);
        if !(A::assign(self, to, node) || fallback::assign(self, to, node)) {
            self.lacks(node);
        }
    }

    /// Does a node that has no result.
    pub fn store(&mut self, node: &Node) {
        if !self.is_valid(node) {
            return;
        }
        if matches!(node.op, Op::WriteCast(to) if is_same_bits(node.ty.lane, to)) {
            return self.store(&Node::new(Op::Write, node.ty, node.args.clone()));
        }
        match self.sequenced(node) {
            Some(node) => self.lower_store(&node),
            None => self.lower_store(node),
        }
    }

    fn lower_store(&mut self, node: &Node) {
        if !(<A as Backend>::store(self, node) || fallback::store(self, node)) {
            self.lacks(node);
        }
    }

    /// Evaluates a node whose result nothing reads.
    pub fn discard(&mut self, node: &Node) {
        // A back end may have a cheaper update that does not fetch.
        let is_plain = node.depth <= LOWERED_DEPTH
            && node
                .args
                .iter()
                .all(|arg| arg.node().is_none_or(|arg| !arg.has_atomics));
        if matches!(node.op, Op::AtomicUpdate(..)) && is_plain && <A as Backend>::store(self, node)
        {
            return;
        }
        let unused = self.temporary(node.ty);
        self.assign_node(unused, node);
    }

    /// Puts a scalar or a vector at a pointer.
    pub fn write(&mut self, pointer: impl Into<Term>, value: impl Into<Term>) {
        let value = value.into();
        self.store(&Node::binary(Op::Write, value.ty(), pointer.into(), value));
    }

    /// Gives `to` the result, or leaves it as it is and jumps to `overflow`.
    pub fn checked(&mut self, how: Checked, to: Reg, operands: &Node, overflow: Label) {
        let sequenced = self.sequenced(operands);
        let [a, b, _] = &sequenced.as_ref().unwrap_or(operands).args;
        let result = self.temporary(to.ty);
        if !(A::checked(self, how, result, a, b, overflow)
            || fallback::checked(self, how, result, a, b, overflow))
        {
            let message = format!("nothing lowers a checked `{how:?}` of `{:?}`", to.ty);
            self.fail(ErrorKind::Internal, message);
        }
        self.set(to, result);
    }

    /// For an instruction that overwrites its first operand: the variable that holds `a`, to be
    /// updated with `b` and then `set` to `to`. It is `to` itself unless `b` still needs that.
    pub fn accumulator(&mut self, to: Reg, a: &Term, b: &Term) -> Reg {
        if a.is(to) || !b.mentions(to) {
            self.assign(to, a);
            return to;
        }
        self.copy(a)
    }

    /// Gives `to` what lies at `address`.
    pub fn load(&mut self, to: Reg, address: &Address<A>) {
        let value = Value::Operand(Operand::Mem(address));
        self.c.assign_var(to.var(), value, self.site);
    }

    pub fn load_address(&mut self, to: Reg, address: &Address<A>) {
        let site = self.site;
        self.c
            .in_body(site, |c| A::load_address(c, to.var(), address, site));
    }

    /// The node with some of its operands evaluated, if a lowering cannot be given them all: those
    /// that are deep, and where there are atomics among them all, from left to right.
    #[inline]
    pub(super) fn sequenced(&mut self, node: &Node) -> Option<Node> {
        let has_atomics = |term: &Term| term.node().is_some_and(|node| node.has_atomics);
        match node.has_atomics && node.args.iter().any(has_atomics) {
            true => Some(self.sequence(node, 0)),
            false => (node.depth > LOWERED_DEPTH + 1).then(|| self.sequence(node, LOWERED_DEPTH)),
        }
    }

    #[cold]
    fn sequence(&mut self, node: &Node, kept_depth: u16) -> Node {
        if node.depth > MAX_DEPTH {
            self.refuse_depth();
        }
        let mut args = [Term::None, Term::None, Term::None];
        for (arg, given) in args.iter_mut().zip(&node.args) {
            *arg = match given {
                Term::Tree(tree) if tree.depth > kept_depth => self.reg(given).into(),
                _ => given.clone(),
            };
        }
        Node::new(node.op, node.ty, args)
    }

    #[cold]
    fn lacks(&mut self, node: &Node) {
        let (op, from, to) = (node.op, node.args[0].ty(), node.ty);
        let message = format!("nothing lowers `{op:?}` from `{from:?}` to `{to:?}`");
        self.fail(ErrorKind::Internal, message);
    }
}

/// Whether `as` between these lanes changes no bit.
fn is_same_bits(from: Lane, to: Lane) -> bool {
    from == to || from.bytes() == to.bytes() && !from.is_float() && !to.is_float()
}

/// Whether it is a conversion whose result is its operand's variable, or the low part of that.
#[inline]
pub(super) fn renames(node: &Node) -> bool {
    matches!(node.op, Op::Cast | Op::Bitcast) && keeps_variable(node)
}

fn keeps_variable(node: &Node) -> bool {
    let (from, to) = (node.args[0].ty(), node.ty);
    match (node.op, to.class) {
        (Op::Cast | Op::Bitcast, Class::Mask) | (Op::Bitcast, Class::Vector) => true,
        (Op::Cast, Class::Vector) => is_same_bits(from.lane, to.lane),
        (Op::Cast | Op::Bitcast, Class::Scalar) => {
            from == to
                || from.is_general() && to.is_general() && to.lane.bytes() <= from.lane.bytes()
        }
        _ => false,
    }
}
