//! Calls among generated functions: `extern "jit"`, tail calls, several results and globals.

use asmjit::x86::{Compiler, Target};
use asmjit::{jit, jit_fn};

use crate::{Outcome, assert_mentions, refusal};

#[test]
fn a_jit_function_calls_itself() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let fib = jit_fn!(c, extern "jit" fn fib(n: u32) -> u32 {
        jit if n < 2 { return n; }
        dec(n);
        let a: u32 = invoke(fib, n);
        dec(n);
        let b = invoke(fib, n);
        add(a, b);
        return a;
    });
    let entry = jit_fn!(c, fn(n: u32) -> u32 { return invoke(fib, n); });
    let entry = c.finish()?.load()?.get(entry)?;
    assert_eq!(
        [0, 1, 2, 10, 20].map(|n| call!(entry, n)),
        [0, 1, 1, 55, 6765]
    );
    Ok(())
}

#[test]
fn tail_calls_use_no_stack() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let down = jit_fn!(c, extern "jit" fn down(n: u32, first: usize) -> usize <
        let sp: usize = stack_pointer();
        jit if first == 0 { mov(first, sp); }
        jit if n == 0 { sub(first, sp); return first; }
        dec(n);
        become invoke(down, n, first)
    >);
    let entry = jit_fn!(c, fn(n: u32) -> usize { return invoke(down, n, 0); });
    let entry = c.finish()?.load()?.get(entry)?;
    assert_eq!(call!(entry, 1_000_000), 0);
    Ok(())
}

#[test]
fn a_tail_call_goes_to_rust_from_an_arm_or_a_fragment() -> Outcome {
    extern "C" fn difference(a: i32, b: i32) -> i32 {
        a - b
    }
    type Binary = extern "C" fn(i32, i32) -> i32;
    let f = jit_fn!(fn(a: i32, b: i32, other: Binary) -> i32 {
        jit match a {
            0 => become invoke(difference as Binary, b, 1),
            _ => with(|c| jit!(c, { become invoke(other, b, a); })),
        }
    })?;
    assert_eq!(
        [call!(f, 0, 5, difference), call!(f, 2, 5, difference)],
        [4, 3]
    );
    Ok(())
}

#[test]
fn a_tail_call_with_another_result_is_an_error() {
    extern "C" fn half() -> f64 {
        0.5
    }
    let error = refusal(
        Target::X64,
        |c| jit_fn!(c, fn() -> i32 { become invoke(half as extern "C" fn() -> f64); }),
    );
    assert_mentions(&error, &["result", "generated_callees.rs"]);
}

#[test]
fn pointers_to_jit_functions_are_variables() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let double = jit_fn!(c, extern "jit" fn(x: i32) -> i32 { add(x, x); return x; });
    let negate = jit_fn!(c, extern "jit" fn(x: i32) -> i32 { neg(x); return x; });
    let choose = jit_fn!(c, extern "jit" fn(x: i32) -> extern "jit" fn(i32) -> i32 <
        jit if x < 0 { return negate; }
        return double;
    >);
    let apply = jit_fn!(c, extern "jit" fn(f: *const extern "jit" fn(i32) -> i32, x: i32) -> i32 {
        let address: usize = [f];
        become invoke(address.cast::<unsafe extern "jit" fn(i32) -> i32>(), x);
    });
    let entry = jit_fn!(c, fn(x: i32) -> i32 {
        let chosen: extern "jit" fn(i32) -> i32 = invoke(choose, x);
        let y: i32 = invoke(chosen, x);
        let known: extern "jit" fn(i32) -> i32 = double;
        let cell = stack(8, 8);
        mov([cell], known);
        let p: *const extern "jit" fn(i32) -> i32;
        lea(p, [cell]);
        return invoke(apply, p, y);
    });
    let entry = c.finish()?.load()?.get(entry)?;
    assert_eq!([call!(entry, 3), call!(entry, -5)], [12, 10]);
    Ok(())
}

#[test]
fn several_results_come_back_together() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let k = 31;
    let divide = jit_fn!(c, extern "jit" fn(a: u32, b: u32, p: *const f64) -> (u32, f64, bool) <
        jit if b == 0 { return (1 << k, [p], false); }
        let r: u32 = 0;
        div(r, a, b);
        let rest: f64;
        cvtsi2sd(rest, r);
        return (a, rest, true);
    >);
    let forward = jit_fn!(c, extern "jit" fn(a: u32, b: u32, p: *const f64) -> (u32, f64, bool) {
        jit if a == 0 { become invoke(divide, a, b, p); }
        return invoke(divide, a, b, p);
    });
    let entry = jit_fn!(c, fn(a: u32, b: u32, p: *mut f64) -> u32 {
        invoke(divide, a, b, p);
        let (_, _, ok) = invoke(divide, a, b, p);
        let (a, r, _): (u32, f64, bool) = invoke(forward, a, b, p);
        jit if ok { movsd([p], r); } else { addsd(r, r); movsd([p], r); }
        return a;
    });
    let entry = c.finish()?.load()?.get(entry)?;
    for (a, b) in [(47, 10), (0, 3), (5, 0)] {
        let mut rest = 0.25;
        let expected = u32::checked_div(a, b).map_or((1 << 31, 0.5), |q| (q, f64::from(a % b)));
        assert_eq!((call!(entry, a, b, &mut rest), rest), expected);
    }
    Ok(())
}

#[test]
fn vectors_are_parameters_and_results() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let sum = jit_fn!(c, extern "jit" fn(a: Xmm, b: Xmm) -> Xmm { paddd(a, b); return a; });
    let square = jit_fn!(c, fn(a: Xmm) -> Xmm { pmullw(a, a); return a; });
    let entry = jit_fn!(c, fn(p: *mut [i32; 4]) {
        let f: extern "jit" fn(Xmm, Xmm) -> Xmm = sum;
        let v: Xmm = invoke(f, [p], constant([1i32, 2, 3, 4]));
        let w: Xmm = invoke(square, v);
        movups([p], w);
    });
    let mut values = [10; 4];
    call!(c.finish()?.load()?.get(entry)?, &mut values);
    assert_eq!(values, [121, 144, 169, 196]);
    Ok(())
}

#[test]
fn a_global_is_shared_by_jit_functions() -> Outcome {
    struct Vm {
        steps: u32,
    }
    let mut c = Compiler::new(Target::host());
    let vm = c.global::<*mut Vm>(0);
    let step = jit_fn!(c, extern "jit" fn() {
        let fuel = global::<u32>(1);
        inc([vm->steps]);
        dec(fuel);
    });
    let fuel = c.global::<u32>(1);
    let run = jit_fn!(c, fn(p: *mut Vm, n: u32) {
        mov(vm, p);
        mov(fuel, n);
        jit while fuel > 0 { invoke(step); }
        let copy: *mut Vm = vm;
        add([copy->steps], 100);
    });
    let mut state = Vm { steps: 0 };
    call!(c.finish()?.load()?.get(run)?, &mut state, 7);
    assert_eq!(state.steps, 107);
    Ok(())
}
