//! The way to encode that takes every instruction: it judges, chooses a form and records labels.

use super::Assembler;
use super::address::{Memory, Origin};
use super::check::{check_modifiers, check_register, operand_error, variable_error};
use super::encode::{Encoded, Reference};
use super::fields::{Destination, Request};
use super::refusal::Refusal;
use super::syntax::Text;
use crate::code::{FixupValue, JumpKind, Position};
use crate::error::Site;
use crate::x86::Target;
use crate::x86::feature::Features;
use crate::x86::instruction::{Backend, Instruction, Modifiers, Operand, Overload};
use crate::x86::isa::aim_branch;
use crate::x86::table::{Kind, Recipe, Scheme};
use crate::{Error, ErrorKind};

impl Assembler {
    /// Emits one of the user's instructions, or keeps its error.
    pub(super) fn emit_general(&mut self, instruction: &Instruction<'_>) {
        let Instruction {
            overload,
            operands,
            modifiers,
            site,
        } = *instruction;
        if let Err(error) = self.general(overload, operands, modifiers, Some(site))
            && !self.section.has_failed()
        {
            let text = Text::new(overload, operands, modifiers, self.target.is_64_bit());
            self.fail(error.within(text.into_written()).at(site));
        }
    }

    /// The same for one that has `native[..]` memory, on 32 bits.
    pub(super) fn emit_narrowed(&mut self, instruction: &Instruction<'_>) {
        let narrowed = |(&kind, operand): (_, &Operand)| match kind {
            Kind::M64 if operand.is_native_memory() => Kind::M32,
            kind => kind,
        };
        let wide = instruction.overload;
        let kinds = wide.kinds().iter().zip(instruction.operands);
        match wide.sibling(&kinds.map(narrowed).collect::<Vec<_>>()) {
            Some(overload) => self.emit_general(&Instruction {
                overload,
                ..*instruction
            }),
            None => {
                let message =
                    "`native[..]` has 32 bits on this target, and no form takes that here";
                self.fail(
                    operand_error(message)
                        .within(wide.mnemonic())
                        .at(instruction.site),
                );
            }
        }
    }

