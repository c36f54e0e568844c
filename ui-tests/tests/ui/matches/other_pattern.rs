use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        jit match x {
            Some(1) => inc(x),
            _ => {}
        }
    });
}
