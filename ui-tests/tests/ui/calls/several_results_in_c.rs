use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(a: u32) -> (u32, u32) {
        return (a, a);
    });
}
