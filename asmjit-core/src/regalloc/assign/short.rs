//! The short way: a tight loop over instructions that need no register found and no code inserted.
//!
//! It accepts a plain instruction that reads all its variables, if those are in registers that
//! will do, but for one that may stay in its slot. It has no policy of its own.

use super::assigner::Assigner;
use super::fold::Pressure;
use super::registers::Registers;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::{Inst, Kind, Machine, NO_REG, RegSet, Use, Var};

impl Assigner<'_> {
    /// Whether the current instruction is worth entering the loop for.
    #[inline]
    pub(super) fn may_be_short(&self) -> bool {
        let inst = self.function.insts[self.inst as usize];
        let last = (self.position as usize + usize::from(inst.use_count)).wrapping_sub(1);
        inst.kind == Kind::Plain && (inst.use_count == 0 || self.function.uses[last].is(Use::READ))
    }

    /// Steps to the first instruction that it declines, or to `end`.
    ///
    /// It may have passed some uses of that instruction, all of which the general way passes again.
    #[inline]
    pub(super) fn take_short_way(&mut self, end: u32) {
        let mut way = ShortWay {
            pressure: self.pressure(),
            machine: self.machine,
            live_out: &self.work.live_out,
            registers: &mut self.work.registers,
        };
        let function = &mut *self.function;
        let insts = &function.insts[self.inst as usize..end as usize];
        self.inst += way.run(insts, &mut function.uses, &mut function.vars) as u32;
        self.position = way.pressure.position;
    }
}

/// What the loop needs, in one place.
struct ShortWay<'a> {
    machine: &'a Machine,
    live_out: &'a LiveSet,
    registers: &'a mut Registers,
    /// Where the loop starts, and afterwards where it stopped.
    pressure: Pressure,
}

/// What the uses of one instruction add up to.
struct Outcome {
    position: u32,
    dirty: RegSet,
    dying: RegSet,
    has_folded: bool,
}

impl ShortWay<'_> {
    /// Returns how many of `insts` it has accepted.
    #[inline(never)]
    fn run(&mut self, insts: &[Inst], uses: &mut [Use], vars: &mut [Var]) -> usize {
        let (mut position, mut dirty) = (self.pressure.position as usize, self.registers.dirty);
        let mut rest = insts;
        while let [inst, later @ ..] = rest
            && inst.kind == Kind::Plain
        {
            let mut outcome = Outcome {
                position: position as u32,
                dirty,
                dying: RegSet::EMPTY,
                has_folded: false,
            };
            let end = position + usize::from(inst.use_count);
            let is_accepted = match &mut uses[position..end] {
                [a, b] => self.accept(a, vars, &mut outcome) && self.accept(b, vars, &mut outcome),
                others => (others.iter_mut()).all(|used| self.accept(used, vars, &mut outcome)),
            };
            if !is_accepted {
                break;
            }
            (rest, position, dirty) = (later, end, outcome.dirty - outcome.dying);
            for reg in outcome.dying {
                self.registers.release(reg, vars);
            }
        }
        (self.pressure.position, self.registers.dirty) = (position as u32, dirty);
        insts.len() - rest.len()
    }

    #[inline(always)]
    fn accept(&self, used: &mut Use, vars: &mut [Var], outcome: &mut Outcome) -> bool {
        let (var, seen) = (&mut vars[used.var as usize], *used);
        let allowed = self.machine.set(seen.constraint);
        let pressure = Pressure {
            position: outcome.position,
            occupied: self.registers.occupied,
            ..self.pressure
        };
        if allowed.has(var.reg) && seen.is(Use::READ) {
            used.reg = var.reg;
            outcome.dirty |= RegSet::single(var.reg).only_if(seen.is(Use::WRITE));
            if !self.live_out.outlives(seen, var) {
                outcome.dying |= RegSet::single(var.reg);
            }
        } else if var.reg == NO_REG
            && !std::mem::replace(&mut outcome.has_folded, true)
            && seen.is(Use::READ)
            && pressure.keeps_in_slot(seen, var, allowed)
        {
            used.reg = Use::IN_SLOT;
        } else {
            return false;
        }
        var.next_use = seen.next;
        true
    }
}
