//! Proves each use of the short way against the general one, in this workspace's tests.
//!
//! Bytes are checked against the packed operands. Where the assembler did the packing, they are also
//! checked against the operands as they were written. The checker judges what a `Compiler` gives as fields.

use super::Assembler;
use super::packed::Packed;
use crate::x86::instruction::{
    Address, Base, Imm, Modifiers, Operand, Overload, Reg, RegClass, Register,
};
use crate::x86::table::Kind;

impl Assembler {
    /// Panics unless the general way gives the `len` bytes that were emitted last.
    pub(super) fn verify(&mut self, len: usize, overload: Overload, operands: &[Operand<'_>]) {
        let end = self.section.position();
        let outcome = self.general(overload, operands, &Modifiers::NONE, None);
        let mut start = end;
        start.offset -= len as u32;
        let (short, general) = self.section.bytes_since(start).split_at(len);
        assert!(
            outcome.is_ok() && short == general,
            "`{}` {operands:?}: the short way gave {short:02X?}, and the general way {:02X?}",
            overload.mnemonic(),
            outcome.map(|()| general),
        );
        self.section.truncate(end);
    }

    /// `verify`, for the operands that `packed` stands for.
    pub(super) fn verify_packed(&mut self, len: usize, overload: Overload, packed: Packed) {
        let (kinds, ids) = (overload.kinds(), packed.ids.to_le_bytes());
        let mut address = Address::EMPTY;
        if let Some((indexing, displacement)) = packed.memory {
            let class = self.cleared.address_class;
            let register = |id| Register::Physical(Reg { class, id });
            let is_memory = |kind: &Kind| !kind.is_register() && *kind != Kind::Imm;
            let place = kinds.iter().position(is_memory);
            address.base = Base::Register(register(ids[place.expect("it takes memory")]));
            address.index = indexing.needs_sib().then_some(register(ids[3]));
            (address.scale, address.displacement) = (indexing.scale(), displacement.into());
        }
        let mut operands = [Operand::Mem(&address); 4];
        for ((operand, &kind), id) in operands.iter_mut().zip(kinds).zip(ids) {
            if let Some(class) = class_of(kind) {
                *operand = Operand::Reg(Reg { class, id });
            } else if kind == Kind::Imm {
                *operand = Operand::Imm(Imm::new(packed.immediate.expect("it has an immediate")));
            }
        }
        self.verify(len, overload, &operands[..kinds.len()]);
    }
}

fn class_of(kind: Kind) -> Option<RegClass> {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match kind {
                $(Kind::$name => Some(RegClass::$name),)*
                _ => None,
            }
        };
    }
    same_names!(R8 R16 R32 R64 Mm Xmm Ymm Mask St)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::x86::Target;

    #[test]
    #[should_panic = "the short way gave [FF, C0], and the general way Ok([FF, C1])"]
    fn a_wrong_register_is_caught() {
        let mut a = Assembler::new(Target::X64);
        a.db(&[0xFF, 0xC0]);
        let ecx = Packed::register(1);
        a.verify_packed(2, Overload::find("inc", &[Kind::R32]).unwrap(), ecx);
    }
}
