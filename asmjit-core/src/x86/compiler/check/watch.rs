//! Watches the instructions that are emitted: what only moves a variable keeps the flags, and
//! moves all of it.

use super::fault;
use crate::Error;
use crate::x86::compiler::body::Body;
use crate::x86::compiler::op::{Op, Opcode};
use crate::x86::compiler::usage::Usage;
use crate::x86::instruction::{Overload, View};
use crate::x86::table::Kind;
use crate::x86::{Assembler, Feature};

pub(in crate::x86::compiler) struct Watch {
    /// How much of a mask register the target has.
    mask_bytes: u8,
    /// Unless the flags may change: how wide the coming instructions must be.
    transfer: Option<u8>,
}

impl Watch {
    pub fn new(asm: &Assembler) -> Self {
        let mask_bytes = if asm.target().has(Feature::Avx512Bw) {
            8
        } else {
            2
        };
        Self {
            mask_bytes,
            transfer: None,
        }
    }

    pub fn expect_edit(&mut self, body: &Body, var: u32) {
        let declaration = body.declarations[var as usize];
        self.transfer = Some(match declaration.view {
            View::Mask => self.mask_bytes,
            _ => declaration.kept_bytes(),
        });
    }

    pub fn expect_op(&mut self, op: &Op) {
        use Opcode::{Constant, Load, Move, Store};
        self.transfer = matches!(op.code, Move | Constant | Load | Store(_)).then_some(0);
    }

    /// The epilog or a landing pad follows.
    pub fn expect_frame(&mut self) {
        self.transfer = None;
    }

    pub fn see(&self, overload: Overload) -> Result<(), Error> {
        let Some(needed) = self.transfer else {
            return Ok(());
        };
        let (usage, kinds) = (Usage::of(overload), overload.kinds());
        let in_memory = kinds.iter().find_map(|kind| kind.memory_bytes());
        let width = in_memory.or(usage.roles().first().map(|role| role.bytes));
        // An immediate is extended to the whole register, and a jump moves nothing.
        let exempt = kinds.contains(&Kind::Imm) || kinds.contains(&Kind::Label);
        let what = match width {
            _ if usage.is(Usage::WRITES_FLAGS) => "changes the flags",
            Some(width) if width < needed && !exempt => "moves only a part of its variable",
            _ => return Ok(()),
        };
        let name = overload.mnemonic();
        Err(fault(format_args!("an inserted `{name}` {what}")))
    }
}
