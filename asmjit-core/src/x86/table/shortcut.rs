//! The records of the short way to encode. The build script packs these very types.

use super::records::bounds;

record! {
    /// A legacy or VEX form, worked out ahead for unmodified instructions with plain operands.
    ///
    /// Those of one overload follow each other, and the first that takes the operands is right.
    pub struct Shortcut {
        /// For register 0, from the lowest byte: REX or nothing, the opcode, and ModRM. For VEX the
        /// first is `LONG_VEX` or nothing. The highest is another opcode, which the flags tell of.
        core: u32,
        /// A byte for each of the first three operands. The bits of its register's number that are
        /// set in the upper half must be as in the lower.
        guard: u32,
        pattern: Pattern,
        /// The legacy prefix or 0; or else the last byte of the longer VEX prefix, for register 0.
        prefix: u8,
        map: u8,
        immediate: ImmediateField,
        /// As in `Recipe`.
        needs: u8,
        /// A set of the constants below.
        flags: u8,
        class: Class,
    }
}

impl Shortcut {
    /// The next shortcut is to be tried where this does not apply.
    pub const HAS_NEXT: u8 = 1 << 0;
    pub const IN_32: u8 = 1 << 1;
    pub const IN_64: u8 = 1 << 2;
    /// It is right for whatever registers the allocator gives, so it can be chosen before that.
    pub const FOR_VARIABLES: u8 = 1 << 3;
    /// For register 0 it has a shorter form, with the other opcode and no ModRM.
    pub const HAS_AX_FORM: u8 = 1 << 4;
    /// The register in `rm` may be a slot instead.
    pub const FOLDS: u8 = 1 << 5;
    /// So may the one in `reg`, with the other opcode and the two exchanged.
    pub const FOLDS_EXCHANGED: u8 = 1 << 6;
    /// Two registers may be exchanged as well. Two bytes of VEX can extend `reg`, but not `rm`.
    pub const EXCHANGES: u8 = 1 << 7;

    pub const LONG_VEX: u8 = 0b1000;

    /// It applies in no mode.
    pub const NONE: Self = Self {
        core: 0,
        guard: 0,
        pattern: Pattern::of(ABSENT, ABSENT, ABSENT, 0),
        prefix: 0,
        map: 0,
        immediate: ImmediateField::Qword,
        needs: 0,
        flags: 0,
        class: Class::Other,
    };

    /// Whether all of `flags` are set.
    #[inline(always)]
    pub const fn is(&self, flags: u8) -> bool {
        self.flags & flags == flags
    }

    #[inline(always)]
    pub const fn opcode(&self) -> u8 {
        (self.core >> 8) as u8
    }

    /// Its `core`, with the other opcode.
    #[inline(always)]
    pub const fn other_core(&self) -> u32 {
        self.core & !0xFF00 | self.core >> 16 & 0xFF00
    }

    #[inline(always)]
    pub fn takes(&self, immediate: Option<i64>) -> bool {
        let (least, greatest) = self.immediate.limits();
        immediate.is_none_or(|value| least <= value && value <= greatest)
    }

    /// The same for an instruction on two registers, where the first operand stands for both.
    pub const fn tied(mut self) -> Self {
        self.pattern = Pattern::of(0, 0, ABSENT, self.pattern.flags());
        self.class = Class::of(self.pattern);
        self
    }
}

/// The place of the operand of a field that has none.
pub const ABSENT: u8 = 3;

record! {
    /// Which operand goes in which field, and all else that decides the steps of an encoder.
    pub struct Pattern {
        bits: u16,
    }
}

impl Pattern {
    /// The operand in `rm` is memory.
    pub const MEMORY: u16 = 1 << 6;
    pub const IMMEDIATE: u16 = 1 << 7;
    /// There is no ModRM, and what is called `rm` is in the opcode.
    pub const NO_MODRM: u16 = 1 << 8;
    /// It has a prefix or a map, or needs a feature.
    pub const EXTENDED: u16 = 1 << 9;
    pub const VEX: u16 = 1 << 10;
    /// That field holds a byte register, which from number 4 on needs REX.
    pub const BYTE_REG: u16 = 1 << 11;
    pub const BYTE_RM: u16 = 1 << 12;
    /// It copies one register to another.
    pub const COPY: u16 = 1 << 13;

