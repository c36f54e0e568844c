use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: f32) {
        jit match x {
            0 => addss(x, x),
            _ => {}
        }
    });
}
