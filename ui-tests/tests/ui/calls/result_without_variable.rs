use asmjit::jit_fn;

extern "C" fn scale(x: f64, times: i32) -> f64 {
    x * f64::from(times)
}

fn main() {
    let scale = scale as extern "C" fn(f64, i32) -> f64;
    let _ = jit_fn!(fn(x: f64) {
        addsd(x, invoke(scale, x, 3));
    });
}
