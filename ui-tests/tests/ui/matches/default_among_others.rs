use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        jit match x {
            0 | _ => inc(x),
        }
    });
}
