//! Structs by value, and callees as Rust has them.

use std::ptr::NonNull;

use asmjit::x86::{Compiler, Target};
use asmjit::{CStruct, jit_fn};

use crate::{Outcome, compiled, count};

#[derive(Clone, Copy, CStruct, Debug, PartialEq)]
#[repr(C)]
struct Point {
    x: i32,
    y: f32,
}

#[derive(Clone, Copy, CStruct, Debug, PartialEq)]
#[repr(C)]
struct Path {
    length: u8,
    points: [Point; 3],
}

const ORIGIN: Point = Point { x: 0, y: 0.0 };

extern "C" fn mirror(p: Point) -> Point {
    Point { x: -p.x, y: -p.y }
}

#[test]
fn a_struct_is_a_parameter_a_local_and_a_result() -> Outcome {
    let push = jit_fn!(fn(path: Path, p: Point) -> Path {
        let i: usize;
        movzx(i, [path->length]);
        let x: i32 = [p->x];
        let y: f32 = [p->y];
        mov([path->points[i].x], x);
        movss([path->points[i].y], y);
        inc([path->length]);
        return path;
    })?;
    let (p, before) = (
        Point { x: 3, y: 1.5 },
        Path {
            length: 1,
            points: [ORIGIN; 3],
        },
    );
    assert_eq!(
        call!(push, before, p),
        Path {
            length: 2,
            points: [ORIGIN, p, ORIGIN]
        }
    );

    let make = jit_fn!(fn(x: i32, y: f32) -> Point <
        let s = local::<Point>();
        mov([s->x], x);
        movss([s->y], y);
        return s;
    >)?;
    assert_eq!(call!(make, 3, 1.5), p);
    Ok(())
}

#[test]
fn invoke_copies_a_struct_both_ways() -> Outcome {
    let callee = mirror as extern "C" fn(Point) -> Point;
    let f = jit_fn!(fn(p: Point) -> Point {
        let s = invoke(callee, p);
        add([s->x], 100);
        let t: Point = invoke(callee, s);
        let x: i32 = [p->x];
        jit if [t->x] < x { add([t->x], x); }
        return invoke(callee, t);
    })?;
    let p = Point { x: 3, y: 1.5 };
    assert_eq!(call!(f, p), Point { x: 94, y: -1.5 });
    Ok(())
}

#[test]
fn a_struct_is_one_of_several_results() -> Outcome {
    let mut c = Compiler::new(Target::host());
    let split = jit_fn!(c, extern "jit" fn(p: Point) -> (i32, Point) { return ([p->x], p); });
    let f = jit_fn!(c, fn(p: Point) -> Point {
        let (x, q): (i32, Point) = invoke(split, p);
        add([q->x], x);
        return q;
    });
    let f = c.finish()?.load()?.get(f)?;
    assert_eq!(call!(f, Point { x: 3, y: 1.5 }), Point { x: 6, y: 1.5 });
    Ok(())
}

#[test]
fn references_take_pointer_variables() -> Outcome {
    extern "C" fn shift(to: &mut Point, by: &i32) {
        to.x += by;
    }
    extern "C" fn sum(a: i32, b: &i32, c: NonNull<i32>, d: &i32, e: &i32, out: &mut Point) {
        // SAFETY: the test passes a valid pointer.
        out.x += a + b + unsafe { c.read() } + d + e;
    }
    let f = jit_fn!(fn(p: *mut Point, n: *mut i32) {
        invoke(shift as extern "C" fn(&mut Point, &i32), p, n);
        invoke(sum as extern "C" fn(i32, &i32, NonNull<i32>, &i32, &i32, &mut Point), 100, n, n, n, n, p);
    })?;
    let mut p = ORIGIN;
    call!(f, &mut p, &mut 2);
    assert_eq!(p.x, 110);
    Ok(())
}

#[test]
fn a_call_that_never_returns_ends_its_block() -> Outcome {
    extern "C-unwind" fn trap(code: i32) -> ! {
        std::panic::resume_unwind(Box::new(code))
    }
    let trap = trap as extern "C-unwind" fn(i32) -> !;
    let positive = jit_fn!(fn(x: i32) -> i32 {
        jit match x { 1.. => return x, _ => invoke(trap, x) }
    })?;
    assert_eq!(call!(positive, 4), 4);
    // 32-bit Windows has no tables to unwind by.
    if cfg!(not(all(windows, target_arch = "x86"))) {
        let call = std::panic::AssertUnwindSafe(|| call!(positive, -4));
        let payload = std::panic::catch_unwind(call).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&-4));
    }
    let code = compiled(Target::host(), |c| {
        let fail = jit_fn!(c, fn() -> ! { invoke(trap, 1) });
        jit_fn!(c, fn() -> i32 { invoke(fail); })
    });
    assert_eq!(
        (count(&code, "call"), count(&code, "ret")),
        (2, 0),
        "{code:?}"
    );
    Ok(())
}
