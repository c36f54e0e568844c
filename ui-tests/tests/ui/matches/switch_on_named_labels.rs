use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        switch(x, &[(1, 'one)], 'other);
        'one:
        'other:
    });
}
