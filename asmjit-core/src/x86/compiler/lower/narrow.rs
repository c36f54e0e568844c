//! Gives operands of native width 32 bits, on a 32-bit target.

use crate::compiler::op::MAX_OPERANDS;
use crate::operand::Width;
use crate::view::View;
use crate::x86::compiler::alias::Compiler;
use crate::x86::instruction::{Operand, Overload};
use crate::x86::table::Kind;
use crate::{Error, ErrorKind};

impl Compiler {
    /// The overload that `overload` stands for, given that its types assumed 64 bits.
    #[inline(never)]
    pub(super) fn narrow(
        &self,
        overload: Overload,
        operands: &[Operand],
    ) -> Result<Overload, Error> {
        let mut kinds = [Kind::Imm; MAX_OPERANDS];
        let kinds = &mut kinds[..overload.kinds().len()];
        kinds.copy_from_slice(overload.kinds());
        let (mut changed, mut inferred) = (false, None);
        for (at, (kind, operand)) in kinds.iter_mut().zip(operands).enumerate() {
            match (*operand, *kind) {
                (Operand::Var(var), _) if var.view != View::Native => drop(self.checked(var)?),
                (Operand::Var(_), _) => (*kind, changed) = (Kind::R32, true),
                (Operand::Mem(address), Kind::M64) => match address.width {
                    Width::Native => (*kind, changed) = (Kind::M32, true),
                    Width::Inferred | Width::AtMost(_) => inferred = Some(at),
                    Width::Fixed => {}
                },
                _ => {}
            }
        }
        if !changed {
            return Ok(overload);
        }
        // These widen to the native width, or move it, and have another name at 32 bits.
        let renamed = match overload.mnemonic() {
            "movsxd" => Some("mov"),
            "cqo" => Some("cdq"),
            "jrcxz" => Some("jecxz"),
            "movq" => Some("movd"),
            "vmovq" => Some("vmovd"),
            _ => None,
        };
        let find = |kinds: &[Kind]| match renamed {
            Some(mnemonic) => Overload::find(mnemonic, kinds),
            None => overload.sibling(kinds),
        };
        let mut found = find(kinds);
        if let (None, Some(at)) = (found, inferred) {
            kinds[at] = Kind::M32;
            found = find(kinds);
        }
        found.ok_or_else(|| {
            let message = "pointers, `isize`, `usize` and `native[..]` have 32 bits on this \
                           target, and no form takes them with the other operands";
            Error::new(ErrorKind::Operand, message)
        })
    }
}
