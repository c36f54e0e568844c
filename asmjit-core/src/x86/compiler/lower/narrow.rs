//! Gives operands of native width 32 bits, on a 32-bit target.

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
        let mut kinds: Vec<Kind> = overload.kinds().to_vec();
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
        let mnemonic = match overload.mnemonic() {
            "movsxd" => "mov",
            "cqo" => "cdq",
            "jrcxz" => "jecxz",
            "movq" => "movd",
            "vmovq" => "vmovd",
            other => other,
        };
        let mut found = Overload::find(mnemonic, &kinds);
        if let (None, Some(at)) = (found, inferred) {
            kinds[at] = Kind::M32;
            found = Overload::find(mnemonic, &kinds);
        }
        found.ok_or_else(|| {
            let message = "pointers, `isize`, `usize` and `native[..]` have 32 bits on this \
                           target, and no form takes them with the other operands";
            Error::new(ErrorKind::Operand, message)
        })
    }
}
