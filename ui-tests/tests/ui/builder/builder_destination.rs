use asmjit::x86::{Compiler, DynVar, Emitter, Var};

fn generate(c: &mut Compiler, dynamic: DynVar, x: Var<u32>) {
    c.add(dynamic, dynamic);
    c.sete(true);
    c.mov(1, x);
    c.xchg(x, &dynamic);
    c.inc(Some(x));
}

fn main() {}
