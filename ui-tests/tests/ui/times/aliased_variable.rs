use asmjit::jit_fn;

type Word = u32;

fn main() {
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: Word;
        mov(t, x);
        inc(t);
    });
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: Word = 0;
        add(t, x);
        inc(t);
    });
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: Word = [p + 4];
        inc(t);
    });
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: [Word; 2];
        inc(t[0]);
    });
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let t: u128;
        inc(t);
    });
}
