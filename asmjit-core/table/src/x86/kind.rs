//! What is known of an operand before run time.

use crate::isa::OperandKind;

/// The class and width of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are Intel's")]
pub enum Kind {
    R8,
    R16,
    R32,
    R64,
    Mm,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    St,
    Segment,
    Control,
    Debug,
    Tile,
    Bound,
    Imm,
    Label,
    /// Memory without a width. In a form, memory whose size no width names (`lea`, `fxsave`).
    Mem,
    M8,
    M16,
    M32,
    M48,
    M64,
    M80,
    M128,
    M256,
    M512,
    Bcst16,
    Bcst32,
    Bcst64,
}

impl Kind {
    /// Every kind, in order.
    #[rustfmt::skip]
    pub const ALL: [Self; 30] = {
        use Kind::*;
        [
            R8, R16, R32, R64, Mm, Xmm, Ymm, Zmm, Mask, St, Segment, Control, Debug, Tile, Bound,
            Imm, Label, Mem, M8, M16, M32, M48, M64, M80, M128, M256, M512, Bcst16, Bcst32, Bcst64,
        ]
    };

    /// Whether it is a register of any class.
    pub const fn is_register(self) -> bool {
        (self as u8) < Self::Imm as u8
    }

    /// Whether it is memory, broadcasts included.
    pub const fn is_memory(self) -> bool {
        self as u8 >= Self::Mem as u8
    }

    /// Whether it is one element of memory, repeated.
    pub const fn is_broadcast(self) -> bool {
        self as u8 >= Self::Bcst16 as u8
    }

    /// Its width, or that of a broadcast's element; 0 where the kind does not fix one.
    pub const fn bytes(self) -> u8 {
        use Kind::*;
        match self {
            R8 | M8 => 1,
            R16 | M16 | Bcst16 | Segment => 2,
            R32 | M32 | Bcst32 => 4,
            M48 => 6,
            R64 | M64 | Bcst64 | Mm | Mask => 8,
            M80 | St => 10,
            Xmm | M128 | Bound => 16,
            Ymm | M256 => 32,
            Zmm | M512 => 64,
            Control | Debug | Tile | Imm | Label | Mem => 0,
        }
    }

    /// Its name in the rows, which is close to Intel's.
    #[rustfmt::skip]
    pub const fn name(self) -> &'static str {
        const NAMES: [&str; Kind::ALL.len()] = [
            "r8", "r16", "r32", "r64", "mm", "xmm", "ymm", "zmm", "k", "st", "sreg", "cr", "dr",
            "tmm", "bnd", "imm", "label", "mem", "m8", "m16", "m32", "m48", "m64", "m80", "m128",
            "m256", "m512", "b16", "b32", "b64",
        ];
        NAMES[self as usize]
    }
}

impl OperandKind for Kind {
    const IMM: Self = Self::Imm;
    const MEM: Self = Self::Mem;
    const WIDTHS: &[Self] = {
        use Kind::*;
        &[M8, M16, M32, M48, M64, M80, M128, M256, M512]
    };

    fn is_memory(self) -> bool {
        self.is_memory()
    }

    fn is_width(self) -> bool {
        self as u8 > Self::Mem as u8 && !self.is_broadcast()
    }

    fn bytes(self) -> u8 {
        self.bytes()
    }

    fn general(bytes: u8) -> Option<Self> {
        match bytes {
            1 => Some(Self::R8),
            2 => Some(Self::R16),
            4 => Some(Self::R32),
            8 => Some(Self::R64),
            _ => None,
        }
    }
}
