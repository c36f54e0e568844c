//! Initialisers, and the other places where a value of any kind becomes a variable.

use super::errors::{constant_is_read_only, mismatch, out_of_range, physical_register};
use crate::compiler::arch::{Assemble, Direction, Lower};
use crate::compiler::bank::{GENERAL, VECTOR};
use crate::compiler::op::{Anchor, Extra, Memory, Op, Opcode};
use crate::compiler::request::Value;
use crate::compiler::state::{Compiler, Phase};
use crate::error::Site;
use crate::imm::{Imm, ImmRange};
use crate::operand::{Address, Base, Operand, VarRef};
use crate::regalloc::{Constraint, Kind, Use, Var, VarId};
use crate::room::Room;
use crate::view::View;
use crate::{Error, ErrorKind};

/// `imm` as the value of a variable of `bytes` bytes, if it fits with either signedness.
#[inline]
pub(super) fn fit(imm: Imm, bytes: u8) -> Option<Extra> {
    let bits = imm.bits;
    let fits = match (imm.range, bytes) {
        (ImmRange::TooWide, _) => false,
        (_, 8..) => true,
        (ImmRange::Unsigned, _) => false,
        (ImmRange::Signed, _) => (-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(&bits),
    };
    fits.then(|| Extra::integer(bits))
}

impl<A: Lower> Compiler<A> {
    /// Where the value's type says what it is, this folds to one call.
    #[inline(always)]
    pub(crate) fn assign_var(&mut self, target: VarRef, value: Value<'_, A>, site: Site) {
        match value {
            Value::Operand(Operand::Var(source)) => self.assign_copy(target, source, site),
            Value::Operand(Operand::Imm(imm)) => self.assign_integer(target, imm, site),
            _ => self.assign_value(target, value, site),
        }
    }

    #[inline(never)]
    pub(in crate::compiler) fn assign_copy(&mut self, target: VarRef, source: VarRef, site: Site) {
        let view = target.view;
        if self.phase == Phase::Body
            && self.is_whole_of(target, view)
            && self.is_whole_of(source, view)
        {
            return self.copy(target.id(), source.id(), site);
        }
        self.assign_value(target, Value::Operand(Operand::Var(source)), site);
    }

    #[inline(never)]
    pub(in crate::compiler) fn assign_integer(&mut self, target: VarRef, imm: Imm, site: Site) {
        if self.phase == Phase::Body
            && self.is_whole_of(target, target.view)
            && self.body.function.vars[target.id()].bank == GENERAL
            && let Some(constant) = fit(imm, self.body.declarations[target.id()].bytes)
        {
            return self.define_constant(target.id(), constant, Kind::Constant, site);
        }
        self.assign_value(target, Value::Operand(Operand::Imm(imm)), site);
    }

    #[inline(never)]
    pub(in crate::compiler) fn assign_value(
        &mut self,
        target: VarRef,
        value: Value<'_, A>,
        site: Site,
    ) {
        self.in_body(site, |c| {
            let index = c.checked(target)?;
            let set = c.set(target, value, Kind::Constant, site);
            set.map_err(|error| error.within(format_args!("let {}", c.body.name(index))))
        });
    }

    /// `assign_var` from memory, for a signed integer below 32 bits.
    #[inline(never)]
    pub(crate) fn load_signed(&mut self, target: VarRef, address: &Address<A>, site: Site) {
        self.in_body(site, |c| {
            let index = c.whole(target)?;
            let loaded = c.load_var(Direction::LoadSigned, index, address, site);
            loaded.map_err(|error| error.within(format_args!("let {}", c.body.name(index))))
        });
    }

    /// Stores a variable at the width of its view, by the instruction that suits the function.
    #[inline(never)]
    pub(crate) fn store_var(&mut self, address: &Address<A>, var: VarRef, site: Site) {
        self.in_body(site, |c| {
            if let Base::Constant(_) = address.base {
                return Err(constant_is_read_only());
            }
            c.read(var)?;
            if !A::try_access(c, Direction::Store, var, address, site)? {
                c.add_plain_address(0, address, c.concrete(var.view), site)?;
                c.end_store(var, site);
            }
            Ok(())
        });
    }

    /// Gives all of `target` a value, and leaves the flags alone. A constant is of `kind`.
    pub(super) fn set(
        &mut self,
        target: VarRef,
        value: Value<'_, A>,
        kind: Kind,
        site: Site,
    ) -> Result<(), Error> {
        self.refuse_fixed_as_native(value, target.view)?;
        let index = self.whole(target)?;
        let view = self.body.declarations[index].view;
        let constant = match self.embed(value, site) {
            Value::Operand(Operand::Var(source)) => {
                self.expect_view(source, view)?;
                let source = self.read(source)?;
                self.copy(index, source, site);
                return Ok(());
            }
            Value::Operand(Operand::Mem(address)) => {
                return self.load_var(Direction::Load, index, address, site);
            }
            Value::Operand(Operand::Imm(imm)) if view.bank() == GENERAL => {
                let bytes = view.bytes(self.is_64_bit);
                fit(imm, bytes).ok_or_else(|| out_of_range(imm, &format!("{} bits", 8 * bytes)))?
            }
            Value::F32(float) if view == View::F32 => {
                self.float(view, float.to_bits().into(), site)
            }
            Value::F64(float) if view == View::F64 => self.float(view, float.to_bits(), site),
            Value::Operand(Operand::Label(function)) if view == self.concrete(View::Native) => {
                self.need_function(function, site)?;
                Extra::Memory(Memory::at(1, Anchor::Label, function.0.index, 0))
            }
            Value::Operand(Operand::Reg(_)) => return Err(physical_register()),
            _ => return Err(mismatch::<A>("the value", view)),
        };
        self.define_constant(index, constant, kind, site);
        Ok(())
    }

    /// The index of `var`, which must be seen with its declared width.
    #[inline]
    pub(super) fn whole(&self, var: VarRef) -> Result<VarId, Error> {
        let index = self.checked(var)?;
        if var.view.bytes(self.is_64_bit) != self.body.declarations[index].bytes {
            let name = self.body.name(index);
            let message =
                format!("only all of `{name}` can be given a value here, not a view of it");
            return Err(Error::new(ErrorKind::Operand, message));
        }
        Ok(index)
    }

    /// Whether `var` is one of this function's, declared and seen as `wanted`.
    #[inline(always)]
    pub(super) fn is_whole_of(&self, var: VarRef, wanted: View) -> bool {
        let declared = |index: VarId| self.body.declarations[index].view;
        var.view == wanted && self.owns(var) && declared(var.id()) == self.concrete(wanted)
    }

    /// Checks that `var` has the class and width of `wanted`.
    #[inline]
    pub(super) fn expect_view(&self, var: VarRef, wanted: View) -> Result<(), Error> {
        let index = self.checked(var)?;
        if self.concrete(var.view) != self.concrete(wanted) {
            return Err(mismatch::<A>(
                &format!("`{}`", self.body.name(index)),
                self.concrete(wanted),
            ));
        }
        Ok(())
    }

    /// `value` in a variable of this view: its own, or a new one. A constant is made when needed.
    pub(crate) fn in_variable(
        &mut self,
        value: Value<'_, A>,
        view: View,
        site: Site,
    ) -> Result<VarRef, Error> {
        if let Value::Operand(Operand::Var(var)) = value {
            self.expect_view(var, view)?;
            self.read(var)?;
            return Ok(var);
        }
        self.refuse_fixed_as_native(value, view)?;
        let var = self.temporary(view);
        self.set(var, value, Kind::Rematerialised, site)?;
        Ok(var)
    }

    /// Gives zero to a new vector. It is the short way for the idiom, which the recorder sees as this.
    #[cfg(feature = "portable")]
    pub(crate) fn define_zero(&mut self, target: VarRef, site: Site) {
        self.in_body(site, |c| {
            c.define_constant(c.whole(target)?, Extra::zero(), Kind::Constant, site);
            Ok(())
        });
    }

    pub(super) fn copy_of(&mut self, source: VarRef, site: Site) -> Result<VarRef, Error> {
        let index = self.read(source)?;
        let copy = self.temporary(source.view);
        self.copy(copy.id(), index, site);
        Ok(copy)
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, target: VarId, source: VarId, site: Site) {
        match self.try_copy(target, source, site) {
            true => self.check_length(site),
            false => self.with_room(move |c| c.copy(target, source, site)),
        }
    }

    /// The same if there is room, without a look at the function's length.
    #[inline(always)]
    fn try_copy(&mut self, target: VarId, source: VarId, site: Site) -> bool {
        let vars = &mut self.body.function.vars;
        vars[source].copied_to = target;
        let (to, from) = (&vars[target], &vars[source]);
        let (bank, foldable) = (to.bank, Use::FOLDABLE.only_if(from.size >= to.size));
        let op = Op {
            shortcut: A::move_shortcut(to),
            uses: 2,
            ..Op::new(Opcode::Move, site)
        };
        if !self.try_begin_op(op, Kind::Copy) {
            return false;
        }
        let (function, any) = (&mut self.body.function, Constraint::any(bank));
        function.add_use_in_room(source, Use::READ | foldable, any, 1);
        function.add_use_in_room(target, Use::WRITE | Use::FOLDABLE, any, 0);
        true
    }

    fn load_var(
        &mut self,
        direction: Direction,
        target: VarId,
        address: &Address<A>,
        site: Site,
    ) -> Result<(), Error> {
        let view = self.body.declarations[target].view;
        if !A::try_access(self, direction, self.var_ref(target, view), address, site)? {
            self.add_plain_address(1, address, view, site)?;
            self.end_load(target, site);
        }
        Ok(())
    }

    /// Adds the address of a load or a store of `view`.
    fn add_plain_address(
        &mut self,
        at: u8,
        address: &Address<A>,
        view: View,
        site: Site,
    ) -> Result<(), Error> {
        self.check_area(address, A::stored_bytes(self.target(), view).into())?;
        let address = A::legalize(self, None, address, site)?.unwrap_or(*address);
        self.add_address(at, &address, Constraint::restricted(VECTOR), site)
    }

    /// Ends a load of `target` from the address that was added.
    pub(crate) fn end_load(&mut self, target: VarId, site: Site) {
        let any = Constraint::any(self.body.function.vars[target].bank);
        self.body.function.add_use(target, Use::WRITE, any, 0);
        self.end_op(Opcode::Load, Kind::Plain, site);
    }

    /// A float's bits as a constant.
    fn float(&mut self, view: View, bits: u64, site: Site) -> Extra {
        if A::is_float_immediate(view, bits) {
            return Extra::integer(bits.cast_signed());
        }
        let bytes = &bits.to_le_bytes()[..view.bytes(true).into()];
        let label = self.asm.section_mut().pool_constant(bytes, site);
        Extra::Memory(Memory::at(1, Anchor::Constant, label.0.index, 0))
    }

    /// Records that `target` gets `value`, which is an integer, a pool entry or a label's address.
    #[inline]
    pub(crate) fn define_constant(&mut self, target: VarId, value: Extra, kind: Kind, site: Site) {
        self.add_constant(target, value, (Opcode::Constant, kind), site);
    }

    /// The same, as an instruction of this code.
    #[inline(never)]
    pub(in crate::compiler) fn add_constant(
        &mut self,
        target: VarId,
        value: Extra,
        how: (Opcode<A>, Kind),
        site: Site,
    ) {
        match self.try_constant(target, value, how, site) {
            true => self.check_length(site),
            false => self.with_room(move |c| c.add_constant(target, value, how, site)),
        }
    }

    /// The same if there is room, without a look at the function's length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_constant(
        &mut self,
        target: VarId,
        value: Extra,
        (code, kind): (Opcode<A>, Kind),
        site: Site,
    ) -> bool {
        let var = &self.body.function.vars[target];
        let (mut op, mut flags) = (Op::new(code, site), Use::WRITE);
        (op.uses, op.extras) = (1, 1);
        if let Extra::Imm { bits, .. } = value
            && var.bank == GENERAL
        {
            op.shortcut = A::constant_shortcut(bits);
            flags |= Use::FOLDABLE.only_if(A::stores_directly(var, bits));
        }
        let (is_first, any) = (!var.is(Var::WRITTEN), Constraint::any(var.bank));
        if !self.try_begin_op(op, kind) {
            return false;
        }
        self.body.function.add_use_in_room(target, flags, any, 0);
        if is_first {
            self.body.mark_constant(target);
        }
        self.body.extras.push_in_room(value);
        true
    }

    /// Says that the instruction just recorded gives `var` its first value, which is this constant.
    #[inline(never)]
    pub(super) fn note_constant(&mut self, var: VarId, value: Extra, site: Site) {
        self.body.mark_constant(var);
        self.body.extras.push(value);
        self.end_op(Opcode::Note, Kind::Plain, site);
    }
}
