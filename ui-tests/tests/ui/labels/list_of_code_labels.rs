use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(i: usize) {
        jmp_table(i, &['a, 'b]);
        'a: nop();
    });
}
