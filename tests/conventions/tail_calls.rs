//! Tail calls: they use no stack, and get every argument to its place.

use asmjit::abi::{Convention, Jit, Prototype, Type};
use asmjit::x86::{Compiler, DynValue, Emitter, FrameStyle, Target, Var};
use asmjit::{ErrorKind, Func, Label, jit, jit_fn};

use crate::{CONVENTIONS, FRAMES};

#[test]
fn a_hundred_million_use_no_stack() {
    type Narrow = fn(u32) -> usize;
    type Wide = fn(u32, u32, u32, u32, u32, u32, u32, u32, u32, u32, u32, u32) -> usize;
    let mut c = Compiler::new(Target::host());
    let later: Func<Wide, Jit> = c.declare_named("wide");
    let narrow: Func<Narrow, Jit> = jit_fn!(c, extern "jit" fn(n: u32) -> usize {
        jit if n == 0 {
            let sp: usize = stack_pointer();
            return sp;
        }
        dec(n);
        become invoke(later, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, n);
    });
    c.begin(later, FrameStyle::Naked);
    let n = c.param::<u32>(11);
    jit!(c, {
        dec(n);
        become invoke(narrow, n);
    });
    c.end();
    let entry = jit_fn!(c, fn(n: u32) -> usize { return invoke(narrow, n); });
    let entry = c.finish().unwrap().load().unwrap().get(entry).unwrap();
    // SAFETY: it only counts.
    let depths = [0, 100_000_000].map(|n| unsafe { entry.call(n) });
    assert_eq!(depths[0], depths[1]);
}

fn prototype(count: usize, convention: Convention) -> Prototype {
    Prototype::new(vec![Type::U32; count], [Type::U32]).with_convention(convention)
}

fn params(c: &mut Compiler, count: usize) -> Vec<Var<u32>> {
    (0..count).map(|k| c.param(k)).collect()
}

fn hash(values: impl IntoIterator<Item = u32>) -> u32 {
    (values.into_iter()).fold(7, |hash, value| hash.wrapping_mul(31).wrapping_add(value))
}

/// Defines `hash` for `count` parameters.
fn define_hash(c: &mut Compiler, count: usize, convention: Convention) -> Label {
    let label = c.declare_dynamic("hash", &prototype(count, convention));
    c.begin(label, FrameStyle::Naked);
    let values = params(c, count);
    jit!(c, {
        let hash: u32 = 7;
        for value in values {
            imul(hash, hash, 31);
            add(hash, value);
        }
        return hash;
    });
    c.end();
    label
}

/// Calls a function of `own` parameters, which tail-calls `hash` with those that `picks` names.
fn relay(
    convention: Convention,
    frame: FrameStyle,
    own: usize,
    picks: &[usize],
    is_indirect: bool,
) {
    let mut c = Compiler::new(Target::host());
    c.set_listing(true);
    let (callee, signature) = (
        define_hash(&mut c, picks.len(), convention),
        prototype(picks.len(), convention),
    );
    let relay = c.declare_dynamic("relay", &prototype(own, convention));
    c.begin(relay, frame);
    let values = params(&mut c, own);
    // The target is in a register that the epilog restores, if there are enough variables.
    let target = jit!(c, {
        let target: usize;
        lea(target, [callee]);
        target
    });
    values.iter().for_each(|&value| c.inc(value));
    let arguments: Vec<DynValue> = picks.iter().map(|&k| values[k].into()).collect();
    match is_indirect {
        true => c.tail_invoke_dynamic(target, &signature, &arguments),
        false => c.tail_invoke_dynamic(callee, &signature, &arguments),
    }
    c.end();

    // These live across the call, in slots and in preserved registers.
    let entry = jit_fn!(c, #[naked] fn(seed: u32) -> u32 {
        let kept: [u32; 12];
        for (k, value) in kept.iter().enumerate() {
            imul(value, seed, k);
        }
        let result = with(|c| {
            let arguments: Vec<DynValue> = (0..own as u32).map(|k| (100 * k).into()).collect();
            c.invoke_dynamic(relay, &prototype(own, convention), &arguments)[0].var().unwrap()
        });
        for value in kept {
            add(result, value);
        }
        return result;
    });
    let module = c.finish().unwrap().load().unwrap();
    // SAFETY: it only computes.
    let found = unsafe { module.get(entry).unwrap().call(3) };
    let expected = hash(picks.iter().map(|&k| 100 * k as u32 + 1)).wrapping_add(3 * 66);
    assert_eq!(found, expected, "{}", module.listing().unwrap());
}

