//! Writes the bytes of an instruction whose operands have been dealt out to their fields.

use super::address::{Memory, Origin};
use super::fields::{Destination, Fields, Request};
use super::modrm::{Addressing, Indexing, NO_INDEX};
use super::refusal::Refusal;
use crate::x86::instruction::Modifiers;
use crate::x86::table::{ESCAPES, MANDATORY_PREFIXES, Recipe, Scheme};

/// The prefixes that select `es`, `cs`, `ss`, `ds`, `fs` and `gs`.
const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];

/// The most bytes that a CPU decodes as one instruction.
const MAX_LEN: u8 = 15;

/// The bytes of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Encoded {
    /// With room to spare, so that a mask on `len` stands in for bounds checks.
    bytes: [u8; 40],
    len: u8,
    /// A field that `finish` must fill in, with its offset.
    pub reference: Option<(u8, Reference)>,
    /// The offset of an immediate that is a label's address, and the label. Memory at a label
    /// can stand beside it.
    pub address_of: Option<(u8, u32)>,
    /// It has a three-byte VEX prefix, which another form might do without.
    pub has_long_vex: bool,
}

/// A field whose value is not yet known.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    /// The distance of a branch, of this many bytes.
    Branch(Destination, u8),
    /// The displacement of memory at a label: relative in 64-bit mode, else absolute.
    Memory { label: u32, displacement: i32 },
}

impl Encoded {
    pub const EMPTY: Self = Self {
        bytes: [0; _],
        len: 0,
        reference: None,
        address_of: None,
        has_long_vex: false,
    };

