use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn again(x: u8, y: u32) -> u8 {
        become invoke(again, x, x);
    });
}
