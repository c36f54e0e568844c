use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u32) {
        setcc(Cond::E, x);
    });
}
