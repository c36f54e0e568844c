//! The one error type.

use std::fmt;
use std::panic::Location;

/// The line of the user's program that asked for something.
pub type Site = &'static Location<'static>;

/// Why code could not be generated or loaded.
///
/// An emitter keeps its first error, and `finish` returns it. The message has the file and line
/// that caused it, the instruction and the names of the variables.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    site: Option<Site>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An operand or modifier that the instruction, the emitter or the target's mode cannot take.
    Operand,
    /// An instruction that the target or this CPU lacks.
    MissingFeature,
    /// A label that is unbound, bound twice or out of reach.
    Label,
    /// A variable, label or function of another emitter, another function or an earlier `finish`.
    ForeignHandle,
    /// A read of a variable that must run before any write.
    Uninitialized,
    /// A function that is half built, lacks a `return`, or disagrees with a signature.
    Function,
    /// Demands on registers that cannot all be met.
    Allocation,
    /// Input past a stated limit.
    Limit,
    /// Code that this process cannot run.
    Unsupported,
    /// The operating system refused a request.
    System,
    /// The library caught a fault of its own, and emitted nothing.
    Internal,
    /// A name that is imported and not found, exported twice, or unfit for a symbol.
    Symbol,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            site: None,
        }))
    }

    /// Blames `site`, unless the error already has a place.
    #[cold]
    pub(crate) fn at(mut self, site: Site) -> Self {
        self.0.site.get_or_insert(site);
        self
    }

    /// Blames `site`, if there is one.
    #[cold]
    pub(crate) fn maybe_at(mut self, site: Option<Site>) -> Self {
        self.0.site = self.0.site.or(site);
        self
    }

    /// Names the instruction or construct in which the error arose.
    #[cold]
    pub(crate) fn within(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("`{what}`: {}", self.0.message);
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line of the generator that caused the error, if one did.
    pub fn location(&self) -> Option<&'static Location<'static>> {
        self.0.site
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(site) = self.0.site {
            write!(f, "{site}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

/// The same text as `Display`, because `unwrap` and `?` in `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
