//! The builder's handles for a function's variables, areas and labels.

use asmjit::abi::Type;
use asmjit::x86::{Compiler, DynVar, Emitter, Mask, Mem, Mm, Reg32, Var, Xmm, Ymm, Zmm};
use asmjit::{Label, Table};

use super::hooks;
use super::types::Operand;
use crate::program::{
    Address, Arg, Bank, Base, Function, Global, Program, VarId, is_signed, shape_of,
};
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
    pub(super) memory: usize,
    areas: Vec<Mem>,
    tables: Vec<Mem>,
    pub(super) labels: Vec<Label>,
    pub(super) shared_tables: Vec<Table>,
}

impl Names {
    pub(super) fn declare(
        c: &mut Compiler,
        program: &Program,
        function: &Function,
        tables: &[Mem],
        memory: usize,
    ) -> Self {
        let labels = c.labels(function.labels);
        let share = |ids: &Vec<usize>| c.table(&Vec::from_iter(ids.iter().map(|&id| labels[id])));
        let mut names = Self {
            shared_tables: function.shared_tables.iter().map(share).collect(),
            vars: vec![None; function.vars.len()],
            memory,
            areas: (function.areas.iter())
                .map(|&(size, alignment)| c.stack(size, alignment))
                .collect(),
            tables: tables.to_vec(),
            labels,
        };
        // Otherwise each is taken at its first mention.
        if !(function.declares_late && program.reordering.is_some()) {
            (0..function.params.len()).for_each(|k| names.take_param(c, function, k));
        }
        for (id, global) in globals(c, program).into_iter().enumerate() {
            names.adopt(c, function, id, Variable::General(global));
        }
        if !function.declares_late {
            (0..function.vars.len()).for_each(|id| names.ensure(c, function, id));
        }
        names
    }

    /// Declares a variable, unless that has been done.
    pub(super) fn ensure(&mut self, c: &mut Compiler, function: &Function, id: VarId) {
        if self.vars[id].is_some() {
            return;
        }
        let holds_it = |param: &Option<Arg>| match *param {
            Some(Arg::Pair(low, high)) => [low, high].contains(&id),
            _ => *param == Some(Arg::Var(id)),
        };
        if let Some(position) = function.params.iter().position(holds_it) {
            return self.take_param(c, function, position);
        }
        let var = make_var(c, function, id, None);
        self.adopt(c, function, id, var);
    }

    fn take_param(&mut self, c: &mut Compiler, function: &Function, position: usize) {
        match function.params[position] {
            Some(Arg::Pair(low, high)) => {
                let halves = c.param_pair(position);
                self.adopt(c, function, low, Variable::General(halves.0.native()));
                self.adopt(c, function, high, Variable::General(halves.1.native()));
            }
            Some(param) => {
                let var = make_var(c, function, param.var(), Some(position));
                self.adopt(c, function, param.var(), var);
            }
            None => {}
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

    pub(super) fn view(&self, id: VarId, bank: Bank, bytes: usize) -> DynVar {
        let var: DynVar = match self.variable(id) {
            Variable::General(var) => var.into(),
            Variable::Vector(var) => var.into(),
            Variable::Mmx(var) => return var.into(),
            Variable::Mask(var) => return var.into(),
        };
        match (bank, bytes) {
            (Bank::General, 1) => var.r8(),
            (Bank::General, 2) => var.r16(),
            (Bank::General, 4) => var.r32(),
            (Bank::General, _) => var.r64(),
            (_, 4) => var.f32(),
            (_, 8) => var.f64(),
            (_, 16) => var.xmm(),
            (_, 32) => var.ymm(),
            _ => var.zmm(),
        }
    }

    pub(super) fn typed(&self, id: VarId, ty: Type) -> DynVar {
        let (bank, bytes) = shape_of(ty, 0);
        if bank != Bank::General {
            return self.view(id, bank, bytes);
        }
        let var: DynVar = match is_signed(ty) {
            true => self.general(id).cast::<isize>().into(),
            false => self.general(id).into(),
        };
        match bytes {
            1 => var.r8(),
            2 => var.r16(),
            4 => var.r32(),
            8 => var.r64(),
            _ => var,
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

/// Declares the globals, or asks for them again.
pub(super) fn globals(c: &mut Compiler, program: &Program) -> Vec<Var<usize>> {
    let declare = |global: &Global| {
        let register = Reg32::new(global.register);
        match global.variable.declared {
            1 => c.global_in::<u8>(register).native(),
            2 => c.global_in::<u16>(register).native(),
            4 => c.global_in::<u32>(register).native(),
            _ => c.global_in::<u64>(register).native(),
        }
    };
    program.globals.iter().map(declare).collect()
}

/// Declares a variable, which may be the parameter at this position.
fn make_var(c: &mut Compiler, function: &Function, id: VarId, param: Option<usize>) -> Variable {
    thread_local! {
        static NAMES: Vec<&'static str> = (0..1 << 12).map(|id| &*format!("v{id}").leak()).collect();
    }
    let name = NAMES.with(|names| names.get(id).copied().unwrap_or_default());
    macro_rules! declare {
        ($T:ty) => {
            match param {
                Some(position) => c.named_param::<$T>(position, name),
                None => c.named_var::<$T>(name),
            }
        };
    }
    let declared = function.vars[id];
    match (declared.bank, declared.declared) {
        (Bank::General, 1) => Variable::General(declare!(u8).native()),
        (Bank::General, 2) => Variable::General(declare!(u16).native()),
        (Bank::General, 4) => Variable::General(declare!(u32).native()),
        (Bank::General, _) => Variable::General(declare!(u64).native()),
        (Bank::Vector, 4) => Variable::Vector(declare!(f32).xmm()),
        (Bank::Vector, 8) => Variable::Vector(declare!(f64).xmm()),
        (Bank::Vector, 16) => Variable::Vector(declare!(Xmm)),
        (Bank::Vector, 32) => Variable::Vector(declare!(Ymm).xmm()),
        (Bank::Vector, _) => Variable::Vector(declare!(Zmm).xmm()),
        (Bank::Mmx, _) => Variable::Mmx(c.named_var(name)),
        (Bank::Mask, _) => Variable::Mask(declare!(Mask)),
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
