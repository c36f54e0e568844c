//! Functions of any size that each strain another part of a register allocator.

use asmjit::jit;
use asmjit::x86::{Compiler, Emitter, Mem, Var};

use crate::common::generate::{Pointer, mix, with_state};
use crate::common::workload::Random;

/// Emits the given number of instructions, to within a percent.
pub type Shape = fn(&mut Compiler, Pointer, Pointer, usize);

macro_rules! shapes {
    ($($name:ident)*) => { &[$((stringify!($name), $name)),*] };
}

pub const SHAPES: &[(&str, Shape)] = shapes! {
    straight live nested jumps nest loops late staggered pinned cases hub shuffled climbing
    previous widened parts areas cold sparse threaded tables inserted copies pads idle
};

/// One block, with two new short-lived variables in every five instructions.
fn straight(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let total: u32 = 0;
        for k in 0..size / 5 {
            let t: u32 = [x + 4 * (k % 64)];
            let u: u32 = t;
            rol(u, 5);
            xor(t, u);
            add(total, t);
        }
        mov([y], total);
    });
}

/// 2,000 variables, all live across two blocks for every six instructions.
fn live(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    const VARS: usize = 2000;
    let random = &mut Random(1);
    with_state(c, x, y, VARS, |c, v| {
        jit!(c, {
            for _ in 0..size.saturating_sub(2 * VARS) / 6 {
                with(|c| mix(c, v, random, 2));
                test(v[random.below(VARS)], 1);
                jz('skip);
                with(|c| mix(c, v, random, 2));
                'skip:
            }
        });
    });
}

/// One nest of 200 loops after another, each loop with its own counter, on 24 variables.
fn nested(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    const DEPTH: usize = 200;
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        jit!(c, {
            for _ in 0..size / (10 * DEPTH) {
                let counters: [u32; DEPTH];
                let tops = labels(DEPTH);
                for level in 0..DEPTH {
                    mov(counters[level], 2);
                    bind(tops[level]);
                    with(|c| mix(c, v, random, 4));
                }
                for level in (0..DEPTH).rev() {
                    with(|c| mix(c, v, random, 3));
                    dec(counters[level]);
                    jnz(tops[level]);
                }
            }
        });
    });
}

/// Blocks of eight instructions on 24 variables, each of which may jump to any other.
fn jumps(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        jit!(c, {
            let blocks = labels(size / 8);
            for &block in &blocks {
                bind(block);
                with(|c| mix(c, v, random, 6));
                test(v[random.below(v.len())], 1);
                jz(blocks[random.below(blocks.len())]);
            }
        });
    });
}

/// One nest of loops, each with its own counter.
fn nest(c: &mut Compiler, x: Pointer, _: Pointer, size: usize) {
    jit!(c, {
        let counters: [u32; size / 3];
        let tops = labels(size / 3);
        for (counter, top) in counters.iter().zip(&tops) {
            mov(counter, [x]);
            bind(top);
        }
        for (counter, top) in counters.iter().zip(&tops).rev() {
            dec(counter);
            jnz(top);
        }
    });
}

fn store_all(c: &mut Compiler, y: Pointer, v: &[Var<u32>]) {
    v.iter().for_each(|v| c.mov(Mem::at(y), v));
}

/// A branch around one instruction.
fn diamond(c: &mut Compiler, x: Pointer) {
    jit!(c, {
        jz('skip);
        inc([x]);
        'skip:
    });
}

/// Loops in a row, each of which may write a variable that is read at the end.
fn loops(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let v: [u32; size / 5];
        for v in &v {
            'top:
            dec([x]);
            jz('done);
            mov(v, [x]);
            jmp('top);
            'done:
        }
        with(|c| store_all(c, y, &v));
    });
}

/// Variables that are written after one branch, and live across as many more as there are of them.
fn late(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let v = c.vars::<u32>(size / 4);
    diamond(c, x);
    v.iter().for_each(|v| c.mov(v, Mem::at(x)));
    v.iter().for_each(|_| diamond(c, x));
    store_all(c, y, &v);
}

/// The same, with each variable written between two of the branches.
fn staggered(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let v = c.vars::<u32>(size / 4);
    for v in &v {
        c.mov(v, Mem::at(x));
        diamond(c, x);
    }
    store_all(c, y, &v);
}

/// The same, with a short-lived variable of priority 0 among every 60.
fn pinned(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let v = c.vars::<u32>(size / 4);
    for v in &v {
        c.mov(v, Mem::at(x));
        diamond(c, x);
    }
    for chunk in v.chunks(60) {
        jit!(c, {
            #[priority(0)]
            let t: u32 = [x];
            jz('next);
            'next:
            mov([y], t);
        });
        store_all(c, y, chunk);
    }
}

/// A jump table in a loop. Each case reads the variable of another, and writes its own.
fn cases(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let v: [u32; size / 4];
        let cases = labels(v.len());
        'top:
        let index: usize = native[x];
        jmp_table(index, &cases);
        for (k, case) in cases.iter().enumerate() {
            bind(case);
            mov(v[k], [x]);
            jz('top);
            mov([y], v[k / 2]);
            jmp('top);
        }
    });
}

/// A jump table whose variables are all written before it, and each read in one case.
fn hub(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let v: [u32; size / 3];
        for v in &v {
            mov(v, [x]);
        }
        let cases = labels(v.len());
        let index: usize = native[x];
        unchecked().jmp_table(index, &cases);
        for (v, case) in v.iter().zip(&cases) {
            bind(case);
            mov([y], v);
            return;
        }
    });
}

