//! The mistakes that recording finds in more than one place.

use crate::compiler::arch::Spec;
use crate::compiler::misuse::Misuse;
use crate::error::Site;
use crate::handle::Handle;
use crate::imm::{Imm, ImmRange};
use crate::view::View;
use crate::{Error, ErrorKind};

/// The most instructions in one function, and the most variables.
pub(super) const MAX_INSTRUCTIONS: usize = 1 << 27;

/// The most labels or variables that one call makes.
const MAX_AT_ONCE: usize = 1 << 24;

/// Refuses to make `count` labels or variables at once, if that is too many.
pub(crate) fn at_once(count: usize, site: Site) -> Result<(), Error> {
    if count > MAX_AT_ONCE {
        let message = format!("{count} labels or variables at once; the limit is {MAX_AT_ONCE}");
        return Err(Error::new(ErrorKind::Limit, message).at(site));
    }
    Ok(())
}

#[cold]
pub(super) fn outside_function() -> Error {
    let message = "a `Compiler` takes variables and instructions only inside a function; \
                   start one with `jit_fn!(c, fn ..)` or `begin`";
    Error::new(ErrorKind::Function, message)
}

#[cold]
pub(super) fn too_many(things: &str) -> Error {
    let message = format!("a function may have at most 2^27 {things}");
    Error::new(ErrorKind::Limit, message)
}

#[cold]
pub(super) fn foreign(what: &str) -> Error {
    let message = format!(
        "the {what} belongs to another function, to another emitter, or to this one before its \
         last `finish`"
    );
    Error::new(ErrorKind::ForeignHandle, message)
}

/// Why `variable` is none of the current function's.
#[cold]
#[inline(never)]
pub(super) fn unusable(variable: Handle) -> Error {
    Misuse::error(variable).unwrap_or_else(|| foreign("variable"))
}

#[cold]
pub(super) fn too_wide(name: &str) -> Error {
    let subject = match name {
        "" => "a variable".into(),
        name => format!("`{name}`"),
    };
    let message = format!(
        "{subject} is used with 64 bits, which a 32-bit target has no register for; use `isize` \
         or `usize` for the target's width, or a pair of 32-bit variables"
    );
    Error::new(ErrorKind::Operand, message)
}

#[cold]
pub(super) fn physical_register() -> Error {
    let message = "a `Compiler` chooses the registers itself; declare a variable, such as \
                   `let t: i32;`, or use `raw` or an `Assembler` for physical registers";
    Error::new(ErrorKind::Operand, message)
}

#[cold]
pub(super) fn two_outputs(name: &str) -> Error {
    let message = format!("`{name}` stands for two outputs; give each a variable of its own");
    Error::new(ErrorKind::Operand, message)
}

#[cold]
pub(super) fn constant_is_read_only() -> Error {
    let message = "it would write to a `constant`, which is read-only";
    Error::new(ErrorKind::Operand, message)
}

#[cold]
pub(super) fn out_of_range(imm: Imm, room: &str) -> Error {
    let value = match imm.range {
        ImmRange::Signed => { imm.bits }.to_string(),
        ImmRange::Unsigned => (imm.bits as u64).to_string(),
        ImmRange::TooWide => "the value".into(),
    };
    Error::new(
        ErrorKind::Operand,
        format!("{value} does not fit in {room}"),
    )
}

#[cold]
pub(super) fn mismatch<A: Spec>(what: &str, wanted: View) -> Error {
    let wanted = match wanted {
        View::R8 => "an 8-bit integer",
        View::R16 => "a 16-bit integer",
        View::R32 => "a 32-bit integer",
        View::R64 => "a 64-bit integer",
        View::Native => "a pointer",
        View::F32 => "an `f32`",
        View::F64 => "an `f64`",
        _ => A::type_name(wanted),
    };
    let message = format!("{what} has the wrong type; {wanted} is needed here");
    Error::new(ErrorKind::Function, message)
}

#[cold]
pub(super) fn needs_pair() -> Error {
    let message = "on a 32-bit target, a 64-bit integer travels as a pair `(low, high)` of 32-bit \
                   variables";
    Error::new(ErrorKind::Function, message)
}

#[cold]
pub(super) fn needs_wide_pair() -> Error {
    misuse("a 128-bit integer travels as a pair `(low, high)` of 64-bit variables")
}

pub(super) fn misuse(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Function, message)
}
