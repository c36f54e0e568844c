//! What ties generated code to Rust's values and to other code: `keep`, closures, links, imports.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use asmjit::x86::{Compiler, Target};
use asmjit::{Link, jit_fn};

use crate::Outcome;

#[test]
fn a_kept_atomic_is_a_counter() -> Outcome {
    let next = jit_fn!(fn() -> u32 {
        let calls: *const AtomicU32 = keep(AtomicU32::new(40));
        lock().inc([calls]);
        return [calls];
    })?;
    assert_eq!([call!(next), call!(next)], [41, 42]);
    Ok(())
}

#[test]
fn a_kept_struct_has_fields_and_goes_with_the_code() -> Outcome {
    struct Cache {
        key: AtomicUsize,
        misses: AtomicU32,
        _witness: Arc<()>,
    }
    let witness = Arc::new(());
    let cache = Cache {
        key: AtomicUsize::new(0),
        misses: AtomicU32::new(0),
        _witness: witness.clone(),
    };
    let misses = jit_fn!(fn(key: usize) -> u32 {
        let cache = keep(cache);
        jit if [cache->key] != key {
            mov([cache->key], key);
            inc([cache->misses]);
        }
        return [cache->misses];
    })?;
    assert_eq!(
        [1, 1, 2, 2, 1].map(|key| call!(misses, key)),
        [1, 1, 2, 2, 3]
    );
    assert_eq!(Arc::strong_count(&witness), 2);
    drop(misses);
    assert_eq!(Arc::strong_count(&witness), 1);
    Ok(())
}

#[test]
fn a_closure_is_a_callee() -> Outcome {
    let (factor, total) = (3, Arc::new(AtomicUsize::new(0)));
    let sum = total.clone();
    let f = jit_fn!(fn(a: isize) -> isize <
        let note = closure(move |n: usize| { sum.fetch_add(n, Ordering::Relaxed); });
        jit while a > 5 {
            invoke(note, a.cast::<usize>());
            dec(a);
        }
        invoke(note, 100);
        return invoke(closure(move |x: isize| -> isize { for k in 0..9 { if k == x { break; } } x * factor }), a);
    >)?;
    assert_eq!((call!(f, 7), total.load(Ordering::Relaxed)), (15, 113));
    Ok(())
}

#[test]
fn a_link_is_a_callee_that_can_change() -> Outcome {
    let link = Link::new(jit_fn!(fn(x: i32) -> i32 { inc(x); return x; })?);
    let twice = jit_fn!(fn(x: i32) -> i32 {
        let once: i32 = invoke(&link, x);
        return invoke(&link, once);
    })?;
    assert_eq!(call!(twice, 5), 7);
    link.set(jit_fn!(fn(x: i32) -> i32 { imul(x, x); return x; })?);
    assert_eq!(call!(twice, 5), 625);
    Ok(())
}

#[test]
fn an_import_is_a_callee() -> Outcome {
    extern "C" fn negate(x: i32) -> i32 {
        -x
    }
    extern "C" fn halve(x: i32) -> i32 {
        x / 2
    }
    type Unary = extern "C" fn(i32) -> i32;
    let mut c = Compiler::new(Target::host());
    let first = c.import::<Unary>("negate");
    let f = jit_fn!(c, fn(x: i32) -> i32 {
        let y: i32 = invoke(first, x);
        let z: i32 = invoke(import::<Unary>("halve"), y);
        return invoke(c.import::<Unary>("halve"), z);
    });
    let resolver = |name: &str| match name {
        "negate" => Some(negate as *const u8),
        "halve" => Some(halve as *const u8),
        _ => None,
    };
    let f = c.finish()?.load_with(resolver)?.get(f)?;
    assert_eq!(call!(f, 20), -5);
    Ok(())
}

#[test]
fn a_programs_own_functions_keep_the_names_of_the_newer_words() -> Outcome {
    fn local(index: i32) -> i32 {
        index * 8
    }
    fn table(k: usize) -> i32 {
        [100, 200][k]
    }
    let second = 1;
    let f = jit_fn!(fn(x: i32) -> i32 {
        let keep = |n: i32| n + 1;
        assert_eq!(keep(0), 1);
        let offset = local(2);
        let first = table(0);
        add(x, offset + first);
        add(x, table(second));
        add(x, keep(1000));
        add(x, stack_pointer());
        #[cold]
        fn stack_pointer() -> i32 { 10_000 }
        return x;
    })?;
    assert_eq!(call!(f, 0), 16 + 100 + 200 + 1001 + 10_000);
    Ok(())
}
