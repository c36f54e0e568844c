//! The builder's calls for each operation.

use asmjit::Label;
use asmjit::abi::Type;
use asmjit::x86::{Compiler, Emitter, Mem, reg};

use super::names::{Names, Operands, Variable};
use super::types::*;
use super::{Entry, hooks, pad_number};
use crate::program::{Arg, Bank, Bounds, Function, LabelId, Op, PAD_CELL, Program, Switch, VarId};

pub(super) struct FunctionEmitter<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    /// The function's place in the program.
    pub index: usize,
    pub entries: &'a [Entry],
    pub names: Names,
}

#[rustfmt::skip]
const BRANCHES: [fn(&mut Compiler, Label); 16] = [
    Compiler::jo, Compiler::jno, Compiler::jb, Compiler::jae, Compiler::je, Compiler::jne,
    Compiler::jbe, Compiler::ja, Compiler::js, Compiler::jns, Compiler::jp, Compiler::jnp,
    Compiler::jl, Compiler::jge, Compiler::jle, Compiler::jg,
];

impl FunctionEmitter<'_> {
    pub fn op(&self, c: &mut Compiler, op: &Op) {
        let (names, target) = (&self.names, self.program.target);
        let labels = &names.labels;
        macro_rules! steer {
            ($method:ident, $id:expr) => {
                match names.variable($id) {
                    Variable::General(var) => c.$method(var),
                    Variable::Vector(var) => c.$method(var),
                    Variable::Mmx(var) => c.$method(var),
                    Variable::Mask(var) => c.$method(var),
                }
            };
        }
        macro_rules! jump_through {
            ($index:expr, $table:expr, $bounds:expr) => {{
                let index = names.general($index);
                match $bounds {
                    Bounds::Trap => c.jmp_table(index, $table),
                    Bounds::Default(label) => c.jmp_table_or(index, $table, labels[label]),
                    Bounds::Unchecked => c.unchecked().jmp_table(index, $table),
                }
            }};
        }
        match *op {
            Op::Instruction(form, ref args) => {
                (form.spelling.emit)(
                    c,
                    &mut Operands {
                        names,
                        args: args.iter(),
                    },
                );
            }
            Op::Assign(var, source) => self.assign(c, var, source),
            Op::Undefined(var) => steer!(undefined, var),
            Op::Alloc(var) => steer!(alloc, var),
            Op::Spill(var) => steer!(spill, var),
            Op::Align(bytes) => c.align(bytes),
            Op::Bind(label) => c.bind(labels[label]),
            Op::Cold(label) => c.set_cold(labels[label]),
            Op::MayJump(label) => c.may_jump_to(labels[label]),
            Op::Fault(divisor, pad) => self.fault(c, divisor, pad),
            Op::StackPointer { to, is_raw } => self.stack_pointer(c, to, is_raw),
            Op::Jump(label) => c.jmp(labels[label]),
            Op::Branch(code, label) => BRANCHES[usize::from(code)](c, labels[label]),
            Op::BranchIfZero(var, label) if target.is_64_bit() => {
                c.jrcxz_2(names.general(var), labels[label])
            }
            Op::BranchIfZero(var, label) => c.jecxz_2(names.general(var).r32(), labels[label]),
            Op::CountDown(var, label) => c.loop_2(names.general(var), labels[label]),
            Op::Compare {
                ty,
                left,
                comparison,
                right,
                jump_when,
                label,
            } => with_type!(ty, |T, view, from_bits| {
                let (left, label) = (view(names, Arg::Var(left)), labels[label]);
                macro_rules! jump {
                    ($right:expr) => {
                        match jump_when {
                            true => c.jump_if(left, comparison, $right, label),
                            false => c.jump_unless(left, comparison, $right, label),
                        }
                    };
                }
                match right {
                    Arg::Imm(bits) => jump!(from_bits(bits)),
                    Arg::Mem(_) => jump!(names.memory(right)),
                    _ => jump!(view(names, right)),
                }
            }),
            Op::Table(index, ref targets, bounds) => {
                let targets: Vec<_> = targets.iter().map(|&label| labels[label]).collect();
                jump_through!(index, &targets, bounds);
            }
            Op::SharedTable(index, table, bounds) => {
                jump_through!(index, names.shared_tables[table], bounds);
            }
            Op::Switch(ref switch) => self.switch(c, switch),
            Op::Call {
                function,
                route,
                ref args,
                ref results,
            } => self.call(c, function, route, args, results),
            Op::TailCall {
                function,
                route,
                ref args,
            } => self.tail_call(c, function, route, args),
            Op::Scramble => hooks::scramble(c, self.function.interface.destroyed(target)),
            Op::Return(ref results) => self.leave(c, results),
        }
    }

    fn switch(&self, c: &mut Compiler, switch: &Switch) {
        let labels = &self.names.labels;
        let value = self.names.typed(switch.value, switch.ty);
        let (cases, default) = (switch.cases.iter(), labels[switch.default]);
        if switch.has_ranges {
            let cases: Vec<_> = cases.map(|case| (case.0.clone(), labels[case.1])).collect();
            c.switch_ranges(value, &cases, default);
        } else {
            let cases: Vec<_> = cases
                .map(|case| (*case.0.start(), labels[case.1]))
                .collect();
            c.switch(value, &cases, default);
        }
    }

    fn fault(&self, c: &mut Compiler, divisor: VarId, pad: LabelId) {
        let cell = Mem::absolute(self.names.memory + PAD_CELL);
        c.mov(cell.dword(), pad_number(self.index, pad));
        let [high, low] = [(); 2].map(|()| c.var::<u32>());
        c.assign(high, 0);
        c.assign(low, 0);
        c.div_3(high, low, self.names.general(divisor).r32());
    }

    fn stack_pointer(&self, c: &mut Compiler, to: VarId, is_raw: bool) {
        let to = self.names.general(to);
        if !is_raw {
            let pointer = c.stack_pointer();
            c.assign(to, pointer);
        } else if c.target().is_64_bit() {
            (c.raw().output(reg::RAX, to)).emit(|a| a.mov(reg::RAX, reg::RSP));
        } else {
            (c.raw().output(reg::EAX, to)).emit(|a| a.mov(reg::EAX, reg::ESP));
        }
    }

    fn assign(&self, c: &mut Compiler, id: VarId, source: Arg) {
        let names = &self.names;
        macro_rules! assign {
            ($view:ident $(, |$bits:ident| $value:expr)?) => {{
                let target = $view::resolve(names, Arg::Var(id));
                match source {
                    $(Arg::Imm($bits) => c.assign(target, $value),)?
                    Arg::Mem(_) => c.assign(target, names.memory(source)),
                    _ => c.assign(target, $view::resolve(names, source)),
                }
            }};
        }
        let declared = self.function.vars[id];
        match (declared.bank, declared.declared) {
            (Bank::General, 1) => assign!(R8, |bits| narrowed::<u8>(bits)),
            (Bank::General, 2) => assign!(R16, |bits| narrowed::<u16>(bits)),
            (Bank::General, 4) => assign!(R32, |bits| narrowed::<u32>(bits)),
            (Bank::General, _) => assign!(R64, |bits| bits),
            (Bank::Vector, 4) => assign!(F32, |bits| f32::from_bits(bits as u32)),
            (Bank::Vector, 8) => assign!(F64, |bits| f64::from_bits(bits as u64)),
            (Bank::Vector, 16) => assign!(X),
            (Bank::Vector, 32) => assign!(Y),
            (Bank::Vector, _) => assign!(Z),
            (Bank::Mmx, _) => assign!(Mmx),
            (Bank::Mask, _) => assign!(K),
        }
    }
}

/// The low bits that a `T` has, sign-extended.
fn narrowed<T>(bits: i64) -> i64 {
    let unused = 64 - 8 * size_of::<T>();
    bits << unused >> unused
}
