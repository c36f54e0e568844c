//! DWARF call frame information, exact at every instruction, from the steps of prologs and epilogs.

#![allow(dead_code, reason = "each host uses a part")]

use gimli::write::{
    Address, CallFrameInstruction as Rule, CommonInformationEntry, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{DwEhPe, Encoding, Format, Register};

use super::machine::Dwarf;
use super::{Code, FrameChange, FunctionInfo, Machine, Saved, SavedKind};

/// Who reads a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    /// It is told of `SaveVector` too. No unwinder of a machine with that step restores vector
    /// registers, and LLVM's gives up on a frame that has any.
    Debugger,
    Unwinder,
    /// It passes the table on to an unwinder, and wants addresses that are relative to their
    /// field, in this format.
    Linker(DwEhPe),
}

/// Locates the offsets of code that is loaded at `base`.
pub(crate) fn loaded_at(base: usize) -> impl Fn(u32) -> Address {
    move |offset| Address::Constant(base as u64 + u64::from(offset))
}

/// The table for the functions of `code`. `locate` gives the address of an offset.
pub(crate) fn table(code: &Code, reader: Reader, locate: impl Fn(u32) -> Address) -> FrameTable {
    let machine = code.machine;
    let encoding = Encoding {
        format: Format::Dwarf32,
        version: 1,
        address_size: machine.pointer_size(),
    };
    let dwarf = &machine.dwarf;
    let (return_address, pushed) = (Register(dwarf.return_address), dwarf.pushed_by_call);
    let mut at_entry = CommonInformationEntry::new(encoding, 1, -1, return_address);
    if let Reader::Linker(format) = reader {
        at_entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | format;
    }
    at_entry.add_instruction(Rule::Cfa(Register(dwarf.stack_pointer), pushed));
    if pushed > 0 {
        at_entry.add_instruction(Rule::Offset(return_address, -pushed));
    }

    let mut table = FrameTable::default();
    let at_entry = table.add_cie(at_entry);
    for function in code.functions.iter() {
        let start = locate(function.range.start);
        table.add_fde(at_entry, describe(code, function, start, reader));
    }
    table
}

fn describe(
    code: &Code,
    function: &FunctionInfo,
    start: Address,
    reader: Reader,
) -> FrameDescriptionEntry {
    let range = &function.range;
    let mut entry = FrameDescriptionEntry::new(start, range.end - range.start);
    let mut frame = Frame::at_entry(code.machine);
    // The frame as the prolog left it, while an epilog takes it down.
    let mut body = None;
    for step in code.frame_steps_of(function) {
        let mut add = |rule| entry.add_instruction(step.offset - range.start, rule);
        match step.change {
            FrameChange::SaveVector { .. } if reader != Reader::Debugger => {}
            FrameChange::Resume => {
                if let Some(body) = body.take() {
                    frame = body;
                    add(Rule::RestoreState);
                }
            }
            change => {
                if !change.is_in_prolog() && body.is_none() {
                    body = Some(frame.clone());
                    add(Rule::RememberState);
                }
                frame.apply(change, add);
            }
        }
    }
    entry
}

#[derive(Clone)]
struct Frame {
    machine: Machine,
    /// Bytes from the caller's stack pointer (the CFA) down to the last push, or to where the
    /// stack pointer was at `PointFrame`.
    pushed: i32,
    /// Bytes on from there.
    allocated: i32,
    has_pointer: bool,
    vectors: Vec<Register>,
}

impl Frame {
    fn at_entry(machine: Machine) -> Self {
        Self {
            machine,
            pushed: machine.dwarf.pushed_by_call,
            allocated: 0,
            has_pointer: false,
            vectors: Vec::new(),
        }
    }

    fn depth(&self) -> i32 {
        self.pushed + self.allocated
    }

    fn apply(&mut self, change: FrameChange, mut add: impl FnMut(Rule)) {
        let machine = self.machine;
        let (dwarf, word) = (&machine.dwarf, i32::from(machine.pointer_size()));
        let general = |hardware| Register((dwarf.general)(hardware));
        let frame_pointer = Register(dwarf.frame_pointer);
        match change {
            FrameChange::Push(register) => {
                self.pushed += word;
                add(Rule::Offset(general(register), -self.pushed));
            }
            FrameChange::SetFramePointer => {
                self.has_pointer = true;
                add(Rule::Cfa(frame_pointer, self.pushed));
            }
            FrameChange::PointFrame(offset) => {
                (self.pushed, self.allocated, self.has_pointer) = (self.depth(), 0, true);
                add(Rule::Cfa(frame_pointer, self.pushed - offset as i32));
            }
            FrameChange::Aim { register, bytes } => {
                if !self.has_pointer {
                    add(Rule::Cfa(general(register), self.depth() + bytes as i32));
                }
                return;
            }
            FrameChange::Allocate(size) => self.allocated += size as i32,
            FrameChange::Deallocate(size) => self.allocated -= size as i32,
            FrameChange::Rewind => self.allocated = 0,
            FrameChange::SaveVector { register, depth } => {
                let register = Register((dwarf.vector)(register));
                self.vectors.push(register);
                add(Rule::Offset(register, -(depth as i32)));
            }
            FrameChange::Save(saved) => {
                self.allocated -= i32::from(saved.offset.min(0));
                for (register, offset) in places(dwarf, saved) {
                    add(Rule::Offset(register, offset - self.depth()));
                }
            }
            FrameChange::Restore(saved) => {
                self.allocated += i32::from(saved.offset.min(0));
                for (register, _) in places(dwarf, saved) {
                    self.has_pointer &= register != frame_pointer;
                    add(Rule::Restore(register));
                }
            }
            FrameChange::Release | FrameChange::Pop(_) => {
                self.allocated = 0;
                self.vectors.drain(..).map(Rule::Restore).for_each(&mut add);
                if let FrameChange::Pop(register) = change {
                    self.pushed -= word;
                    self.has_pointer &= general(register) != frame_pointer;
                    add(Rule::Restore(general(register)));
                }
            }
            FrameChange::Resume => return,
        }
        if !self.has_pointer {
            add(Rule::Cfa(Register(dwarf.stack_pointer), self.depth()));
        }
    }
}

/// Each saved register, with its offset from the stack pointer after the save.
fn places(dwarf: &Dwarf, saved: Saved) -> impl Iterator<Item = (Register, i32)> {
    let (number, size) = match saved.kind {
        SavedKind::General => (dwarf.general, 8),
        SavedKind::Double => (dwarf.vector, 8),
        SavedKind::Vector => (dwarf.vector, 16),
    };
    let offsets = (i32::from(saved.offset.max(0))..).step_by(size);
    let registers = std::iter::once(saved.first).chain(saved.second);
    registers
        .map(move |hardware| Register(number(hardware)))
        .zip(offsets)
}
