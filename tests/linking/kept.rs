//! `keep` and `closure`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use asmjit::x86::{Compiler, Target};
use asmjit::{ErrorKind, Runtime, jit_fn};

use crate::fixtures::{assert_empty, load};

#[test]
fn a_value_lives_until_the_last_clone_load_and_caller_are_gone() {
    let (runtime, witness) = (Runtime::new(), Arc::new(()));
    let mut c = Compiler::new(Target::host());
    let kept = c.keep((AtomicU32::new(0), witness.clone()));
    let counter = unsafe { (*kept).0.as_ptr() };
    let count = jit_fn!(c, fn() -> u32 {
        let p: *mut u32 = counter;
        lock().inc([p]);
        return [p];
    });
    let code = c.finish().unwrap();
    let clone = code.clone();
    assert_eq!(clone.bytes(), code.bytes());
    let [first, second] = [code, clone].map(|code| runtime.load(&code).unwrap().get(count));
    let (first, second) = (first.unwrap(), second.unwrap());
    assert_eq!(unsafe { [first.call(), second.call()] }, [1, 2]);

    let caller = load(
        &runtime,
        |c| jit_fn!(c, fn() -> u32 { return invoke(&second); }),
    );
    drop((first, second));
    assert_eq!(unsafe { caller.call() }, 3);
    assert_eq!(Arc::strong_count(&witness), 2);
    drop(caller);
    assert_eq!(Arc::strong_count(&witness), 1);
    assert_empty(&runtime);
}

#[test]
fn a_value_goes_with_code_that_fails_and_with_an_unfinished_compiler() {
    let witness = Arc::new(());
    let mut c = Compiler::new(Target::host());
    c.keep(witness.clone());
    c.return_void();
    assert!(c.finish().is_err());
    assert_eq!(Arc::strong_count(&witness), 1);
    c.keep(witness.clone());
    drop(c);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn a_value_has_its_alignment() {
    #[repr(align(256))]
    struct Wide(u8);
    let mut c = Compiler::new(Target::host());
    for k in 0..8 {
        let wide = c.keep(Wide(k));
        assert_eq!((wide.addr() % 256, unsafe { (*wide).0 }), (0, k));
    }
}

#[test]
fn a_closure_has_its_state_in_every_function_that_calls_it() {
    let total = Arc::new(AtomicU32::new(0));
    let (mut c, shared) = (Compiler::new(Target::host()), total.clone());
    let note = c.closure(move |n: u32| _ = shared.fetch_add(n, Relaxed));
    let seven = c.closure(|| 7u32);
    let first = jit_fn!(c, fn(n: u32) { invoke(note, n); invoke(note, 100); });
    let second = jit_fn!(c, fn() { let n: u32 = invoke(seven); invoke(note, n); });
    let module = c.finish().unwrap().load().unwrap();
    unsafe { module.get(first).unwrap().call(20) };
    unsafe { module.get(second).unwrap().call() };
    assert_eq!(total.load(Relaxed), 127);
    drop(module);
    assert_eq!(Arc::strong_count(&total), 1);
}

#[test]
fn a_closure_of_other_code_is_refused() {
    let mut c = Compiler::new(Target::host());
    let stale = c.closure(|| {});
    c.finish().unwrap();
    jit_fn!(c, fn() { invoke(stale); });
    let error = c.finish().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ForeignHandle);
    assert!(
        error.to_string().contains("the closure belongs to"),
        "{error}"
    );
}
