//! The error that the checker gives.

use crate::{Error, ErrorKind};

pub(in crate::compiler) fn fault(what: impl std::fmt::Display) -> Error {
    let message = format!("the checker found a fault in the compiler: {what}");
    Error::new(ErrorKind::Internal, message)
}

pub(super) fn ensure(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(fault(otherwise)) }
}
