//! Turns a section into a `Code`: places the pool, opens the gaps and fills in the labels.

use std::io::Write;
use std::ops::Range;

use super::fixup::Fixup;
use super::{
    Binding, Cause, Code, FixupValue, Functions, Gap, Imports, Isa, Labels, Layout, Offsets,
    Relocated, Relocation, Section, listing, logs,
};
use crate::Error;

impl<I: Isa> Section<I> {
    /// Makes the code, and leaves the section empty either way. `complete` adds to the code what
    /// depends on its final offsets.
    #[inline]
    pub fn finish(&mut self, complete: impl FnOnce(&mut Code, &Layout)) -> Result<Code, Error> {
        // It is made in its `Result`, which spares a copy.
        let mut result = Ok(Code {
            bytes: Box::default(),
            alignment: I::UNIT,
            machine: self.machine,
            unwinds: false,
            stamp: self.labels.stamp(),
            label_offsets: Offsets::default(),
            functions: Functions::default(),
            frame_steps: Box::default(),
            uncommon: None,
        });
        if let Ok(code) = &mut result {
            match self.assemble(code) {
                Ok(()) => complete(code, &self.layout),
                Err(error) => result = Err(error),
            }
        }
        self.reset();
        result
    }

    /// Forgets all that was emitted, and keeps the buffers.
    #[inline(always)]
    fn reset(&mut self) {
        self.buffer.clear();
        self.labels.clear();
        self.layout.clear();
        self.fixups.clear();
        self.address_tables.clear();
        self.bound_at = None;
        if self.error.is_some()
            || self.imports.is_some()
            || !self.pool.is_empty()
            || self.is_listing()
        {
            self.reset_rare_parts();
        }
    }

    #[inline(never)]
    fn reset_rare_parts(&mut self) {
        (self.error, self.imports) = (None, None);
        self.pool.clear();
        self.veneers.clear();
        if let Some(listing) = &mut self.listing {
            **listing = Default::default();
        }
    }

