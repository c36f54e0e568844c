use asmjit::x86::{Comparison, Compiler, Var, Xmm};

fn generate(c: &mut Compiler, n: Var<i32>, wide: Var<i64>, v: Var<Xmm>) {
    let done = c.label();
    c.jump_if(n, Comparison::Lt, wide, done);
    c.jump_if(v, Comparison::Eq, v, done);
    c.jump_if(0, Comparison::Lt, n, done);
    c.jmp_table(n, &[done]);
}

fn main() {}
