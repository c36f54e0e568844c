//! Conditions: a comparison that sets the flags, and jumps on them.

use crate::compiler::op::Opcode;
use crate::compiler::request::{Comparison, Condition, Value};
use crate::error::Site;
use crate::imm::Imm;
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::compiler::alias::Compiler;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Operand, Overload};
use crate::x86::table::Kind;
use crate::{Error, ErrorKind, Label};

impl Compiler {
    pub(super) fn branch_on_integers(
        &mut self,
        condition: Condition<'_, X86>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        let (view, left) = (condition.left.view, Operand::Var(condition.left));
        let (family, right) = match condition.right {
            Value::Operand(Operand::Imm(Imm { bits: 0, .. })) => {
                (own::TEST_R32_R32, Value::Operand(left))
            }
            right => (own::CMP_R32_R32, right),
        };
        self.combine(family, view, left, right, site)?;
        self.jump(jump_after(&condition, when), label, site)
    }

    /// Records the mnemonic of `family`, which is `cmp`, `test` or `and`, on integers of `view`.
    #[inline]
    pub(super) fn combine(
        &mut self,
        family: Overload,
        view: View,
        left: Operand<'_>,
        right: Value<'_, X86>,
        site: Site,
    ) -> Result<(), Error> {
        use Kind::{M8, M16, M32, M64, R8, R16, R32, R64};
        let bytes = view.bytes(self.is_64_bit);
        let (register, memory) =
            [(R8, M8), (R16, M16), (R32, M32), (R64, M64)][bytes.ilog2() as usize];
        let is_variable = matches!(left, Operand::Var(_));
        let (kind, right) = match right {
            Value::Operand(right @ Operand::Imm(imm))
                if bytes < 8 || i32::try_from(imm.bits).is_ok() =>
            {
                (Kind::Imm, right)
            }
            Value::Operand(right @ Operand::Mem(_)) if is_variable => (memory, right),
            _ => (register, Operand::Var(self.in_variable(right, view, site)?)),
        };
        let overload = family.sibling(&[if is_variable { register } else { memory }, kind]);
        let overload = overload.ok_or_else(|| Error::new(ErrorKind::Internal, "no such form"))?;
        self.lower(overload, &[left, right], site)
    }

    /// An unordered result sets the zero, parity and carry flags, so "above" is false for NaN.
    pub(super) fn branch_on_floats(
        &mut self,
        Condition {
            left,
            comparison,
            right,
            ..
        }: Condition<'_, X86>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        let right = self.in_variable(right, left.view, site)?;
        let operands = match comparison {
            Lt | Le => [right, left],
            _ => [left, right],
        };
        let overload = match left.view {
            View::F32 => own::UCOMISS_XMM_XMM,
            _ => own::UCOMISD_XMM_XMM,
        };
        self.lower(overload, &operands.map(Operand::Var), site)?;
        if let Some(op) = self.body.ops.last_mut() {
            (op.code, op.shortcut) = (Opcode::Adaptive(overload), None);
        }
        match (comparison, when) {
            (Lt | Gt, true) => self.jump(own::JA_LABEL, label, site),
            (Lt | Gt, false) => self.jump(own::JBE_LABEL, label, site),
            (Le | Ge, true) => self.jump(own::JAE_LABEL, label, site),
            (Le | Ge, false) => self.jump(own::JB_LABEL, label, site),
            (Ne, true) | (Eq, false) => {
                self.jump(own::JNE_LABEL, label, site)?;
                self.jump(own::JP_LABEL, label, site)
            }
            (Eq, true) | (Ne, false) => {
                let unordered = self.new_label(site);
                self.jump(own::JP_LABEL, unordered, site)?;
                self.jump(own::JE_LABEL, label, site)?;
                self.place_label(unordered, site)
            }
        }
    }
}

/// The jump that follows a comparison of integers.
#[inline]
pub(super) fn jump_after<Left>(condition: &Condition<'_, X86, Left>, when: bool) -> Overload {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    let [taken, not_taken] = match (condition.comparison, condition.ty.is_signed()) {
        (Eq, _) => [own::JE_LABEL, own::JNE_LABEL],
        (Ne, _) => [own::JNE_LABEL, own::JE_LABEL],
        (Lt, true) => [own::JL_LABEL, own::JGE_LABEL],
        (Le, true) => [own::JLE_LABEL, own::JG_LABEL],
        (Gt, true) => [own::JG_LABEL, own::JLE_LABEL],
        (Ge, true) => [own::JGE_LABEL, own::JL_LABEL],
        (Lt, false) => [own::JB_LABEL, own::JAE_LABEL],
        (Le, false) => [own::JBE_LABEL, own::JA_LABEL],
        (Gt, false) => [own::JA_LABEL, own::JBE_LABEL],
        (Ge, false) => [own::JAE_LABEL, own::JB_LABEL],
    };
    if when { taken } else { not_taken }
}

/// The conditional jumps, with their other names, in pairs of opposites.
const OPPOSITES: [[Overload; 2]; 15] = [
    [own::JO_LABEL, own::JNO_LABEL],
    [own::JB_LABEL, own::JAE_LABEL],
    [own::JE_LABEL, own::JNE_LABEL],
    [own::JBE_LABEL, own::JA_LABEL],
    [own::JS_LABEL, own::JNS_LABEL],
    [own::JP_LABEL, own::JNP_LABEL],
    [own::JL_LABEL, own::JGE_LABEL],
    [own::JLE_LABEL, own::JG_LABEL],
    [own::JC_LABEL, own::JNC_LABEL],
    [own::JZ_LABEL, own::JNZ_LABEL],
    [own::JNAE_LABEL, own::JNB_LABEL],
    [own::JNA_LABEL, own::JNBE_LABEL],
    [own::JPE_LABEL, own::JPO_LABEL],
    [own::JNGE_LABEL, own::JNL_LABEL],
    [own::JNG_LABEL, own::JNLE_LABEL],
];

pub(super) fn opposite(branch: Overload) -> Option<Overload> {
    let all = OPPOSITES.as_flattened();
    all.iter()
        .position(|&one| one == branch)
        .map(|k| all[k ^ 1])
}
