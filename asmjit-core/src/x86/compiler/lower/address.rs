//! Addresses that no instruction can hold.

use crate::Error;
use crate::compiler::op::{Anchor, Extra};
use crate::error::Site;
use crate::operand::{AddressFault, Field, VarRef};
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
                    (Base::Register(base), Some(_)) => {
                        self.lea(Some(Register::Var(far)), base, 1, site)?
                    }
                    _ => return Err(fault_error(AddressFault::Displacement)),
                }
            }
        };
        rebased.base = Base::Register(Register::Var(base));
        Ok(rebased)
    }

    /// The same address, with a scale in place of its field's stride. It keeps the flags.
    #[cold]
    pub(super) fn multiply_index(
        &mut self,
        address: &Address,
        site: Site,
    ) -> Result<Address, Error> {
        let (Some(index), Some(Field { stride })) = (address.index, address.field) else {
            return Err(fault_error(AddressFault::Scale));
        };
        // Horner's rule over the bits of the stride. `product` still lacks a shift by `pending`.
        let (mut product, mut pending) = (index, 0);
        for bit in (0..stride.ilog2()).rev() {
            if pending == 3 {
                (product, pending) = (Register::Var(self.lea(None, product, 8, site)?), 0);
            }
            pending += 1;
            if stride.get() >> bit & 1 != 0 {
                let sum = self.lea(Some(index), product, 1 << pending, site)?;
                (product, pending) = (Register::Var(sum), 0);
            }
        }
        Ok(Address {
            index: Some(product),
            scale: 1 << pending,
            field: Some(Field::PLAIN),
            ..*address
        })
    }

    /// A new variable that holds `base + index * scale`.
    fn lea(
        &mut self,
        base: Option<Register>,
        index: Register,
        scale: u8,
        site: Site,
    ) -> Result<VarRef, Error> {
        let sum = self.temporary(View::Native);
        let address = Address {
            index: Some(index),
            scale,
            ..Address::at(base.map_or(Base::None, Base::Register))
        };
        let operands = [Operand::Var(sum), Operand::Mem(&address)];
        let lea = match self.is_64_bit {
            true => own::LEA_R64_MEM,
            false => own::LEA_R32_MEM,
        };
        self.lower(lea, &operands, site)?;
        Ok(sum)
    }
}

/// Whether it has an absolute part that no displacement can hold.
#[inline]
fn is_far(address: &Address) -> bool {
    address.is_absolute && i32::try_from(address.displacement).is_err()
}
