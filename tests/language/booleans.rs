//! `bool` as a variable, a parameter and a result, and as Rust's in a body.

use asmjit::x86::{Compiler, Cond, Var};
use asmjit::{jit, jit_fn};

use crate::Outcome;

const PAIRS: [(bool, bool); 4] = [(false, false), (false, true), (true, false), (true, true)];

#[test]
fn a_bool_is_a_parameter_a_condition_and_a_result() -> Outcome {
    let implies = jit_fn!(fn(a: bool, b: bool) -> bool {
        jit if !a || b { return true; }
        return false;
    })?;
    let differ = jit_fn!(fn(a: bool, b: bool) -> bool <
        let result: bool = false;
        jit if a != b && (a == true || b) { mov(result, true); }
        return result;
    >)?;
    for (a, b) in PAIRS {
        assert_eq!(
            (call!(implies, a, b), call!(differ, a, b)),
            (!a || b, a != b)
        );
    }
    Ok(())
}

#[test]
fn a_bool_comes_from_flags_memory_and_calls() -> Outcome {
    struct State {
        done: bool,
    }
    extern "C" fn nand(a: bool, b: bool) -> bool {
        !(a && b)
    }
    fn is_zero(c: &mut Compiler, n: Var<u8>) -> Var<bool> {
        jit!(c, {
            let zero: bool;
            test(n, n);
            setcc(Cond::E, zero);
            zero
        })
    }
    let f = jit_fn!(fn(n: u8, p: *const bool, state: *mut State) -> u8 {
        let zero: bool = with(|c| is_zero(c, n));
        let loaded: bool = [p];
        let either: bool = invoke(nand as extern "C" fn(bool, bool) -> bool, zero, loaded);
        let bits: u8 = 0;
        jit if either { or(bits, 1); }
        jit if [p] { or(bits, 2); }
        jit while ![state->done] { or(bits, 4); mov([state->done], true); }
        return bits;
    })?;
    for (zero, loaded) in PAIRS {
        let mut state = State { done: zero };
        let expected = u8::from(nand(zero, loaded)) | u8::from(loaded) << 1 | u8::from(!zero) << 2;
        assert_eq!(call!(f, u8::from(!zero), &loaded, &mut state), expected);
        assert!(state.done);
    }
    Ok(())
}

#[test]
fn a_bool_that_is_no_operand_stays_rusts() -> Outcome {
    fn add_if(c: &mut Compiler, x: Var<i32>, wanted: bool) {
        jit!(c, {
            if wanted {
                add(x, 100);
            }
        })
    }
    fn test(option: bool) -> bool {
        option
    }
    for size in [1, 8] {
        let f = jit_fn!(fn(x: i32) -> i32 {
            let is_large: bool = size > 4;
            let mut first: bool = true;
            #[allow(clippy::needless_late_init)]
            let late: bool;
            if size == 1 { late = true } else { late = false }
            let mut seen = Vec::new();
            for _ in 0..2 {
                if test(first) && test(is_large) { add(x, 1); }
                seen.push(first);
                first = false;
            }
            add(x, [0, 10][usize::from(late)]);
            jit if x > i32::from(is_large) { add(x, 1000); }
            with(|c| add_if(c, x, is_large));
            return x;
        })?;
        assert_eq!(call!(f, 0), if size > 4 { 101 } else { 1010 });
    }
    Ok(())
}