    /// From the places of three operands, and a set of the constants above.
    pub const fn of(reg: u8, rm: u8, vvvv: u8, flags: u16) -> Self {
        let bits = (reg | rm << 2 | vvvv << 4) as u16 | flags;
        Self { bits }
    }

    #[inline(always)]
    pub const fn has(self, flag: u16) -> bool {
        self.bits & flag != 0
    }

    #[inline(always)]
    pub const fn is(self, other: Self) -> bool {
        self.bits == other.bits
    }

    pub const fn flags(self) -> u16 {
        self.bits & !(Self::MEMORY - 1)
    }

    /// The places of the operands in `reg`, `rm` and `vvvv`.
    #[inline(always)]
    pub const fn places(self) -> [u8; 3] {
        let bits = self.bits as u8;
        [bits & 3, bits >> 2 & 3, bits >> 4 & 3]
    }
}

/// Gives `$each!` the common patterns by name, but for that of `add`, which is told apart sooner.
macro_rules! common_patterns {
    ($each:ident) => {
        $each! {
            Copy = (1, 0, ABSENT, Pattern::COPY),
            Idiom = (0, 0, ABSENT, 0),
            Unary = (ABSENT, 0, ABSENT, 0),
            WithNumber = (ABSENT, 0, ABSENT, Pattern::IMMEDIATE),
            ByteWithNumber = (ABSENT, 0, ABSENT, Pattern::IMMEDIATE | Pattern::BYTE_RM),
            Number = (ABSENT, 0, ABSENT, Pattern::IMMEDIATE | Pattern::NO_MODRM),
            Load = (0, 1, ABSENT, Pattern::MEMORY),
            Store = (1, 0, ABSENT, Pattern::MEMORY),
            StoreNumber = (ABSENT, 0, ABSENT, Pattern::MEMORY | Pattern::IMMEDIATE),
            Binary = (0, 1, ABSENT, Pattern::EXTENDED),
            BinaryCopy = (0, 1, ABSENT, Pattern::EXTENDED | Pattern::COPY),
            BinaryWithNumber = (0, 1, ABSENT, Pattern::EXTENDED | Pattern::IMMEDIATE),
            WideLoad = (0, 1, ABSENT, Pattern::EXTENDED | Pattern::MEMORY),
            WideStore = (1, 0, ABSENT, Pattern::EXTENDED | Pattern::MEMORY),
            Ternary = (0, 2, 1, Pattern::EXTENDED | Pattern::VEX),
        }
    };
}
#[allow(unused_imports, reason = "the build script has no other use for it")]
pub(crate) use common_patterns;

macro_rules! classes {
    ($($name:ident = ($($part:expr),*),)*) => {
        /// Names the commonest patterns, so that one jump finds an encoder that is made for each.
        #[derive(Clone, Copy)]
        #[repr(u8)]
        pub enum Class {
            $($name,)*
            Other,
        }

        impl Class {
            pub const fn of(pattern: Pattern) -> Self {
                $(if pattern.is(Pattern::of($($part),*)) {
                    return Self::$name;
                })*
                Self::Other
            }
        }
    };
}
common_patterns!(classes);

/// The immediates that a shortcut takes. The lower half of each number is how many bytes they have.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum ImmediateField {
    One = 0,
    Byte = 1,
    SignedByte = 0x11,
    Word = 2,
    Dword = 4,
    SignedDword = 0x14,
    Qword = 8,
}

impl ImmediateField {
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self as usize % 16
    }

    /// The least and the greatest value.
    #[inline(always)]
    fn limits(self) -> (i64, i64) {
        // A form with a sign-extended byte may fit the highest values as well.
        const fn spared((least, greatest): (i64, i64)) -> (i64, i64) {
            (least, greatest - 0x80)
        }
        match self {
            Self::One => (1, 1),
            Self::Byte => const { bounds(8, false) },
            Self::SignedByte => const { bounds(8, true) },
            Self::Word => const { spared(bounds(16, false)) },
            Self::Dword => const { spared(bounds(32, false)) },
            Self::SignedDword => const { bounds(32, true) },
            Self::Qword => const { bounds(64, true) },
        }
    }
}
