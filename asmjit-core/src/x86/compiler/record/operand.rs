//! Records immediates and labels, and refuses physical registers.

use crate::x86::compiler::Compiler;
use crate::x86::compiler::op::Extra;
use crate::x86::instruction::{Imm, Register, VarRef};
use crate::{Error, ErrorKind, Label};

impl Compiler {
    #[inline]
    pub(super) fn add_imm(&mut self, at: u8, imm: Imm) {
        let (bits, range) = (imm.bits, imm.range);
        self.body.extras.push(Extra::Imm { at, bits, range });
    }

    #[inline]
    pub(super) fn label_index(&self, label: Label) -> Result<u32, Error> {
        Ok(self.asm.section.check_label(label)? as u32)
    }
}

#[inline]
pub(super) fn variable(register: Register) -> Result<VarRef, Error> {
    match register {
        Register::Var(var) => Ok(var),
        Register::Physical(_) => Err(physical_register()),
    }
}

#[cold]
pub(super) fn physical_register() -> Error {
    let message = "a `Compiler` chooses the registers itself; declare a variable, such as \
                   `let t: i32;`, or use an `Assembler` for physical registers";
    Error::new(ErrorKind::Operand, message)
}
