//! Unwind tables for 64-bit Windows.
//!
//! The format is in Microsoft's "x64 exception handling": one `RUNTIME_FUNCTION` for each function
//! that has a prolog, which points to its `UNWIND_INFO`. Windows takes any other code for a leaf.

use crate::code::{Code, FrameChange, FrameStep, FunctionInfo};
use crate::{Error, ErrorKind};

const VERSION: u8 = 1;
const RBP: u8 = 5;

const PUSH_NONVOL: u8 = 0;
const ALLOC_LARGE: u8 = 1;
const ALLOC_SMALL: u8 = 2;
const SET_FPREG: u8 = 3;
const SAVE_NONVOL: u8 = 4;
const SAVE_XMM128_FAR: u8 = 9;

/// The tables of one `Code`.
#[derive(Default)]
pub struct Tables {
    /// Each function's start and end in the code, and where its info starts in `infos`.
    pub functions: Vec<[u32; 3]>,
    pub infos: Vec<u8>,
}

impl Tables {
    pub fn of(code: &Code) -> Result<Self, Error> {
        let mut tables = Self::default();
        for function in functions_with_prologs(code) {
            let info = u32::try_from(tables.infos.len())
                .map_err(|_| Error::new(ErrorKind::Limit, "the unwind tables pass 4 GiB"))?;
            let range = &function.range;
            tables.functions.push([range.start, range.end, info]);
            let steps = code.frame_steps_of(function);
            write_unwind_info(&mut tables.infos, function, steps).ok_or_else(|| {
                Error::new(ErrorKind::Internal, "Windows cannot describe this prolog")
                    .at(function.site)
            })?;
        }
        Ok(tables)
    }
}

/// The functions that the table lists.
pub fn functions_with_prologs(code: &Code) -> impl Iterator<Item = &FunctionInfo> {
    code.functions
        .iter()
        .filter(|function| !code.frame_steps_of(function).is_empty())
}

/// Appends an `UNWIND_INFO`; `None` if a field overflows.
///
/// The format expects the frame pointer to be set last, and cannot name anything below the place
/// where the stack pointer then was. Ours is set first. So the info claims that the `mov rbp, rsp`
/// also allocated room for all later saves, and that `rbp` points that far above the frame's base;
/// the later pushes become stores into that room. Unwinding then never reads `rsp`, which leaves the
/// function free to realign it.
fn write_unwind_info(
    out: &mut Vec<u8>,
    function: &FunctionInfo,
    steps: &[FrameStep],
) -> Option<()> {
    // Windows knows an epilog by its instructions, wherever it is.
    let in_prolog = |step: &&FrameStep| step.change.is_in_prolog();
    let prolog = &steps[..steps.iter().take_while(in_prolog).count()];
    let frame = Frame::of(prolog);

    let mut codes = Codes::default();
    let mut depth = 8;
    let mut framed = false;
    for step in prolog {
        codes.offset = u8::try_from(step.offset - function.range.start).ok()?;
        match step.change {
            FrameChange::Push(register) => {
                depth += 8;
                if framed {
                    let slot = u16::try_from((frame.base - depth) / 8).ok()?;
                    codes.add(SAVE_NONVOL, register, &[slot]);
                } else {
                    codes.add(PUSH_NONVOL, register, &[]);
                }
            }
            FrameChange::SetFramePointer => {
                framed = true;
                codes.allocate(frame.base - depth);
                codes.add(SET_FPREG, 0, &[]);
            }
            FrameChange::Allocate(size) if !framed => codes.allocate(size),
            FrameChange::SaveVector { register, depth } => {
                let offset = frame.base.checked_sub(depth)?;
                codes.add(SAVE_XMM128_FAR, register, &halves(offset));
            }
            _ => {}
        }
    }

    let frame_register = match frame.pointer {
        Some(depth) => RBP | u8::try_from(frame.base - depth).ok()?,
        None => 0,
    };
    let count = u8::try_from(codes.slots.len()).ok()?;
    out.extend([VERSION, codes.offset, count, frame_register]);
    out.extend(codes.slots.iter().rev().flat_map(|slot| slot.to_le_bytes()));
    out.resize(out.len().next_multiple_of(4), 0);
    Some(())
}

/// Places in a frame, in bytes below the caller's stack pointer.
struct Frame {
    /// Where the frame pointer points, if there is one.
    pointer: Option<u32>,
    /// What the offsets of saves count from: a multiple of 16 below `pointer`, or the stack pointer.
    base: u32,
}

impl Frame {
    fn of(prolog: &[FrameStep]) -> Self {
        let (mut pointer, mut stack, mut saves) = (None, 8, 8);
        for step in prolog {
            match step.change {
                FrameChange::Push(_) => {
                    stack += 8;
                    saves = stack;
                }
                FrameChange::SetFramePointer => pointer = Some(stack),
                FrameChange::Allocate(size) => stack += size,
                FrameChange::SaveVector { depth, .. } => saves = saves.max(depth),
                _ => {}
            }
        }
        let base = pointer.map_or(stack, |depth: u32| {
            depth + (saves - depth).next_multiple_of(16)
        });
        Self { pointer, base }
    }
}

/// The array of `UNWIND_CODE`s, backwards: it lists the prolog's last instruction first.
#[derive(Default)]
struct Codes {
    slots: Vec<u16>,
    /// Where the instruction being described ends.
    offset: u8,
}

impl Codes {
    fn add(&mut self, operation: u8, info: u8, operands: &[u16]) {
        self.slots.extend(operands.iter().rev());
        let code = [self.offset, operation | info << 4];
        self.slots.push(u16::from_le_bytes(code));
    }

    fn allocate(&mut self, size: u32) {
        match size {
            0 => {}
            1..=128 => self.add(ALLOC_SMALL, (size / 8 - 1) as u8, &[]),
            129..0x8_0000 => self.add(ALLOC_LARGE, 0, &[(size / 8) as u16]),
            _ => self.add(ALLOC_LARGE, 1, &halves(size)),
        }
    }
}

fn halves(value: u32) -> [u16; 2] {
    [value as u16, (value >> 16) as u16]
}
