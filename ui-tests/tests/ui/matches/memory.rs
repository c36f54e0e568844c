use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(p: *mut u8) {
        jit match [p] {
            0 => inc([p]),
            _ => {}
        }
    });
}
