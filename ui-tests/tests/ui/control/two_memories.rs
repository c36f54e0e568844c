use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(p: *const u8) {
        jit if [p] == [p + 1] {}
    });
}
