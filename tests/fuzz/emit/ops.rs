//! The builder's calls for each operation.

use asmjit::Label;
use asmjit::abi::{Convention, Type};
use asmjit::x86::{Compiler, DynValue, DynVar, Emitter, Mem};

use super::names::{Names, Operands, Variable};
use super::types::*;
use super::{Entry, hooks, signature};
use crate::program::{Arg, Bank, Bounds, Function, Op, Program, Route, VarId};

/// Runs `$body` with the Rust type of `$ty` as `$T`, its operand type as `$view`, and with
/// `$from_bits` making a `$T` of an immediate.
macro_rules! with_type {
    ($ty:expr, |$T:ident, $view:ident, $from_bits:ident| $body:expr) => {
        with_type!(@ $ty, $T, $view, $from_bits, $body;
            I8 i8 R8, U8 u8 R8, I16 i16 R16, U16 u16 R16, I32 i32 R32, U32 u32 R32, I64 i64 R64,
            U64 u64 R64, Isize isize Rn, Usize usize Rn, Ptr usize Rn;
            F32 f32 u32, F64 f64 u64)
    };
    (@ $ty:expr, $T:ident, $view:ident, $from_bits:ident, $body:expr;
     $($integer:ident $rust:ident $operand:ident),*; $($float:ident $real:ident $bits:ident),*) => {
        match $ty {
            $(Type::$integer => {
                type $T = $rust;
                let $view = |names: &Names, arg| $operand::resolve(names, arg).cast::<$T>();
                let $from_bits = |bits: i64| bits as $rust;
                $body
            })*
            $(Type::$float => {
                type $T = $real;
                let $view = |names: &Names, arg| $float::resolve(names, arg).cast::<$T>();
                let $from_bits = |bits: i64| $real::from_bits(bits as $bits);
                $body
            })*
            other => panic!("no Rust type for {other:?}"),
        }
    };
}

pub(super) struct FunctionEmitter<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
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
                let index = names.general(index);
                match bounds {
                    Bounds::Trap => c.jmp_table(index, &targets),
                    Bounds::Default(label) => c.jmp_table_or(index, &targets, labels[label]),
                    Bounds::Unchecked => c.unchecked().jmp_table(index, &targets),
                }
            }
            Op::Call {
                function,
                route,
                ref args,
                result,
            } => self.call(c, function, route, args, result),
            Op::Scramble => {
                let convention = match self.function.convention {
                    Convention::C => target.c_convention(),
                    named => named,
                };
                hooks::scramble(c, convention);
            }
            Op::Return(None) => c.return_void(),
            Op::Return(Some(Arg::Pair(low, high))) => c.return_value(names.pair(low, high)),
            Op::Return(Some(result)) => with_type!(
                self.function.result.unwrap(),
                |T, view, from_bits| match result {
                    Arg::Imm(bits) => c.return_as::<T>(from_bits(bits)),
                    Arg::Mem(_) => c.return_as::<T>(names.memory(result)),
                    _ => c.return_as::<T>(view(names, result)),
                }
            ),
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

    fn call(
        &self,
        c: &mut Compiler,
        index: usize,
        route: Route,
        args: &[Arg],
        result: Option<Arg>,
    ) {
        let (names, callee) = (&self.names, &self.program.functions[index]);
        if let (Entry::Typed(function), &[a @ Arg::Var(_), memory, b @ Arg::Var(_)], Some(result)) =
            (self.entries[index], args, result)
        {
            let memory = Rn::resolve(names, memory).cast::<*mut u8>();
            let args = (R32::resolve(names, a), memory, F64::resolve(names, b));
            return c.invoke_into(R32::resolve(names, result), function, args);
        }
        let value = |(&arg, &(ty, _)): (&Arg, &(Type, _))| match arg {
            Arg::Pair(low, high) => DynVar::from(names.pair(low, high)).into(),
            _ => with_type!(ty, |T, view, from_bits| match arg {
                Arg::Imm(bits) => DynValue::from(from_bits(bits)),
                _ => DynValue::from(view(names, arg)),
            }),
        };
        let args: Vec<DynValue> = args.iter().zip(&callee.params).map(value).collect();
        let label = self.entries[index].label();
        let signature = match route {
            Route::Variadic(fixed) => signature(callee, fixed).variadic(),
            _ => signature(callee, args.len()),
        };
        let returned = if route == Route::Direct {
            c.invoke_dynamic(label, &signature, &args)
        } else {
            let pointer = c.var::<usize>();
            c.lea(pointer, Mem::at(label));
            c.invoke_dynamic(pointer, &signature, &args)
        };
        match (result, returned) {
            (Some(Arg::Pair(low, high)), Some(returned)) => {
                let (to, from) = (names.pair(low, high), returned.halves().unwrap());
                c.assign(to.0, from.0);
                c.assign(to.1, from.1);
            }
            (Some(result), Some(returned)) => with_type!(returned.ty(), |T, view, _from_bits| {
                c.assign(view(names, result), returned.typed::<T>().unwrap());
            }),
            _ => {}
        }
    }
}

/// The low bits that a `T` has, sign-extended.
fn narrowed<T>(bits: i64) -> i64 {
    let unused = 64 - 8 * size_of::<T>();
    bits << unused >> unused
}
