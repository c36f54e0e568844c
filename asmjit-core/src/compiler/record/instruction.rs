//! Records one instruction: the table's roles, adjusted for its variables' widths and modifiers.

use super::address::variable;
use super::errors::{constant_is_read_only, physical_register, two_outputs};
use crate::Error;
use crate::arch::Arch;
use crate::compiler::arch::Lower;
use crate::compiler::bank::{GENERAL, MASK, VECTOR};
use crate::compiler::describe::refusal;
use crate::compiler::op::{Anchor, Extra, MAX_OPERANDS, Memory, Op, Opcode, part};
use crate::compiler::request::{Instruction, Modifiers};
use crate::compiler::state::Compiler;
use crate::compiler::usage::{Access, Role, Shape, Usage};
use crate::error::Site;
use crate::operand::{Address, Base, Mode, Operand, Register, VarRef};
use crate::regalloc::{Constraint, Flags, Kind, Span, Use, Var, VarId};

/// A use that has yet to be added.
#[derive(Clone, Copy)]
struct Planned {
    var: VarId,
    flags: Flags<Use>,
    constraint: Constraint,
    operand: u8,
}

/// The uses that write, held back until the instruction's reads are added.
#[derive(Default)]
struct Outputs {
    uses: [Option<Planned>; MAX_OPERANDS + 1],
    count: usize,
}

impl<A: Lower> Compiler<A> {
    /// Records one of the user's instructions that has no short way.
    #[inline(never)]
    pub(crate) fn record_instruction(&mut self, instruction: &Instruction<'_, A>) {
        self.in_body(instruction.site, |c| {
            let overload = match c.is_64_bit {
                true => Ok(instruction.overload),
                false => A::narrow(c, instruction.overload, instruction.operands),
            };
            overload
                .and_then(|overload| {
                    c.record(&Instruction {
                        overload,
                        ..*instruction
                    })
                })
                .map_err(|error| error.within(A::mnemonic(instruction.overload)))
        });
    }

