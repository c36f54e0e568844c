//! Deals an instruction's operands out to the fields of one form, if they fit it.

use super::address::{ES, Memory, Origin};
use super::refusal::Refusal;
use super::rules::{fit_distinct, fit_immediate, fit_modifiers, is_within, signed};
use crate::x86::instruction::{Imm, ImmRange, Modifiers, Operand, Reg, RegClass};
use crate::x86::table::{Field, Kind, Recipe, Scheme, Slot, bounds};

/// An instruction whose operands are valid in themselves.
pub(super) struct Request<'a> {
    pub operands: &'a [Operand<'a>],
    pub kinds: &'static [Kind],
    /// Its memory operands, in order. Only string instructions have two.
    pub memories: [Option<Memory>; 2],
    pub modifiers: &'a Modifiers,
    /// The write mask's number, or 0.
    pub mask: u8,
    pub is_64_bit: bool,
}

/// Where a branch goes.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Label(u32),
    Address(u64),
}

/// What the operands put in each field. Register numbers are whole, and 0 where there is none.
#[derive(Default)]
pub(super) struct Fields<'a> {
    pub reg: u8,
    pub vvvv: u8,
    /// The register in `rm`, or in the opcode.
    pub rm: u8,
    pub rm_in_opcode: bool,
    /// `rm` or `reg` holds an operand.
    pub uses_modrm: bool,
    /// The memory in `rm`.
    pub memory: Option<&'a Memory>,
    pub needs_sib: bool,
    /// The bytes of the element that is broadcast.
    pub broadcast: Option<u8>,
    /// The memory whose address follows the opcode.
    pub moffs: Option<&'a Memory>,
    pub segment: Option<u8>,
    /// In bits, or 0 where nothing depends on it.
    pub address_size: u8,
    /// The immediates, the first in the low bytes.
    pub immediates: u64,
    pub immediates_len: u8,
    /// The label whose address is the first of them.
    pub address_of: Option<u32>,
    /// The byte that holds a fourth register.
    pub is4: Option<u8>,
    /// With the bytes of the distance.
    pub branch: Option<(Destination, u8)>,
    /// It names `spl`, `bpl`, `sil` or `dil`.
    pub needs_rex: bool,
    /// It names `ah`, `ch`, `dh` or `bh`.
    pub forbids_rex: bool,
}

impl<'a> Fields<'a> {
    /// Fills in fields that are all at their defaults.
    #[inline(always)]
    pub fn fit(&mut self, recipe: &Recipe, request: &'a Request<'a>) -> Result<(), Refusal> {
        let is_64_bit = request.is_64_bit;
        if !recipe.has(if is_64_bit {
            Recipe::IN_64
        } else {
            Recipe::IN_32
        }) {
            return Err(Refusal::Mode);
        }
        let (operands, memory) = (request.operands, request.memories[0].as_ref());
        let flags = request.modifiers.flags;
        if flags != 0 || recipe.has(Recipe::NEEDS_REP | Recipe::NEEDS_MASK) {
            fit_modifiers(recipe, operands, memory, flags)?;
        }
        self.address_size = recipe.address_size;
        let mut memories = request.memories.iter();
        for (place, (operand, slot)) in operands.iter().zip(recipe.slots()).enumerate() {
            match *operand {
                Operand::Reg(reg) => self.register(recipe, slot, place, reg)?,
                Operand::Imm(imm) => self.immediate(slot, imm, is_64_bit)?,
                Operand::Label(label) => self.label(slot, label.0.index, is_64_bit)?,
                Operand::Mem(address) => {
                    let Some(Some(memory)) = memories.next() else {
                        continue;
                    };
                    let kind = request.kinds[place];
                    if is_64_bit && memory.size == 32 && request.kinds.contains(&Kind::Bound) {
                        return Err(Refusal::Rule(
                            "in 64-bit mode MPX has only 64-bit addresses",
                        ));
                    }
                    if kind.is_broadcast() {
                        self.broadcast = kind.memory_bytes();
                    }
                    self.memory(recipe, slot, memory, address.segment, is_64_bit)?;
                }
                Operand::Var(_) => {}
            }
        }
        if recipe.has(Recipe::DISTINCT_DESTINATION | Recipe::ALL_DISTINCT) {
            fit_distinct(recipe, operands, memory)?;
        }
        Ok(())
    }

