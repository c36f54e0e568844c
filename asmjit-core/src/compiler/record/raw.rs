//! The user's assembler code, as one instruction with fixed registers.
//!
//! The code is assembled at once, at the end of the section, and cut out until its function is
//! emitted. So it shares the section's labels and constants, and its closure can borrow.

use std::collections::HashSet;

use super::errors::two_outputs;
use crate::abi::Type;
use crate::arch::Arch;
use crate::compiler::arch::{Assemble, Conversion, Embed, Footprint};
use crate::compiler::bank::GENERAL;
use crate::compiler::op::Opcode;
use crate::compiler::request::Value;
use crate::compiler::state::{Compiler, LabelRole, Phase};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::VarRef;
use crate::regalloc::{ClobberId, Kind, PhysReg, RegSet, Use};
use crate::view::View;
use crate::{Error, ErrorKind};

/// The registers that the user has declared so far.
pub(crate) struct RawOperands<A: Arch> {
    inputs: Vec<Binding<A>>,
    outputs: Vec<Binding<A>>,
    clobbered: RegSet,
}

struct Binding<A: Arch> {
    written: A::Reg,
    reg: PhysReg,
    var: VarRef,
}

impl<A: Arch> Default for RawOperands<A> {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            outputs: Vec::new(),
            clobbered: RegSet::EMPTY,
        }
    }
}

fn registers<A: Arch>(bindings: &[Binding<A>]) -> RegSet {
    (bindings.iter()).fold(RegSet::EMPTY, |all, one| all | RegSet::of(one.reg))
}

fn refuse<A: Embed, T>(reg: A::Reg, why: &str) -> Result<T, Error> {
    let message = format!("`{}` {why}", A::register_name(reg));
    Err(Error::new(ErrorKind::Operand, message))
}

const OUTPUT_AND_CLOBBER: &str = "is both an output and clobbered; an output needs no `clobber`";

impl<A: Embed> Compiler<A> {
    fn frame_registers() -> RegSet {
        RegSet::of(A::STACK.pointer) | RegSet::of(A::STACK.frame_pointer)
    }

    /// The allocator's registers that change with `reg`, which the user must be free to change.
    fn overlaps(&self, reg: A::Reg) -> Result<RegSet, Error> {
        let overlaps = A::physical(self.target(), reg)?.overlaps;
        if !(overlaps & Self::frame_registers()).is_empty() {
            return refuse::<A, _>(reg, "is reserved for the frame; the code must preserve it");
        }
        Ok(overlaps & A::allocatable(self.target()))
    }

    /// The allocator's number for a register that is to hold a variable, and its view.
    pub(crate) fn raw_register(&mut self, reg: A::Reg) -> Result<(PhysReg, View), Error> {
        let physical = A::physical(self.target(), reg)?;
        self.body.summary.marks |= physical.marks;
        match self.overlaps(reg)?.next().zip(physical.view) {
            Some(found) => Ok(found),
            None => refuse::<A, _>(
                reg,
                "cannot hold a variable; the code can copy to one that can",
            ),
        }
    }

    fn check_fit(&self, reg: A::Reg, room: View, view: View) -> Result<(), Error> {
        let bits = |view: View| 8 * u32::from(view.bytes(self.is_64_bit));
        match (bits(room), bits(view)) {
            _ if room.bank() != view.bank() => {
                refuse::<A, _>(reg, "is in another class of register than its value")
            }
            (room, needed) if needed > room => {
                refuse::<A, _>(reg, &format!("has {room} bits, and its value {needed}"))
            }
            _ => Ok(()),
        }
    }

