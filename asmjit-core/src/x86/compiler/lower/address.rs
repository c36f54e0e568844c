//! Addresses that no instruction can hold on 64 bits.

use crate::Error;
use crate::compiler::op::{Anchor, Extra};
use crate::error::Site;
use crate::operand::{AddressFault, VarRef};
use crate::regalloc::Kind;
use crate::view::View;
use crate::x86::assembler::fault_error;
use crate::x86::compiler::alias::Compiler;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, Base, Operand, Register};

impl Compiler {
    /// Whether `address` needs `rebase` before its instruction is recorded.
    #[inline]
    pub(super) fn needs_rebase(&self, address: &Address) -> bool {
        // An address relative to the instruction pointer has no index.
        let is_relative = matches!(address.base, Base::Label(_) | Base::Constant(_));
        self.is_64_bit & ((is_relative & address.index.is_some()) | is_far(address))
    }

    /// The same address, from a variable that holds its label or its absolute part.
    pub(super) fn rebase(&mut self, address: &Address, site: Site) -> Result<Address, Error> {
        let mut rebased = *address;
        let base = match address.base {
            Base::Label(label) if !is_far(address) => {
                let label = self.addressed(label, site)?;
                self.address_of(label, Anchor::Label, site)
            }
            Base::Constant(label) if !is_far(address) => {
                self.address_of(self.label_index(label)?, Anchor::Constant, site)
            }
            _ => {
                let far = self.temporary(View::Native);
                let value = Extra::integer(std::mem::take(&mut rebased.displacement));
                self.define_constant(far.id(), value, Kind::Rematerialised, site);
                match (address.base, address.index) {
                    (Base::None, _) => far,
                    (Base::Register(base), None) => {
                        (rebased.index, rebased.scale) = (Some(base), 1);
                        far
                    }
                    (Base::Register(base), Some(_)) => self.sum_of(far, base, site)?,
                    _ => return Err(fault_error(AddressFault::Displacement)),
                }
            }
        };
        rebased.base = Base::Register(Register::Var(base));
        Ok(rebased)
    }

    /// A new variable that holds `a + b`. It keeps the flags.
    fn sum_of(&mut self, a: VarRef, b: Register, site: Site) -> Result<VarRef, Error> {
        let sum = self.temporary(View::Native);
        let address = Address {
            base: Base::Register(Register::Var(a)),
            index: Some(b),
            ..Address::EMPTY
        };
        let operands = [Operand::Var(sum), Operand::Mem(&address)];
        self.lower(own::LEA_R64_MEM, &operands, site)?;
        Ok(sum)
    }
}

/// Whether it has an absolute part that no displacement can hold.
#[inline]
fn is_far(address: &Address) -> bool {
    address.is_absolute && i32::try_from(address.displacement).is_err()
}
