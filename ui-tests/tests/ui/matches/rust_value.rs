use asmjit::jit_fn;

const LIMIT: u8 = 3;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        jit match LIMIT {
            0 => inc(x),
            _ => {}
        }
    });
}
