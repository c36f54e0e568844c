//! Records one instruction: the table's roles, adjusted for its variables' widths and modifiers.

use super::operand::{physical_register, variable};
use crate::error::Site;
use crate::regalloc::{Constraint, Kind, Use, Var};
use crate::x86::compiler::Compiler;
use crate::x86::compiler::convention::{CLOBBERS_MMX, CLOBBERS_UPPER_HALVES, CLOBBERS_VECTORS};
use crate::x86::compiler::describe::refusal;
use crate::x86::compiler::op::{Anchor, Extra, Opcode, part};
use crate::x86::compiler::registers::{GP, MASK, VECTOR};
use crate::x86::compiler::usage::{Access, Role, Shape, Usage};
use crate::x86::instruction::{Address, Base, Instruction, Modifiers, Operand, Overload};
use crate::x86::instruction::{Register, VarRef};
use crate::{Error, ErrorKind};

/// The most operands of an instruction.
pub(in crate::x86::compiler) const MAX_OPERANDS: usize = 7;

const READ_WRITE: u8 = Use::READ | Use::WRITE;

/// A use that writes, held back until the instruction's reads are recorded.
#[derive(Clone, Copy)]
struct Output {
    var: u32,
    flags: u8,
    constraint: Constraint,
    operand: u8,
}

impl Compiler {
    /// Records one of the user's instructions that has no short way.
    #[inline(never)]
    pub(super) fn record_instruction(&mut self, instruction: &Instruction<'_>) {
        self.in_body(instruction.site, |c| {
            let overload = match c.is_64_bit {
                true => Ok(instruction.overload),
                false => c.narrow(instruction.overload, instruction.operands),
            };
            overload
                .and_then(|overload| {
                    c.record(&Instruction {
                        overload,
                        ..*instruction
                    })
                })
                .map_err(|error| error.within(instruction.overload.mnemonic()))
        });
    }

    /// Records an instruction of the compiler's own.
    pub(super) fn lower(
        &mut self,
        overload: Overload,
        operands: &[Operand],
        site: Site,
    ) -> Result<(), Error> {
        self.record(&Instruction {
            overload,
            operands,
            modifiers: &Modifiers::NONE,
            site,
        })
    }

    fn record(&mut self, instruction: &Instruction<'_>) -> Result<(), Error> {
        let &Instruction {
            overload,
            operands,
            site,
            ..
        } = instruction;
        if instruction.modifiers.flags == 0 && self.try_simple(overload, operands, site) {
            return Ok(());
        }
        let usage = Usage::of(overload);
        self.body.summary.marks |= usage.marks;
        self.record_general(instruction, usage)
    }

