//! The prolog and the epilog.

use crate::Error;
use crate::abi::Convention;
use crate::code::FrameChange;
use crate::compiler::arch::Transfer;
use crate::compiler::emit::Writer;
use crate::compiler::frame::PAGE;
use crate::imm::Imm;
use crate::regalloc::PhysReg;
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::assembler::Packed;
use crate::x86::compiler::registers;
use crate::x86::compiler::registers::{AX, BP, SP, class_of, operand, physical};
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Numbered, Operand, Overload, RegClass, Register};

impl Writer<'_, X86> {
    pub(super) fn prolog(&mut self) -> Result<(), Error> {
        let (frame, summary) = (self.job.frame, &self.body.summary);

        if summary.growth > 0 {
            self.lower_return_address(summary.growth)?;
        }
        if frame.frame_pointer {
            self.push(BP)?;
            let mov = self.by_mode(own::MOV_R32_R32, own::MOV_R64_R64);
            self.put(mov, &[self.register(BP), self.register(SP)])?;
            self.step(FrameChange::SetFramePointer);
        }
        for reg in frame.pushed {
            self.push(reg)?;
        }
        // Windows grows a stack a page at a time, and elsewhere a guard page must not be skipped.
        let probes = frame.allocated + frame.realigned.unwrap_or(0) >= PAGE;
        if frame.allocated > 0 {
            self.allocate(frame.allocated)?;
            self.step(FrameChange::Allocate(frame.allocated));
        }
        for (reg, depth) in frame.vector_saves::<X86>() {
            X86::store(
                self,
                self.saved_view(reg),
                &self.above_entry(-i64::from(depth)),
                reg,
            )?;
            if !frame.untold.has(reg) {
                let register = registers::id(reg);
                self.step(FrameChange::SaveVector { register, depth });
            }
        }
        if let Some(alignment) = frame.realigned {
            if probes {
                self.touch_stack()?;
            }
            self.on_stack_pointer([own::AND_R32_IMM, own::AND_R64_IMM], -i64::from(alignment))?;
        }
        if probes {
            self.touch_stack()?;
        }
        Ok(())
    }

    /// Goes on as if the caller had passed `bytes` more. Each step touches the stack.
    fn lower_return_address(&mut self, mut bytes: u32) -> Result<(), Error> {
        while bytes > 0 {
            let step = bytes.min(PAGE);
            let gap = i64::from(step - self.body.summary.rules.word);
            self.lower_stack(gap)?;
            let push = self.by_mode(own::PUSH_M32, own::PUSH_M64);
            self.put(push, &[Operand::Mem(&self.based(SP, gap))])?;
            bytes -= step;
        }
        Ok(())
    }

    fn saved_view(&self, reg: PhysReg) -> View {
        [View::V128, self.native][usize::from(registers::ALL_GENERAL.has(reg))]
    }

    /// Lowers the stack pointer, touching each page in turn.
    fn allocate(&mut self, bytes: u32) -> Result<(), Error> {
        let rest = bytes % PAGE;
        if rest == bytes {
            self.lower_stack(bytes.into())
        } else if self.asm.target().c_convention() == Convention::Win64 {
            self.probe_ahead(bytes - rest)?;
            self.lower_stack(bytes.into())
        } else {
            self.descend(bytes - rest)?;
            self.lower_stack(rest.into())
        }
    }

    /// Touches pages below the stack pointer, as Windows cannot unwind a loop that moves it.
    fn probe_ahead(&mut self, bytes: u32) -> Result<(), Error> {
        let probe = self.body.summary.rules.probe;
        let (left, immediate) = (operand(RegClass::R32, probe), |n: u32| {
            Operand::Imm(Imm::new(n.into()))
        });
        let mut page = self.based(SP, -i64::from(bytes + PAGE));
        page.index = Some(Register::Physical(physical(class_of(self.native), probe)));
        self.put(own::MOV_R32_IMM, &[left, immediate(bytes)])?;
        let again = self.new_label();
        self.bind(again);
        self.put(own::TEST_M32_R32, &[Operand::Mem(&page), left])?;
        self.put(own::SUB_R32_IMM, &[left, immediate(PAGE)])?;
        self.put(own::JNE_LABEL, &[Operand::Label(again)])
    }

    /// Takes the stack pointer along, as older Linux grows no stack for an access far below it.
    fn descend(&mut self, bytes: u32) -> Result<(), Error> {
        let probe = self.body.summary.rules.probe;
        self.load_address(probe, &self.based(SP, -i64::from(bytes)))?;
        self.step(FrameChange::Aim {
            register: probe.number(),
            bytes,
        });
        let again = self.new_label();
        self.bind(again);
        self.lower_stack(PAGE.into())?;
        self.touch_stack()?;
        let cmp = self.by_mode(own::CMP_R32_R32, own::CMP_R64_R64);
        self.put(cmp, &[self.register(SP), self.register(probe)])?;
        self.put(own::JNE_LABEL, &[Operand::Label(again)])
    }

    fn touch_stack(&mut self) -> Result<(), Error> {
        let top = self.based(SP, 0);
        self.put(
            own::TEST_M32_R32,
            &[Operand::Mem(&top), operand(RegClass::R32, AX)],
        )
    }

    pub(super) fn lower_stack(&mut self, bytes: i64) -> Result<(), Error> {
        match bytes {
            0 => Ok(()),
            _ => self.on_stack_pointer([own::SUB_R32_IMM, own::SUB_R64_IMM], bytes),
        }
    }

    pub(super) fn raise_stack(&mut self, bytes: i64) -> Result<(), Error> {
        match bytes {
            0 => Ok(()),
            _ => self.on_stack_pointer([own::ADD_R32_IMM, own::ADD_R64_IMM], bytes),
        }
    }

    pub(super) fn leave_frame(&mut self) -> Result<(), Error> {
        let (frame, summary) = (self.job.frame, &self.body.summary);
        self.clean_vector_state(summary.returns_wide)?;
        if let (Some(load), Some(area)) = (summary.notes.x87_result, summary.notes.x87_area) {
            let result = self.based(SP, frame.areas + i64::from(area));
            self.put(load, &[Operand::Mem(&result)])?;
        }
        self.tear_down()?;
        self.ret()
    }

    /// Undoes the prolog, up to the return address.
    #[inline]
    pub(super) fn tear_down(&mut self) -> Result<(), Error> {
        let frame = self.job.frame;
        for (reg, depth) in frame.vector_saves::<X86>() {
            X86::load(
                self,
                self.saved_view(reg),
                reg,
                &self.above_entry(-i64::from(depth)),
            )?;
        }
        if frame.realigned.is_some() {
            self.load_address(SP, &self.above_entry(-i64::from(frame.pushed_depth)))?;
            self.step(FrameChange::Release);
        } else if frame.allocated > 0 {
            self.raise_stack(frame.allocated.into())?;
            self.step(FrameChange::Release);
        }
        let pops = frame.pushed.rev().chain(frame.frame_pointer.then_some(BP));
        for reg in pops {
            self.on_register::<{ own::POP_R64.0 }>(own::POP_R32, reg)?;
            self.step(FrameChange::Pop(reg.number()));
        }
        Ok(())
    }

    pub(super) fn ret(&mut self) -> Result<(), Error> {
        let popped = self.body.summary.popped + self.body.summary.growth;
        match popped > 0 {
            true => self.put(own::RET_IMM, &[Operand::Imm(Imm::new(popped.into()))]),
            false
                if self
                    .asm
                    .try_known::<Numbered<{ own::RET.0 }>>(Packed::default()) =>
            {
                Ok(())
            }
            false => self.put(own::RET, &[]),
        }
    }

    #[inline(always)]
    fn push(&mut self, reg: PhysReg) -> Result<(), Error> {
        self.on_register::<{ own::PUSH_R64.0 }>(own::PUSH_R32, reg)?;
        self.step(FrameChange::Push(reg.number()));
        Ok(())
    }

    #[inline]
    fn on_register<const IN_64: u16>(
        &mut self,
        in_32: Overload,
        reg: PhysReg,
    ) -> Result<(), Error> {
        match (self.asm).try_known::<Numbered<IN_64>>(Packed::register(reg.number())) {
            true => Ok(()),
            false => self.put(self.by_mode(in_32, Overload(IN_64)), &[self.register(reg)]),
        }
    }

    fn on_stack_pointer(&mut self, [in_32, in_64]: [Overload; 2], value: i64) -> Result<(), Error> {
        let operands = [self.register(SP), Operand::Imm(Imm::new(value))];
        self.put(self.by_mode(in_32, in_64), &operands)
    }
}
