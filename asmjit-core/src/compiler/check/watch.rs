//! Watches the instructions that are emitted: what only moves a variable keeps the flags, and
//! moves all of it.

use super::facts::Check;
use super::fault::fault;
use crate::Error;
use crate::arch::Arch;
use crate::compiler::arch::Spec;
use crate::compiler::op::{Op, Opcode};
use crate::compiler::usage::Usage;
use crate::view::View;

#[derive(Default)]
pub(crate) struct Watch {
    /// Unless the flags may change: how wide the coming instructions must be.
    transfer: Option<u8>,
}

impl Watch {
    /// An edit follows, of a variable that keeps `view`.
    #[inline]
    pub fn expect_edit<A: Spec>(&mut self, target: A::Target, view: View) {
        self.transfer = Some(A::stored_bytes(target, view));
    }

    #[inline]
    pub fn expect_op<A: Arch>(&mut self, op: &Op<A>) {
        use Opcode::{Constant, Immediate, Load, Move, Store};
        let transfers = matches!(op.code, Move | Constant | Immediate(_) | Load | Store(_));
        self.transfer = transfers.then_some(0);
    }

    /// The epilog or a landing pad follows.
    #[inline]
    pub fn expect_frame(&mut self) {
        self.transfer = None;
    }

    pub fn see<A: Spec + Check>(&self, overload: A::Overload) -> Result<(), Error> {
        let Some(needed) = self.transfer else {
            return Ok(());
        };
        let what = match A::transferred_bytes(overload) {
            _ if A::usage(overload).is(Usage::WRITES_FLAGS) => "changes the flags",
            Some(bytes) if bytes < needed => "moves only a part of its variable",
            _ => return Ok(()),
        };
        let name = A::mnemonic(overload);
        Err(fault(format_args!("an inserted `{name}` {what}")))
    }
}
