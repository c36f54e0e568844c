//! The compilers behind `jit_fn!`'s first form, which keep their buffers between uses.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use super::alias::Compiler;
use crate::x86::Target;

thread_local! {
    /// There are several, because one generator may run inside another.
    /// Each is boxed, so that lending it moves a pointer and not kilobytes.
    static SPARE: RefCell<Vec<Box<Compiler>>> = const { RefCell::new(Vec::new()) };
}

/// A `Compiler` for the host, on loan from this thread's spare ones.
pub struct Scratch(Option<Box<Compiler>>);

impl Scratch {
    /// Borrows one.
    #[inline(never)]
    pub fn host() -> Self {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
        let fresh = || Box::new(Compiler::new(Target::host()));
        Self(Some(spare.ok().flatten().unwrap_or_else(fresh)))
    }
}

impl Deref for Scratch {
    type Target = Compiler;

    #[inline]
    fn deref(&self) -> &Compiler {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl DerefMut for Scratch {
    #[inline]
    fn deref_mut(&mut self) -> &mut Compiler {
        self.0.as_mut().expect("only `drop` takes it")
    }
}

impl Drop for Scratch {
    #[inline(never)]
    fn drop(&mut self) {
        // `with(|c| ..)` can leave anything here, also a compiler for another target.
        let reusable = |c: &mut Box<Compiler>| c.is_reusable() && c.target() == Target::host();
        if let Some(mut compiler) = self.0.take_if(reusable) {
            compiler.set_listing(false);
            // While the thread exits there is nowhere to return it to.
            let _ = SPARE.try_with(|spare| spare.borrow_mut().push(compiler));
        }
    }
}
