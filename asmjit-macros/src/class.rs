//! What the checker needs to know of a variable's type.

/// The bytes of a native integer. Where the target has fewer, the emitter has the last word.
pub const NATIVE_BYTES: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// With its bytes.
    Integer(u8),
    /// `isize`, `usize` or a function pointer.
    Native,
    Pointer {
        mutable: bool,
        pointee: Pointee,
    },
    /// With its bytes.
    Float(u8),
    Vector(&'static VectorType),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointee {
    /// The name of the type, and its bytes.
    Scalar(&'static str, u8),
    /// It may be an alias of a scalar, which only rustc knows.
    Named,
    Other,
}

/// A variable type that a dialect adds to Rust's scalars.
#[derive(PartialEq, Eq)]
pub struct VectorType {
    pub name: &'static str,
    /// Those of the memory that holds one, unless several widths do.
    pub bytes: Option<u8>,
    /// A program may well have a type of this name, which a pointer then points to.
    pub has_common_name: bool,
}

impl Class {
    /// Whether it lives in a general-purpose register.
    pub fn is_general(self) -> bool {
        !matches!(self, Self::Float(_) | Self::Vector(_))
    }

    pub fn is_as_wide_as_pointer(self) -> bool {
        self.is_general() && self.bytes() == Some(NATIVE_BYTES)
    }

    /// Those of the memory that holds a whole variable, unless several widths do.
    pub fn bytes(self) -> Option<u8> {
        match self {
            Self::Integer(bytes) | Self::Float(bytes) => Some(bytes),
            Self::Native | Self::Pointer { .. } => Some(NATIVE_BYTES),
            Self::Vector(vector) => vector.bytes,
        }
    }
}
