//! The emitter with variables: it records a function, allocates its registers, and emits it.

mod body;
#[cfg_attr(not(all(feature = "check", debug_assertions)), path = "check/off.rs")]
mod check;
mod convention;
mod describe;
mod emit;
mod encoders;
mod frame;
mod op;
mod record;
mod registers;
mod scratch;
mod usage;

use std::borrow::Cow;

pub use body::FrameStyle;
pub(crate) use convention::view_of;
pub use record::Comparison;
pub(crate) use record::{Callee, OutOfRange, Value};
pub use scratch::Scratch;

use super::{Assembler, Target};
use crate::abi::Signature;
use crate::error::Site;
use crate::handle::Stamp;
use crate::regalloc::Allocator;
use crate::{Code, Error, ErrorKind, Label};

/// A longer function is compiled in as little memory as it can be, unless the compiler has met such
/// a one before, and so is likely to need its buffers again.
const LARGE_FUNCTION: usize = 1 << 14;

/// After a longer function its buffers are freed, rather than kept for the next.
const MOST_KEPT_INSTRUCTIONS: usize = 1 << 17;

/// Generates functions from instructions on variables. It allocates the registers, and writes
/// each prolog and epilog.
///
/// No method fails: the first error is kept, and [`finish`](Self::finish) returns it. Reusing a
/// `Compiler` reuses its buffers.
///
/// ```
/// use asmjit::x86::{Compiler, Emitter, FrameStyle, Target};
///
/// let mut c = Compiler::new(Target::X64);
/// let twice = c.declare::<fn(i32) -> i32>();
/// c.begin(twice, FrameStyle::Naked);
/// let n = c.param::<i32>(0);
/// c.add(n, n);
/// c.return_value(n);
/// c.end();
/// // add edi, edi; mov eax, edi; ret
/// assert_eq!(c.finish()?.bytes().len(), 5);
/// # Ok::<(), asmjit::Error>(())
/// ```
pub struct Compiler {
    /// Owns the labels, the pool, the bytes and the first error.
    asm: Assembler,
    is_64_bit: bool,
    phase: Phase,
    /// The owner of the current function's variables.
    stamp: Stamp,
    /// The current function, among `declared`.
    current: usize,
    /// The function between `begin` and `end`, also after an error.
    begun: Option<usize>,
    declared: Vec<Declared>,
    recorder: record::State,
    body: body::Body,
    allocator: Allocator,
    slots: Vec<op::Slot>,
    has_met_large_function: bool,
    output: emit::Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Between functions, or after an error.
    Idle,
    /// A function has begun, and has no instruction yet.
    Parameters,
    Body,
}

/// A function that may be called, whether it has a body yet or not.
struct Declared {
    label: Label,
    name: Cow<'static, str>,
    signature: Signature,
    site: Site,
    defined: bool,
    /// The first call of it, or the `define` that names it.
    needed_at: Option<Site>,
}

impl Compiler {
    /// A compiler for `target`.
    pub fn new(target: Target) -> Self {
        Self {
            is_64_bit: target.is_64_bit(),
            asm: Assembler::new(target),
            phase: Phase::Idle,
            stamp: Stamp::fresh(),
            current: 0,
            begun: None,
            declared: Vec::new(),
            recorder: record::State::default(),
            body: body::Body::new(),
            allocator: Allocator::default(),
            slots: Vec::new(),
            has_met_large_function: false,
            output: emit::Output::default(),
        }
    }

    /// What it generates code for.
    pub fn target(&self) -> Target {
        self.asm.target()
    }

    /// Whether the [`Code`] has a listing. Switch it on before the first function ends.
    pub fn set_listing(&mut self, on: bool) {
        self.asm.set_listing(on);
    }

    /// The first error so far, which [`finish`](Self::finish) will return. A long generator can
    /// stop at it. Some errors are found only when their function ends, or by `finish`.
    pub fn error(&self) -> Option<&Error> {
        self.asm.error()
    }

    /// Returns the code of all functions so far, or the first error. Either way the compiler is
    /// then empty, and its variables, labels and functions are no longer valid.
    pub fn finish(&mut self) -> Result<Code, Error> {
        if self.phase != Phase::Idle {
            let open = &self.declared[self.current];
            let message = format!("{} was begun and never ended", open.title());
            self.report(Error::new(ErrorKind::Function, message).at(open.site));
        }
        let mut bodiless = self.declared.iter().filter(|function| !function.defined);
        if let Some((function, site)) = bodiless.find_map(|f| Some((f, f.needed_at?))) {
            let message = format!("{} was declared, but never given a body", function.title());
            self.report(Error::new(ErrorKind::Function, message).at(site));
        }
        if let Err(error) = self.check_addressed_labels() {
            self.report(error);
        }
        let (output, declared) = (&mut self.output, &mut self.declared);
        let code = self
            .asm
            .finish_with(|code, layout| output.describe(declared, code, layout));
        self.begun = None;
        self.declared.clear();
        self.recorder.clear();
        self.output.clear();
        self.body.drop_hooks();
        code
    }

    /// Keeps `error` unless there is one already, and ignores everything until `finish`.
    #[cold]
    fn report(&mut self, error: Error) {
        use super::instruction::Backend;
        self.asm.fail(error);
        self.phase = Phase::Idle;
    }
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler")
            .field("target", &self.target())
            .field("functions", &self.declared.len())
            .finish_non_exhaustive()
    }
}
