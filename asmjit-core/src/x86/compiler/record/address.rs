//! Records memory operands.

use std::ops::Range;

use super::operand::variable;
use super::variable::foreign;
use crate::error::Site;
use crate::handle::Handle;
use crate::regalloc::{Constraint, Kind, Use};
use crate::x86::assembler::fault_error;
use crate::x86::compiler::Compiler;
use crate::x86::compiler::op::{Anchor, Extra, Memory, Opcode, part};
use crate::x86::compiler::registers::GP;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, AddressFault, Base, Operand, Register, VarRef, View};
use crate::{Error, ErrorKind};

/// How many labels' addresses a function keeps in variables that live throughout.
const SHARED_ADDRESSES: usize = 8;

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
                self.define_constant(far.handle.index, value, Kind::Promise, site);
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

    /// Refuses an access of `bytes` at a fixed offset that leaves its `stack` area.
    pub(super) fn check_area(&self, address: &Address, bytes: u32) -> Result<(), Error> {
        let (Base::Stack(area), None, None) = (address.base, address.index, address.fault) else {
            return Ok(());
        };
        let (size, start) = (self.area(area)?.len() as i64, address.displacement);
        if start < 0 || start > size - i64::from(bytes) {
            let message = format!(
                "it accesses {bytes} bytes at offset {start} of a `stack` area that has {size}"
            );
            return Err(Error::new(ErrorKind::Operand, message));
        }
        Ok(())
    }

    fn area(&self, area: Handle) -> Result<Range<u32>, Error> {
        let index = area.index_in(self.stamp);
        let offsets = index.and_then(|index| self.body.areas.get(index));
        offsets.cloned().ok_or_else(|| foreign("`stack` area"))
    }

    /// A variable that holds the address of a label.
    pub(super) fn address_of(&mut self, label: u32, anchor: Anchor, site: Site) -> VarRef {
        let shared = &self.body.label_addresses;
        if let Some(&(_, index)) = shared.iter().find(|known| known.0 == label) {
            return self.var_ref(index, View::Native);
        }
        let var = self.temporary(View::Native);
        let index = var.handle.index;
        let value = Extra::Memory(Memory::at(1, anchor, label, 0));
        if anchor == Anchor::Constant && self.body.label_addresses.len() < SHARED_ADDRESSES {
            // With no defining instruction it is live from the entry, so loops load it once.
            self.body.label_addresses.push((label, index));
            self.body.function.vars[index as usize].constant = self.body.extras.len() as u32;
            self.body.extras.push(value);
            self.end_pseudo(Opcode::Note, Kind::Plain, site);
        } else {
            self.define_constant(index, value, Kind::Constant, site);
        }
        var
    }

    /// Adds a memory operand at position `at`. A vector index obeys `vector_index`.
    pub(super) fn add_address(
        &mut self,
        at: u8,
        address: &Address,
        vector_index: Constraint,
        site: Site,
    ) -> Result<(), Error> {
        if let Some(fault) = address.fault {
            return Err(fault_error(fault));
        }
        let any = Constraint::any(GP);
        let (anchor, id) = match address.base {
            Base::Register(base) => {
                let index = self.read(variable(base)?)?;
                self.body
                    .function
                    .add_use(index, Use::READ, any, part::BASE);
                (Anchor::None, 0)
            }
            Base::None => (Anchor::None, 0),
            Base::Label(label) => (Anchor::Label, self.addressed(label, site)?),
            Base::Constant(label) => (Anchor::Constant, self.label_index(label)?),
            Base::Stack(area) => (Anchor::Area, self.area(area)?.start),
        };
        if let Some(index) = address.index {
            let var = variable(index)?;
            let (constraint, operand) = match var.view {
                View::Xmm => (vector_index, part::XMM_INDEX),
                View::Ymm => (vector_index, part::YMM_INDEX),
                View::Zmm => (vector_index, part::ZMM_INDEX),
                _ => (any, part::INDEX),
            };
            let index = self.read(var)?;
            self.body
                .function
                .add_use(index, Use::READ, constraint, operand);
        }
        let memory = Memory::of(address, at, anchor, id);
        self.body.extras.push(Extra::Memory(memory));
        Ok(())
    }
}

/// Whether it has an absolute part that no displacement can hold.
#[inline]
fn is_far(address: &Address) -> bool {
    address.is_absolute && i32::try_from(address.displacement).is_err()
}

impl Memory {
    /// What `address` has beside its variables.
    #[inline]
    pub(super) fn of(address: &Address, at: u8, anchor: Anchor, id: u32) -> Self {
        Self {
            scale: address.scale,
            segment: address.segment.map_or(0, |id| id.saturating_add(1)),
            ..Self::at(at, anchor, id, address.displacement)
        }
    }

    #[inline]
    pub(super) fn at(at: u8, anchor: Anchor, id: u32, displacement: i64) -> Self {
        Self {
            displacement,
            id,
            anchor,
            at,
            scale: 1,
            segment: 0,
        }
    }
}
