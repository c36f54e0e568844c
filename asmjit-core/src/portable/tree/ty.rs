//! Types as values.

use std::fmt;

use crate::abi::Type;
use crate::view::View;

/// A number type, or `bool`. Pointers and `usize` are `U64`, and `isize` is `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    Bool,
}

/// How many of its lane a type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Scalar,
    Vector,
    /// A truth for each lane of a vector.
    Mask,
}

/// The type of a term.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty {
    pub(crate) lane: Lane,
    pub(crate) class: Class,
}

impl Lane {
    /// That of a type which one general or float register holds.
    pub(crate) const fn of(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::I8 => Self::I8,
            Type::I16 => Self::I16,
            Type::I32 => Self::I32,
            Type::I64 | Type::Isize => Self::I64,
            Type::U8 => Self::U8,
            Type::U16 => Self::U16,
            Type::U32 => Self::U32,
            Type::U64 | Type::Usize | Type::Ptr => Self::U64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            Type::Bool => Self::Bool,
            _ => return None,
        })
    }

    #[inline]
    pub(crate) const fn abi(self) -> Type {
        use Type::{Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        const TYPES: &[Type] = &[I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Bool];
        TYPES[self as usize]
    }

    /// The integer of 1, 2, 4 or 8 bytes.
    #[inline]
    pub(crate) const fn integer(bytes: u8, is_signed: bool) -> Self {
        use Lane::{I8, I16, I32, I64, U8, U16, U32, U64};
        const LANES: &[[Lane; 4]] = &[[U8, U16, U32, U64], [I8, I16, I32, I64]];
        LANES[is_signed as usize][bytes.ilog2() as usize]
    }

    #[inline]
    pub(crate) const fn bytes(self) -> u8 {
        const BYTES: &[u8] = &[1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1];
        BYTES[self as usize]
    }

    #[inline]
    pub(crate) const fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    /// All of its bits.
    #[inline]
    pub(crate) const fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Whether it is a signed integer.
    #[inline]
    pub(crate) const fn is_signed(self) -> bool {
        (self as u8) < Self::U8 as u8
    }

    #[inline]
    pub(crate) const fn is_integer(self) -> bool {
        (self as u8) < Self::F32 as u8
    }

    #[inline]
    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The signed integer of its size.
    pub(crate) const fn signed(self) -> Self {
        Self::integer(self.bytes(), true)
    }

    /// The unsigned integer of its size.
    pub(crate) const fn unsigned(self) -> Self {
        Self::integer(self.bytes(), false)
    }

    /// The like of twice its size, which must exist.
    pub(crate) const fn wider(self) -> Self {
        match self {
            Self::F32 => Self::F64,
            _ => Self::integer(2 * self.bytes(), self.is_signed()),
        }
    }

    /// The like of half its size, which must exist.
    pub(crate) const fn narrower(self) -> Self {
        match self {
            Self::F64 => Self::F32,
            _ => Self::integer(self.bytes() / 2, self.is_signed()),
        }
    }

    /// Its low `bits` as 64, extended by their sign if it has one.
    #[inline]
    pub(crate) const fn extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        match self.is_signed() {
            true => (bits << unused) as i64 >> unused,
            false => (bits & self.ones()) as i64,
        }
    }

    /// That of a scalar.
    #[inline]
    pub(crate) const fn view(self) -> View {
        View::of(self.abi())
    }

    #[inline]
    pub(crate) const fn scalar(self) -> Ty {
        self.of_class(Class::Scalar)
    }

    #[inline]
    pub(crate) const fn vector(self) -> Ty {
        self.of_class(Class::Vector)
    }

    #[inline]
    pub(crate) const fn mask(self) -> Ty {
        self.of_class(Class::Mask)
    }

    #[inline]
    pub(crate) const fn of_class(self, class: Class) -> Ty {
        Ty { lane: self, class }
    }
}

impl Ty {
    pub(crate) const BOOL: Self = Lane::Bool.scalar();
    /// Also that of a pointer.
    pub(crate) const USIZE: Self = Lane::U64.scalar();

    #[inline]
    pub(crate) const fn is_scalar(self) -> bool {
        matches!(self.class, Class::Scalar)
    }

    /// Whether a general register holds it.
    #[inline]
    pub(crate) const fn is_general(self) -> bool {
        self.is_scalar() && !self.lane.is_float()
    }

    /// Whether it is a scalar integer of 32 or 64 bits.
    #[inline]
    pub(crate) const fn is_word(self) -> bool {
        use Lane::{I32, I64, U32, U64};
        self.is_scalar() && matches!(self.lane, I32 | I64 | U32 | U64)
    }

    #[inline]
    pub(crate) const fn with_lane(self, lane: Lane) -> Self {
        lane.of_class(self.class)
    }

    /// What comparing two of it gives.
    #[inline]
    pub(crate) const fn truth(self) -> Self {
        match self.class {
            Class::Scalar => Self::BOOL,
            _ => self.lane.mask(),
        }
    }
}

/// As Rust spells it.
impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lane = self.lane.abi().name();
        match self.class {
            Class::Scalar => f.write_str(&lane),
            Class::Vector => write!(f, "Simd<{lane}>"),
            Class::Mask => write!(f, "Mask<{lane}>"),
        }
    }
}
