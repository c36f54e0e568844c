//! Recognises plain instructions, and packs their operands into a few integers.
//!
//! This part is inlined into the user's code. There the types fix the operands' variants, so it
//! folds to one call with its arguments in registers, and nothing is built in memory.

use super::Assembler;
use super::shortcut::{Indexing, NO_INDEX, Packed};
use crate::error::Site;
use crate::x86::instruction::{
    Address, AddressFault, Base, Imm, ImmRange, Known, Modifiers, Operand, Overload, Reg, RegClass,
    Register, Width,
};
use crate::x86::table::Kind;
use crate::{Error, Label};

/// What a plain address has beside its registers' numbers and its displacement.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Shape {
    /// As `class`, but `Rip` if it has a fault or `rsp` as its index.
    usual_class: RegClass,
    indexing: Indexing,
    /// That of the base, and of the index.
    class: RegClass,
    fault: Option<AddressFault>,
}

/// Up to three registers, one of which may be the base of an address, and one immediate.
#[derive(Clone, Copy, Default)]
struct Plain {
    /// As a `Shortcut` takes them.
    ids: u32,
    memory: Option<(Shape, i64)>,
    immediate: Option<i64>,
}

impl Plain {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(operands: &[Operand<'_>]) -> Option<Self> {
        let mut plain = Self::default();
        // No loop: the optimiser would not unroll it early enough to fold it.
        let fits = operands.len() <= 4
            && plain.add(0, operands)
            && plain.add(1, operands)
            && plain.add(2, operands)
            && plain.add(3, operands);
        fits.then_some(plain)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(&mut self, place: usize, operands: &[Operand<'_>]) -> bool {
        if place >= operands.len() {
            return true;
        }
        match operands[place] {
            Operand::Imm(Imm {
                bits,
                range: ImmRange::Signed,
            }) => self.immediate.replace(bits).is_none(),
            _ if place == 3 => false,
            Operand::Reg(reg) => {
                self.ids |= (reg.id as u32) << (8 * place);
                !matches!(reg.class, RegClass::R8High)
            }
            Operand::Mem(address) => self.add_address(place, address),
            _ => false,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_address(&mut self, place: usize, address: &Address) -> bool {
        let (Base::Register(Register::Physical(base)), None) = (address.base, address.segment)
        else {
            return false;
        };
        let (index, indexing) = match (address.index, address.scale) {
            (None, _) => (NO_INDEX, Indexing::NONE),
            (Some(Register::Physical(index)), scale @ (1 | 2 | 4 | 8))
                if index.class == base.class =>
            {
                (index.id, Indexing::new(index.id, scale))
            }
            _ => return false,
        };
        let is_odd = address.fault.is_some() | (indexing.has_index() & (index == NO_INDEX));
        let shape = Shape {
            usual_class: if is_odd { RegClass::Rip } else { base.class },
            indexing,
            class: base.class,
            fault: address.fault,
        };
        self.ids |= u32::from(base.id) << (8 * place) | u32::from(index) << 24;
        self.memory.replace((shape, address.displacement)).is_none()
    }

    /// It packs if its address has registers of `class`, and a displacement of 32 bits.
    #[inline(always)]
    fn pack(self, class: RegClass) -> Option<Packed> {
        let memory = match self.memory {
            Some((shape, _)) if shape.usual_class != class => return None,
            Some((shape, displacement)) => Some((shape.indexing, displacement.try_into().ok()?)),
            None => None,
        };
        Some(Packed {
            ids: self.ids,
            memory,
            immediate: self.immediate,
        })
    }

    fn address(self, overload: Overload) -> Option<Address> {
        let (shape, displacement) = self.memory?;
        let register = |place: usize| {
            let (class, id) = (shape.class, self.ids.to_le_bytes()[place % 4]);
            Register::Physical(Reg { class, id })
        };
        let is_memory = |kind: &Kind| *kind == Kind::Mem || kind.memory_bytes().is_some();
        let place = overload.kinds().iter().position(is_memory);
        Some(Address {
            base: Base::Register(register(place.unwrap_or(0))),
            index: shape.indexing.has_index().then(|| register(3)),
            scale: shape.indexing.scale(),
            displacement,
            is_absolute: false,
            segment: None,
            width: Width::Fixed,
            fault: shape.fault,
        })
    }
}

impl Assembler {
    /// Emits one of the user's instructions that has no modifier.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn dispatch_known<K: Known>(&mut self, operands: &[Operand<'_>], site: Site) {
        match Plain::new(operands) {
            Some(plain) => self.known::<K>(plain, site),
            // With a site there is no error to drop, and saying so spares the caller the code for it.
            None => std::mem::forget(self.not_plain(K::OVERLOAD, operands, Some(site))),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn known<K: Known>(&mut self, plain: Plain, site: Site) {
        let packed = plain.pack(RegClass::R64);
        if !packed.is_some_and(|packed| self.try_known::<K>(packed)) {
            std::mem::forget(self.plain(K::OVERLOAD, plain, Some(site)));
        }
    }

    /// Emits an instruction. If it has a `site` it is the user's, and its error is kept rather
    /// than returned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn dispatch(
        &mut self,
        overload: Overload,
        operands: &[Operand<'_>],
        modifiers: &Modifiers,
        site: Option<Site>,
    ) -> Result<(), Error> {
        if modifiers.flags != 0 {
            return self.general(overload, operands, modifiers, site);
        }
        match Plain::new(operands) {
            Some(plain) => self.plain(overload, plain, site),
            None => self.not_plain(overload, operands, site),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn not_plain(
        &mut self,
        overload: Overload,
        operands: &[Operand<'_>],
        site: Option<Site>,
    ) -> Result<(), Error> {
        match *operands {
            [Operand::Label(label)] => self.branch(overload, label, site),
            _ => self.general(overload, operands, &Modifiers::NONE, site),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain(&mut self, overload: Overload, plain: Plain, site: Option<Site>) -> Result<(), Error> {
        match (plain.memory, plain.immediate) {
            (None, None) => self.registers(overload, plain.ids, site),
            _ => self.any_plain(overload, plain, site),
        }
    }

    #[inline(never)]
    fn branch(&mut self, overload: Overload, to: Label, site: Option<Site>) -> Result<(), Error> {
        if self.try_jump(overload, to, site) {
            return Ok(());
        }
        self.general(overload, &[Operand::Label(to)], &Modifiers::NONE, site)
    }

    #[inline(never)]
    fn registers(&mut self, overload: Overload, ids: u32, site: Option<Site>) -> Result<(), Error> {
        let (memory, immediate) = (None, None);
        if self.try_packed(
            overload,
            Packed {
                ids,
                memory,
                immediate,
            },
        ) {
            return Ok(());
        }
        self.unpack(
            overload,
            Plain {
                ids,
                ..Plain::default()
            },
            site,
        )
    }

    #[inline(never)]
    fn any_plain(
        &mut self,
        overload: Overload,
        plain: Plain,
        site: Option<Site>,
    ) -> Result<(), Error> {
        match plain.pack(self.address_class()) {
            Some(packed) if self.try_packed(overload, packed) => Ok(()),
            _ => self.unpack(overload, plain, site),
        }
    }

    /// Hands a plain instruction that has no shortcut to the general encoder.
    #[inline(never)]
    fn unpack(
        &mut self,
        overload: Overload,
        plain: Plain,
        site: Option<Site>,
    ) -> Result<(), Error> {
        let (ids, value) = (plain.ids, plain.immediate.unwrap_or(0));
        let address = &plain.address(overload).unwrap_or(Address::EMPTY);
        let kinds = overload.kinds();
        let mut operands = [Operand::Mem(address); 4];
        for ((operand, &kind), id) in operands.iter_mut().zip(kinds).zip(ids.to_le_bytes()) {
            if let Some(class) = class_of(kind) {
                *operand = Operand::Reg(Reg { class, id });
            } else if kind == Kind::Imm {
                *operand = Operand::Imm(Imm::new(value));
            }
        }
        let operands = &operands[..kinds.len().min(4)];
        self.general(overload, operands, &Modifiers::NONE, site)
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
    same_names!(R8 R16 R32 R64 Mm Xmm Ymm Zmm Mask St Segment Control Debug Tile Bound)
}
