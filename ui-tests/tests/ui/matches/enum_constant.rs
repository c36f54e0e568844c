use asmjit::jit_fn;

enum Op {
    Add,
}

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        jit match x {
            Op::Add => inc(x),
            _ => {}
        }
    });
}
