//! The user's names collide with nothing. This file imports none of the library's.

use crate::Outcome;

#[test]
fn variables_take_the_names_of_registers_mnemonics_and_words() -> Outcome {
    let f = asmjit::jit_fn!(fn add(c: i32, dx: i32, mov: *const i32) -> i32 {
        let add: i32 = c;
        let label: i32 = [mov];
        let jit: i32 = 1;
        let r#loop: i32 = 2;
        let (stack, with, constant, invoke, lock, dword) = (1, 2, 3, 4, 5, 6);
        add(add, dx);
        add(add, label);
        add(add, jit);
        add(add, r#loop);
        add(add, stack + with + constant + invoke + lock + dword);
        jit if jit > 0 { inc(add); }
        return add;
    })?;
    assert_eq!(call!(f, 100, 200, &300), 625);
    Ok(())
}

#[test]
fn a_variable_takes_the_name_of_the_emitter() -> Outcome {
    let mut c = asmjit::x86::Compiler::new(asmjit::x86::Target::host());
    let f = asmjit::jit_fn!(c, fn(a: i32, c: i32) -> i32 {
        for c in 1..3 { add(a, c); }
        with(|e| asmjit::jit!(e, { add(a, c); }));
        let c: i32 = a;
        jit while c < 100 { add(c, c); }
        return c;
    });
    let f = c.finish()?.load()?.get(f)?;
    assert_eq!(call!(f, 10, 20), 132);
    Ok(())
}

#[allow(
    dead_code,
    unused_macros,
    reason = "they are here only to be in the way"
)]
mod crowded {
    struct Result;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Vec;
    struct Compiler;
    struct Label;
    struct Var;
    struct Xmm {}
    struct Mask(u8);
    enum Rounding {}
    mod core {}
    mod std {}
    mod asmjit {}
    fn add() {}
    fn label() {}
    fn constant() {}
    macro_rules! vec {
        () => {};
    }

    pub fn build() -> ::std::result::Result<::asmjit::JitFn<fn(i32) -> i32>, ::asmjit::Error> {
        ::asmjit::jit_fn!(fn(n: i32) -> i32 {
            let v: [Xmm; 1];
            let end = label();
            movd(v[0], n);
            paddd(v[0], constant([1; 4]));
            movd(n, v[0]);
            jit if n < 0 { jmp(end); }
            add(n, n);
            bind(end);
            return n;
        })
    }
}

#[test]
fn the_users_items_hide_nothing_that_the_expansion_needs() -> Outcome {
    let f = crowded::build()?;
    assert_eq!([20, -5].map(|n| call!(f, n)), [42, -4]);
    Ok(())
}

#[test]
fn the_users_traits_hide_no_method_that_the_expansion_calls() -> Outcome {
    use std::ops::{Add, Neg, Not, Shl, Sub};
    let f = asmjit::jit_fn!(fn(n: i32) -> i32 {
        add(n, 1.add(2i32).shl(1u8).sub(7i32).neg().not());
        cmp(n, 0);
        neg(n);
        not(n);
        shl(n, 1);
        sub(n, 1);
        return n;
    })?;
    assert_eq!(call!(f, 10), 13);
    Ok(())
}

