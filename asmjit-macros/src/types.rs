//! The types that a body can spell: those of variables, and the widths of memory.

use asmjit_table::x86::Kind;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{PointerMutability, Type};

use crate::errors::{mistake, quoted};

/// A type that is spelled as a variable type.
pub struct VarType {
    pub written: Box<Type>,
    /// `None` for an alias or a type parameter, which only a signature may have.
    pub class: Option<Class>,
}

/// What the checker needs to know of a variable's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Integer(Kind),
    /// `isize`, `usize` or a function pointer.
    Native,
    Pointer {
        mutable: bool,
        pointee: Pointee,
    },
    /// With the kind of memory that holds one.
    Float(Kind),
    /// `Mm`, `Xmm`, `Ymm`, `Zmm` or `Mask`.
    Vector(Kind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointee {
    /// The name of the type, and the keyword of its width.
    Scalar(&'static str, &'static str),
    /// It may be an alias of a scalar, which only rustc knows.
    Named,
    Other,
}

/// The scalar types, each with the keyword of its width.
const SCALARS: [(&str, Class, &str); 12] = [
    ("i8", Class::Integer(Kind::R8), "byte"),
    ("u8", Class::Integer(Kind::R8), "byte"),
    ("i16", Class::Integer(Kind::R16), "word"),
    ("u16", Class::Integer(Kind::R16), "word"),
    ("i32", Class::Integer(Kind::R32), "dword"),
    ("u32", Class::Integer(Kind::R32), "dword"),
    ("i64", Class::Integer(Kind::R64), "qword"),
    ("u64", Class::Integer(Kind::R64), "qword"),
    ("isize", Class::Native, "native"),
    ("usize", Class::Native, "native"),
    ("f32", Class::Float(Kind::M32), "dword"),
    ("f64", Class::Float(Kind::M64), "qword"),
];

const VECTORS: [(&str, Kind); 5] = [
    ("Mm", Kind::Mm),
    ("Xmm", Kind::Xmm),
    ("Ymm", Kind::Ymm),
    ("Zmm", Kind::Zmm),
    ("Mask", Kind::Mask),
];

const WIDTHS: [(&str, Kind); 13] = [
    ("byte", Kind::M8),
    ("word", Kind::M16),
    ("dword", Kind::M32),
    ("fword", Kind::M48),
    ("qword", Kind::M64),
    ("tbyte", Kind::M80),
    ("xmmword", Kind::M128),
    ("ymmword", Kind::M256),
    ("zmmword", Kind::M512),
    ("word_bcst", Kind::Bcst16),
    ("dword_bcst", Kind::Bcst32),
    ("qword_bcst", Kind::Bcst64),
    ("native", Kind::M64),
];

/// The kind of `keyword[..]`.
pub fn width_kind(keyword: &str) -> Option<Kind> {
    WIDTHS
        .iter()
        .find(|width| width.0 == keyword)
        .map(|width| width.1)
}

pub fn width_keywords<'a>() -> impl Iterator<Item = &'a str> {
    WIDTHS.iter().map(|width| width.0)
}

/// The keyword that gives memory this kind; empty for memory without a width.
pub fn width_keyword(kind: Kind) -> &'static str {
    WIDTHS
        .iter()
        .find(|width| width.1 == kind)
        .map_or("", |width| width.0)
}

/// The error for a `let` that is Rust's because of its type, and was meant for a variable.
pub fn not_a_variable_type(name: &Ident, ty: &Type) -> syn::Error {
    let text = quoted(ty);
    let help = match ty {
        _ if text == "bool" => format!("write `let {name}: u8`, which `sete` and its kin fill"),
        Type::Path(_) if text.starts_with(char::is_uppercase) => format!(
            "spell the type out, as in `let {name}: i32`; for an alias or a type parameter, write `let {name} = with(|c| c.var::<{text}>());`"
        ),
        Type::Array(_) => format!("spell the elements' type out, as in `let {name}: [i32; n];`"),
        _ => "spell out an integer of up to 64 bits, a float, a raw pointer, an `extern` function pointer, `Mm`, `Xmm`, `Ymm`, `Zmm` or `Mask`".into(),
    };
    let what =
        format!("`{text}` is not spelled as a variable type, so `{name}` is no JIT variable");
    mistake(ty, what, help)
}

