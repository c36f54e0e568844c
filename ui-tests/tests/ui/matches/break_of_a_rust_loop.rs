use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        for _ in 0..4 {
            jit match x {
                0 => break,
                _ => dec(x),
            }
        }
    });
}
