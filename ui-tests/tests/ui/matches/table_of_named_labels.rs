use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(i: usize) {
        let t = table(&['one, 'two]);
        jmp_table(i, t);
        'one:
        'two:
    });
}
