//! Hands the instructions of `Emitter` to the `Compiler`'s recorder.

use super::backend::{Backend, Instruction, Instructions, Known, Typed};
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::record::Facts;
use crate::compiler::{Compiler, request};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::Operand;
use crate::{Error, Label};

/// What the recorder needs to know of an architecture's instructions.
pub(crate) trait Records: Instructions + Lower {
    /// They must be constants, but for the choice of a shortcut.
    fn facts<K: Known<Self>>(operands: &[Operand<'_, Self>]) -> Facts<'static, Self>;

    /// The modifiers as the recorder keeps them, if there are any.
    fn shared(modifiers: &Self::Modifiers) -> Option<request::Modifiers<Self>>;
}

impl<A: Records> Compiler<A> {
    /// Takes what `emit_known` declines, so that it ends in a jump here and has no call.
    #[cold]
    #[inline(never)]
    fn emit_declined<K: Known<A>, const N: usize>(&mut self, typed: impl Typed<A, N>, site: Site) {
        match self.prepare(site) {
            true => self.emit_known::<K, N>(typed, site),
            false => self.record_unmodified(K::OVERLOAD, &typed.erase(), site),
        }
    }
}

impl<A: Records> Backend for Compiler<A> {
    type Arch = A;

    fn emit(&mut self, instruction: &Instruction<'_, A>) {
        let &Instruction {
            overload,
            operands,
            modifiers,
            site,
        } = instruction;
        self.record_instruction(&request::Instruction {
            overload,
            operands,
            modifiers: A::shared(modifiers).as_ref(),
            site,
        });
    }

    #[inline(never)]
    fn emit_known<K: Known<A>, const N: usize>(&mut self, typed: impl Typed<A, N>, site: Site) {
        let operands = &typed.erase();
        if !self.try_known(A::facts::<K>(operands), operands, site) {
            self.emit_declined::<K, N>(typed, site);
        }
    }

    #[inline]
    fn new_label(&mut self, site: Site) -> Label {
        self.asm.section_mut().new_label(site)
    }

    fn bind_label(&mut self, label: Label, site: Site) {
        self.in_body(site, |c| c.place_label(label, site));
    }

    #[inline]
    fn label_name(&mut self, label: Label, name: &str) {
        self.asm.section_mut().label_name(label, name);
    }

    fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label {
        self.asm.section_mut().pool_constant(bytes, site)
    }

    fn align_code(&mut self, alignment: Imm, site: Site) {
        self.place_alignment(alignment, site);
    }

    fn fail(&mut self, error: Error) {
        self.report(error);
    }

    #[inline]
    fn is_64_bit(&self) -> bool {
        self.is_64_bit
    }
}