    #[inline]
    fn register(
        &mut self,
        recipe: &Recipe,
        slot: &Slot,
        place: usize,
        reg: Reg,
    ) -> Result<(), Refusal> {
        if slot.fixed != Slot::ANY && slot.fixed != reg.id {
            let class = match reg.class {
                RegClass::R8High => RegClass::R8,
                class => class,
            };
            let id = slot.fixed;
            return Err(Refusal::Fixed(place, Reg { class, id }));
        }
        match slot.field {
            Field::Reg => (self.reg, self.uses_modrm) = (reg.id, true),
            Field::Rm => (self.rm, self.uses_modrm) = (reg.id, true),
            Field::RegAndRm => (self.reg, self.rm, self.uses_modrm) = (reg.id, reg.id, true),
            Field::Opcode => (self.rm, self.rm_in_opcode) = (reg.id, true),
            Field::Vvvv => self.vvvv = reg.id,
            Field::Is4 => *self.is4.get_or_insert(0) |= reg.id << 4,
            _ => return Ok(()),
        }
        if reg.id >= 16 && recipe.scheme != Scheme::Evex {
            return Err(Refusal::HighRegister(reg));
        }
        if slot.size != 0 && !reg.id.is_multiple_of(slot.size) {
            return Err(Refusal::Rule(match slot.size {
                2 => "its destination names a pair of masks, so its number must be even",
                _ => "its source names four registers, so its number must be a multiple of 4",
            }));
        }
        match reg.class {
            RegClass::R8 => self.needs_rex |= reg.id >= 4,
            RegClass::R8High if recipe.scheme != Scheme::Legacy => {
                return Err(Refusal::Rule("it cannot use `ah`, `ch`, `dh` or `bh`"));
            }
            RegClass::R8High => self.forbids_rex = true,
            RegClass::Segment if reg.id == 1 && place == 0 => {
                return Err(Refusal::Rule("only a far jump, call or return loads `cs`"));
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn label(&mut self, slot: &Slot, label: u32, is_64_bit: bool) -> Result<(), Refusal> {
        if slot.field == Field::Rel {
            self.branch = Some((Destination::Label(label), slot.size));
        } else if is_64_bit && slot.size < 8 {
            return Err(Refusal::Rule(
                "in 64-bit mode a label's address does not fit in a 32-bit immediate; `lea` it \
                 into a register first",
            ));
        } else {
            self.address_of = Some(label);
            self.immediate(slot, Imm::new(0), is_64_bit)?;
        }
        Ok(())
    }

    #[inline]
    fn immediate(&mut self, slot: &Slot, imm: Imm, is_64_bit: bool) -> Result<(), Refusal> {
        let too_wide = |bits| Refusal::Immediate {
            imm,
            bits,
            is_extended: false,
        };
        match slot.field {
            Field::One if imm == Imm::new(1) => {}
            Field::One => return Err(Refusal::Special("its count must be 1")),
            Field::Imm4 => match (imm.range, imm.bits) {
                (ImmRange::Signed, bits) if is_within(bits, bounds(4, false)) => {
                    *self.is4.get_or_insert(0) |= bits as u8 & 15
                }
                _ => return Err(too_wide(4)),
            },
            Field::Rel if slot.size == 1 => {
                return Err(Refusal::Special(
                    "a short jump takes a label, since the distance to an address is not yet known",
                ));
            }
            Field::Rel => {
                let width = if is_64_bit { 8 } else { 4 };
                let address = signed(imm, width).ok_or(too_wide(8 * width))?;
                self.branch = Some((Destination::Address(address as u64), slot.size));
            }
            _ => {
                let value = fit_immediate(imm, slot, is_64_bit)? as u64;
                let bits = value & u64::MAX >> (64 - 8 * slot.size);
                self.immediates = match slot.field {
                    Field::FarOffset => self.immediates << 32 | bits,
                    _ => self.immediates | bits << (8 * self.immediates_len),
                };
                self.immediates_len += slot.size;
            }
        }
        Ok(())
    }

    #[inline]
    fn memory(
        &mut self,
        recipe: &Recipe,
        slot: &Slot,
        memory: &'a Memory,
        written_segment: Option<u8>,
        is_64_bit: bool,
    ) -> Result<(), Refusal> {
        let mut segment = memory.segment;
        match slot.field {
            Field::Moffs if memory.is_absolute(is_64_bit) => self.moffs = Some(memory),
            Field::Moffs => return Err(Refusal::Special("its address must be absolute")),
            Field::ImpliedMemory => {
                let is_bare = memory.index.is_none() && memory.displacement == 0;
                if !is_bare || memory.origin != Origin::Register(slot.fixed) {
                    return Err(Refusal::Rule(match slot.fixed {
                        3 => "its address must be just `rbx` or `ebx`",
                        6 => "its source must be at just `rsi` or `esi`",
                        _ => "its destination must be at just `rdi` or `edi`",
                    }));
                }
                if slot.fixed == 7 && recipe.map == 0 {
                    if written_segment.is_some_and(|id| id != ES) {
                        return Err(Refusal::Rule(
                            "a string at `rdi` or `edi` is always in `es`",
                        ));
                    }
                    segment = None;
                }
            }
            _ => {
                fit_modrm(recipe, slot, memory)?;
                (self.memory, self.needs_sib) = (Some(memory), slot.field == Field::Sib);
            }
        }
        if self.address_size != 0 && self.address_size != memory.size {
            return Err(Refusal::Rule("its addresses must all have the same width"));
        }
        self.address_size = memory.size;
        self.segment = self.segment.or(segment);
        Ok(())
    }
}

#[inline]
fn fit_modrm(recipe: &Recipe, slot: &Slot, memory: &Memory) -> Result<(), Refusal> {
    let vector_bytes = match memory.index.map(|index| index.class) {
        Some(RegClass::Xmm) => 16,
        Some(RegClass::Ymm) => 32,
        Some(RegClass::Zmm) => 64,
        _ => 0,
    };
    if vector_bytes != slot.size {
        return Err(match slot.field {
            Field::Vsib => Refusal::Index(slot.size),
            _ => Refusal::Rule("only gathers and scatters take a vector as an index"),
        });
    }
    if let Some(index) = memory.index.filter(|index| index.id >= 16)
        && recipe.scheme != Scheme::Evex
    {
        return Err(Refusal::HighRegister(index));
    }
    let is_relative = matches!(memory.origin, Origin::Rip | Origin::Label(_)) && memory.size == 64;
    if recipe.has(Recipe::NOT_RELATIVE) && is_relative {
        return Err(Refusal::Rule("its address cannot be relative to `rip`"));
    }
    if i32::try_from(memory.displacement).is_err() {
        return Err(Refusal::Rule(
            "only `mov` with the accumulator reaches an address beyond 32 bits; put it in a register",
        ));
    }
    Ok(())
}
