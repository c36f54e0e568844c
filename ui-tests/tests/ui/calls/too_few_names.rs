use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(extern "jit" fn pair(a: u32, b: f64) -> (u32, f64) {
        let (q,): (u32, f64) = invoke(pair, a, b);
        return (q, b);
    });
}
