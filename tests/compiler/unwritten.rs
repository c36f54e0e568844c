//! A read that must run before any write is an error, and no other is.

use asmjit::x86::{Compiler, Emitter, Mem, Target, Var};
use asmjit::{ErrorKind, jit};

use crate::harness::{Body, check, try_build};

fn is_refused(body: impl Body) -> bool {
    let kind = try_build(Target::X64, body).err().map(|error| error.kind());
    assert!(matches!(kind, None | Some(ErrorKind::Uninitialized)));
    kind.is_some()
}

#[test]
fn a_forgotten_initialiser_in_a_loop() {
    assert!(is_refused(|c, p| jit!(c, {
        let acc: Ymm;
        'top:
        vpaddd(acc, acc, [p]);
        jnz('top);
    })));
    assert!(is_refused(|c, p| jit!(c, {
        let r: usize;
        'top:
        let t: usize = r;
        add(t, p);
        mov(r, t);
        jnz('top);
    })));
    // Neither read must run, but one of them must.
    assert!(is_refused(|c, p| jit!(c, {
        let r: usize;
        jit loop {
            let t: usize;
            jit if p == 0 {
                lea(t, [r + 1]);
            } else {
                lea(t, [r + 2]);
            }
            mov(r, t);
        }
    })));
}

#[test]
fn a_value_from_the_previous_iteration_is_legal() {
    check(&[1u32, 2, 3], &[1, 3, 5], |c, p| {
        jit!(c, {
            let previous: u32;
            let i: usize = 0;
            jit while i < 3 {
                let current: u32 = [p + i * 4];
                jit if i != 0 {
                    add([p + i * 4], previous);
                }
                mov(previous, current);
                inc(i);
            }
        });
    });
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Nothing,
    Hint,
    Read,
    Write,
}

/// What each block does with the variable, and the two blocks that it may go to.
type Graph = [(Event, [usize; 2])];

/// Follows every path that has read no unwritten value, by the manual's rule.
fn model(graph: &Graph) -> bool {
    let mut reached = vec![[false; 2]; graph.len()];
    let mut paths = vec![(0, false)];
    while let Some((block, written)) = paths.pop() {
        if !std::mem::replace(&mut reached[block][usize::from(written)], true) {
            match graph[block] {
                (Event::Read, _) if !written => {}
                (Event::Write, next) => paths.extend(next.map(|next| (next, true))),
                (_, next) => paths.extend(next.map(|next| (next, written))),
            }
        }
    }
    let mut blocks = graph.iter().zip(reached);
    blocks.any(|(block, reached)| matches!((block.0, reached), (Event::Read, [true, false])))
}

fn emit(c: &mut Compiler, p: Var<usize>, graph: &Graph) {
    let (x, labels) = (c.var::<u32>(), c.labels(graph.len()));
    for (label, (event, next)) in labels.iter().zip(graph) {
        c.bind(label);
        match event {
            Event::Nothing => {}
            Event::Hint => c.alloc(x),
            Event::Read => c.mov(Mem::at(p), x),
            Event::Write => c.mov(x, Mem::at(p)),
        }
        c.jz(labels[next[0]]);
        c.jmp(labels[next[1]]);
    }
}

#[test]
fn random_flow_graphs_agree_with_a_model() {
    use Event::{Hint, Nothing, Read, Write};
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..3000 {
        let (size, reach) = (rng.usize(2..24), rng.usize(1..8));
        let events = [Read, Write, Hint, Nothing, Nothing, Nothing, Nothing];
        let block = |at: usize| {
            let back = if rng.u8(..4) == 0 { reach } else { 0 };
            let near = at.saturating_sub(back)..size.min(at + reach + 1);
            (
                rng.choice(events).unwrap(),
                [rng.usize(near), (size - 1).min(at + rng.usize(1..3))],
            )
        };
        let graph: Vec<_> = (0..size).map(block).collect();
        let expected = model(&graph);
        assert_eq!(is_refused(|c, p| emit(c, p, &graph)), expected, "{graph:?}");
        refused += usize::from(expected);
    }
    assert!((500..2500).contains(&refused), "{refused}");
}

#[test]
fn mistakes_are_found_among_thousands_of_partly_written_variables() {
    type Mistake = fn(&mut Compiler, Var<usize>, Var<u32>);
    let mistakes: [Mistake; 3] = [
        |_, _, _| {},
        |c, p, x| jit!(c, { jit if p == 0 { mov(x, 1); } else { mov([p], x); } }),
        |c, p, x| jit!(c, { 'top: imul(x, x, 3); mov([p], x); jnz('top); }),
    ];
    for (k, mistake) in mistakes.into_iter().enumerate() {
        let refused = is_refused(|c, p| {
            jit!(c, {
                let values: [u32; 3000];
                for v in &values {
                    jit if p != 0 {
                        mov(v, [p]);
                    }
                }
                let x: u32;
                with(|c| mistake(c, p, x));
                for v in &values {
                    jit if p != 0 {
                        mov([p], v);
                    }
                }
            })
        });
        assert_eq!(refused, k > 0, "{k}");
    }
}
