//! What every instruction passes through, unless a short way takes it.

use crate::Error;
use crate::compiler::emit::Writer;
use crate::compiler::usage::Shape;
use crate::regalloc::PhysReg;
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::compiler::convention::{CLOBBERS_UPPER_HALVES, CLOBBERS_VECTORS};
use crate::x86::compiler::registers::{class_of, operand};
use crate::x86::compiler::usage::{mark, own};
use crate::x86::instruction::{Modifiers, Operand, Overload};

impl Writer<'_, X86> {
    /// Encodes an instruction of the compiler's own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn put(&mut self, overload: Overload, operands: &[Operand]) -> Result<(), Error> {
        self.encode(overload, operands, &Modifiers::NONE)
    }

    #[inline(always)]
    pub(super) fn encode(
        &mut self,
        overload: Overload,
        operands: &[Operand],
        modifiers: &Modifiers,
    ) -> Result<(), Error> {
        self.watch.see::<X86>(overload)?;
        if self.body.summary.uses(mark::WIDE) {
            let (usage, dirty) = (overload.usage(), &mut self.tracked.upper_dirty);
            let cleans = matches!(
                usage.shape,
                Shape::Clobbers(CLOBBERS_UPPER_HALVES | CLOBBERS_VECTORS)
            );
            *dirty = (*dirty | usage.is(mark::WIDE)) & !cleans;
        }
        self.asm.encode(overload, operands, modifiers)
    }

    /// Leaves the vector and MMX units as code of any kind expects them, unless it `gets_wide` vectors.
    #[inline]
    pub(super) fn clean_vector_state(&mut self, gets_wide: bool) -> Result<(), Error> {
        if self.tracked.upper_dirty && !gets_wide {
            self.put(own::VZEROUPPER, &[])?;
        }
        if self.body.summary.uses(mark::MMX) {
            self.put(own::EMMS, &[])?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn by_mode(&self, in_32: Overload, in_64: Overload) -> Overload {
        if self.native == View::R64 {
            in_64
        } else {
            in_32
        }
    }

    /// A register at the width of a pointer.
    #[inline]
    pub(super) fn register(&self, reg: PhysReg) -> Operand<'static> {
        operand(class_of(self.native), reg)
    }
}
