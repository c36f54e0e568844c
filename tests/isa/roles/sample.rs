//! One instance of a form, encoded from the row alone.
//!
//! The assembler emits only the best form of an overload, and these facts must hold for all.

use asmjit_table::x86::{Field, Form, FormOperand, Kind, Scheme, Trait};

/// The base of every address.
pub const BASE: u8 = 7;
/// The vector index of gathers and scatters.
pub const INDEX: u8 = 6;
/// The write mask.
pub const MASK: u8 = 7;

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub form: &'a Form,
    pub bits: u32,
    /// Whether the operand in `ModRM.rm` is memory.
    pub memory: bool,
    pub masked: bool,
    pub immediate: u8,
    /// Whether all register operands are one register.
    pub one_register: bool,
}

impl<'a> Sample<'a> {
    /// The form in each mode, with a register and with memory, with and without a mask.
    pub fn all(form: &'a Form) -> Vec<Self> {
        let has = |fact| form.traits.contains(&fact);
        let rm = form.operands.iter().find(|operand| is_rm(operand));
        let fits = |memory: bool| {
            rm.map_or(!memory, |rm| {
                rm.kinds.iter().any(|k| k.is_memory() == memory)
            })
        };
        let mut samples = Vec::new();
        for (bits, valid) in [(32, form.in_32), (64, form.in_64)] {
            for memory in [false, true] {
                for (masked, allowed) in
                    [(false, !has(Trait::ConsumesMask)), (true, has(Trait::Mask))]
                {
                    if valid && allowed && fits(memory) {
                        samples.push(Self {
                            form,
                            bits,
                            memory,
                            masked,
                            immediate: 2,
                            one_register: false,
                        });
                    }
                }
            }
        }
        samples
    }

    pub fn kind(&self, operand: &FormOperand) -> Kind {
        let mut kinds = operand.kinds.iter().copied();
        let fitting = kinds.find(|kind| !is_rm(operand) || kind.is_memory() == self.memory);
        fitting.unwrap()
    }

    /// The operand's register, which no form also uses implicitly.
    pub fn id(&self, operand: &FormOperand) -> u8 {
        let [reg, rm, vvvv] = match self.kind(operand) {
            Kind::R16 | Kind::R32 | Kind::R64 => [6, 7, 5],
            Kind::R8 => [2, 3, 5],
            _ => [2, 3, 4],
        };
        operand.fixed.unwrap_or(match operand.field {
            _ if self.one_register => reg,
            Field::Rm => rm,
            Field::Vvvv => vvvv,
            Field::Is4 => 5,
            _ => reg,
        })
    }

    /// Without the `fwait` that some forms start with, which is an instruction of its own.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.prefixes();
        bytes.push(self.form.encoding.opcode + self.field(Field::Opcode).unwrap_or(0));
        bytes.extend(self.modrm());
        for operand in &self.form.operands {
            let (first, length) = match operand.field {
                Field::Imm { bytes, .. } | Field::Rel(bytes) => (self.immediate, bytes),
                Field::Is4 => (self.id(operand) << 4, 1),
                Field::Moffs => (0, self.bits as u8 / 8),
                _ => continue,
            };
            bytes.push(first);
            bytes.extend((1..length).map(|_| 0));
        }
        bytes.extend(self.form.encoding.suffix);
        bytes
    }

    fn field(&self, field: Field) -> Option<u8> {
        let operand = self.form.operands.iter().find(|o| o.field == field)?;
        Some(self.id(operand))
    }

    fn prefixes(&self) -> Vec<u8> {
        let e = &self.form.encoding;
        let pp = [0, 0x66, 0xF3, 0xF2].iter().position(|&p| p == e.prefix);
        let vvvv = !self.field(Field::Vvvv).unwrap_or(0) & 15;
        let common = u8::from(e.w) << 7 | vvvv << 3 | pp.unwrap() as u8;
        let mask = if self.masked { MASK } else { 0 };
        match e.scheme {
            Scheme::Vex => vec![0xC4, 0xE0 | e.map, common | e.length << 2],
            Scheme::Xop => vec![0x8F, 0xE0 | e.map, common | e.length << 2],
            Scheme::Evex => vec![0x62, 0xF0 | e.map, common | 4, e.length << 5 | 8 | mask],
            Scheme::Legacy => [
                (self.form.traits.contains(&Trait::NeedsRep), 0xF3),
                (![0, self.bits].contains(&e.address_size.into()), 0x67),
                (e.operand_size_16, 0x66),
                (e.prefix != 0, e.prefix),
                (e.w, 0x48),
                (e.map > 0, 0x0F),
                (e.map == 2, 0x38),
                (e.map == 3, 0x3A),
            ]
            .into_iter()
            .filter_map(|(present, byte)| present.then_some(byte))
            .collect(),
        }
    }

    fn modrm(&self) -> Vec<u8> {
        let fixed = self.form.encoding.modrm;
        let id = self.field(Field::Reg).or(self.field(Field::RegAndRm));
        let reg = fixed.unwrap_or(0) | id.unwrap_or(0) << 3;
        match self.form.operands.iter().find(|operand| is_rm(operand)) {
            None => fixed.map(|_| reg).into_iter().collect(),
            Some(rm) => match rm.field {
                Field::Vsib(_) => vec![reg | 4, INDEX << 3 | BASE],
                Field::Sib => vec![reg | 4, 4 << 3 | BASE],
                _ if self.memory => vec![reg | BASE],
                _ => vec![reg | 0xC0 | self.id(rm)],
            },
        }
    }
}

fn is_rm(operand: &FormOperand) -> bool {
    matches!(
        operand.field,
        Field::Rm | Field::RegAndRm | Field::Vsib(_) | Field::Sib
    )
}
