use asmjit::x86::Compiler;

fn generate(c: &mut Compiler) {
    c.var::<char>();
}

fn main() {}