    /// Becomes the instruction in the form of `recipe`. It works in place, since copying bytes
    /// that were just written one by one stalls the CPU.
    #[inline(always)]
    pub fn encode(&mut self, recipe: &Recipe, request: &Request<'_>) -> Result<(), Refusal> {
        let mut fields = Fields::default();
        fields.fit(recipe, request)?;
        let fields = &fields;
        (self.len, self.reference, self.has_long_vex) = (0, None, false);
        self.prefixes(recipe, fields, request);
        match recipe.scheme {
            Scheme::Legacy => self.legacy(recipe, fields, request)?,
            Scheme::Vex | Scheme::Xop => self.vex(recipe, fields),
            Scheme::Evex => self.evex(recipe, fields, request),
        }
        let (reg, rm) = (fields.reg & 7, fields.rm & 7);
        self.push(recipe.opcode | if fields.rm_in_opcode { rm } else { 0 });
        if let Some(memory) = fields.memory {
            let unit = fields.broadcast.unwrap_or(recipe.disp8_scale);
            let reg = recipe.modrm & 0x38 | reg << 3;
            self.address(reg, memory, fields.needs_sib, unit, request.is_64_bit);
        } else if fields.uses_modrm {
            self.push(recipe.modrm | 0xC0 | reg << 3 | rm);
        } else if recipe.has(Recipe::HAS_MODRM) {
            self.push(recipe.modrm);
        }
        if let Some(memory) = fields.moffs {
            self.displacement(memory, memory.size / 8);
        }
        if let Some((destination, size)) = fields.branch {
            self.reference = Some((self.len, Reference::Branch(destination, size)));
            self.push_low(0, size);
        }
        self.address_of = fields.address_of.map(|label| (self.len, label));
        self.push_low(fields.immediates, fields.immediates_len);
        if let Some(byte) = fields.is4 {
            self.push(byte);
        }
        self.push_if(recipe.has(Recipe::HAS_SUFFIX), recipe.suffix);
        if self.len > MAX_LEN {
            return Err(Refusal::Rule(
                "it would be longer than the CPU's limit of 15 bytes",
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    #[inline]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline]
    fn push_if(&mut self, present: bool, byte: u8) {
        self.bytes[usize::from(self.len % 32)] = byte;
        self.len += u8::from(present);
    }

    /// Appends the low `count` bytes of `value`.
    #[inline]
    fn push_low(&mut self, value: u64, count: u8) {
        self.bytes[usize::from(self.len % 32)..][..8].copy_from_slice(&value.to_le_bytes());
        self.len += count;
    }

    /// The prefixes that every scheme may have.
    #[inline]
    fn prefixes(&mut self, recipe: &Recipe, fields: &Fields<'_>, request: &Request<'_>) {
        self.push_if(recipe.has(Recipe::WAIT), 0x9B);
        if let Some(id) = fields.segment {
            self.push(SEGMENT_PREFIXES[usize::from(id)]);
        }
        let other_size = if request.is_64_bit { 32 } else { 16 };
        self.push_if(fields.address_size == other_size, 0x67);
    }

    #[inline]
    fn legacy(
        &mut self,
        recipe: &Recipe,
        fields: &Fields<'_>,
        request: &Request<'_>,
    ) -> Result<(), Refusal> {
        use Modifiers as M;
        self.push_if(recipe.has(Recipe::OPERAND_16), 0x66);
        let flags = request.modifiers.flags;
        if flags != 0 {
            self.push_if(flags & M::NOTRACK != 0, 0x3E);
            self.push_if(flags & (M::REP | M::XRELEASE) != 0, 0xF3);
            self.push_if(flags & (M::REPNE | M::XACQUIRE | M::BND) != 0, 0xF2);
            self.push_if(flags & M::LOCK != 0, 0xF0);
        }
        let prefix = MANDATORY_PREFIXES[usize::from(recipe.prefix)];
        self.push_if(prefix != 0, prefix);

        let mut rex = u8::from(recipe.has(Recipe::W)) << 3 | extensions(fields);
        // `90` is `nop`. It stands for exchanging the accumulator with itself, except that
        // `xchg eax, eax` clears the upper half of `rax`.
        if (recipe.map, recipe.opcode, fields.rm) == (0, 0x90, 0) && fields.rm_in_opcode {
            if request.is_64_bit && !recipe.has(Recipe::W | Recipe::OPERAND_16) {
                return Err(Refusal::Special("it would be `nop`"));
            }
            rex = 0;
        }
        let has_rex = rex != 0 || fields.needs_rex;
        if has_rex && fields.forbids_rex {
            return Err(Refusal::Rule(
                "`ah`, `ch`, `dh` and `bh` cannot stand beside a 64-bit operand, `r8` to `r15` or \
                 `spl`, `bpl`, `sil` and `dil`",
            ));
        }
        self.push_if(has_rex, 0x40 | rex);
        for &escape in ESCAPES[usize::from(recipe.map)] {
            self.push(escape);
        }
        Ok(())
    }

    #[inline]
    fn vex(&mut self, recipe: &Recipe, fields: &Fields<'_>) {
        let (extensions, w) = (extensions(fields), recipe.has(Recipe::W));
        let tail = (!fields.vvvv & 15) << 3 | recipe.length << 2 | recipe.prefix;
        if recipe.map == 1 && extensions & 3 == 0 && !w {
            self.push(0xC5);
            self.push(!extensions << 5 & 0x80 | tail);
        } else {
            self.has_long_vex = true;
            self.push(if recipe.scheme == Scheme::Xop {
                0x8F
            } else {
                0xC4
            });
            self.push(!extensions << 5 | recipe.map);
            self.push(u8::from(w) << 7 | tail);
        }
    }

    #[inline]
    fn evex(&mut self, recipe: &Recipe, fields: &Fields<'_>, request: &Request<'_>) {
        let has = |flags: u16| request.modifiers.flags & flags != 0;
        let index = fields.memory.and_then(|memory| memory.index);
        // The fifth bit of `rm` takes the place of the index's fourth, and a vector index's that
        // of `vvvv`.
        let extensions = (extensions(fields) | fields.rm >> 4 << 1) << 1 | fields.reg >> 4;
        let high_vvvv = (fields.vvvv | index.map_or(0, |index| index.id)) >> 4;
        let (length, b) = if has(Modifiers::ROUND) {
            (request.modifiers.rounding & 3, true)
        } else if has(Modifiers::SAE) {
            (0, true)
        } else {
            (recipe.length, fields.broadcast.is_some())
        };
        let (w, z) = (recipe.has(Recipe::W), has(Modifiers::ZEROING));
        self.push(0x62);
        self.push(!extensions << 4 | recipe.map);
        self.push(u8::from(w) << 7 | (!fields.vvvv & 15) << 3 | 4 | recipe.prefix);
        let vector = u8::from(z) << 7 | length << 5 | u8::from(b) << 4;
        self.push(vector | (high_vvvv ^ 1) << 3 | request.mask);
    }

    /// ModRM, SIB and the displacement. An 8-bit displacement counts in units of `unit` bytes.
    #[inline]
    fn address(&mut self, reg: u8, memory: &Memory, needs_sib: bool, unit: u8, is_64_bit: bool) {
        const SIB: u8 = 4;
        const NO_BASE: u8 = 5;
        let index = memory.index.map_or(NO_INDEX, |index| index.id);
        let indexing = Indexing::new(index, memory.scale);
        let needs_sib = needs_sib || memory.index.is_some();

        let Origin::Register(base) = memory.origin else {
            // In 64-bit mode, ModRM alone with no base is relative to `rip`.
            let has_sib = needs_sib || (is_64_bit && memory.origin == Origin::Zero);
            self.push(reg | if has_sib { SIB } else { NO_BASE });
            self.push_if(has_sib, indexing.sib(NO_BASE));
            return self.displacement(memory, 4);
        };
        let indexing = if needs_sib { indexing } else { Indexing::NONE };
        let displacement = memory.displacement as i32;
        let units = displacement >> unit.trailing_zeros();
        let is_long = units * i32::from(unit) != displacement || i8::try_from(units).is_err();
        let address = Addressing::new(reg | base & 7, indexing, displacement, is_long);
        self.push_low(address.bytes.into(), address.start);
        let value = if is_long { displacement } else { units };
        self.push_low(value as u64, address.end - address.start);
    }

    /// The displacement of an address without a base register.
    fn displacement(&mut self, memory: &Memory, size: u8) {
        if let Origin::Label(label) = memory.origin {
            let reference = Reference::Memory {
                label,
                displacement: memory.displacement as i32,
            };
            self.reference = Some((self.len, reference));
        }
        self.push_low(memory.displacement as u64, size);
    }
}

/// The bits R, X and B of REX: the fourth bits of the registers' numbers.
#[inline]
fn extensions(fields: &Fields<'_>) -> u8 {
    let (base, index) = fields.memory.map_or((fields.rm, 0), |memory| {
        let index = memory.index.map_or(0, |index| index.id);
        match memory.origin {
            Origin::Register(base) => (base, index),
            _ => (0, index),
        }
    });
    (fields.reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3
}
