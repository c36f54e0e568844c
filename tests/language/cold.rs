//! `#[cold]`, and the other statements that shape a function without being instructions.

use asmjit::x86::{Compiler, Target};
use asmjit::{Func, jit_fn};

use crate::{Outcome, compiled, count};

/// The numbers that `mov`s store, in the order of the code, with a 0 for the epilog.
fn layout(code: &[String]) -> Vec<u32> {
    let number = |text: &String| match text.split_once("],") {
        Some((_, number)) if text.starts_with("mov dword") => number.parse().ok(),
        _ => text.starts_with("ret").then_some(0),
    };
    code.iter().filter_map(number).collect()
}

/// Checks which number the function stores last for 0, 1, 2.., and which lie after the epilog.
#[track_caller]
fn check(
    build: fn(&mut Compiler) -> Func<fn(u32, *mut u32)>,
    stored: &[u32],
    cold: &[u32],
) -> Outcome {
    let layout = layout(&compiled(Target::X64, build));
    let mut late: Vec<_> = layout.iter().copied().skip_while(|&n| n != 0).collect();
    late.retain(|&n| n != 0);
    late.sort_unstable();
    assert_eq!(late, cold, "{layout:?}");

    let mut c = Compiler::new(Target::host());
    let f = build(&mut c);
    let f = c.finish()?.load()?.get(f)?;
    for (x, &expected) in (0..).zip(stored) {
        let mut out = 0;
        call!(f, x, &mut out);
        assert_eq!(out, expected, "for {x}");
    }
    Ok(())
}

#[test]
fn only_the_marked_arms_of_a_chain_are_cold() -> Outcome {
    check(
        |c| {
            jit_fn!(c, fn(x: u32, out: *mut u32) {
                #[cold] jit if x == 0 || x == 3 { mov([out], 1); }
                else jit if x == 1 { mov([out], 2); }
                else { mov([out], 3); }
            })
        },
        &[1, 2, 3, 1],
        &[1],
    )?;
    check(
        |c| {
            jit_fn!(c, fn(x: u32, out: *mut u32) <
            jit if x == 0 { mov([out], 1); }
            else #[cold] jit if x == 1 { mov([out], 2); }
            else jit if x == 2 { mov([out], 3); }
            else #[cold] { mov([out], 4); }
        >)
        },
        &[1, 2, 3, 4],
        &[2, 4],
    )?;
    check(
        |c| {
            jit_fn!(c, fn(x: u32, out: *mut u32) {
                jit if x == 0 { mov([out], 1); }
                #[cold] else { jit if x == 1 { mov([out], 2); } else { mov([out], 3); } }
            })
        },
        &[1, 2, 3],
        &[2, 3],
    )
}

#[test]
fn labels_and_arms_of_a_match_are_cold() -> Outcome {
    check(
        |c| {
            jit_fn!(c, fn(x: u32, out: *mut u32) {
                let (first, second) = (c.label(), c.label());
                set_cold(second);
                jit match x {
                    0 => jmp('slow),
                    1 => jmp(first),
                    2 => jmp(second),
                    #[cold] 3 => mov([out], 4),
                    _ => mov([out], 5),
                }
                jmp('done);
                #[cold] 'slow:
                mov([out], 1);
                jmp('done);
                #[cold] bind(first);
                mov([out], 2);
                jmp('done);
                bind(second);
                mov([out], 3);
                'done:
            })
        },
        &[1, 2, 3, 4, 5],
        &[1, 2, 3, 4],
    )
}

#[test]
fn a_cold_exit_leaves_the_code_after_its_loop_hot() -> Outcome {
    check(
        |c| {
            jit_fn!(c, fn(x: u32, out: *mut u32) {
                jit while x != 0 {
                    #[cold] jit if x == 2 { break; }
                    dec(x);
                }
                mov([out], 1);
                add([out], x);
            })
        },
        &[1, 1, 3, 3],
        &[],
    )
}

#[test]
fn a_cold_call_costs_the_hot_path_only_its_branch() {
    extern "C" fn note() {}
    let code = compiled(Target::X64, |c| {
        jit_fn!(c, #[naked] fn(a: i64, b: i64, d: i64) -> i64 {
            add(a, b);
            #[cold] jit if flags(Cond::O) { invoke(note as extern "C" fn()); }
            add(a, d);
            return a;
        })
    });
    let hot = code.iter().take_while(|text| *text != "ret");
    let costly =
        |text: &&String| text.starts_with("push") || text.starts_with("jmp") || text.contains('[');
    assert_eq!(hot.filter(costly).count(), 0, "{code:?}");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn an_operation_is_chosen_and_its_overflow_caught() -> Outcome {
    extern "C" fn overflowed() -> i64 {
        -77
    }
    let f = jit_fn!(fn(a: i64, b: i64, op: u8) -> i64 {
        jit match op {
            0 => { add(a, b); }
            1 | 2 => { sub(a, b); }
            _ => { return 0; }
        }
        #[cold] jit if flags(Cond::O) { return invoke(overflowed as extern "C" fn() -> i64); }
        return a;
    })?;
    for (a, b) in [(5, 3), (i64::MAX, 1), (i64::MIN, 1)] {
        let (sum, difference) = (a.checked_add(b), a.checked_sub(b));
        let expected = [sum, difference, difference, Some(0)].map(|n| n.unwrap_or(-77));
        assert_eq!([0, 1, 2, 3].map(|op| call!(f, a, b, op)), expected);
    }
    Ok(())
}

#[test]
fn a_landing_pad_is_kept_by_an_edge_without_an_instruction() {
    let code = compiled(Target::X64, |c| {
        jit_fn!(c, #[naked] fn(out: *mut u32) {
            may_jump_to('pad);
            mov([out], 1);
            return;
            #[cold] 'pad:
            mov([out], 2);
        })
    });
    assert_eq!(layout(&code)[..3], [1, 0, 2]);
    assert_eq!(count(&code, "j"), 0, "{code:?}");
}

#[test]
fn the_stack_pointer_falls_with_each_call() -> Outcome {
    let depth = jit_fn!(fn depth(limit: usize) -> usize {
        let sp: usize = stack_pointer();
        jit if limit == 0 { lea(limit, [sp - 4096]); }
        #[cold] jit if stack_pointer() < limit { return sp; }
        return invoke(depth, limit);
    })?;
    let here = 0u8;
    let used = (&raw const here).addr() - call!(depth, 0);
    assert!((4096..8192).contains(&used), "{used}");
    Ok(())
}