    #[inline(always)]
    fn assemble(&mut self, code: &mut Code) -> Result<(), Error> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        if let Some(imports) = self.imports.take() {
            self.place_stubs(imports)?;
        }
        if !self.pool.is_empty() {
            self.place_pool()?;
        }
        self.labels.resolve_aliases();
        let size = self
            .layout
            .settle::<I>(&self.labels, self.buffer.bytes_mut())?;
        code.alignment = self.layout.alignment().max(I::UNIT);
        code.label_offsets = self.label_offsets();
        code.bytes = match self.layout.open_gaps() {
            None => self.buffer.take(),
            Some(gaps) => {
                let buffer = self.buffer.bytes_mut();
                open::<I>(buffer, gaps, &self.labels, &code.label_offsets, size)
            }
        };
        if !self.fixups.is_empty() {
            self.fill_all(code)?;
        }
        for label in self.labels.displaced() {
            code.label_offsets[label as usize] = u32::MAX;
        }
        if I::SHORT_REACH.is_none() && (self.imports.is_some() || !self.veneers.is_empty()) {
            self.skip_veneers(code);
        }
        if let Some(imports) = self.imports.take() {
            self.list_imports(*imports, code);
        }
        if cfg!(feature = "object") && !self.address_tables.is_empty() {
            self.list_address_tables(code);
        }
        #[cfg(feature = "object")]
        if self.bound_at.is_some() {
            code.uncommon_mut().bound_at = self.bound_at;
        }
        if self.is_listing() {
            self.render_listing(code);
        }
        Ok(())
    }

    #[inline]
    fn label_offsets(&self) -> Offsets {
        let positions = self.labels.bindings().iter().map(|binding| match *binding {
            Binding::At(position) => Some(position),
            _ => None,
        });
        match self.layout.open_gaps() {
            None => Offsets::new(positions.map(|at| at.map_or(u32::MAX, |at| at.offset))),
            Some(_) => {
                Offsets::new(positions.map(|at| at.map_or(u32::MAX, |at| self.layout.offset(at))))
            }
        }
    }

    /// The listing leaves them out, so that an assembler takes their names for external symbols.
    #[cold]
    fn place_stubs(&mut self, mut imports: Box<Imports>) -> Result<(), Error> {
        let called = self.fixups.iter().filter_map(|fixup| match fixup.value {
            FixupValue::Relative { label, .. } => Some(label),
            _ => None,
        });
        imports.retain(called.chain(self.layout.jump_targets()));
        let stub = I::import_stub(self.machine.pointer_size());
        self.pad_within_unit(I::UNIT, I::TRAP)?;
        for (index, import) in (0..).zip(&imports.all) {
            let mut field = self.position();
            self.labels.place(import.label, field);
            self.list(field, |listing| {
                format!("    .extern {}", listing.name_of(import.label))
            });
            self.buffer.append(stub.bytes)?;
            field.offset += stub.branch;
            self.add_fixup(field, FixupValue::Import(index), None);
        }
        self.imports = Some(imports);
        Ok(())
    }

    /// Has each jump to a veneer or a stub go straight to the callee, at a base where that is in reach.
    #[cold]
    fn skip_veneers(&self, code: &mut Code) {
        let (aim, known) = (I::AIM_BRANCH, code.uncommon().relocations.len());
        let stub = I::import_stub(self.machine.pointer_size());
        let in_stub = stub.veneer.map_or(0, |(jump, _)| jump);
        for (label, kind, end, growth) in self.layout.jumps() {
            if growth > 0 || !I::can_skip_veneer(kind) {
                continue;
            }
            let start = code.label_offsets[label as usize];
            let import = self.imports.as_ref().and_then(|all| all.index_of(label));
            let value = match (import, self.veneers.get(&label)) {
                (Some(index), _) if I::reaches(kind, (start + in_stub - end) as i32) => {
                    Relocated::Import { index, aim }
                }
                (_, Some(&target)) => Relocated::Branch {
                    target,
                    veneer: Some(start),
                    aim,
                },
                _ => continue,
            };
            add_relocation(code, end - 4, 4, value);
        }
        if code.uncommon().relocations.len() > known {
            (code.uncommon_mut().relocations).sort_unstable_by_key(|field| field.offset);
        }
    }

    #[cold]
    fn list_imports(&self, mut imports: Imports, code: &mut Code) {
        let veneer = I::import_stub(self.machine.pointer_size()).veneer;
        for import in &mut imports.all {
            let stub = code.label_offsets[import.label as usize];
            import.veneer = veneer.map(|(jump, address)| (stub + jump, stub + address));
        }
        code.uncommon_mut().imports = imports.all;
    }

    #[inline(never)]
    fn place_pool(&mut self) -> Result<(), Error> {
        let pool = std::mem::take(&mut self.pool);
        // What the next constant's offset is known to be a multiple of.
        let mut aligned = 1;
        let placed = pool.sorted().try_for_each(|constant| {
            if aligned < constant.alignment {
                self.pad(constant.alignment, Some(I::TRAP))?;
                aligned = constant.alignment;
            }
            aligned = 1 << (constant.bytes.len() | usize::from(aligned)).trailing_zeros();
            self.labels.place(constant.label, self.position());
            if self.is_listing() {
                self.list_label(constant.label);
            }
            self.append_bytes(&constant.bytes)
        });
        self.pool = pool;
        placed
    }

    #[inline(never)]
    fn fill_all(&self, code: &mut Code) -> Result<(), Error> {
        self.fixups.iter().try_for_each(|fixup| {
            let filled = self.fill(fixup, code);
            filled.map_err(|error| error.maybe_at(fixup.site))
        })
    }

    fn fill(&self, fixup: &Fixup<I>, code: &mut Code) -> Result<(), Error> {
        let offset_of = |label| Ok(self.layout.offset(self.labels.position(label)?));
        let offset = self.layout.offset(fixup.field);
        let (before, bytes) = code.bytes.split_at_mut(offset as usize);
        let import = |index| {
            let aim = I::AIM_BRANCH;
            (4, Relocated::Import { index, aim })
        };
        let (size, value) = match fixup.value {
            FixupValue::Relative {
                label,
                addend,
                field,
            } => {
                let distance = i64::from(offset_of(label)?) - i64::from(offset);
                I::fill(field, bytes, distance + addend)?;
                match self.imports.as_ref().and_then(|all| all.index_of(label)) {
                    Some(index) if I::is_branch(field, before) => import(index),
                    _ => return Ok(()),
                }
            }
            FixupValue::Import(index) => import(index),
            FixupValue::Distance { to, from } => {
                // No code is so long that this would not fit.
                let distance = offset_of(to)?.wrapping_sub(offset_of(from)?);
                bytes[..4].copy_from_slice(&distance.to_le_bytes());
                return Ok(());
            }
            FixupValue::Address { label, addend } => {
                let target = offset_of(label)?.wrapping_add_signed(addend);
                (self.machine.pointer_size(), Relocated::Address(target))
            }
            FixupValue::Page { label, aim } => {
                let target = offset_of(label)?;
                (4, Relocated::Page { target, aim })
            }
            FixupValue::Branch {
                target,
                veneer,
                aim,
            } => {
                let veneer = veneer.map(offset_of).transpose()?;
                (
                    4,
                    Relocated::Branch {
                        target,
                        veneer,
                        aim,
                    },
                )
            }
        };
        add_relocation(code, offset, size, value);
        Ok(())
    }

    /// The jumps, in order, whose bytes are not what an assembler makes of their text.
    fn rewritten_jumps(&self) -> Vec<Range<u32>> {
        let rewritten = |(label, kind, end, growth): (u32, _, u32, u32)| {
            let veneer = self
                .veneers
                .get(&label)
                .filter(|_| I::can_skip_veneer(kind));
            let is_direct = |&target: &u64| {
                let mut field = [0; 4];
                I::AIM_BRANCH(&mut field, target.wrapping_sub((end - 4).into()) as i64)
            };
            (growth > 0 || veneer.is_some_and(is_direct)).then_some(end - 4..end + growth)
        };
        self.layout.jumps().filter_map(rewritten).collect()
    }

    #[cold]
    fn render_listing(&self, code: &mut Code) {
        let Some(listing) = &self.listing else {
            return;
        };
        let header = I::listing_header(self.machine.pointer_size());
        let (mut text, offsets) = listing.render(header, I::COMMENT, &self.layout);
        if let Some(directive) = I::RAW_INSTRUCTION {
            let (syntax, spans) = ((directive, I::COMMENT), self.rewritten_jumps());
            text = listing::with_raw_words(&text, &offsets, &code.bytes, &spans, syntax);
        }
        if logs() {
            // A closed stderr is no reason to fail.
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
        if self.keeps_listing {
            let parts = code.uncommon_mut();
            (parts.listing, parts.listing_offsets) = (Some(text), offsets);
        }
    }
}

