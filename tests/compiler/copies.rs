//! A copy that is only read costs no move, and one that is more keeps its value.

use asmjit::jit;
use asmjit::x86::{Target, Xmm};

use crate::decode::{count, instructions, is_move};
use crate::harness::{Body, build, check};

#[track_caller]
fn check_moves(memory: &[u32], expected: &[u32], moves: usize, body: impl Body) {
    check(memory, expected, &body);
    let code = build(Target::X64, &body);
    // One sets the frame pointer.
    let found = count(&instructions(&code, 64), is_move) - 1;
    assert_eq!(found, moves, "{}", code.listing().unwrap());
}

#[test]
fn a_copy_that_is_only_read_is_left_out() {
    check_moves(&[1, 10], &[41, 20], 0, |c, p| {
        jit!(c, {
            let a: u32 = dword[p];
            let b: u32 = dword[p + 4];
            let t: u32 = b;
            add(a, t);
            add(a, b);
            let u: u32 = t;
            add(a, u);
            mov(t, b);
            add(a, t);
            add(b, t);
            mov(dword[p], a);
            mov(dword[p + 4], b);
        });
    });
}

#[test]
fn branches_may_leave_between_a_copy_and_its_reads() {
    check_moves(&[2, 0, 7], &[2, 9, 7], 0, |c, p| {
        jit!(c, {
            let i: usize = 0;
            mov(i.r32(), dword[p]);
            let t: usize = i;
            jit if t > 2 { jmp('trap); }
            let x: u32 = dword[p + 4 * t];
            add(x, i.r32());
            mov(dword[p + 4], x);
            return;
            'trap:
            ud2();
        });
    });
}

#[test]
fn vectors_are_forwarded_too() {
    check_moves(&[1, 2, 3, 4], &[3, 6, 9, 12], 0, |c, p| {
        jit!(c, {
            let a: Xmm = xmmword[p];
            let b: Xmm = xmmword[p];
            let t: Xmm = b;
            paddd(a, t);
            paddd(a, b);
            movups([p], a);
        });
    });
}

#[test]
fn a_copy_outlives_a_change_of_its_source() {
    check_moves(&[5, 0], &[6, 5], 1, |c, p| {
        jit!(c, {
            let b: u32 = dword[p];
            let t: u32 = b;
            inc(b);
            mov(dword[p], b);
            mov(dword[p + 4], t);
        });
    });
    // Here the change comes after the read in the code, and before it in time.
    check_moves(&[3, 0], &[0, 9], 1, |c, p| {
        jit!(c, {
            let b: u32 = dword[p];
            let t: u32 = b;
            'top:
            add(dword[p + 4], t);
            dec(b);
            jnz('top);
            mov(dword[p], b);
        });
    });
}
