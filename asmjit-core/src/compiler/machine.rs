//! The allocator's machine, for one function.

use super::arch::Emit;
use super::body::Body;
use crate::regalloc::Machine;

impl<A: Emit> Body<A> {
    /// Gives `machine` the registers that the sealed function may use, and what its calls destroy.
    #[inline(always)]
    pub fn describe_machine(&mut self, target: A::Target, machine: &mut Machine) {
        let function = &self.function;
        let first_cold = function.blocks.get(function.first_cold);
        let hot = first_cold.map_or(function.insts.len(), |block| block.first_inst.index());
        *machine = A::machine(&mut self.summary, target, hot);
        if !self.custom_calls.is_empty() {
            self.add_custom_clobbers(machine);
        }
    }

    #[cold]
    fn add_custom_clobbers(&self, machine: &mut Machine) {
        for call in &self.custom_calls {
            machine.clobbers.to_mut().push(call.clobber::<A>());
        }
    }
}
