//! Hands a program to the `Compiler`, through the public builder.

mod hooks;
mod names;
mod ops;
mod restyle;
pub mod types;

use asmjit::abi::{C, Signature};
use asmjit::x86::{Compiler, Emitter};
use asmjit::{Code, Error, Func, Label};

pub use names::Operands;

use crate::program::{Function, Program, Typed};
use names::Names;
use ops::FunctionEmitter;

/// Builds `program`, whose memory will be at `memory`. Returns the code and its entry.
pub fn build(c: &mut Compiler, program: &Program, memory: usize) -> Result<(Code, Label), Error> {
    let declare = |(k, function): (usize, &Function)| match function.is_typed() {
        true => Entry::Typed(c.declare_named::<Typed, C>(format!("f{k}"))),
        false => Entry::Dynamic(
            c.declare_dynamic(format!("f{k}"), &signature(function, function.params.len())),
        ),
    };
    let entries: Vec<_> = program.functions.iter().enumerate().map(declare).collect();
    let tables: Vec<_> = program
        .tables
        .iter()
        .map(|table| c.constant(table))
        .collect();
    // Calls go forwards in some programs, and backwards in the others.
    let mut order: Vec<_> = program.functions.iter().zip(&entries).collect();
    if program.memory[0].is_multiple_of(2) {
        order.reverse();
    }
    let mut restyling = program.restyling.map(fastrand::Rng::with_seed);
    for (function, entry) in order {
        c.begin(entry.label(), function.style);
        let names = Names::declare(c, function, &tables, memory);
        let mut emitter = FunctionEmitter {
            program,
            function,
            entries: &entries,
            names,
        };
        for op in &function.ops {
            for var in op.variables() {
                emitter.names.ensure(c, function, var);
            }
            let restyle = |rng: &mut fastrand::Rng| rng.bool() && emitter.restyle(c, op, rng);
            if !restyling.as_mut().is_some_and(restyle) {
                emitter.op(c, op);
            }
        }
        c.end();
    }
    Ok((c.finish()?, entries.last().unwrap().label()))
}

/// The signature of `function`, cut short after `count` parameters.
fn signature(function: &Function, count: usize) -> Signature {
    let signature = Signature::new(&function.param_types()[..count], function.result);
    signature.with_convention(function.convention)
}

#[derive(Clone, Copy)]
enum Entry {
    Typed(Func<Typed>),
    Dynamic(Label),
}

impl Entry {
    fn label(self) -> Label {
        match self {
            Self::Typed(function) => function.into(),
            Self::Dynamic(label) => label,
        }
    }
}
