//! Code that is inserted at an earlier position, and parameters that are taken late.

use asmjit::x86::{Compiler, Emitter, FrameStyle, Target, Var};
use asmjit::{ErrorKind, jit, jit_fn};

use crate::harness::{build, check};

/// Appends a decimal digit to the number at `p`.
fn digit(c: &mut Compiler, p: Var<usize>, digit: u32) {
    jit!(c, {
        let n: u32;
        imul(n, dword[p], 10);
        add(n, digit);
        mov(dword[p], n);
    });
}

#[test]
fn insertions_run_in_the_order_of_their_positions() {
    check(&[0], &[123_456_789], |c, p| {
        let first = c.position();
        digit(c, p, 6);
        let second = c.position();
        digit(c, p, 9);
        c.at(second, |c| {
            digit(c, p, 7);
            let inner = c.at(first, |c| {
                digit(c, p, 1);
                let inner = c.position();
                digit(c, p, 3);
                c.at(first, |c| digit(c, p, 4));
                inner
            });
            c.at(inner, |c| digit(c, p, 2));
            digit(c, p, 8);
        });
        c.at(first, |c| digit(c, p, 5));
    });
}

#[test]
fn a_hoisted_invariant_gives_the_bytes_of_one_written_in_place() {
    let invariant = |c: &mut Compiler, p: Var<usize>| {
        jit!(c, {
            let step: u32 = dword[p + 4];
            jit if step > 9 { mov(step, 9); }
            step
        })
    };
    let body = |is_late: bool| {
        move |c: &mut Compiler, p: Var<usize>| {
            let (sum, top) = (
                jit!(c, {
                    let sum: u32 = 0;
                    sum
                }),
                c.label(),
            );
            let early = (!is_late).then(|| invariant(c, p));
            let before = c.position();
            c.bind(top);
            let step = early.unwrap_or_else(|| c.at(before, |c| invariant(c, p)));
            jit!(c, {
                add(sum, step);
                dec(dword[p]);
                jnz(top);
                mov(dword[p], sum);
            });
        }
    };
    check(&[5, 30], &[45, 30], body(true));
    let [early, late] = [false, true].map(|is_late| build(Target::X64, body(is_late)));
    assert_eq!(early.bytes(), late.bytes());
}

#[test]
fn an_insertion_may_bind_a_label_where_nothing_led() {
    check(&[0], &[12], |c, p| {
        let [first, second, end] = [(); 3].map(|()| c.label());
        c.jmp(first);
        let unreachable = c.position();
        c.jmp(second);
        c.bind(end);
        jit!(c, {
            return;
        });
        c.bind(second);
        digit(c, p, 2);
        c.jmp(end);
        c.at(unreachable, |c| {
            c.bind(first);
            digit(c, p, 1);
        });
    });
}

#[test]
fn parameters_can_be_taken_at_any_time() {
    type Wide = fn(u32, f64, u32, u32, u32, u32, u32, u32, u32) -> u32;
    extern "C" fn disturb(_: u32, _: u32, _: u32, _: u32, _: f64) {}
    let disturb = disturb as extern "C" fn(u32, u32, u32, u32, f64);

    let mut c = Compiler::new(Target::host());
    let f = c.declare::<Wide>();
    c.begin(f, FrameStyle::Naked);
    let sum = c.param::<u32>(0);
    for k in (2..9).rev() {
        jit!(c, {
            invoke(disturb, 0, 0, 0, 0, 0.0);
            imul(sum, sum, 10);
        });
        let late = c.param::<u32>(k);
        c.add(sum, late);
    }
    let float = c.param::<f64>(1);
    jit!(c, {
        let last: u32;
        cvttsd2si(last, float);
        imul(sum, sum, 10);
        add(sum, last);
        return sum;
    });
    c.end();
    let f = c.finish().unwrap().load().unwrap().get(f).unwrap();
    // SAFETY: it only computes.
    assert_eq!(unsafe { f.call(1, 9.0, 8, 7, 6, 5, 4, 3, 2) }, 123_456_789);
}

#[test]
fn a_position_belongs_to_its_function() {
    let mut c = Compiler::new(Target::X64);
    let mut position = None;
    jit_fn!(c, fn() { with(|c| position = Some(c.position())); });
    jit_fn!(c, fn() { with(|c| c.at(position.unwrap(), |_| ())); });
    assert_eq!(c.finish().unwrap_err().kind(), ErrorKind::ForeignHandle);

    let f = c.declare::<fn()>();
    c.begin(f, FrameStyle::Naked);
    let position = c.position();
    c.at(position, Compiler::end);
    let error = c.finish().unwrap_err().to_string();
    assert!(error.contains("cannot end inside `at`"), "{error}");
    jit_fn!(c, fn() {});
    c.finish().unwrap();
}

#[test]
fn an_insertion_can_open_a_path_to_the_end() {
    let mut c = Compiler::new(Target::X64);
    let end = c.label();
    jit_fn!(c, fn(x: u32) -> u32 {
        let start = with(|c| c.position());
        return x;
        bind(end);
        with(|c| c.at(start, |c| c.jc(end)));
    });
    let error = c.finish().unwrap_err().to_string();
    assert!(error.contains("without `return`"), "{error}");
}
