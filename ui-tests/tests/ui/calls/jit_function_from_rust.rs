use asmjit::jit_fn;

fn main() {
    let f = jit_fn!(extern "jit" fn(x: i32) -> i32 { return x; }).unwrap();
    unsafe { f.call(1) };
}