    /// `value` has the type `ty`, which says how it fills a wider integer register.
    pub(crate) fn add_raw_input(
        &mut self,
        operands: &mut RawOperands<A>,
        written: A::Reg,
        (value, ty): (Value<'_, A>, Type),
        site: Site,
    ) -> Result<(), Error> {
        let (reg, room) = self.raw_register(written)?;
        if registers(&operands.inputs).has(reg) {
            return refuse::<A, _>(written, "is given two inputs");
        }
        let view = self.concrete(View::of(ty));
        self.check_fit(written, room, view)?;
        let mut var = self.in_variable(value, view, site)?;
        if view.bank() == GENERAL && view != room {
            var = self.extended(var, view, room, ty.is_signed(), site)?;
        }
        operands.inputs.push(Binding { written, reg, var });
        Ok(())
    }

    fn extended(
        &mut self,
        var: VarRef,
        from: View,
        to: View,
        is_signed: bool,
        site: Site,
    ) -> Result<VarRef, Error> {
        let wide = if to == View::R64 { to } else { View::R32 };
        match (is_signed, from) {
            (false, _) => self.converted(Conversion::ZeroExtend(from), wide, var, site),
            (true, View::R32) => self.converted(Conversion::SignExtend(from), wide, var, site),
            (true, _) => {
                let var = self.converted(Conversion::SignExtend(from), View::R32, var, site)?;
                match wide {
                    View::R64 => self.extended(var, View::R32, wide, true, site),
                    _ => Ok(var),
                }
            }
        }
    }

    pub(crate) fn add_raw_output(
        &mut self,
        operands: &mut RawOperands<A>,
        written: A::Reg,
        var: VarRef,
    ) -> Result<(), Error> {
        let (reg, room) = self.raw_register(written)?;
        let index = self.whole(var)?;
        self.check_fit(written, room, var.view)?;
        if registers(&operands.outputs).has(reg) {
            return refuse::<A, _>(written, "is given two outputs");
        } else if operands.clobbered.has(reg) {
            return refuse::<A, _>(written, OUTPUT_AND_CLOBBER);
        } else if operands.outputs.iter().any(|other| other.var.id() == index) {
            return Err(two_outputs(&self.body.name(index)));
        }
        operands.outputs.push(Binding { written, reg, var });
        Ok(())
    }

    pub(crate) fn add_raw_clobber(
        &self,
        operands: &mut RawOperands<A>,
        reg: A::Reg,
    ) -> Result<(), Error> {
        let overlaps = self.overlaps(reg)?;
        if !(overlaps & registers(&operands.outputs)).is_empty() {
            return refuse::<A, _>(reg, OUTPUT_AND_CLOBBER);
        }
        operands.clobbered |= overlaps;
        Ok(())
    }

    pub(crate) fn record_raw(
        &mut self,
        operands: &RawOperands<A>,
        code: &mut dyn FnMut(&mut A::Assembler),
        site: Site,
    ) -> Result<(), Error> {
        let (target, stamp) = (self.target(), self.asm.section().stamp());
        let cut = self.asm.section().start_fragment();
        if self.asm.section().is_listing() {
            let heading = self.heading(operands);
            self.asm.section_mut().comment(&heading);
        }
        A::start_watching(&mut self.asm);
        code(&mut self.asm);
        let footprint = A::stop_watching(&mut self.asm);
        if self.asm.section().stamp() != stamp {
            self.asm = A::Assembler::new(target);
            let message = "the closure finished or replaced the assembler, which is the compiler's";
            return Err(Error::new(ErrorKind::Function, message));
        }
        if self.asm.section().has_failed() {
            self.enter(Phase::Idle);
            return Ok(());
        }
        self.check_raw_targets(&footprint)?;
        let fragment = self.asm.section_mut().take_fragment(cut, &footprint.bound);

        // A clobber is an output that nothing reads. Making its variable must mark nothing.
        let changed = (operands.clobbered | footprint.changed) & A::allocatable(target);
        let changed = changed - Self::frame_registers() - registers(&operands.outputs);
        let marks = self.body.summary.marks;
        let dummy = |reg| (self.temporary(A::narrowest_view(reg)), reg);
        let clobbers: Vec<_> = changed.map(dummy).collect();
        for input in &operands.inputs {
            self.add_fixed(input.var, Use::READ, input.reg);
        }
        let outputs = operands.outputs.iter().map(|out| (out.var, out.reg));
        for (var, reg) in outputs.chain(clobbers) {
            self.add_fixed(var, Use::WRITE, reg);
        }
        self.body.function.fixed |= changed | registers(&operands.inputs);
        self.add_imm(0, Imm::new(self.body.raws.len() as i64));
        self.end_op(Opcode::Raw, Kind::Boundary(ClobberId::NOTHING), site);

        let place = move |asm: &mut A::Assembler| asm.section_mut().place_fragment(&fragment);
        self.body.raws.push(Box::new(place));
        let summary = &mut self.body.summary;
        summary.marks = marks | footprint.marks;
        summary.outgoing = summary.outgoing.max(footprint.outgoing);
        // The code may push, or use the red zone itself.
        summary.red_zone = 0;
        Ok(())
    }

    /// The allocator knows of no edge from the code, so the registers would be wrong at its end.
    fn check_raw_targets(&mut self, footprint: &Footprint) -> Result<(), Error> {
        let own: HashSet<_> = footprint.bound.iter().collect();
        for &label in footprint.targets.iter().filter(|to| !own.contains(to)) {
            if !matches!(self.role_of(label)?, LabelRole::Function(_)) {
                let message = "the code jumps to a label that it does not bind; let it end with \
                               the flags or an output set, and branch after it";
                return Err(Error::new(ErrorKind::Label, message));
            }
        }
        Ok(())
    }

    /// The listing's comment in front of the code.
    fn heading(&self, operands: &RawOperands<A>) -> String {
        let mut text = String::from("raw");
        for (role, bindings) in [("in", &operands.inputs), ("out", &operands.outputs)] {
            for Binding { written, var, .. } in bindings {
                let (reg, name) = (A::register_name(*written), self.body.name(var.id()));
                text += &format!(", {role} {reg} = {name}");
            }
        }
        text
    }
}
