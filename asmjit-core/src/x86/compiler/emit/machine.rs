//! The registers that a function leaves to its variables.

use crate::compiler::arch::Spec;
use crate::compiler::bank::{GENERAL, VECTOR};
use crate::compiler::body::{FramePointer, Summary};
use crate::regalloc::{Machine, RegSet};
use crate::x86::arch::X86;
use crate::x86::compiler::registers::{ALL_GENERAL, ALL_MASKS, ALL_MMX, BP, SP, set_of, vectors};
use crate::x86::compiler::usage::mark;
use crate::x86::{Feature, Target};

/// Where `sets` has the registers whose low byte can be named.
const RESTRICTED_GENERAL: usize = 4;

/// Those of a `Machine`, with the frame pointer, and without the registers that only EVEX can name.
const fn sets(general: RegSet, bytes: RegSet, vectors: RegSet) -> [RegSet; 8] {
    let free = !set_of(&[SP]).0;
    let (general, bytes) = (RegSet(general.0 & free), RegSet(bytes.0 & free));
    [
        general, ALL_MASKS, ALL_MMX, vectors, bytes, ALL_MASKS, ALL_MMX, vectors,
    ]
}

impl Summary<X86> {
    #[inline]
    pub(super) fn machine(&self, target: Target, instructions: usize) -> Machine {
        use Feature::{Avx512Bw, Avx512Dq, Avx512Vl};
        let mut sets = match self.rules.word {
            8 => const { sets(ALL_GENERAL, ALL_GENERAL, vectors(16)) },
            _ => const { sets(RegSet(0xFF), RegSet(0xF), vectors(8)) },
        };
        if self.frame_pointer != FramePointer::Allocable || self.has_frame_pointer() {
            sets[GENERAL.index()] -= set_of(&[BP]);
            sets[RESTRICTED_GENERAL] -= set_of(&[BP]);
        }
        let has = |feature| target.has(feature);
        if self.uses(mark::VEX)
            && self.rules.word == 8
            && [Avx512Vl, Avx512Bw, Avx512Dq].into_iter().all(has)
        {
            sets[VECTOR.index()] = vectors(32);
        }
        // A push and a pop take two bytes, which a register that needs no REX prefix soon repays.
        let short = RegSet(0xFF);
        let repaid = short.only_if(self.rules.word == 8 && instructions > 64);
        Machine {
            sets,
            preserved: self.rules.callee_saved,
            costly: self.rules.callee_saved - repaid,
            short,
            clobbers: X86::CLOBBERS.into(),
        }
    }
}
