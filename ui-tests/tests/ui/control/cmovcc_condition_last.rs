use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(a: u32, b: u32) {
        cmovcc(a, b, Cond::E);
    });
}