    /// Records an instruction of the compiler's own.
    pub(crate) fn lower(
        &mut self,
        overload: A::Overload,
        operands: &[Operand<'_, A>],
        site: Site,
    ) -> Result<(), Error> {
        self.record(&Instruction {
            overload,
            operands,
            modifiers: None,
            site,
        })
    }

    fn record(&mut self, instruction: &Instruction<'_, A>) -> Result<(), Error> {
        let &Instruction {
            overload,
            operands,
            site,
            ..
        } = instruction;
        if instruction.modifiers.is_none() && self.try_simple(overload, operands, site) {
            return Ok(());
        }
        self.record_general(instruction)
    }

    #[inline(never)]
    pub(super) fn record_general(&mut self, instruction: &Instruction<'_, A>) -> Result<(), Error> {
        let &Instruction {
            overload,
            operands,
            site,
            ..
        } = instruction;
        let usage = A::usage(overload);
        self.add_marks(usage);
        if let Shape::Refused(reason) = usage.shape {
            return Err(refusal::<A>(overload, reason));
        }
        if self.record_through_temporary(instruction, usage)? {
            return Ok(());
        }
        let fixed = if usage.is(Usage::FIXED) {
            Kind::Fixed
        } else {
            Kind::Plain
        };
        if let (Shape::Jump, [Operand::Label(label)], None) =
            (usage.shape, operands, instruction.modifiers)
        {
            return self.jump(overload, *label, site);
        }

        let mut is_copy = false;
        if let ([Operand::Var(to), from], None) = (operands, instruction.modifiers) {
            let target = &self.body.function.vars[self.index_of(*to)?];
            let is_whole = A::roles(usage)[0].effect_on(target).is_whole();
            match (usage.shape, from) {
                (Shape::Copy, Operand::Var(from)) if is_whole => {
                    let source = self.index_of(*from)?;
                    self.body.function.vars[source].copied_to = to.id();
                    is_copy = true;
                }
                (Shape::Immediate, Operand::Imm(imm)) if is_whole => {
                    if let Some(value) = self.moved_constant(overload, *to, *imm) {
                        let code = Opcode::Immediate(overload);
                        self.add_constant(to.id(), value, (code, Kind::Constant), site);
                        return Ok(());
                    }
                }
                _ => {}
            }
        }
        let unread = self.unread_operands(instruction, usage);
        let mut tied = unread & !1;
        let constant = self.constant_result(instruction, usage, tied);
        let mut flags = self.prepare_variables(instruction, usage, unread)?;
        if unread == 0 && is_update(usage, A::roles(usage), operands) {
            (flags[0], flags[1], tied) = (flags[0] | flags[1], Flags::EMPTY, 0b10);
        }
        let first_use = self.body.function.uses.next_id();
        self.add_operands(instruction, usage, flags)?;
        if fixed == Kind::Fixed {
            let function = &mut self.body.function;
            function.fixed |= function.fixed_regs(Span::new(first_use, function.uses.next_id()));
        }
        let kind = match usage.shape {
            Shape::Jump | Shape::Branch => return self.end_jump(instruction, usage, fixed),
            Shape::EarlyClobber => Kind::EarlyClobber,
            Shape::Clobbers(clobber) => Kind::Boundary(clobber),
            Shape::Special(kind) => kind,
            _ if is_copy => Kind::Copy,
            // What is stored must not be forwarded to the register of the base.
            _ if written_base(operands).is_some() && A::roles(usage)[0].access == Access::Read => {
                Kind::EarlyClobber
            }
            _ => fixed,
        };
        let code = match is_copy {
            true => Opcode::Copy(overload),
            false => Opcode::Instruction(overload),
        };
        self.push_op(
            Op {
                tied,
                ..Op::new(code, site)
            },
            kind,
        );
        if let Some((var, value)) = constant {
            self.note_constant(var, value, site);
        }
        if usage.shape == Shape::Trap {
            self.cut_flow();
        }
        Ok(())
    }

    /// If the hardware cannot take an operand as it is, records the instruction with a temporary.
    #[inline]
    fn record_through_temporary(
        &mut self,
        instruction: &Instruction<'_, A>,
        usage: Usage,
    ) -> Result<bool, Error> {
        let (operands, site) = (instruction.operands, instruction.site);
        let is_target = |var: VarRef| {
            let same = |(role, operand): (&Role, &Operand<'_, A>)| match operand {
                Operand::Var(other) => other.handle == var.handle && role.access != Access::Read,
                _ => false,
            };
            written_base(operands).is_some_and(|base| base.handle == var.handle)
                || usage.shape == Shape::EarlyClobber
                    && A::roles(usage).iter().zip(operands).any(same)
        };
        for (at, (operand, role)) in operands.iter().zip(A::roles(usage)).enumerate() {
            let address;
            let substitute = match *operand {
                Operand::Mem(Address {
                    base: Base::Constant(_),
                    ..
                }) if role.access != Access::Read => {
                    return Err(constant_is_read_only());
                }
                Operand::Mem(given) => {
                    let legal = A::legalize(self, Some(instruction.overload), given, site)?;
                    address = match (legal, given.base, given.index) {
                        (Some(legal), ..) => legal,
                        _ if given.mode.writes_base() => continue,
                        (.., Some(Register::Var(index))) if is_target(index) => {
                            let index = Some(Register::Var(self.copy_of(index, site)?));
                            Address { index, ..*given }
                        }
                        (_, Base::Register(Register::Var(base)), _) if is_target(base) => {
                            let base = Base::Register(Register::Var(self.copy_of(base, site)?));
                            Address { base, ..*given }
                        }
                        _ => continue,
                    };
                    Operand::Mem(&address)
                }
                Operand::Var(var) if role.access == Access::Read && is_target(var) => {
                    Operand::Var(self.copy_of(var, site)?)
                }
                _ => continue,
            };
            let mut operands = operands.to_vec();
            operands[at] = substitute;
            let operands = &operands;
            self.record_general(&Instruction {
                operands,
                ..*instruction
            })?;
            return Ok(true);
        }
        Ok(false)
    }

    /// The positions of the operands that the result does not depend on, as a bit set.
    #[inline]
    fn unread_operands(&self, instruction: &Instruction<'_, A>, usage: Usage) -> u8 {
        use Operand::{Imm, Var as V};
        match (usage.shape, instruction.operands) {
            (Shape::Idiom | Shape::Zeroing, [V(a), V(b)]) if a.handle == b.handle => 0b11,
            (Shape::Idiom | Shape::Zeroing, [V(_), V(a), V(b)]) if a.handle == b.handle => 0b110,
            (Shape::Ternary, [V(_), V(_), last, Imm(imm)]) => {
                // The immediate is a truth table, in which each operand flips one bit of the row.
                let table = imm.bits as u8;
                let ignores = |flip: u8, rows: u8| u8::from((table >> flip ^ table) & rows == 0);
                let is_variable = u8::from(matches!(last, V(_)));
                ignores(4, 0x0F) | ignores(2, 0x33) << 1 | (ignores(1, 0x55) & is_variable) << 2
            }
            (_, operands) if fills_own_source(usage, operands) => {
                u8::from(self.ignores_upper_source(operands, usage)) << 1
            }
            _ => 0,
        }
    }

    /// Whether the target is too narrow for anything that it would take from the second operand.
    fn ignores_upper_source(&self, operands: &[Operand<'_, A>], usage: Usage) -> bool {
        let (true, &[Operand::Var(target), ..]) = (usage.is(Usage::MERGES), operands) else {
            return false;
        };
        let declared = |index: VarId| self.body.declarations[index].bytes;
        (self.index_of(target)).is_ok_and(|index| declared(index) <= A::roles(usage)[1].reach)
    }

    /// Returns the flags of the use that each operand is, or none. It also notes how much of each
    /// variable is read, and starts the lives of those that need no value.
    fn prepare_variables(
        &mut self,
        instruction: &Instruction<'_, A>,
        usage: Usage,
        unread: u8,
    ) -> Result<[Flags<Use>; MAX_OPERANDS], Error> {
        let (operands, modifiers) = (instruction.operands, instruction.modifiers);
        let merge_masked =
            modifiers.is_some_and(|modifiers| modifiers.merges) && !usage.is(Usage::MASK_SELECTS);
        // Modifiers and repeated registers change what a memory operand would mean, and a store
        // takes no label, and not every immediate.
        let foldable = modifiers.is_none()
            && unread & !1 == 0
            && usage.shape != Shape::Immediate
            && !matches!(operands, [.., Operand::Label(_)]);
        let (mut all, mut target_bytes) = ([Flags::EMPTY; MAX_OPERANDS], 0);
        for (at, (operand, role)) in operands.iter().zip(A::roles(usage)).enumerate() {
            let &Operand::Var(var) = operand else {
                continue;
            };
            let seen = var.view.bytes(self.is_64_bit);
            let (var, is_unread) = (self.index_of(var)?, unread >> at & 1 != 0);
            let access = match role.access {
                _ if at > 0 && is_unread => continue,
                access if at > 0 => access,
                Access::ReadWrite if !is_unread => Access::ReadWrite,
                Access::Write | Access::ReadWrite if merge_masked => Access::MaybeWrite,
                Access::ReadWrite => Access::Write,
                access => access,
            };
            let (declared, state) = (
                self.body.declarations[var].bytes,
                &self.body.function.vars[var],
            );
            let effect = role.effect_on(state);
            let mut flags = access.flags(effect.merges());
            if access == Access::ReadAbove
                && (fills_own_source(usage, operands) || self.ignores_upper_source(operands, usage))
            {
                flags |= Use::OPTIONAL;
            }
            if flags.has(Use::OPTIONAL) {
                if state.bank == GENERAL && effect.merges() && !state.is(Var::WRITTEN) {
                    self.body.partly_written.push(var);
                }
                self.start_life_if_new(var, instruction.site);
            }
            if at == 0 {
                target_bytes = declared;
            }
            if !is_unread {
                let read = role.bytes_read(&A::roles(usage)[0], target_bytes);
                self.note_read(var, if role.is_lane { seen } else { read });
            }
            all[at] = flags | Use::FOLDABLE.only_if(foldable && effect.flags().has(Use::FOLDABLE));
        }
        Ok(all)
    }

    /// The variable that this instruction gives its first value, if that is a constant.
    #[inline]
    fn constant_result(
        &self,
        instruction: &Instruction<'_, A>,
        usage: Usage,
        tied: u8,
    ) -> Option<(VarId, Extra)> {
        let (Shape::Zeroing | Shape::Load, [Operand::Var(target), source, ..], None) =
            (usage.shape, instruction.operands, instruction.modifiers)
        else {
            return None;
        };
        let (var, role) = (self.index_of(*target).ok()?, &A::roles(usage)[0]);
        let declared = self.body.declarations[var].bytes;
        if !self.is_first_write(role, var) {
            return None;
        }
        let value = match source {
            Operand::Var(_) if tied != 0 => Extra::zero(),
            Operand::Mem(Address {
                base: Base::Constant(label),
                index: None,
                segment: None,
                displacement,
                ..
            }) if role.bytes == declared => {
                let memory = Memory::at(1, Anchor::Constant, label.0.index, *displacement);
                Extra::Memory(memory)
            }
            _ => return None,
        };
        Some((var, value))
    }

    /// Adds the uses and extras of every operand but a jump's label.
    #[inline]
    fn add_operands(
        &mut self,
        instruction: &Instruction<'_, A>,
        usage: Usage,
        flags: [Flags<Use>; MAX_OPERANDS],
    ) -> Result<(), Error> {
        let (modifiers, site) = (instruction.modifiers, instruction.site);
        let (mask, restricts_vectors) =
            modifiers.map_or((None, false), |m| (m.mask, m.restricts_vectors));
        let mut outputs = Outputs::default();
        let operands = instruction.operands.iter().zip(A::roles(usage));
        for (at, (operand, role)) in (0..instruction.operands.len() as u8).zip(operands).rev() {
            let constraint = match role.constraint {
                any if restricts_vectors && any == Constraint::any(VECTOR) => {
                    Constraint::restricted(VECTOR)
                }
                constraint => constraint,
            };
            match *operand {
                Operand::Var(_) if flags[usize::from(at)] == Flags::EMPTY => {}
                Operand::Var(var) => {
                    let (var, flags) = (var.id(), flags[usize::from(at)]);
                    self.add_or_hold(
                        &mut outputs,
                        Planned {
                            var,
                            flags,
                            constraint,
                            operand: at,
                        },
                    );
                }
                Operand::Mem(address) => {
                    // A mask may keep the access inside.
                    if role.sees != 0 && mask.is_none() {
                        self.check_area(address, A::accessed_bytes(instruction.overload, at))?;
                    }
                    self.add_address(at, address, constraint, site)?;
                    if let Some(base) = written_base(instruction.operands) {
                        let planned = Planned {
                            var: self.read(base)?,
                            flags: Use::READ | Use::WRITE,
                            constraint: Constraint::any(GENERAL),
                            operand: match address.mode {
                                Mode::PreIndexed => part::PRE_INDEXED_BASE,
                                _ => part::POST_INDEXED_BASE,
                            },
                        };
                        self.add_or_hold(&mut outputs, planned);
                    }
                }
                Operand::Imm(imm) => self.add_imm(at, imm),
                Operand::Label(_) if matches!(usage.shape, Shape::Jump | Shape::Branch) => {}
                Operand::Label(label) => {
                    let index = self.addressed(label, site)?;
                    self.body.extras.push(Extra::Label { at, index });
                }
                Operand::Reg(reg) if A::zero_register(role.view) == Some(reg) => {
                    self.body.extras.push(Extra::ZeroRegister { at });
                }
                Operand::Reg(_) => return Err(physical_register()),
            }
        }
        outputs.uses[..outputs.count].reverse();
        if let Some(mask) = mask {
            let var = self.index_of(variable(mask)?)?;
            let flags = match usage.is(Usage::CONSUMES_MASK) {
                true => Use::READ | Use::WRITE,
                false => Use::READ,
            };
            let (constraint, operand) = (Constraint::any(MASK), part::MASK);
            self.add_or_hold(
                &mut outputs,
                Planned {
                    var,
                    flags,
                    constraint,
                    operand,
                },
            );
        }
        if let Some(&Modifiers { bits, merges, .. }) = modifiers {
            self.body.extras.push(Extra::Modifiers { bits, merges });
        }
        self.add_outputs(&outputs)
    }

    #[inline]
    fn add_or_hold(&mut self, outputs: &mut Outputs, planned: Planned) {
        if !planned.flags.has(Use::WRITE) {
            self.add_planned(planned);
        } else {
            outputs.uses[outputs.count] = Some(planned);
            outputs.count += 1;
        }
    }

    #[inline]
    fn add_outputs(&mut self, outputs: &Outputs) -> Result<(), Error> {
        let all = outputs.uses[..outputs.count].iter().flatten();
        for (k, output) in all.clone().enumerate().skip(1) {
            if all.clone().take(k).any(|other| other.var == output.var) {
                return Err(two_outputs(&self.body.name(output.var)));
            }
        }
        let reads = |output: &&Planned| output.flags.has(Use::READ);
        let ordered = all.clone().filter(reads).chain(all.filter(|o| !reads(o)));
        ordered.for_each(|&output| self.add_planned(output));
        Ok(())
    }

    fn add_planned(&mut self, used: Planned) {
        let function = &mut self.body.function;
        function.add_use(used.var, used.flags, used.constraint, used.operand);
    }
}

/// Whether the bytes that the instruction does not replace come from its target itself.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fills_own_source<A: Arch>(usage: Usage, operands: &[Operand<'_, A>]) -> bool {
    usage.is(Usage::MERGES)
        && matches!(operands, [Operand::Var(a), Operand::Var(b), ..] if a.handle == b.handle)
}

/// Whether its target is its first source too, and the two are to be one use.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_update<A: Lower>(
    usage: Usage,
    roles: &[Role],
    operands: &[Operand<'_, A>],
) -> bool {
    A::TIES_SOURCE
        && matches!(usage.shape, Shape::Plain | Shape::Idiom | Shape::Zeroing)
        && matches!(operands, [Operand::Var(a), Operand::Var(b), ..] if a.handle == b.handle)
        && (roles[0].access, roles[1].access) == (Access::Write, Access::Read)
        && roles[0].constraint == roles[1].constraint
}

/// The variable that the instruction's address writes back to.
#[inline]
fn written_base<A: Lower>(operands: &[Operand<'_, A>]) -> Option<VarRef> {
    match operands.last().filter(|_| A::HAS_ADDRESS_MODES)? {
        Operand::Mem(Address {
            base: Base::Register(Register::Var(base)),
            mode,
            ..
        }) if mode.writes_base() => Some(*base),
        _ => None,
    }
}