#[test]
fn more_fewer_and_permuted_stack_arguments_arrive() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..120 {
        let (own, count) = (random.usize(1..24), random.usize(0..24));
        let picks: Vec<_> = (0..count).map(|_| random.usize(..own)).collect();
        relay(
            Convention::Jit,
            FRAMES[round % 3],
            own,
            &picks,
            round % 2 == 0,
        );
    }
    let reversed: Vec<_> = (0..1000).rev().collect();
    relay(Convention::Jit, FrameStyle::Naked, 1000, &reversed, false);
    relay(Convention::Jit, FrameStyle::Naked, 1000, &[999], false);
    relay(Convention::Jit, FrameStyle::Naked, 1, &[0; 1000], false);
}

#[test]
fn c_conventions_reuse_their_stack_arguments() {
    let mut random = fastrand::Rng::with_seed(2);
    for &convention in CONVENTIONS {
        let pops = matches!(convention, Convention::Stdcall | Convention::Fastcall);
        for round in 0..30 {
            let own = random.usize(1..16);
            let count = if pops { own } else { random.usize(..=own) };
            let picks: Vec<_> = (0..count).map(|_| random.usize(..own)).collect();
            relay(convention, FRAMES[round % 3], own, &picks, round % 2 == 0);
        }
    }
}

#[test]
fn rust_functions_and_closures_can_be_tail_called() {
    extern "C" fn scale(x: f64, n: i32) -> f64 {
        x * f64::from(n)
    }
    let swapped = jit_fn!(fn(n: i32, x: f64) -> f64 {
        become invoke(scale as extern "C" fn(f64, i32) -> f64, x, n);
    });
    let offset = 5;
    let closed = jit_fn!(fn(n: i32, _spare: usize) -> i32 {
        become invoke(closure(move |n: i32| -> i32 { n + offset }), n);
    });
    // SAFETY: both only compute.
    unsafe {
        assert_eq!(swapped.unwrap().call(3, 1.5), 4.5);
        assert_eq!(closed.unwrap().call(3, 0), 8);
    }
}

#[test]
fn a_panic_unwinds_from_below_shifted_frames() {
    let mut c = Compiler::new(Target::host());
    let fail = c.closure(|n: u32| -> u32 { std::panic::resume_unwind(Box::new(n)) });
    let wide = jit_fn!(c, #[naked] extern "jit" fn(
        _a: u32, _b: u32, _c: u32, _d: u32, _e: u32, _f: u32, _g: u32, _h: u32, _i: u32, n: u32
    ) -> u32 {
        return invoke(fail, n);
    });
    let narrow = jit_fn!(c, #[naked] extern "jit" fn(n: u32) -> u32 {
        jit if n > 9 { return invoke(fail, n); }
        become invoke(wide, 0, 0, 0, 0, 0, 0, 0, 0, 0, n);
    });
    let entry = jit_fn!(c, #[naked] fn(n: u32) -> u32 { return invoke(narrow, n); });
    let entry = c.finish().unwrap().load().unwrap().get(entry).unwrap();
    for n in [3, 30] {
        // SAFETY: it only panics.
        let panic = std::panic::catch_unwind(|| unsafe { entry.call(n) }).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&n));
    }
}

#[test]
fn what_cannot_be_a_tail_call_is_an_error() {
    use Convention::{Jit, Sysv64, Win64};
    let wide = |convention| Prototype::new([Type::Xmm], [Type::U32]).with_convention(convention);
    let cases = [
        (
            prototype(2, Sysv64),
            prototype(7, Sysv64),
            "needs 8 bytes of stack",
        ),
        (
            prototype(2, Sysv64),
            prototype(9, Jit),
            "pops another amount",
        ),
        (
            prototype(9, Jit),
            prototype(7, Sysv64),
            "needs 8 bytes of stack",
        ),
        (
            prototype(1, Win64),
            prototype(1, Sysv64),
            "destroys registers",
        ),
        (
            prototype(1, Sysv64),
            prototype(1, Win64),
            "needs 32 bytes of stack",
        ),
        (
            wide(Win64),
            wide(Win64),
            "pointer into this function's frame",
        ),
        (
            prototype(0, Sysv64),
            Prototype::new([Type::U32; 0], [Type::F32]),
            "another type",
        ),
        (
            prototype(0, Sysv64),
            Prototype::new([Type::U32; 0], [Type::U8]),
            "another type",
        ),
    ];
    for (own, callee, reason) in cases {
        let mut c = Compiler::new(Target::X64);
        let label = c.declare_dynamic("own", &own);
        c.begin(label, FrameStyle::Framed);
        let arguments: Vec<DynValue> = match callee.params() == wide(Win64).params() {
            true => vec![c.param_value(0)],
            false => vec![1u32.into(); callee.params().len()],
        };
        c.tail_invoke_dynamic(0x1000, &callee, &arguments);
        c.end();
        let error = c.finish().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Function);
        let message = error.to_string();
        assert!(
            message.contains("cannot be a tail call") && message.contains(reason),
            "{message}"
        );
    }
}