impl VarType {
    /// Gives the type back if it is an ordinary Rust one.
    pub fn new(written: Box<Type>) -> Result<Self, Box<Type>> {
        match Class::of(&written) {
            class @ Some(_) => Ok(Self { written, class }),
            None => Err(written),
        }
    }

    pub fn name(&self) -> String {
        match &*self.written {
            Type::FnPtr(_) => "extern fn".into(),
            written => quoted(written.to_token_stream()),
        }
    }
}

impl Class {
    pub fn of(ty: &Type) -> Option<Self> {
        match ty {
            Type::Paren(inner) => Self::of(&inner.elem),
            Type::FnPtr(function) => function.abi.as_ref().map(|_| Self::Native),
            Type::Ptr(pointer) => Some(Self::Pointer {
                mutable: matches!(pointer.mutability, PointerMutability::Mut(_)),
                pointee: Pointee::of(&pointer.elem),
            }),
            Type::Path(path) if path.qself.is_none() => {
                let mut segments = path.path.segments.iter().rev();
                let last = segments.next().filter(|last| last.arguments.is_none())?;
                let name = last.ident.to_string();
                let vector = VECTORS
                    .iter()
                    .find(|vector| vector.0 == name)
                    .map(|vector| Self::Vector(vector.1));
                match segments.next() {
                    None => vector.or_else(|| {
                        SCALARS
                            .iter()
                            .find(|scalar| scalar.0 == name)
                            .map(|scalar| scalar.1)
                    }),
                    Some(module) => vector.filter(|_| module.ident == "x86"),
                }
            }
            _ => None,
        }
    }

    /// The class and the name of the view `.method()`.
    pub fn of_view(method: &str) -> Option<(Self, &'static str)> {
        Some(match method {
            "r8" => (Self::Integer(Kind::R8), "r8"),
            "r16" => (Self::Integer(Kind::R16), "r16"),
            "r32" => (Self::Integer(Kind::R32), "r32"),
            "r64" => (Self::Integer(Kind::R64), "r64"),
            "native" => (Self::Native, "usize"),
            "xmm" => (Self::Vector(Kind::Xmm), "Xmm"),
            "ymm" => (Self::Vector(Kind::Ymm), "Ymm"),
            "zmm" => (Self::Vector(Kind::Zmm), "Zmm"),
            _ => return None,
        })
    }

    /// What a variable of this class is as an operand.
    pub fn kind(self) -> Kind {
        match self {
            Self::Integer(kind) | Self::Vector(kind) => kind,
            Self::Native | Self::Pointer { .. } => Kind::R64,
            Self::Float(_) => Kind::Xmm,
        }
    }

    /// Whether it lives in a general-purpose register.
    pub fn is_general(self) -> bool {
        !matches!(self, Self::Float(_) | Self::Vector(_))
    }

    /// The kind of memory that holds a whole variable. Masks have several.
    pub fn memory(self) -> Option<Kind> {
        Some(match (self, self.kind()) {
            (Self::Float(memory), _) => memory,
            (_, Kind::R8) => Kind::M8,
            (_, Kind::R16) => Kind::M16,
            (_, Kind::R32) => Kind::M32,
            (_, Kind::R64 | Kind::Mm) => Kind::M64,
            (_, Kind::Xmm) => Kind::M128,
            (_, Kind::Ymm) => Kind::M256,
            (_, Kind::Zmm) => Kind::M512,
            _ => return None,
        })
    }
}

impl Pointee {
    fn of(ty: &Type) -> Self {
        match ty {
            Type::Paren(inner) => Self::of(&inner.elem),
            Type::Ptr(_) => Self::Scalar("a pointer", "native"),
            Type::Path(path) => SCALARS
                .iter()
                .find(|scalar| path.qself.is_none() && path.path.is_ident(scalar.0))
                .map_or(Self::Named, |scalar| Self::Scalar(scalar.0, scalar.2)),
            _ => Self::Other,
        }
    }
}
