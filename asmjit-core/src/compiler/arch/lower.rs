//! The choice of instructions for what the user did not spell as one.

use super::Spec;
use crate::compiler::op::Extra;
use crate::compiler::request::{Callee, Condition, Subject, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Address, AddressFault, Operand, VarRef};
use crate::regalloc::{PhysReg, Var};
use crate::view::View;
use crate::{Error, Label};

/// How an architecture records addresses, conditions, jump tables and calls.
///
/// A method records whole instructions with `Compiler::lower`. One whose name starts with `add`
/// also adds the operands of a last instruction, which its caller ends.
pub(crate) trait Lower: Spec {
    /// Jumps to a label.
    const JUMP: Self::Overload;
    /// An instruction whose first two operands are one variable is recorded as an update of it.
    /// That saves a use, and lets it take the allocator's short way.
    const TIES_SOURCE: bool;
    /// An address may have another `Mode` than `Offset`.
    const HAS_ADDRESS_MODES: bool;

    /// Records an instruction that traps.
    fn halt(c: &mut Compiler<Self>, site: Site) -> Result<(), Error>;

    /// The overload that `overload` stands for on a 32-bit target. Its types assumed 64 bits.
    fn narrow(
        _: &Compiler<Self>,
        overload: Self::Overload,
        _: &[Operand<'_, Self>],
    ) -> Result<Self::Overload, Error> {
        Ok(overload)
    }

    /// Another address for the same memory, if `overload` cannot take this one. Without an
    /// overload it is for a plain load or store. It keeps the flags.
    fn legalize(
        c: &mut Compiler<Self>,
        overload: Option<Self::Overload>,
        address: &Address<Self>,
        site: Site,
    ) -> Result<Option<Address<Self>>, Error>;

    /// Whether `overload` takes this field as it is. If not, it is for `legalize`.
    #[inline]
    fn takes_field(_: Self::Overload, _: &Address<Self>) -> bool {
        true
    }

    /// Records a plain load or store of `var` at any address, and says whether it did. If not, that
    /// becomes an `Opcode::Load` or an `Opcode::Store`. It keeps the flags.
    fn try_access(
        c: &mut Compiler<Self>,
        direction: Direction,
        var: VarRef,
        address: &Address<Self>,
        site: Site,
    ) -> Result<bool, Error>;

    /// The register that reads as zero at the width of `view`, if there is one.
    fn zero_register(view: View) -> Option<Self::Reg>;

    /// Whether `mov`, a `Shape::Immediate`, is valid with `bits` and gives its target just that.
    fn moves_constant(mov: Self::Overload, bits: i64) -> bool;

    /// Whether `Transfer::materialize` takes the `bits` of this float as an integer.
    fn is_float_immediate(view: View, bits: u64) -> bool;

    fn address_error(fault: AddressFault) -> Error;

    /// Jumps to `label` if the condition's truth is `when`. An integer in it fits its type.
    fn branch(
        c: &mut Compiler<Self>,
        condition: Condition<'_, Self>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error>;

    /// The same for integers, where the left side is memory or has a mask. With a mask, the
    /// comparison is `== 0` or `!= 0`.
    fn branch_in_place(
        c: &mut Compiler<Self>,
        condition: Condition<'_, Self, Subject<'_, Self>>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error>;

    /// Clears the bits of the integer `var` that `mask` lacks. It may change the flags.
    fn keep_bits(
        c: &mut Compiler<Self>,
        var: VarRef,
        mask: Value<'_, Self>,
        site: Site,
    ) -> Result<(), Error>;

    /// The conditional jump that is taken exactly when `branch` is not, and takes the same operands.
    fn opposite(branch: Self::Overload, has_extras: bool) -> Option<Self::Overload>;

    /// Takes `amount`, which fits its width, from `var`.
    fn subtract(c: &mut Compiler<Self>, var: VarRef, amount: Imm, site: Site) -> Result<(), Error>;

    /// The greatest number that an instruction can leave in the whole register of its first operand,
    /// if that is plain to see.
    fn greatest_result(overload: Self::Overload, extras: &[Extra]) -> Option<u64>;

    /// Adds the target of a jump through entry `index` of the table at the label `table`. On 32
    /// bits, or with a `base` that holds its address, the entries are addresses, and nothing else
    /// is recorded. Otherwise they are distances from the table, of four bytes.
    fn add_table_target(
        c: &mut Compiler<Self>,
        table: u32,
        base: Option<VarRef>,
        index: VarRef,
        site: Site,
    ) -> Result<Self::Overload, Error>;

    /// Adds the target of a call. A variable must be in `scratch`.
    fn add_callee(
        c: &mut Compiler<Self>,
        callee: Callee,
        scratch: PhysReg,
        site: Site,
    ) -> Self::Overload;

    /// The jump that takes the operands of `call`, which `add_callee` gave.
    fn tail_jump(call: Self::Overload) -> Self::Overload;

    /// Gives `pointer` the address.
    fn load_address(
        c: &mut Compiler<Self>,
        pointer: VarRef,
        address: &Address<Self>,
        site: Site,
    ) -> Result<(), Error>;

    /// The overload that writes its first operand with the conversion of its second.
    fn conversion(conversion: Conversion) -> Self::Overload;

    /// A new 64-bit variable with these halves.
    fn join_halves(
        c: &mut Compiler<Self>,
        low: VarRef,
        high: VarRef,
        site: Site,
    ) -> Result<VarRef, Error>;

    /// Moves the high half of a 64-bit variable to its low half.
    fn shift_down(c: &mut Compiler<Self>, var: VarRef, site: Site) -> Result<(), Error>;

    /// Comes before the return of a float, that is `Passing::Carried`.
    fn send_float(_: &mut Compiler<Self>, _: VarRef, _: Site) -> Result<(), Error> {
        unreachable!("its conventions have registers for floats")
    }

    /// Comes after such a call, whether or not a target wants the result.
    fn receive_float(
        _: &mut Compiler<Self>,
        _: View,
        _: Option<VarRef>,
        _: Site,
    ) -> Result<(), Error> {
        unreachable!("its conventions have registers for floats")
    }

    /// Whether one instruction can write `bits` to the slot of the integer `var`.
    fn stores_directly(var: &Var, bits: i64) -> bool;

    // The shortcuts that are recorded.

    /// For a simple instruction whose overload is no constant.
    #[inline(always)]
    fn shortcut(_: Self::Overload, _: &[Operand<'_, Self>], _: bool) -> Option<Self::Shortcut> {
        None
    }

    /// For an `Opcode::Move` to `var`.
    fn move_shortcut(var: &Var) -> Option<Self::Shortcut>;

    /// For an `Opcode::Constant` that gives a general-purpose variable an integer.
    fn constant_shortcut(bits: i64) -> Option<Self::Shortcut>;
}

/// What a plain access does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    /// A load of a signed integer below 32 bits.
    LoadSigned,
    Store,
}

/// What happens to a value on its way to another variable.
#[derive(Clone, Copy)]
pub(crate) enum Conversion {
    /// Copies this view, and clears the rest of the register.
    ZeroExtend(View),
    /// Extends an integer of 8 or 16 bits to 32, and one of 32 to 64.
    SignExtend(View),
    /// From `f32` to `f64`.
    Promote,
    /// Copies the bits of a float to an integer.
    FloatBits(View),
}
