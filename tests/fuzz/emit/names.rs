//! The builder's handles for a function's variables, areas and labels.

use asmjit::Label;
use asmjit::x86::{Compiler, Emitter, Mask, Mem, Mm, Var, Xmm, Ymm, Zmm};

use super::hooks;
use super::types::Operand;
use crate::program::{Address, Arg, Bank, Base, Function, VarId};
use crate::program::{HOOK_CELL_BYTES, HOOK_CELLS};

/// A variable, in a view from which all the others of its bank can be had.
#[derive(Clone, Copy)]
pub(super) enum Variable {
    General(Var<usize>),
    Vector(Var<Xmm>),
    Mmx(Var<Mm>),
    Mask(Var<Mask>),
}

/// The builder's handles for what one function mentions.
pub struct Names {
    vars: Vec<Option<Variable>>,
    /// The address of the program's memory.
    memory: usize,
    areas: Vec<Mem>,
    tables: Vec<Mem>,
    pub(super) labels: Vec<Label>,
}

impl Names {
    pub(super) fn declare(
        c: &mut Compiler,
        function: &Function,
        tables: &[Mem],
        memory: usize,
    ) -> Self {
        let mut names = Self {
            vars: vec![None; function.vars.len()],
            memory,
            areas: (function.areas.iter())
                .map(|&(size, alignment)| c.stack(size, alignment))
                .collect(),
            tables: tables.to_vec(),
            labels: c.labels(function.labels),
        };
        for (k, &(_, param)) in function.params.iter().enumerate() {
            match param {
                Some(Arg::Pair(low, high)) => {
                    let halves = c.param_pair(k);
                    names.adopt(c, function, low, Variable::General(halves.0.native()));
                    names.adopt(c, function, high, Variable::General(halves.1.native()));
                }
                Some(param) => {
                    let var = make_var(c, function, param.var(), Some(k));
                    names.adopt(c, function, param.var(), var);
                }
                None => {}
            }
        }
        if !function.declares_late {
            (0..function.vars.len()).for_each(|id| names.ensure(c, function, id));
        }
        names
    }

    /// Declares a variable, unless that has been done.
    pub(super) fn ensure(&mut self, c: &mut Compiler, function: &Function, id: VarId) {
        if self.vars[id].is_none() {
            let var = make_var(c, function, id, None);
            self.adopt(c, function, id, var);
        }
    }

    fn adopt(&mut self, c: &mut Compiler, function: &Function, id: VarId, var: Variable) {
        self.vars[id] = Some(var);
        let declared = function.vars[id];
        match (var, declared.priority) {
            (_, None) => {}
            (Variable::General(var), Some(priority)) => c.set_priority(var, priority),
            (Variable::Vector(var), Some(priority)) => c.set_priority(var, priority),
            (Variable::Mmx(var), Some(priority)) => c.set_priority(var, priority),
            (Variable::Mask(var), Some(priority)) => c.set_priority(var, priority),
        }
        if let Some(cell) = declared.hook {
            let address = self.memory + HOOK_CELLS + cell * HOOK_CELL_BYTES;
            hooks::keep_at(c, var, declared.bytes, address);
        }
    }

    pub(super) fn variable(&self, id: VarId) -> Variable {
        self.vars[id].expect("a variable is declared before its first mention")
    }

    pub(super) fn general(&self, id: VarId) -> Var<usize> {
        match self.variable(id) {
            Variable::General(var) => var,
            _ => panic!("v{id} is of another bank"),
        }
    }

    pub(super) fn vector(&self, id: VarId) -> Var<Xmm> {
        match self.variable(id) {
            Variable::Vector(var) => var,
            _ => panic!("v{id} is of another bank"),
        }
    }

    pub(super) fn mmx(&self, id: VarId) -> Var<Mm> {
        match self.variable(id) {
            Variable::Mmx(var) => var,
            _ => panic!("v{id} is of another bank"),
        }
    }

    pub(super) fn mask(&self, id: VarId) -> Var<Mask> {
        match self.variable(id) {
            Variable::Mask(var) => var,
            _ => panic!("v{id} is of another bank"),
        }
    }

    pub(super) fn pair(&self, low: VarId, high: VarId) -> (Var<u32>, Var<u32>) {
        (self.general(low).r32(), self.general(high).r32())
    }

    pub(super) fn memory(&self, arg: Arg) -> Mem {
        self.gathered(arg, 0)
    }

    /// The memory `arg`, whose index is a vector of `index_bytes`, or an integer if that is 0.
    pub(super) fn gathered(&self, arg: Arg, index_bytes: usize) -> Mem {
        let Arg::Mem(Address {
            base,
            index,
            offset,
        }) = arg
        else {
            panic!("{arg:?} is no memory");
        };
        let base = match (base, index) {
            (Base::None, Some((index, scale))) => {
                return Mem::scaled(self.general(index), scale).plus(offset);
            }
            (Base::None, None) => return Mem::absolute(offset),
            (Base::Var(var), _) => Mem::at(self.general(var)),
            (Base::Absolute, _) => Mem::absolute(self.memory),
            (Base::Area(area), _) => self.areas[area],
            (Base::Table(table), _) => self.tables[table],
        };
        let indexed = index.map_or(base, |(index, scale)| match index_bytes {
            0 => base.index(self.general(index), scale),
            16 => base.index(self.vector(index), scale),
            32 => base.index(self.vector(index).ymm(), scale),
            _ => base.index(self.vector(index).zmm(), scale),
        });
        indexed.plus(offset)
    }
}

/// Declares a variable, which may be the parameter at this position.
fn make_var(c: &mut Compiler, function: &Function, id: VarId, param: Option<usize>) -> Variable {
    thread_local! {
        static NAMES: Vec<&'static str> = (0..1 << 12).map(|id| &*format!("v{id}").leak()).collect();
    }
    let name = NAMES.with(|names| names.get(id).copied().unwrap_or_default());
    macro_rules! scalar {
        ($T:ty) => {
            match param {
                Some(position) => c.named_param::<$T>(position, name),
                None => c.named_var::<$T>(name),
            }
        };
    }
    let declared = function.vars[id];
    match (declared.bank, declared.declared) {
        (Bank::General, 1) => Variable::General(scalar!(u8).native()),
        (Bank::General, 2) => Variable::General(scalar!(u16).native()),
        (Bank::General, 4) => Variable::General(scalar!(u32).native()),
        (Bank::General, _) => Variable::General(scalar!(u64).native()),
        (Bank::Vector, 4) => Variable::Vector(scalar!(f32).xmm()),
        (Bank::Vector, 8) => Variable::Vector(scalar!(f64).xmm()),
        (Bank::Vector, 16) => Variable::Vector(c.named_var(name)),
        (Bank::Vector, 32) => Variable::Vector(c.named_var::<Ymm>(name).xmm()),
        (Bank::Vector, _) => Variable::Vector(c.named_var::<Zmm>(name).xmm()),
        (Bank::Mmx, _) => Variable::Mmx(c.named_var(name)),
        (Bank::Mask, _) => Variable::Mask(c.named_var(name)),
    }
}

/// The operands of one instruction, which its builder call takes in order.
pub struct Operands<'a> {
    pub(super) names: &'a Names,
    pub(super) args: std::slice::Iter<'a, Arg>,
}

impl Operands<'_> {
    pub fn take<O: Operand>(&mut self) -> O::Given {
        O::resolve(self.names, *self.args.next().unwrap())
    }
}
