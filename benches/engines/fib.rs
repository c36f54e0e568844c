//! Recursive `fib` in `extern "jit"`, against the same recursion from rustc.

use std::hint::black_box;

use asmjit::abi::Jit;
use asmjit::x86::{Compiler, Target};
use asmjit::{Func, jit_fn};

use crate::common::timing::{best_of_turns, format_ns};

const N: u64 = 27;

#[inline(never)]
fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let sum = fib(n - 1) + fib(n - 2);
    // Without this, LLVM turns the second call into a loop. It emits no instruction.
    // SAFETY: it is empty.
    unsafe { std::arch::asm!("", options(nostack, preserves_flags)) };
    sum
}

pub fn report() {
    let mut c = Compiler::new(Target::host());
    let itself: Func<fn(u64) -> u64, Jit> = c.declare_named("fib");
    let body = jit_fn!(c, extern "jit" fn(n: u64) -> u64 {
        jit if n < 2 { return n; }
        let m: u64;
        lea(m, [n - 1]);
        let a: u64 = invoke(itself, m);
        sub(n, 2);
        let b: u64 = invoke(itself, n);
        add(b, a);
        return b;
    });
    c.define(itself, body);
    let entry = jit_fn!(c, fn(n: u64) -> u64 { return invoke(body, n); });
    let entry = c.finish().unwrap().load().unwrap().get(entry).unwrap();
    // SAFETY: it only computes.
    let ours = || unsafe { entry.call(black_box(N)) };
    assert_eq!(ours(), fib(N));
    let [ours, rustc] = best_of_turns(
        1,
        [&mut || _ = black_box(ours()), &mut || {
            _ = black_box(fib(black_box(N)))
        }],
    );
    println!(
        "fib({N}): {}, rustc {}, ratio {:.2}",
        format_ns(ours),
        format_ns(rustc),
        ours / rustc
    );
}
