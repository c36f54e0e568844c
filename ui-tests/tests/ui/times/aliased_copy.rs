use asmjit::jit_fn;

type Word = u32;

fn main() {
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: Word = x;
        add(t, [p]);
        inc(t);
    });
}
