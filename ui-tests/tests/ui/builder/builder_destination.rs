use asmjit::x86::{Compiler, Emitter, Var};

fn generate(c: &mut Compiler, x: Var<u32>) {
    c.sete(true);
    c.mov(1, x);
    c.inc(Some(x));
}

fn main() {}
