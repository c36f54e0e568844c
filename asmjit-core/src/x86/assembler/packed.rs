//! The operands that the short way takes, in a few integers.

use super::modrm::{Indexing, NO_INDEX};
use super::write::{Fields, Rm};
use crate::x86::instruction::{Address, Base, Imm, ImmRange, Operand, RegClass, Register};
use crate::x86::table::{Pattern, Shortcut};

/// The operands of a plain instruction: up to three registers, one of which may be the base of an
/// address of the usual class, and one immediate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packed {
    /// The numbers of the registers, a byte each. The fourth is the address's index.
    pub(super) ids: u32,
    pub(super) memory: Option<(Indexing, i32)>,
    pub(super) immediate: Option<i64>,
}

impl Packed {
    /// Packs operands that are plain. Where types fix their variants, this folds to a few shifts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(operands: &[Operand<'_>], address_class: RegClass) -> Option<Self> {
        let mut packed = Self::default();
        // No loop: the optimiser would not unroll it early enough to fold it.
        let is_plain = operands.len() <= 4
            && packed.add(0, operands, address_class)
            && packed.add(1, operands, address_class)
            && packed.add(2, operands, address_class)
            && packed.add(3, operands, address_class);
        is_plain.then_some(packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, place: u8, operands: &[Operand<'_>], address_class: RegClass) -> bool {
        if place as usize >= operands.len() {
            return true;
        }
        match operands[place as usize] {
            Operand::Imm(Imm {
                bits,
                range: ImmRange::Signed,
            }) => self.immediate.replace(bits).is_none(),
            _ if place == 3 => false,
            Operand::Reg(reg) => {
                self.set_register(place, reg.id);
                !matches!(reg.class, RegClass::R8High)
            }
            Operand::Mem(address) => self.add_address(place, address, address_class),
            _ => false,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_address(&mut self, place: u8, address: &Address, class: RegClass) -> bool {
        let (Base::Register(Register::Physical(base)), None, None, None, None, Ok(displacement)) = (
            address.base,
            address.segment,
            address.field,
            address.fault,
            self.memory,
            i32::try_from(address.displacement),
        ) else {
            return false;
        };
        self.set_register(place, base.id);
        self.memory = Some((Indexing::NONE, displacement));
        match (address.index, address.scale) {
            (None, _) => {}
            (Some(Register::Physical(index)), scale @ (1 | 2 | 4 | 8))
                if index.class == class && index.id != NO_INDEX =>
            {
                self.set_register(3, index.id);
                self.memory = Some((Indexing::new(index.id, scale), displacement));
            }
            _ => return false,
        }
        base.class == class
    }

    #[inline]
    fn set_register(&mut self, place: u8, id: u8) {
        self.ids |= u32::from(id) << (8 * (place % 4));
    }

    /// One register.
    #[inline(always)]
    pub fn register(id: u8) -> Self {
        let ids = id.into();
        Self {
            ids,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(super) fn fits(self, shortcut: &Shortcut, bad_id_bits: u32) -> bool {
        let [wanted, guarded] = [0, 4].map(|shift| shortcut.guard >> shift & 0x0F_0F0F);
        (self.ids ^ wanted) & (guarded | bad_id_bits) == 0 && shortcut.takes(self.immediate)
    }

    #[inline(always)]
    pub(super) fn fields(self, pattern: Pattern) -> Fields {
        let id = |place: u8| ((self.ids & 0xFF_FFFF) >> (8 * place)) as u8;
        let [reg, rm, vvvv] = pattern.places();
        Fields {
            reg: id(reg),
            rm: match self.memory {
                None => Rm::Register(id(rm)),
                Some((indexing, displacement)) => Rm::Memory {
                    base: id(rm),
                    index: (self.ids >> 24) as u8,
                    indexing,
                    displacement,
                },
            },
            vvvv: id(vvvv),
            immediate: self.immediate.unwrap_or(0),
        }
    }
}
