//! When a thread serialises, which nothing outside the crate can see.

use super::memory::Epoch;
use super::{JitFn, Runtime, host};
use crate::code::{Binding, Code, Labels, Machine};

fn runtime() -> Runtime {
    let runtime = Runtime::new().with_pagewise(false);
    runtime.with_debug(false).with_perf(false)
}

/// Loads a function that counts as a caller of `callee`.
fn load(runtime: &Runtime, callee: Option<&JitFn<fn() -> u8>>) -> JitFn<fn() -> u8> {
    let mut labels = Labels::new();
    let entry = labels.create(Binding::Unbound).unwrap();
    let mut code = Code {
        bytes: host::function_returning(0).into(),
        alignment: 1,
        machine: Machine::HOST,
        unwinds: false,
        stamp: labels.stamp(),
        label_offsets: crate::code::Offsets::new([0].into_iter()),
        functions: Default::default(),
        frame_steps: Box::default(),
        uncommon: None,
    };
    code.uncommon_mut().callees.extend(callee.map(JitFn::owner));
    let module = runtime.load(&code).unwrap();
    // SAFETY: it only returns.
    unsafe { module.function_at(entry) }.unwrap()
}

/// Calls `function`, and says whether this thread serialised for it.
fn serializes(function: &JitFn<fn() -> u8>) -> bool {
    let before = Epoch::reached();
    // SAFETY: it only returns.
    unsafe { function.call() };
    Epoch::reached() > before
}

#[test]
fn a_thread_serializes_between_two_functions_at_one_address_and_seldom_otherwise() {
    let runtime = runtime();
    let mut run_since = Vec::new();
    let mut count = 0;
    for _ in 0..3000 {
        let function = load(&runtime, None);
        if serializes(&function) {
            count += 1;
            run_since.clear();
        }
        assert!(!run_since.contains(&function.address()));
        run_since.push(function.address());
    }
    assert!((1..30).contains(&count), "{count}");
}

#[test]
fn so_does_another_thread_also_when_it_gets_there_through_a_caller_in_new_memory() {
    let tight = runtime().with_limit(4096);
    let old = load(&tight, None).address();
    let callee = load(&tight, None);
    assert_eq!(callee.address(), old);

    let caller = load(&runtime(), Some(&callee));
    for function in [callee, caller] {
        let twice = move || [serializes(&function), serializes(&function)];
        assert_eq!(std::thread::spawn(twice).join().unwrap(), [true, false]);
    }
}
