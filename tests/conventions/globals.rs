//! Globals: `extern "jit"` functions share them, and others set and restore them.

use asmjit::abi::{Convention, Jit};
use asmjit::x86::{Compiler, Target, reg::*};
use asmjit::{ErrorKind, JitFn, jit_fn};

use crate::spy::Spy;

const COUNT: usize = if usize::BITS == 64 { 4 } else { 2 };

#[test]
fn a_function_that_never_mentions_them_passes_them_on() {
    let mut c = Compiler::new(Target::host());
    c.set_listing(true);
    let globals: Vec<_> = (0..COUNT).map(|k| c.global::<u32>(k)).collect();
    let double = jit_fn!(c, extern "jit" fn() {
        for global in &globals {
            add(global, global);
        }
    });
    let crowded = jit_fn!(c, extern "jit" fn(x: u32) -> u32 {
        let values: [u32; 20];
        for (k, value) in values.iter().enumerate() {
            imul(value, x, k);
        }
        invoke(double);
        for value in values {
            add(x, value);
        }
        return x;
    });
    let entry = jit_fn!(c, fn(out: *mut u32) {
        for (k, global) in globals.iter().enumerate() {
            mov(global, k + 1);
        }
        let sum: u32 = invoke(crowded, globals[1]);
        mov([out], sum);
        for (k, global) in globals.iter().enumerate() {
            mov([out + 4 + 4 * k], global);
        }
    });
    let module = c.finish().unwrap().load().unwrap();
    let host = if cfg!(windows) {
        Convention::Win64
    } else {
        crate::CONVENTIONS[0]
    };
    let spy = Spy::new(module.address_of(entry).unwrap().expose_provenance(), host);
    let mut out = [0; 1 + COUNT];
    // SAFETY: the spy passes the argument on, and `out` has room.
    unsafe { std::mem::transmute::<usize, extern "C" fn(*mut u32)>(spy.address)(out.as_mut_ptr()) };
    assert_eq!(spy.assert_preserved(module.listing().unwrap()), 0);
    assert_eq!(out, [382, 2, 4, 6, 8][..=COUNT]);
}

