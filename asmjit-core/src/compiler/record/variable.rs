//! Variables, areas, and the user's hints to the allocator.

use super::errors::{MAX_INSTRUCTIONS, too_many, too_wide, unusable};
use crate::compiler::arch::Lower;
use crate::compiler::body::{Declaration, Hook, Hooks};
use crate::compiler::frame::{MAX_FRAME, PAGE, too_large};
use crate::compiler::op::{Opcode, part};
use crate::compiler::state::{Compiler, Phase};
use crate::compiler::usage::width_class;
use crate::error::Site;
use crate::handle::Handle;
use crate::imm::{Imm, ImmRange};
use crate::operand::VarRef;
use crate::regalloc::{Constraint, Kind, Use, Var, VarId};
use crate::room::Room;
use crate::view::View;
use crate::{Error, ErrorKind};

/// The index of a handle that stands for nothing, because an error came first.
pub(super) const NOTHING: u32 = u32::MAX;

impl VarRef {
    /// The variable, once it is known to belong to the current function.
    #[inline(always)]
    pub(crate) fn id(self) -> VarId {
        VarId::new(self.handle.index as usize)
    }
}

impl<A: Lower> Compiler<A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new_var(&mut self, view: View, name: &'static str, site: Site) -> Handle {
        let index = match self.phase != Phase::Idle && self.can_declare(view) {
            true => self.declare_in_room(view, name).number(),
            false => self.try_new_var(view, name, site),
        };
        self.handle(index)
    }

    /// Whether `declare_in_room` may be called for a user's variable.
    #[inline(always)]
    pub(super) fn can_declare(&self, view: View) -> bool {
        let (declarations, vars) = (&self.body.declarations, &self.body.function.vars);
        (view != View::R64 || self.is_64_bit)
            && declarations.len() < MAX_INSTRUCTIONS
            && (declarations.has_room_for(1) && vars.has_room_for(1))
    }

    /// The index of a new variable, or `NOTHING`.
    #[cold]
    #[inline(never)]
    pub(in crate::compiler) fn try_new_var(
        &mut self,
        view: View,
        name: &'static str,
        site: Site,
    ) -> u32 {
        let index = self.in_function(site, |c| {
            if view == View::R64 && !c.is_64_bit {
                return Err(too_wide(name));
            }
            if c.body.declarations.len() >= MAX_INSTRUCTIONS {
                return Err(too_many("variables"));
            }
            Ok(c.declare_var(view, name).number())
        });
        index.unwrap_or(NOTHING)
    }

    #[inline(always)]
    pub(super) fn handle(&self, index: u32) -> Handle {
        let stamp = self.stamp;
        Handle { stamp, index }
    }

    #[inline]
    pub(super) fn declare_var(&mut self, view: View, name: &'static str) -> VarId {
        self.body.declarations.reserve(1);
        self.body.function.vars.reserve(1);
        self.declare_in_room(view, name)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn declare_in_room(&mut self, view: View, name: &'static str) -> VarId {
        let view = self.concrete(view);
        let bytes = view.bytes(self.is_64_bit);
        let (size, width) = self.make_room_for(view);
        let id = self.body.function.vars.next_id();
        (self.body.function.vars).push_in_room(Var::new(view.bank(), size, width));
        self.body.declarations.push_in_room(Declaration {
            name,
            view,
            bytes,
            kept: view,
            labels_before: self.recorder.labels_bound,
        });
        id
    }

    /// Notes that a variable keeps `view`, and returns the `size` and `width` of its `Var`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn make_room_for(&mut self, view: View) -> (u8, u8) {
        let (summary, bytes) = (&mut self.body.summary, view.bytes(self.is_64_bit));
        summary.marks |= A::marks(view);
        let width = width_class(bytes, summary.aligns_slots_of(bytes));
        (bytes.max(4), width)
    }

    /// A variable of the compiler's own.
    pub(crate) fn temporary(&mut self, view: View) -> VarRef {
        let index = self.declare_var(view, "");
        self.var_ref(index, view)
    }

    pub(super) fn var_ref(&self, index: VarId, view: View) -> VarRef {
        let (handle, view) = (self.handle(index.number()), self.concrete(view));
        VarRef { handle, view }
    }

    /// `view`, with the target's width in place of `Native`.
    #[inline]
    pub(super) fn concrete(&self, view: View) -> View {
        match (view, self.is_64_bit) {
            (View::Native, true) => View::R64,
            (View::Native, false) => View::R32,
            _ => view,
        }
    }

    /// Whether `var` belongs to the current function.
    #[inline(always)]
    pub(super) fn owns(&self, var: VarRef) -> bool {
        let index = var.handle.index_in(self.stamp);
        index.is_some_and(|index| index < self.body.function.vars.len())
    }

    /// The index of a variable of the current function.
    #[inline(always)]
    pub(super) fn index_of(&self, var: VarRef) -> Result<VarId, Error> {
        match self.owns(var) {
            true => Ok(var.id()),
            false => self.index_of_global(var),
        }
    }

    #[cold]
    fn index_of_global(&self, var: VarRef) -> Result<VarId, Error> {
        match self.globals.owns(var.handle) && self.globals.of(var.id()).is_some() {
            true => Ok(var.id()),
            false => Err(unusable(var.handle)),
        }
    }

    /// As `index_of`, and the view must exist on the target.
    #[inline]
    pub(crate) fn checked(&self, var: VarRef) -> Result<VarId, Error> {
        let index = self.index_of(var)?;
        if var.view == View::R64 && !self.is_64_bit {
            return Err(too_wide(&self.body.name(index)));
        }
        Ok(index)
    }

    /// As `checked`, for a variable of which all of its view is read.
    #[inline]
    pub(crate) fn read(&mut self, var: VarRef) -> Result<VarId, Error> {
        let index = self.checked(var)?;
        self.note_read(index, var.view.bytes(self.is_64_bit));
        Ok(index)
    }

    #[inline(never)]
    pub(crate) fn new_stack(&mut self, size: Imm, alignment: Imm, site: Site) -> Handle {
        let index = self.in_function(site, |c| {
            let alignment = natural(alignment).filter(|a| a.is_power_of_two() && *a <= PAGE.into());
            let Some(alignment) = alignment else {
                let message = "the alignment of `stack` must be a power of two up to 4096";
                return Err(Error::new(ErrorKind::Operand, message));
            };
            if size.range == ImmRange::Signed && size.bits < 0 {
                let message = "the size of `stack` is negative";
                return Err(Error::new(ErrorKind::Operand, message));
            }
            let offset = c.reserve_area(natural(size).ok_or_else(too_large)?, alignment as u32)?;
            c.body.areas.push(offset..c.body.summary.areas_size);
            Ok(c.body.areas.len() as u32 - 1)
        });
        self.handle(index.unwrap_or(NOTHING))
    }

    /// The offset of a new area.
    pub(crate) fn reserve_area(&mut self, size: u64, alignment: u32) -> Result<u32, Error> {
        let summary = &mut self.body.summary;
        let offset = summary.areas_size.next_multiple_of(alignment);
        let end = u64::from(offset) + size;
        if end > MAX_FRAME {
            return Err(too_large());
        }
        summary.areas_size = end as u32;
        summary.areas_alignment = summary.areas_alignment.max(alignment);
        Ok(offset)
    }

    #[inline(never)]
    pub(crate) fn set_var_priority(&mut self, var: VarRef, priority: Imm, site: Site) {
        self.in_function(site, |c| {
            let index = c.index_of(var)?;
            let Some(priority) = natural(priority).and_then(|p| p.try_into().ok()) else {
                let name = c.body.name(index);
                let message = format!("the priority of `{name}` must be from 0 to 65535");
                return Err(Error::new(ErrorKind::Operand, message));
            };
            c.body.function.vars[index].priority = priority;
            c.body.function.has_priorities = true;
            Ok(())
        });
    }

    #[inline(never)]
    pub(crate) fn set_spill_hooks(
        &mut self,
        var: VarRef,
        spill: Hook<A>,
        reload: Hook<A>,
        site: Site,
    ) {
        self.in_function(site, |c| {
            let index = c.index_of(var)?;
            c.body.function.vars[index].flags |= Var::HOOKED;
            let (code, bytes) = ([spill, reload], var.view.bytes(c.is_64_bit));
            c.body.hooks.insert(index, Hooks { code, bytes, site });
            // A hook may push.
            c.body.summary.red_zone = 0;
            Ok(())
        });
    }

    /// A hook that keeps less than its variable has would lose the rest.
    #[cold]
    pub(super) fn check_hooks(&self) -> Result<(), Error> {
        for (&var, hooks) in &self.body.hooks {
            let (kept, covered) = (self.body.declarations[var].kept_bytes(), hooks.bytes);
            if kept > covered {
                let message = format!(
                    "the hooks are for {covered} bytes of `{}`, and the function uses {kept}; \
                     give `spill_with` a view of that width",
                    self.body.name(var)
                );
                return Err(Error::new(ErrorKind::Operand, message).at(hooks.site));
            }
        }
        Ok(())
    }

    /// `undefined`.
    #[inline(never)]
    pub(crate) fn forget_value(&mut self, var: VarRef, site: Site) {
        self.in_body(site, |c| {
            c.add_undefined(c.index_of(var)?, part::UNSEEN, site);
            Ok(())
        });
    }

    /// Records a write of `var` that emits nothing.
    pub(super) fn add_undefined(&mut self, var: VarId, operand: u8, site: Site) {
        let any = Constraint::any(self.body.function.vars[var].bank);
        (self.body.function).add_use(var, Use::WRITE, any, operand);
        self.end_op(Opcode::Note, Kind::Plain, site);
    }

    /// `alloc`.
    #[inline(never)]
    pub(crate) fn fetch(&mut self, var: VarRef, site: Site) {
        self.in_body(site, |c| c.steer(var, Kind::Load, site));
    }

    /// `spill`.
    #[inline(never)]
    pub(crate) fn evict(&mut self, var: VarRef, site: Site) {
        self.in_body(site, |c| c.steer(var, Kind::Spill, site));
    }

    fn steer(&mut self, var: VarRef, kind: Kind, site: Site) -> Result<(), Error> {
        let index = self.index_of(var)?;
        let is_unspillable = self.body.function.vars[index].is_unspillable();
        if !self.is_new(index) || (is_unspillable && kind == Kind::Spill) {
            let (flags, any) = (Use::READ | Use::OPTIONAL, Constraint::any(var.view.bank()));
            self.body.function.add_use(index, flags, any, part::UNSEEN);
            self.end_op(Opcode::Note, kind, site);
        }
        Ok(())
    }
}

/// The value of `imm`, if it is from 0 to `i64::MAX`.
fn natural(imm: Imm) -> Option<u64> {
    let value = u64::try_from(imm.bits).ok();
    value.filter(|_| imm.range == ImmRange::Signed)
}