#[forbid(unsafe_code)]
#[deny(
    clippy::pedantic,
    unused_results,
    unused_qualifications,
    trivial_numeric_casts
)]
#[test]
fn a_body_needs_no_unsafe_and_passes_stricter_lints() {
    extern "C" fn same(x: f32) -> f32 {
        x
    }
    let same: extern "C" fn(f32) -> f32 = same;
    let built = asmjit::jit_fn!(fn(p: *mut u32, n: usize, x: f32) -> f32 {
        let v: Xmm = constant([1u32; 4]);
        'top:
        jit while n > 0 {
            movdqu([p + n * 4 - 0x1000_0000], v);
            xor([p], 0xEDB8_8320);
            sub(n, 1_000_000);
            jc('top);
        }
        invoke(same, x);
        return invoke(same, x);
    });
    assert!(built.is_ok());
}

#[test]
fn a_chain_of_the_programs_own_calls_stays_rust() -> Outcome {
    use std::cell::RefCell;
    struct Log<'a>(&'a RefCell<Vec<u32>>);
    impl Log<'_> {
        fn push(self, n: u32) {
            self.0.borrow_mut().push(n);
        }
        fn call(self, n: u32) {
            self.push(n);
        }
        fn add(self, a: u32, b: u32) {
            self.push(a + b);
        }
        fn note(self, n: u32) {
            self.push(n);
        }
    }
    let notes = RefCell::default();
    let long = || Log(&notes);
    let (vex, unchecked, log, block) = (long, long, long, long);
    let undefined = |n: u32| n + 1;
    let f = asmjit::jit_fn!(fn() -> u32 {
        long().push(1);
        vex().add(1, 1);
        unchecked().note(3);
        log().call(4);
        block().add(2, 3);
        let evex = long;
        evex().add(3, 3);
        let n: u32 = undefined(1);
        add(n, undefined(2));
        long().jmp('end);
        inc(n);
        'end:
        return n;
    })?;
    assert_eq!((call!(f), notes.take()), (5, vec![1, 2, 3, 4, 5, 6]));
    Ok(())
}

#[test]
#[allow(clippy::needless_late_init, reason = "that is what is tested")]
fn a_let_with_an_alias_stays_rust() -> Outcome {
    type Name = asmjit::x86::Var<u32>;
    type Count = u32;
    let f = asmjit::jit_fn!(fn(x: Count) -> Count {
        let same: Name = x;
        let step: Count = 2;
        let chosen: Name;
        let (low, high): (Count, Count);
        let late: Count;
        if step > 1 { chosen = same; } else { chosen = [x][0]; }
        (low, high, late) = (10, 100, 1000);
        for n in [low, high, late] { add(chosen, n); }
        add(same, step);
        return x;
    })?;
    assert_eq!(call!(f, 1), 1113);
    Ok(())
}

mod in_a_generator_with_few_imports {
    use std::sync::atomic::AtomicU32;

    use asmjit::abi::Type;
    use asmjit::x86::{Compiler, Cond, Target, Var};
    use asmjit::{jit, jit_fn};

    struct Generator {
        c: Compiler,
        width: Type,
    }

    impl Generator {
        fn step(&mut self) -> i32 {
            self.width = Type::I32;
            10
        }

        #[deny(clippy::pedantic, unused_results, unused_qualifications)]
        fn body(&mut self, x: Var<i32>) {
            const LIMIT: i32 = 4;
            let by = self.step();
            jit!(self.c, {
                let (__end1, __arm2, __cold, __results, memory) = (1, 2, 3, 4, 5);
                let copy: dyn self.width = x;
                let count: *const AtomicU32 = keep(AtomicU32::new(self.step().unsigned_abs()));
                jit match copy {
                    #[allow(unused_variables)] 0 => { let spare: i32; }
                    1..LIMIT => add(x, __end1 + __arm2 + __cold + __results),
                    #[cold] _ => become invoke(closure(move |n: i32| n * by), self.step()),
                }
                jit if dword[count + memory - 5] & self.step() != 0 { neg(x); }
                #[cold] jit if flags(!Cond::S) { return 0 }
                return x;
            });
        }
    }

    #[test]
    fn the_newer_statements_borrow_and_name_as_the_others_do() -> crate::Outcome {
        let mut g = Generator {
            c: Compiler::new(Target::host()),
            width: Type::U8,
        };
        // On 32 bits the closure needs the stack of a second parameter.
        let f = jit_fn!(g.c, fn(x: i32, _: usize) -> i32 { g.body(x); });
        let f = g.c.finish()?.load()?.get(f)?;
        assert_eq!([0, 3, 4].map(|x| call!(f, x, 0)), [0, -13, 100]);
        Ok(())
    }
}