#[test]
fn a_global_goes_wherever_a_variable_does() {
    extern "C" fn triple(x: u32) -> u32 {
        3 * x
    }
    let mut c = Compiler::new(Target::host());
    let (g, p) = (c.global::<u32>(0), c.global::<*mut u32>(1));
    let entry = jit_fn!(c, fn(out: *mut u32, x: u32) -> u32 {
        mov(p, out);
        mov(g, 3);
        shl(x, g.r8());
        mov([p], x);
        let rest: u32 = 0;
        div(rest, x, g);
        mov([p + 4], x);
        mov(g, 100);
        xor(rest, rest);
        div(rest, g, x);
        mov([p + 8], g);
        with(|c| c.invoke_into(g, triple as extern "C" fn(u32) -> u32, (g,)));
        mov(byte[p + 12], g.r8());
        cmp(g, g);
        sete(g.r8());
        return g;
    });
    let entry = c.finish().unwrap().load().unwrap().get(entry).unwrap();
    let mut out = [0; 4];
    // SAFETY: `out` has room.
    assert_eq!(unsafe { entry.call(out.as_mut_ptr(), 5) }, 1);
    assert_eq!(out, [40, 13, 7, 21]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_global_survives_a_callee_that_destroys_its_register() {
    let mut c = Compiler::new(Target::WIN64);
    let g = c.global_in::<u64>(RSI);
    extern "sysv64" fn destroy() {
        // SAFETY: it declares what it changes.
        unsafe { std::arch::asm!("xor esi, esi", out("rsi") _) };
    }
    let entry = jit_fn!(c, extern "win64" fn(x: u64) -> u64 {
        mov(g, x);
        invoke(destroy as extern "sysv64" fn());
        return g;
    });
    let entry = c.finish().unwrap().load().unwrap().get(entry).unwrap();
    // SAFETY: it only computes.
    assert_eq!(unsafe { entry.call(u64::MAX - 1) }, u64::MAX - 1);
}

fn increment(index: usize) -> JitFn<fn(), Jit> {
    let mut c = Compiler::new(Target::host());
    let g = c.global::<u32>(index);
    let f = jit_fn!(c, extern "jit" fn() { inc(g); });
    c.finish().unwrap().load().unwrap().get(f).unwrap()
}

#[test]
fn code_must_agree_with_its_callees() {
    let call = |callee: &JitFn<fn(), Jit>| {
        jit_fn!(fn(x: u32) -> u32 {
            // It may be declared inside the first function.
            let g = with(|c| c.global::<u32>(0));
            mov(g, x);
            invoke(callee);
            return g;
        })
    };
    // SAFETY: it only computes.
    assert_eq!(unsafe { call(&increment(0)).unwrap().call(6) }, 7);
    let other = increment(1);
    for error in [
        call(&other).unwrap_err(),
        jit_fn!(fn() { invoke(&other); }).unwrap_err(),
    ] {
        assert!(
            error.to_string().contains("declare the same globals"),
            "{error}"
        );
    }
}

#[test]
fn mistakes_are_errors() {
    type Mistake = fn(&mut Compiler);
    let cases: [(Mistake, ErrorKind, &str); 9] = [
        (|c| _ = c.global::<u32>(5), ErrorKind::Limit, "no global 5"),
        (
            |c| _ = c.global_in::<u32>(EAX),
            ErrorKind::Operand,
            "cannot stay in `eax`",
        ),
        (
            |c| _ = (c.global::<u32>(0), c.global_in::<u32>(R15)),
            ErrorKind::Function,
            "global 0 stays in `r15`",
        ),
        (
            |c| _ = (c.global_in::<u32>(R14), c.global::<u32>(1)),
            ErrorKind::Function,
            "global 1 stays in `r14`",
        ),
        (
            |c| _ = (c.global::<u32>(0), c.global::<u64>(0)),
            ErrorKind::Function,
            "another width",
        ),
        (
            |c| _ = (jit_fn!(c, fn() {}), c.global::<u32>(0)),
            ErrorKind::Function,
            "declare all globals first",
        ),
        (
            |c| {
                let g = c.global::<u32>(0);
                jit_fn!(c, fn() { inc(g); });
            },
            ErrorKind::Uninitialized,
            "before this function has set it",
        ),
        (
            |c| {
                c.global_in::<u64>(RBX);
                jit_fn!(c, fn(a: u32, b: u32, x: u32, d: u32) { cpuid(a, b, x, d); });
            },
            ErrorKind::Allocation,
            "needs `rbx`",
        ),
        (
            |c| {
                c.global::<u32>(0);
                let callee = jit_fn!(c, extern "jit" fn() {});
                jit_fn!(c, fn() { become invoke(callee); });
            },
            ErrorKind::Function,
            "cannot be a tail call",
        ),
    ];
    for (mistake, kind, text) in cases {
        let mut c = Compiler::new(Target::X64);
        mistake(&mut c);
        let error = c.finish().unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(text),
            "{error}"
        );
    }
}

#[test]
fn a_copy_that_is_only_read_costs_no_move_and_keeps_its_value() {
    let mut c = Compiler::new(Target::host());
    c.set_listing(true);
    let g = c.global::<usize>(0);
    let bump = jit_fn!(c, extern "jit" fn() { inc(g); });
    let f = jit_fn!(c, fn(x: usize) -> usize {
        mov(g, 10);
        let forwarded: usize = g;
        let forwarded_too: usize = forwarded;
        add(x, forwarded);
        add(x, forwarded_too);
        let before_write: usize = g;
        add(g, 90);
        add(x, before_write);
        let before_call: usize = g;
        invoke(bump);
        add(x, before_call);
        let written: usize = g;
        add(written, 1000);
        add(x, written);
        add(x, g);
        return x;
    });
    let code = c.finish().unwrap();
    let listing = code.listing().unwrap();
    assert!(!listing.contains("forwarded"), "{listing}");
    assert!(listing.contains("before_write"), "{listing}");
    let f = code.load().unwrap().get(f).unwrap();
    // SAFETY: the code touches no memory.
    assert_eq!(unsafe { f.call(0) }, 10 + 10 + 10 + 100 + 1101 + 101);
}
