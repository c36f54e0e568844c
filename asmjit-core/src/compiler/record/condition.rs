//! Conditions, which compare and jump.

use super::assign::fit;
use super::errors::out_of_range;
use crate::Label;
use crate::arch::Arch;
use crate::compiler::arch::Lower;
use crate::compiler::bank::GENERAL;
use crate::compiler::request::{Comparison, Condition, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::{Imm, ImmRange};
use crate::operand::Operand;
use crate::view::View;

impl<A: Lower> Compiler<A> {
    /// Jumps to `label` if the condition's truth is `when`.
    #[inline(never)]
    pub(crate) fn branch_if(
        &mut self,
        condition: Condition<'_, A>,
        when: bool,
        label: Label,
        site: Site,
    ) {
        let Condition {
            left, ty, right, ..
        } = condition;
        self.in_body(site, |c| {
            c.expect_view(left, View::of(ty))?;
            c.refuse_fixed_as_native(right, left.view)?;
            if let (GENERAL, Value::Operand(Operand::Imm(imm))) = (left.view.bank(), right)
                && !in_range(imm, left.view.bytes(c.is_64_bit), &condition)
            {
                return Err(out_of_range(imm, &format!("`{ty:?}`").to_ascii_lowercase()));
            }
            A::branch(c, condition, when, label, site)
        });
    }
}

/// An ordering must see the value that the user wrote; equality only needs its bits.
fn in_range<A: Arch>(imm: Imm, bytes: u8, condition: &Condition<'_, A>) -> bool {
    let negative = imm.range == ImmRange::Signed && imm.bits < 0;
    let top_bit = imm.bits >> (8 * bytes - 1) & 1 != 0;
    let same_value = if condition.is_signed() {
        negative == top_bit
    } else {
        !negative
    };
    fit(imm, bytes).is_some()
        && (same_value || matches!(condition.comparison, Comparison::Eq | Comparison::Ne))
}
