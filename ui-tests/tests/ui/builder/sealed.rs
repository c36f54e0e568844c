//! Safe code cannot choose an overload by its number, or reach an emitter's back end.

use asmjit::x86::{Compiler, Emitter};

pub fn through_the_hidden_modules() {
    let _ = asmjit::__private::Overload(7);
    let _: &dyn asmjit::__private::Backend;
    let _ = asmjit::x86::__private::Overload(7);
    let _ = asmjit::testing::Overload(7);
}

pub fn through_a_bound(e: &mut impl Emitter) {
    e.sink().emit(7, &[]);
    let _ = e.sink().backend;
}

pub fn through_the_compiler(c: &mut Compiler) {
    let _ = &mut c.asm;
}

fn main() {}