/// `offset` lies after all earlier ones, or the caller sorts them.
fn add_relocation(code: &mut Code, offset: u32, size: u8, value: Relocated) {
    let relocation = Relocation {
        offset,
        size,
        value,
    };
    relocation.apply(0, &mut code.bytes);
    code.uncommon_mut().relocations.push(relocation);
}

/// The buffer with its padding inserted and its jumps in their final form.
#[inline(never)]
fn open<I: Isa>(
    buffer: &mut [u8],
    gaps: &[Gap],
    labels: &Labels,
    label_offsets: &[u32],
    size: usize,
) -> Box<[u8]> {
    let mut code = Vec::with_capacity(size);
    let mut copied = 0;
    for gap in gaps {
        let offset = gap.offset as usize;
        let end = (code.len() + offset - copied).wrapping_add_signed(gap.size.into());
        let distance = |label: u32| label_offsets[label as usize].wrapping_sub(end as u32) as i32;
        // A short jump is aimed where it is, so that fewer and longer runs are copied.
        if let (Cause::Jump { label, kind, .. }, 0) = (gap.cause, gap.size) {
            I::aim_short(kind, &mut buffer[..offset], distance(label));
            continue;
        }
        code.extend_from_slice(&buffer[copied..offset]);
        copied = offset;
        match gap.cause {
            Cause::Padding {
                fill: Some(fill), ..
            } => code.resize(end, fill),
            Cause::Padding { fill: None, .. } => I::pad(&mut code, gap.size.unsigned_abs().into()),
            Cause::Idle => code.truncate(end),
            Cause::Jump { label, kind, .. } => {
                let target = match labels.bindings().get(label as usize) {
                    Some(Binding::At(at)) => buffer.get(at.offset as usize..).unwrap_or(&[]),
                    _ => &[],
                };
                I::widen(kind, &mut code, gap.size as u8, distance(label), target);
            }
        }
    }
    code.extend_from_slice(&buffer[copied..]);
    code.into()
}
