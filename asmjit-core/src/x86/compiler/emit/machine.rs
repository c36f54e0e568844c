//! The registers that a function leaves to its variables.

use crate::compiler::arch::Spec;
use crate::compiler::body::{FramePointer, Summary};
use crate::regalloc::{Machine, RegSet};
use crate::x86::arch::X86;
use crate::x86::compiler::registers::{ALL_GENERAL, ALL_MASKS, ALL_MMX, BP, SP, set_of, vectors};
use crate::x86::compiler::usage::mark;
use crate::x86::{Feature, Target};

impl Summary<X86> {
    #[inline]
    pub(super) fn machine(&self, target: Target, instructions: usize) -> Machine {
        use Feature::{Avx512Bw, Avx512Dq, Avx512Vl};
        let (general, bytes, low_vectors) = match self.rules.word {
            8 => (ALL_GENERAL, ALL_GENERAL, vectors(16)),
            _ => (RegSet(0xFF), RegSet(0xF), vectors(8)),
        };
        let taken = match self.frame_pointer == FramePointer::Allocable && !self.has_frame_pointer()
        {
            true => set_of(&[SP]),
            false => set_of(&[SP, BP]),
        };
        let all_32 = self.rules.word == 8
            && self.uses(mark::VEX)
            && [Avx512Vl, Avx512Bw, Avx512Dq]
                .into_iter()
                .all(|f| target.has(f));
        let all_vectors = if all_32 { vectors(32) } else { low_vectors };
        // A push and a pop take two bytes, which a register that needs no REX prefix soon repays.
        let short = RegSet(0xFF);
        let repaid = short.only_if(self.rules.word == 8 && instructions > 64);
        Machine {
            sets: [
                general - taken,
                ALL_MASKS,
                ALL_MMX,
                all_vectors,
                bytes - taken,
                ALL_MASKS,
                ALL_MMX,
                low_vectors,
            ],
            preserved: self.rules.callee_saved,
            costly: self.rules.callee_saved - repaid,
            short,
            clobbers: X86::CLOBBERS.into(),
        }
    }
}