/// A chain of blocks on 24 variables, laid out in random order.
fn shuffled(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let random = &mut Random(1);
    let mut order: Vec<_> = (0..size / 3).collect();
    (1..order.len()).for_each(|k| order.swap(k, random.below(k + 1)));
    with_state(c, x, y, 24, |c, v| {
        let blocks = c.labels(order.len() + 1);
        c.jmp(blocks[0]);
        for k in order {
            c.bind(blocks[k]);
            mix(c, v, random, 2);
            c.jmp(blocks[k + 1]);
        }
        c.bind(blocks[blocks.len() - 1]);
    });
}

/// One nest of branches, each of which writes a variable that is read after all of them.
fn climbing(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let (v, ends) = (c.vars::<u32>(size / 4), c.labels(size / 4));
    for (v, end) in v.iter().zip(&ends) {
        c.jz(end);
        c.mov(v, Mem::at(x));
    }
    for end in ends.iter().rev() {
        c.bind(end);
        c.inc(Mem::at(x).dword());
    }
    store_all(c, y, &v);
}

/// One loop that reads each variable behind a branch, before it writes them for the next iteration.
fn previous(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let v: [u32; size / 3];
        'top: for v in &v {
            jz('skip);
            mov([y], v);
            'skip:
        }
        for v in &v {
            mov(v, [x]);
        }
        jnz('top);
    });
}

/// A chain of copies of a float, all of which grow because the last is read as a vector.
fn widened(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let v = c.vars::<f32>(size);
    c.movups(v[0], Mem::at(x));
    v.windows(2).for_each(|pair| c.movaps(pair[1], pair[0]));
    c.movups(Mem::at(y), v[size - 1]);
}

/// New variables that are filled in parts, on both sides of a branch.
fn parts(c: &mut Compiler, _: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        for _ in 0..size / 4 {
            let t: u32;
            sete(t.r8());
            jz('skip);
            sets(t.r8());
            'skip:
            mov(byte[y], t.r8());
        }
    });
}

/// A `stack` area, a constant and an alignment for every three instructions.
fn areas(c: &mut Compiler, _: Pointer, _: Pointer, size: usize) {
    jit!(c, {
        for k in 0..size as u32 / 3 {
            let t: u32 = constant(k);
            mov(stack(4, 4), t);
            jz('next);
            align(16);
            'next:
        }
    });
}

extern "C" fn slow_path() {}

/// A cold call for every five instructions, on 24 variables.
fn cold(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        jit!(c, {
            for _ in 0..size / 5 {
                with(|c| mix(c, v, random, 2));
                #[cold] jit if v[random.below(24)] == 1 { invoke(slow_path as extern "C" fn()); }
            }
        });
    });
}

/// One switch whose cases are too far apart for a table.
fn sparse(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let cases: Vec<_> = (0..size / 6).map(|k| (1000 * k, c.label())).collect();
    jit!(c, {
        let n: u32 = [x];
        switch(n, &cases, 'end);
        for &(value, label) in &cases {
            bind(label);
            mov([y], value);
            jmp('end);
        }
        'end:
    });
}

/// Handlers on 24 variables, each of which jumps through a table that `share` of them have.
fn handlers(c: &mut Compiler, x: Pointer, y: Pointer, count: usize, share: usize) {
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        jit!(c, {
            for _ in 0..count / share {
                let all = labels(share);
                let shared = table(&all);
                let next = label();
                for handler in all {
                    bind(handler);
                    with(|c| mix(c, v, random, 4));
                    let index: usize = native[x];
                    jmp_table(index, shared, next);
                }
                bind(next);
            }
        });
    });
}

/// One threaded interpreter.
fn threaded(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    handlers(c, x, y, size / 8, size / 8);
}

/// One threaded interpreter after another, of five handlers each.
fn tables(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    handlers(c, x, y, size / 8, 5);
}

/// Pairs of instructions, each inserted at a random earlier position.
fn inserted(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        let mut positions = vec![c.position()];
        for _ in 0..size / 2 {
            c.at(positions[random.below(positions.len())], |c| {
                mix(c, v, random, 2);
                positions.push(c.position());
            });
        }
    });
}

/// Runs of 100 copies of one variable, which are all read after the last.
fn copies(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    jit!(c, {
        let source: u32 = [x];
        for _ in 0..size / 200 {
            let all: [u32; 100];
            for copy in &all {
                mov(copy, source);
            }
            with(|c| store_all(c, y, &all));
        }
    });
}

/// A landing pad for every five instructions, which reads one of 24 variables.
fn pads(c: &mut Compiler, x: Pointer, y: Pointer, size: usize) {
    let random = &mut Random(1);
    with_state(c, x, y, 24, |c, v| {
        jit!(c, {
            for _ in 0..size / 5 {
                may_jump_to('pad);
                with(|c| mix(c, v, random, 2));
                jmp('next);
                'pad:
                mov([y], v[random.below(24)]);
                ud2();
                'next:
            }
        });
    });
}

/// Branches that all lead to the end, and so are all left out.
fn idle(c: &mut Compiler, _: Pointer, _: Pointer, size: usize) {
    jit!(c, {
        for _ in 0..size {
            jz('end);
        }
        'end:
    });
}
