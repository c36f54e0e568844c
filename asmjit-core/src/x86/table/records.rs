//! The records of the packed opcode table. The build script packs these very types.
//!
//! They hold no pointers and no padding, so the tables are bytes that cost nothing to compile or load.

record! {
    /// A mnemonic with one tuple of operand kinds.
    pub struct OverloadEntry {
        /// The first of its forms, which are sorted by length.
        forms: u16,
        /// The first of its operands' kinds.
        kinds: u16,
        form_count: u8,
        arity: u8,
    }
}

record! {
    /// A form. Many have one recipe but for these two bytes, so the table keeps them apart.
    pub struct FormEntry {
        recipe: u16,
        opcode: u8,
        needs: u8,
    }
}

record! {
    /// How to encode one form.
    pub struct Recipe {
        /// A set of the constants below.
        flags: u16,
        /// The flags of `Modifiers` that it may take.
        modifiers: u16,
        /// The first of its operands' slots.
        slots: u16,
        /// The index of the set of CPU features that it needs.
        needs: u8,
        scheme: Scheme,
        /// The mandatory prefix, as VEX numbers it: none, `66`, `F3`, `F2`.
        prefix: u8,
        map: u8,
        opcode: u8,
        modrm: u8,
        suffix: u8,
        /// `VEX.L` or `EVEX.L'L`.
        length: u8,
        /// EVEX's displacement unit without a broadcast; 1 in the other schemes.
        disp8_scale: u8,
        /// The address size in bits that it implies, or 0.
        address_size: u8,
    }
}

impl Recipe {
    pub const IN_32: u16 = 1 << 0;
    pub const IN_64: u16 = 1 << 1;
    pub const W: u16 = 1 << 2;
    pub const OPERAND_16: u16 = 1 << 3;
    pub const WAIT: u16 = 1 << 4;
    pub const HAS_MODRM: u16 = 1 << 5;
    pub const HAS_SUFFIX: u16 = 1 << 6;
    /// It writes a memory operand, if it has one.
    pub const STORES: u16 = 1 << 7;
    pub const NEEDS_REP: u16 = 1 << 8;
    pub const NEEDS_MASK: u16 = 1 << 9;
    pub const DISTINCT_DESTINATION: u16 = 1 << 10;
    pub const ALL_DISTINCT: u16 = 1 << 11;
    /// A short jump that also has a long form.
    pub const RELAXES: u16 = 1 << 12;
    /// It takes `xacquire` or `xrelease` without `lock`.
    pub const ELIDES_UNLOCKED: u16 = 1 << 13;
    /// Other assemblers choose EVEX for it unless they are told `{vex}`.
    pub const SAYS_VEX: u16 = 1 << 14;
    /// Its address cannot be relative to `rip`.
    pub const NOT_RELATIVE: u16 = 1 << 15;

    /// Whether any of `flags` is set.
    #[inline]
    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}

/// The modifiers that a form may take. `Modifiers` has them under the same names.
pub mod modifier {
    pub const LOCK: u16 = 1 << 0;
    pub const REP: u16 = 1 << 1;
    pub const REPNE: u16 = 1 << 2;
    pub const SHORT: u16 = 1 << 3;
    pub const MASK: u16 = 1 << 4;
    pub const ZEROING: u16 = 1 << 5;
    pub const SAE: u16 = 1 << 6;
    pub const ROUND: u16 = 1 << 7;
    pub const XACQUIRE: u16 = 1 << 8;
    pub const XRELEASE: u16 = 1 << 9;
    pub const NOTRACK: u16 = 1 << 10;
    pub const BND: u16 = 1 << 11;
    pub const LONG: u16 = 1 << 12;
    pub const VEX: u16 = 1 << 13;
    pub const EVEX: u16 = 1 << 14;
}

/// The legacy prefix bytes, by `Recipe::prefix`.
pub const MANDATORY_PREFIXES: [u8; 4] = [0, 0x66, 0xF3, 0xF2];

/// The bytes that select a legacy opcode map, by `Recipe::map`.
pub const ESCAPES: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];

/// A prefix scheme.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Scheme {
    Legacy,
    Vex,
    Xop,
    Evex,
}

record! {
    /// What a recipe does with one operand.
    pub struct Slot {
        field: Field,
        /// The one register number that fits, or `ANY`.
        fixed: u8,
        /// The bytes of an immediate, a distance or a vector index; the registers in a group.
        size: u8,
        /// The bytes that an immediate is sign-extended to; at least `size`.
        extends_to: u8,
        listed: Listed,
    }
}

impl Slot {
    pub const ANY: u8 = 0xFF;
}

/// Where an operand is encoded. The opcode table's crate explains each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Field {
    Implied,
    Reg,
    Rm,
    RegAndRm,
    Vsib,
    Sib,
    Vvvv,
    Opcode,
    Is4,
    Imm4,
    Imm,
    /// An immediate that is encoded before the selector, which is written first.
    FarOffset,
    One,
    Rel,
    Moffs,
    ImpliedMemory,
}

/// How Intel's syntax shows an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Listed {
    AsGiven,
    /// It spells out an implicit register.
    Not,
    /// It is a shift count of any width.
    AsCl,
    /// It is a shift count of any width, in any register.
    AsDestination,
    /// It is a broadcast, whose `{1to8}` says what the mnemonic's last letter does.
    ForSuffix,
}

/// The least and the greatest immediate of this many bits. It may be given with either signedness,
/// unless the CPU extends its sign.
#[inline]
pub const fn bounds(bits: u8, is_extended: bool) -> (i64, i64) {
    let least = i64::MIN >> (64 - bits);
    match is_extended || bits == 64 {
        true => (least, !least),
        false => (least, !(least << 1)),
    }
}