    #[inline(never)]
    fn record_general(&mut self, instruction: &Instruction<'_>, usage: Usage) -> Result<(), Error> {
        let &Instruction {
            overload,
            operands,
            site,
            ..
        } = instruction;
        if let Shape::Refused(reason) = usage.shape {
            return Err(refusal(overload, reason));
        }
        if self.record_through_temporary(instruction, usage)? {
            return Ok(());
        }
        let fixed = if usage.is(Usage::FIXED) {
            Kind::Fixed
        } else {
            Kind::Plain
        };
        if let (Shape::Jump, [Operand::Label(label)], 0) =
            (usage.shape, operands, instruction.modifiers.flags)
        {
            return self.jump(overload, *label, site);
        }

        let mut is_copy = false;
        if let ([Operand::Var(to), from], 0) = (operands, instruction.modifiers.flags) {
            let target = &self.body.function.vars[self.index_of(*to)? as usize];
            let is_whole = usage.roles()[0].effect_on(target).is_whole();
            match (usage.shape, from) {
                (Shape::Copy, Operand::Var(from)) if is_whole => {
                    let source = self.index_of(*from)?;
                    self.body.function.vars[source as usize].copied_to = to.handle.index;
                    is_copy = true;
                }
                (Shape::Immediate, Operand::Imm(imm))
                    if is_whole && self.try_constant(overload, *to, *imm, site) =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
        let unread = self.unread_operands(instruction, usage);
        let mirrors = unread & !1;
        let constant = self.constant_result(instruction, usage, mirrors);
        let flags = self.prepare_variables(instruction, usage, unread)?;
        let first_use = self.body.function.uses.len();
        self.add_operands(instruction, usage, flags)?;
        if fixed == Kind::Fixed {
            let function = &mut self.body.function;
            function.fixed |= function.fixed_regs(first_use..function.uses.len());
        }
        let kind = match usage.shape {
            Shape::Jump | Shape::Branch => return self.end_jump(instruction, usage, fixed),
            Shape::Distinct => Kind::Distinct,
            Shape::ZeroUpper => Kind::Boundary(CLOBBERS_UPPER_HALVES),
            Shape::ZeroAll => Kind::Boundary(CLOBBERS_VECTORS),
            Shape::EndMmx => Kind::Boundary(CLOBBERS_MMX),
            _ if is_copy => Kind::Copy,
            _ => fixed,
        };
        let code = if is_copy {
            Opcode::Copy
        } else {
            Opcode::Instruction
        };
        self.end_op(code, overload, kind, site);
        if let Some(op) = self.body.ops.last_mut() {
            op.mirrors = mirrors;
        }
        if let Some((var, value)) = constant {
            self.body.function.vars[var as usize].constant = self.body.extras.len() as u32;
            self.body.extras.push(value);
            self.end_pseudo(Opcode::Note, Kind::Plain, site);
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
        instruction: &Instruction<'_>,
        usage: Usage,
    ) -> Result<bool, Error> {
        let (operands, site) = (instruction.operands, instruction.site);
        let is_target = |var: VarRef| {
            let same = |(role, operand): (&Role, &Operand)| match operand {
                Operand::Var(other) => other.handle == var.handle && role.access != Access::Read,
                _ => false,
            };
            usage.shape == Shape::Distinct && usage.roles().iter().zip(operands).any(same)
        };
        for (at, (operand, role)) in operands.iter().zip(usage.roles()).enumerate() {
            let address;
            let substitute = match *operand {
                Operand::Mem(Address {
                    base: Base::Constant(_),
                    ..
                }) if role.access != Access::Read => {
                    return Err(super::value::constant_is_read_only());
                }
                // `movabs` is the one instruction that holds a whole address, and must.
                Operand::Mem(given)
                    if self.needs_rebase(given) && instruction.overload.mnemonic() != "movabs" =>
                {
                    address = self.rebase(given, site)?;
                    Operand::Mem(&address)
                }
                Operand::Mem(
                    given @ &Address {
                        index: Some(Register::Var(index)),
                        ..
                    },
                ) if is_target(index) => {
                    let index = Some(Register::Var(self.copy_of(index, site)?));
                    address = Address { index, ..*given };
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
            self.record_general(
                &Instruction {
                    operands,
                    ..*instruction
                },
                usage,
            )?;
            return Ok(true);
        }
        Ok(false)
    }

    /// The positions of the operands that the result does not depend on, as a bit set.
    #[inline]
    fn unread_operands(&self, instruction: &Instruction<'_>, usage: Usage) -> u8 {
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
    fn ignores_upper_source(&self, operands: &[Operand], usage: Usage) -> bool {
        let (true, &[Operand::Var(target), ..]) = (usage.is(Usage::MERGES), operands) else {
            return false;
        };
        let declared = |index: u32| self.body.declarations[index as usize].bytes;
        (self.index_of(target)).is_ok_and(|index| declared(index) <= usage.roles()[1].reach)
    }

    /// Returns the flags of the use that each operand is, or 0. It also notes how much of each
    /// variable is read, and starts the lives of those that need no value.
    fn prepare_variables(
        &mut self,
        instruction: &Instruction<'_>,
        usage: Usage,
        unread: u8,
    ) -> Result<[u8; MAX_OPERANDS], Error> {
        let (operands, modifiers) = (instruction.operands, instruction.modifiers.flags);
        let merge_masked = modifiers & (Modifiers::MASK | Modifiers::ZEROING) == Modifiers::MASK
            && !usage.is(Usage::MASK_SELECTS);
        // Modifiers and repeated registers change what a memory operand would mean, and `mov` to
        // memory has no 64-bit immediate or label.
        let foldable = modifiers == 0
            && unread & !1 == 0
            && usage.shape != Shape::Immediate
            && !matches!(operands, [.., Operand::Label(_)]);
        let (mut all, mut target_bytes) = ([0; MAX_OPERANDS], 0);
        for (at, (operand, role)) in operands.iter().zip(usage.roles()).enumerate() {
            let &Operand::Var(var) = operand else {
                continue;
            };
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
                self.body.declarations[var as usize].bytes,
                &self.body.function.vars[var as usize],
            );
            let effect = role.effect_on(state);
            let mut flags = access.flags(effect.merges());
            if access == Access::ReadAbove
                && (fills_own_source(usage, operands) || self.ignores_upper_source(operands, usage))
            {
                flags |= Use::OPTIONAL;
            }
            if flags & Use::OPTIONAL != 0 {
                if state.bank == GP && effect.merges() && !state.is(Var::WRITTEN) {
                    self.body.partly_written.push(var);
                }
                self.start_life_if_new(var, instruction.site);
            }
            if at == 0 {
                target_bytes = declared;
            }
            if !is_unread {
                self.note_read(var, role.bytes_read(&usage.roles()[0], target_bytes));
            }
            all[at] = flags | (effect.flags() & (u8::from(foldable) * Use::FOLDABLE));
        }
        Ok(all)
    }

    /// The variable that this instruction gives its first value, if that is a constant.
    #[inline]
    fn constant_result(
        &self,
        instruction: &Instruction<'_>,
        usage: Usage,
        mirrors: u8,
    ) -> Option<(u32, Extra)> {
        let (Shape::Zeroing | Shape::Load, [Operand::Var(target), source, ..], 0) = (
            usage.shape,
            instruction.operands,
            instruction.modifiers.flags,
        ) else {
            return None;
        };
        let (var, role) = (self.index_of(*target).ok()?, &usage.roles()[0]);
        let declared = self.body.declarations[var as usize].bytes;
        if self.body.function.vars[var as usize].is(Var::WRITTEN) {
            return None;
        }
        let value = match source {
            Operand::Var(_) if mirrors != 0 && role.reach >= declared => Extra::zero(),
            Operand::Mem(Address {
                base: Base::Constant(label),
                index: None,
                segment: None,
                displacement,
                ..
            }) if role.bytes == declared => {
                let memory = crate::x86::compiler::op::Memory::at(
                    1,
                    Anchor::Constant,
                    label.0.index,
                    *displacement,
                );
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
        instruction: &Instruction<'_>,
        usage: Usage,
        flags: [u8; MAX_OPERANDS],
    ) -> Result<(), Error> {
        let (modifiers, site) = (instruction.modifiers, instruction.site);
        let mut outputs = [None; MAX_OPERANDS + 1];
        let mut count = 0;
        let mut add = |c: &mut Self, output: Output| {
            if output.flags & Use::WRITE == 0 {
                c.add_output(output);
            } else {
                outputs[count] = Some(output);
                count += 1;
            }
        };

        let operands = instruction.operands.iter().zip(usage.roles());
        for (at, (operand, role)) in (0..instruction.operands.len() as u8).zip(operands).rev() {
            // VEX has no room for the upper 16 registers.
            let is_vex = modifiers.flags & Modifiers::VEX != 0;
            let constraint = match role.constraint {
                any if is_vex && any == Constraint::any(VECTOR) => Constraint::restricted(VECTOR),
                constraint => constraint,
            };
            match *operand {
                Operand::Var(_) if flags[usize::from(at)] == 0 => {}
                Operand::Var(var) => {
                    let output = Output {
                        var: var.handle.index,
                        flags: flags[usize::from(at)],
                        constraint,
                        operand: at,
                    };
                    add(self, output);
                }
                Operand::Mem(address) => {
                    // A mask may keep the access inside.
                    if role.sees != 0 && modifiers.mask.is_none() {
                        self.check_area(address, accessed_bytes(instruction.overload, at))?;
                    }
                    self.add_address(at, address, constraint, site)?;
                }
                Operand::Imm(imm) => self.add_imm(at, imm),
                Operand::Label(_) if matches!(usage.shape, Shape::Jump | Shape::Branch) => {}
                Operand::Label(label) => {
                    let index = self.addressed(label, site)?;
                    self.body.extras.push(Extra::Label { at, index });
                }
                Operand::Reg(_) => return Err(physical_register()),
            }
        }
        let written = count;
        outputs[..written].reverse();
        let mut add = |c: &mut Self, output: Output| {
            if output.flags & Use::WRITE == 0 {
                c.add_output(output);
            } else {
                outputs[count] = Some(output);
                count += 1;
            }
        };
        if let Some(mask) = modifiers.mask {
            let var = self.index_of(variable(mask)?)?;
            let flags = if usage.is(Usage::CONSUMES_MASK) {
                READ_WRITE
            } else {
                Use::READ
            };
            let (constraint, operand) = (Constraint::any(MASK), part::MASK);
            add(
                self,
                Output {
                    var,
                    flags,
                    constraint,
                    operand,
                },
            );
        }
        if modifiers.flags != 0 {
            let (flags, rounding) = (modifiers.flags, modifiers.rounding);
            self.body.extras.push(Extra::Modifiers { flags, rounding });
        }
        self.add_outputs(&outputs[..count])
    }

    #[inline]
    fn add_outputs(&mut self, outputs: &[Option<Output>]) -> Result<(), Error> {
        let all = outputs.iter().flatten();
        for (k, output) in all.clone().enumerate().skip(1) {
            if all.clone().take(k).any(|other| other.var == output.var) {
                return Err(two_outputs(&self.body.name(output.var)));
            }
        }
        let reads = |output: &&Output| output.flags & Use::READ != 0;
        let ordered = all.clone().filter(reads).chain(all.filter(|o| !reads(o)));
        ordered.for_each(|&output| self.add_output(output));
        Ok(())
    }

    fn add_output(&mut self, output: Output) {
        let function = &mut self.body.function;
        function.add_use(output.var, output.flags, output.constraint, output.operand);
    }
}

/// Whether the bytes that the instruction does not replace come from its target itself.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fills_own_source(usage: Usage, operands: &[Operand]) -> bool {
    usage.is(Usage::MERGES)
        && matches!(operands, [Operand::Var(a), Operand::Var(b), ..] if a.handle == b.handle)
}

/// The fewest bytes that the memory operand at `at` covers.
fn accessed_bytes(overload: Overload, at: u8) -> u32 {
    match overload.kinds()[usize::from(at)].memory_bytes() {
        Some(bytes) => bytes.into(),
        None => match overload.mnemonic() {
            name if name.starts_with("fxsave") => 512,
            name if name.starts_with("xsave") => 576,
            name if name.starts_with("aes") => 48,
            "sgdt" | "sidt" | "lgdt" | "lidt" => 6,
            _ => 1,
        },
    }
}

#[cold]
pub(super) fn two_outputs(name: &str) -> Error {
    let message = format!("`{name}` stands for two outputs; give each a variable of its own");
    Error::new(ErrorKind::Operand, message)
}