    /// Emits any instruction. `site` is for the errors that only `finish` or a load can find.
    #[inline(never)]
    pub(super) fn general(
        &mut self,
        overload: Overload,
        operands: &[Operand<'_>],
        modifiers: &Modifiers,
        site: Option<Site>,
    ) -> Result<(), Error> {
        let mut request = Request {
            operands,
            kinds: overload.kinds(),
            memories: [None; 2],
            modifiers,
            mask: 0,
            is_64_bit: self.target.is_64_bit(),
        };
        self.judge(&mut request)?;
        let mut encoded = Encoded::EMPTY;
        let chosen = self.choose(overload, &request, &mut encoded);
        let recipe = &chosen.map_err(|refusal| refusal.into_error(self.target, modifiers))?;
        self.check_constant(overload, recipe, &request)?;
        if !self.cleared.has(recipe.needs) {
            self.record_needs(overload, recipe.needs, site);
        }

        let is_in_process = |operand: &_| matches!(operand, Operand::Mem(at) if at.is_in_process());
        if let Some(site) =
            site.filter(|_| cfg!(feature = "object") && operands.iter().any(is_in_process))
        {
            self.section.bind_to_process(site);
        }

        let start = self.section.position();
        self.section.buffer.append(encoded.bytes())?;
        let mut veneer = None;
        if let Some((at, reference)) = encoded.reference {
            let flexible = recipe.has(Recipe::RELAXES) && modifiers.flags & Modifiers::SHORT == 0;
            match reference {
                Reference::Branch(Destination::Label(label), _) if flexible => {
                    let (kind, length) = (JumpKind(recipe.opcode), encoded.bytes().len() as u8);
                    self.section.add_jump(kind, length, label, site);
                }
                _ => veneer = self.add_fixup(start, at, reference, site)?,
            }
        }
        if let Some((at, label)) = encoded.address_of {
            let mut field = start;
            field.offset += u32::from(at);
            let value = FixupValue::Address { label, addend: 0 };
            self.section.add_fixup(field, value, site);
        }
        if let Some(listing) = self.section.listing() {
            let text = Text::new(overload, operands, modifiers, request.is_64_bit);
            text.list(listing, start, recipe, request.memories[0].as_ref(), veneer);
        }
        Ok(())
    }

    /// Judges what would be wrong with the operands in any form, and completes the request.
    #[inline]
    fn judge(&self, request: &mut Request<'_>) -> Result<(), Error> {
        let (operands, is_64_bit) = (request.operands, request.is_64_bit);
        if operands.len() != request.kinds.len() {
            let message = "the number of operands is not the overload's";
            return Err(Error::new(ErrorKind::Internal, message));
        }
        let memories = &mut request.memories;
        for (operand, kind) in operands.iter().zip(request.kinds) {
            match *operand {
                Operand::Reg(reg) => check_register(reg, is_64_bit)?,
                Operand::Var(_) => return Err(variable_error()),
                Operand::Imm(_) => {}
                Operand::Label(label) => _ = self.section.check_label(label)?,
                Operand::Mem(address) => {
                    address.check_field(kind.memory_bytes().unwrap_or(0).into())?;
                    let memory = Memory::new(address, is_64_bit, self.section.labels())?;
                    memories[usize::from(memories[0].is_some())] = Some(memory);
                }
            }
        }
        if request.modifiers.flags != 0 {
            request.mask = check_modifiers(request.modifiers, is_64_bit)?;
        }
        Ok(())
    }

    /// Encodes the shortest form that takes the operands. EVEX is used only where nothing else
    /// does, so that a displacement never decides which CPUs run the code.
    #[inline]
    fn choose(
        &self,
        overload: Overload,
        request: &Request<'_>,
        encoded: &mut Encoded,
    ) -> Result<Recipe, Refusal> {
        let memory = request.memories[0].as_ref();
        let is_absolute = memory.is_some_and(|memory| memory.is_absolute(request.is_64_bit));
        let mut nearest = Refusal::Mode;
        let mut best: Option<(_, Encoded)> = None;
        let mut recipes = overload.recipes();
        while let Some(recipe) = recipes.next() {
            if best.is_some() && recipe.scheme == Scheme::Evex {
                continue;
            }
            let needed = || Features::needed(recipe.needs);
            let refusal = match encoded.encode(&recipe, request) {
                Ok(())
                    if self.cleared.has(recipe.needs)
                        || self.target.features.includes(needed()) =>
                {
                    // The table's order by length holds for all other operands.
                    let has_rival = (is_absolute || encoded.has_long_vex) && recipes.len() > 0;
                    match &best {
                        None if !has_rival => return Ok(recipe),
                        Some((_, best)) if best.bytes().len() <= encoded.bytes().len() => {}
                        _ => best = Some((recipe, *encoded)),
                    }
                    continue;
                }
                // The first form that lacks only features has the fewest.
                Ok(()) if matches!(nearest, Refusal::Features(_)) => continue,
                Ok(()) => Refusal::Features(recipe.needs),
                Err(refusal) => refusal,
            };
            if refusal.nearness() >= nearest.nearness() {
                nearest = refusal;
            }
        }
        let (recipe, shortest) = best.ok_or(nearest)?;
        *encoded = shortest;
        Ok(recipe)
    }

    /// Refuses to write to the constant pool, or to read past a constant.
    #[inline]
    fn check_constant(
        &self,
        overload: Overload,
        recipe: &Recipe,
        request: &Request<'_>,
    ) -> Result<(), Error> {
        let Some(memory) = &request.memories[0] else {
            return Ok(());
        };
        let Origin::Label(label) = memory.origin else {
            return Ok(());
        };
        let read = request.kinds.iter().find_map(|kind| kind.memory_bytes());
        // A mask or an index may keep the access inside.
        let is_masked = request.mask != 0 || overload.is_masked_load();
        let read = read.filter(|_| memory.index.is_none() && !is_masked);
        let read = read.map(|bytes| (memory.displacement, bytes));
        (self.section).check_constant(label, recipe.has(Recipe::STORES), read)
    }

    /// Notes whether this CPU has a set of features, after which shortcuts may use it.
    #[cold]
    fn record_needs(&mut self, overload: Overload, needs: u8, site: Option<Site>) {
        let needed = Features::needed(needs);
        if self.unloadable.is_none()
            && self.target.has_host_mode()
            && let Some(host) = Target::runnable()
            && !host.features.includes(needed)
        {
            let missing = needed.name_missing(host.features);
            let message = format!("it needs {missing}, which this CPU lacks");
            let error = Error::new(ErrorKind::MissingFeature, message);
            self.unloadable = Some(error.within(overload.mnemonic()).maybe_at(site));
        }
        if !self.section.is_listing() {
            self.cleared.add(needs);
        }
    }

    /// Has `finish` fill in the field `at` bytes into the instruction just emitted at `start`.
    /// Returns the label of the veneer, if it needs one.
    fn add_fixup(
        &mut self,
        mut start: Position,
        at: u8,
        reference: Reference,
        site: Option<Site>,
    ) -> Result<Option<u32>, Error> {
        start.offset += u32::from(at);
        let to_end = (self.section.buffer.len() as u32 - start.offset) as i64;
        let mut veneer = None;
        let value = match reference {
            Reference::Branch(Destination::Label(label), size) => FixupValue::Relative {
                label,
                addend: -to_end,
                field: size,
            },
            Reference::Branch(Destination::Address(target), _) => {
                if self.target.is_64_bit() {
                    // `jmp [rip]`, and the address that it reads.
                    let mut bytes = [0xFF, 0x25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
                    bytes[6..].copy_from_slice(&target.to_le_bytes());
                    veneer = Some(self.section.intern(&bytes, 1)?.0.index);
                }
                FixupValue::Branch {
                    target,
                    veneer,
                    aim: aim_branch,
                }
            }
            Reference::Memory {
                label,
                displacement,
            } if self.target.is_64_bit() => FixupValue::Relative {
                label,
                addend: i64::from(displacement) - to_end,
                field: 4,
            },
            Reference::Memory {
                label,
                displacement: addend,
            } => FixupValue::Address { label, addend },
        };
        self.section.add_fixup(start, value, site);
        Ok(veneer)
    }
}
