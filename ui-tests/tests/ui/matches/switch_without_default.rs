use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        let l = label();
        let cases = [(1, l)];
        switch(x, &cases);
    });
}
