//! Counts how many programs have each feature, since the fuzzer says nothing of one that is absent.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::campaign::announce;
use crate::generate::{self, Purpose};
use crate::interpret;
use crate::program::{Arg, Function, Op, Program, Route};

/// What must occur in some programs, and not in most.
const FEATURES: usize = 25;

/// Fails if a feature is missing, or leaves few programs free of it.
pub fn run(seeds: Range<u64>) {
    let mut counts = BTreeMap::<_, u64>::new();
    for seed in seeds.clone() {
        announce(seed);
        for feature in features_of(&generate::program(seed, Purpose::Count)) {
            *counts.entry(feature).or_default() += 1;
        }
    }
    let total = seeds.end - seeds.start;
    for (feature, &count) in &counts {
        if std::env::var_os("ASMJIT_FUZZ").is_some() {
            eprintln!("{count:8} of {total}: {feature}");
        }
        assert!(count < total / 2, "{count} programs: {feature}");
    }
    assert_eq!(counts.len(), FEATURES, "{counts:#?}");
}

fn features_of(program: &Program) -> BTreeSet<&'static str> {
    let mut found = BTreeSet::new();
    let mut note = |is_there: bool, feature| found.extend(is_there.then_some(feature));
    let functions = || program.functions.iter();
    let is_dead_end = |op: &Op| matches!(op, Op::Call { route, .. } if *route == Route::Diverging);
    let has = |wanted: fn(&Op) -> bool| functions().any(|f| f.ops.iter().any(wanted));
    note(program.reordering.is_some(), "insertion");
    note(has(|op| matches!(op, Op::Cold(_))), "a cold label");
    note(has(is_dead_end), "a call that never returns");
    interpret::trace(program, &mut |function, op, jumps| {
        note_executed(program, function, op, jumps, &mut note);
    });
    found
}

fn note_executed(
    program: &Program,
    function: &Function,
    op: &Op,
    jumps: bool,
    note: &mut impl FnMut(bool, &'static str),
) {
    let (own, is_global) = (&function.interface, |var| var < program.globals.len());
    match *op {
        Op::Switch(ref switch) if switch.has_ranges => note(true, "runs switch_ranges"),
        Op::Switch(_) => note(true, "runs switch"),
        Op::SharedTable(..) => note(true, "runs a shared table"),
        Op::MayJump(_) => note(true, "runs may_jump_to"),
        Op::Fault(..) => note(jumps, "takes a fault to its pad"),
        Op::StackPointer { .. } => note(true, "runs stack_pointer"),
        Op::Assign(copy, Arg::Var(_)) if function.read_copies.contains(&copy) => {
            note(true, "runs a copy that is only read");
        }
        Op::Instruction(..) => {
            let uses_global = op.variables().into_iter().any(is_global);
            note(uses_global && own.is_jit(), "computes on a shared global");
            note(uses_global && !own.is_jit(), "computes on its own global");
        }
        Op::Call {
            function,
            ref args,
            ref results,
            ..
        } => {
            let callee = &program.functions[function].interface;
            let is_global = |arg: &Arg| matches!(*arg, Arg::Var(var) if is_global(var));
            let destroyed = callee.destroyed(program.target).general;
            let loses_global = destroyed.iter().any(|&id| program.has_global_in(id));
            note(callee.is_jit(), "calls extern \"jit\"");
            note(callee.custom.is_some(), "calls a custom convention");
            note(args.len() > 16, "calls with over 16 arguments");
            note(results.len() > 1, "calls for several results");
            note(args.iter().any(is_global), "passes a global");
            note(results.iter().flatten().any(is_global), "receives a global");
            note(loses_global, "calls what destroys a global's register");
        }
        Op::TailCall {
            route, ref args, ..
        } => {
            note(own.is_jit(), "tail call from extern \"jit\"");
            note(own.is_c(), "tail call from C");
            note(own.custom.is_some(), "tail call from a custom convention");
            note(route == Route::Indirect, "tail call, indirect");
            note(
                args.len() > own.params.len().max(8),
                "tail call, more of many arguments",
            );
            note(
                own.params.len() > args.len().max(8),
                "tail call, fewer of many arguments",
            );
        }
        _ => {}
    }
}
