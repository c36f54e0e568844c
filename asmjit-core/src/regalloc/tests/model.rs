//! Liveness by the textbook: repeat the equations until nothing changes.

use super::program::{Access, Program};

/// By block, then by variable.
pub struct Live {
    pub at_start: Vec<Vec<bool>>,
    pub at_end: Vec<Vec<bool>>,
}

pub fn liveness(program: &Program) -> Live {
    let nothing = vec![vec![false; program.vars.len()]; program.blocks.len()];
    let (mut at_start, mut at_end) = (nothing.clone(), nothing);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (k, block) in program.blocks.iter().enumerate().rev() {
            for successor in program.successors(k) {
                for (live, needed) in at_end[k].iter_mut().zip(&at_start[successor]) {
                    *live |= needed;
                }
            }
            let mut live = at_end[k].clone();
            for &(var, access) in block.steps.iter().rev() {
                live[var] = access != Access::Write;
            }
            has_changed |= live != at_start[k];
            at_start[k] = live;
        }
    }
    Live { at_start, at_end }
}

/// A chain across which so much is live that exact liveness exceeds its budget. The even variables
/// live in its first half, and the odd ones in its second.
pub fn over_budget() -> Program {
    let (var_count, half) = (14 * 64, 1500);
    let mut program = Program::chain(var_count, 2 * half);
    for var in 0..var_count {
        let first = var % 2 * half;
        program.blocks[first].steps.push((var, Access::Write));
        program.blocks[first + half - 1]
            .steps
            .push((var, Access::Read));
    }
    program
}
