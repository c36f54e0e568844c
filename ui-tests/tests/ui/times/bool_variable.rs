use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let b: bool;
        sete(b);
        movzx(x, b);
    });
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let b: bool = false;
        sete(b);
        movzx(x, b);
    });
}
