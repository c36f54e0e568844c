//! DWARF call frame information, exact at every instruction, from the steps of prologs and epilogs.

use gimli::LittleEndian;
use gimli::write::{
    Address, CallFrameInstruction as Rule, CommonInformationEntry, DebugFrame, EhFrame,
    FrameDescriptionEntry, FrameTable, Result,
};

use super::format::{Section, WORD, encoding};
use crate::Code;
use crate::code::{FrameChange, FunctionInfo};
use crate::runtime::host::linux::{
    AT_ENTRY, FRAME_POINTER, PUSHED_BY_CALL, RETURN_ADDRESS, STACK_POINTER, general, vector,
};

const SLOT: i32 = WORD as i32;

/// The `.debug_frame` section for all functions.
pub(super) fn debug_frame(code: &Code, address: usize) -> Result<Vec<u8>> {
    let mut section = DebugFrame(Section::new(LittleEndian));
    table(code, address, &code.functions).write_debug_frame(&mut section)?;
    Ok(section.0.into_vec())
}

/// An unterminated `.eh_frame` section for each function.
pub(super) fn eh_frames(code: &Code, address: usize) -> Result<Vec<Vec<u8>>> {
    let section = |function| {
        let mut section = EhFrame(Section::new(LittleEndian));
        table(code, address, function).write_eh_frame(&mut section)?;
        Ok(section.0.into_vec())
    };
    code.functions.chunks(1).map(section).collect()
}

fn table(code: &Code, address: usize, functions: &[FunctionInfo]) -> FrameTable {
    let mut at_entry = CommonInformationEntry::new(encoding(1), 1, -1, RETURN_ADDRESS);
    for rule in AT_ENTRY {
        at_entry.add_instruction(rule);
    }
    let mut table = FrameTable::default();
    let at_entry = table.add_cie(at_entry);
    for function in functions {
        table.add_fde(at_entry, describe(code, address, function));
    }
    table
}

fn describe(code: &Code, address: usize, function: &FunctionInfo) -> FrameDescriptionEntry {
    let range = &function.range;
    let start = Address::Constant(address as u64 + u64::from(range.start));
    let mut entry = FrameDescriptionEntry::new(start, range.end - range.start);
    let mut frame = Frame {
        pushed: PUSHED_BY_CALL,
        ..Frame::default()
    };
    // The frame as the prolog left it, while an epilog takes it down.
    let mut body = None;
    for step in code.frame_steps_of(function) {
        let mut add = |rule| entry.add_instruction(step.offset - range.start, rule);
        if step.change == FrameChange::Resume {
            if let Some(body) = body.take() {
                frame = body;
                add(Rule::RestoreState);
            }
            continue;
        }
        if !step.change.is_in_prolog() && body.is_none() {
            body = Some(frame.clone());
            add(Rule::RememberState);
        }
        frame.apply(step.change, add);
    }
    entry
}

#[derive(Clone, Default)]
struct Frame {
    /// Bytes from the caller's stack pointer (the CFA) down to the last push.
    pushed: i32,
    /// Bytes on from there.
    allocated: i32,
    has_pointer: bool,
    vectors: Vec<gimli::Register>,
}

impl Frame {
    fn apply(&mut self, change: FrameChange, mut add: impl FnMut(Rule)) {
        match change {
            FrameChange::Push(register) => {
                self.pushed += SLOT;
                add(Rule::Offset(general(register), -self.pushed));
            }
            FrameChange::SetFramePointer => {
                self.has_pointer = true;
                add(Rule::Cfa(FRAME_POINTER, self.pushed));
            }
            FrameChange::Aim { register, bytes } => {
                if !self.has_pointer {
                    add(Rule::Cfa(general(register), self.pushed + bytes as i32));
                }
                return;
            }
            FrameChange::Allocate(size) => self.allocated += size as i32,
            FrameChange::SaveVector { register, depth } => {
                let register = vector(register);
                self.vectors.push(register);
                add(Rule::Offset(register, -(depth as i32)));
            }
            FrameChange::Release | FrameChange::Pop(_) => {
                self.allocated = 0;
                self.vectors.drain(..).map(Rule::Restore).for_each(&mut add);
                if let FrameChange::Pop(register) = change {
                    self.pushed -= SLOT;
                    self.has_pointer &= general(register) != FRAME_POINTER;
                    add(Rule::Restore(general(register)));
                }
            }
            FrameChange::Resume => return,
        }
        if !self.has_pointer {
            add(Rule::Cfa(STACK_POINTER, self.pushed + self.allocated));
        }
    }
}
