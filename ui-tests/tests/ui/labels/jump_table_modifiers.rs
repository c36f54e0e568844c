use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(i: usize) {
        let cases = labels(2);
        'other:
        unchecked().jmp_table(i, &cases, 'other);
        long().jmp_table(i, &cases);
        notrack().unchecked().jmp_table(i, &cases);
        uncheked().jmp_table(i, &cases);
        unchecked().jmp('other);
        unchecked().spill(i);
        jmp_table(i, &cases, 0);
        jmp_table(i);
    });
}
