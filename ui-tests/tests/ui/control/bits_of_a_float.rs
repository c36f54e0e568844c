use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: f32) {
        jit if x & 1 == 0 {}
    });
}
