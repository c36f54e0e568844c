//! An object file in the making.

use std::fmt::Display;
use std::ops::Range;

use object::write::{self, Object, SectionId, StandardSection, SymbolId};
use object::{
    BinaryFormat, Endianness, RelocationEncoding, RelocationFlags, RelocationKind, SectionKind,
    SymbolFlags, SymbolKind, SymbolScope,
};

use super::format::ObjectFormat;
use crate::code::finished::AddressTable;
use crate::code::{Code, Machine, Relocated, Relocation};
use crate::{Error, ErrorKind};

/// What loaded code starts at a multiple of, at the least.
const MIN_ALIGNMENT: usize = 16;

pub(super) struct File {
    pub object: Object<'static>,
    pub format: ObjectFormat,
    /// The first section, which has the code.
    pub text: SectionId,
    machine: Machine,
    /// The parts of the code that were moved, in order, each with its section and its offset there.
    moved: Vec<(Range<u32>, SectionId, u64)>,
    /// For each table of addresses, the fields of the thunks that lead to it.
    thunk_fields: Vec<Vec<(usize, RelocationFlags)>>,
}

impl File {
    pub fn new(code: &Code, format: ObjectFormat) -> Result<Self, Error> {
        let machine = code.machine;
        let container = match format {
            ObjectFormat::Elf => BinaryFormat::Elf,
            ObjectFormat::Coff => BinaryFormat::Coff,
            ObjectFormat::MachO => BinaryFormat::MachO,
        };
        if let Some(message) = (machine.linking.refusal)(format) {
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut object = Object::new(container, machine.linking.architecture, Endianness::Little);
        let text = object.section_id(StandardSection::Text);
        let mut bytes = code.bytes.to_vec();
        // Some formats add what is in a field to its relocation.
        for relocation in &code.uncommon().relocations {
            if let Relocated::Address(_) = relocation.value {
                bytes[relocation.range()].fill(0);
            }
        }
        let tables = code.uncommon().address_tables.iter();
        for &(field, _) in tables.flat_map(|table| &table.references) {
            bytes[field as usize..][..4].fill(0);
        }
        let mut thunk_fields = Vec::new();
        for table in &code.uncommon().address_tables {
            let add =
                |load: &Range<u32>| machine.linking.add_thunk?(&mut bytes, load.clone(), format);
            let fields = table.loads.iter().map(add).collect::<Option<Vec<_>>>();
            let message =
                "in an object file, a shared `table` must be within 128 MiB of the code's end";
            thunk_fields.push(
                fields
                    .ok_or(Error::new(ErrorKind::Limit, message))?
                    .concat(),
            );
        }
        // Distances between pages stay as they are for base 0 if the code starts a page.
        let counts_pages = |field: &Relocation| matches!(field.value, Relocated::Page { .. });
        let alignment = match code.uncommon().relocations.iter().any(counts_pages) {
            true => 4096,
            false => code.alignment().max(MIN_ALIGNMENT),
        };
        object.set_section_data(text, bytes, alignment as u64);
        if format == ObjectFormat::Elf {
            // Without it, the linker makes the program's stack executable.
            object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        }
        Ok(Self {
            object,
            format,
            text,
            machine,
            moved: Vec::new(),
            thunk_fields,
        })
    }

    /// Gives each table room among the data that the loader relocates, and points the code there.
    pub fn move_tables(&mut self, tables: &[AddressTable]) -> Result<(), Error> {
        for (table, fields) in tables.iter().zip(std::mem::take(&mut self.thunk_fields)) {
            let data = self.object.section_id(StandardSection::ReadOnlyDataWithRel);
            let start = (self.object).append_section_data(data, &vec![0; table.range.len()], 8);
            let symbol = self.object.section_symbol(data);
            for &(field, addend) in &table.references {
                let flags = plain(RelocationKind::Relative, 32);
                self.relocate(
                    self.text,
                    field as usize,
                    flags,
                    symbol,
                    start as i64 + addend,
                )?;
            }
            // Not every format has room for an addend in such a field.
            let symbol = (!fields.is_empty()).then(|| self.add_table_symbol(data, start));
            for (symbol, (field, flags)) in symbol.into_iter().cycle().zip(fields) {
                self.relocate(self.text, field, flags, symbol, 0)?;
            }
            self.moved.push((table.range.clone(), data, start));
        }
        Ok(())
    }

    fn add_table_symbol(&mut self, section: SectionId, offset: u64) -> SymbolId {
        self.object.add_symbol(write::Symbol {
            name: format!("jit_table_{offset}").into(),
            value: offset,
            size: 0,
            kind: SymbolKind::Data,
            scope: SymbolScope::Compilation,
            weak: false,
            section: write::SymbolSection::Section(section),
            flags: SymbolFlags::None,
        })
    }

    /// Where the byte at this offset of the code is.
    fn place_of(&self, offset: u32) -> (SectionId, usize) {
        let later = self.moved.partition_point(|part| part.0.end <= offset);
        match self.moved.get(later) {
            Some((range, section, start)) if range.contains(&offset) => {
                (*section, *start as usize + (offset - range.start) as usize)
            }
            _ => (self.text, offset as usize),
        }
    }

    /// Has a field of the code hold the address of an offset in it.
    pub fn add_address(&mut self, field: &Relocation, target: u32) -> Result<(), Error> {
        let flags = plain(RelocationKind::Absolute, 8 * field.size);
        let text = self.object.section_symbol(self.text);
        // An address may lie before the code.
        let addend = i64::from(target as i32);
        let (section, offset) = self.place_of(field.offset);
        self.relocate(section, offset, flags, text, addend)
    }

    pub fn add_branch(&mut self, field: &Relocation, callee: SymbolId) -> Result<(), Error> {
        let bytes = &mut self.object.section_mut(self.text).data_mut()[field.range()];
        let (flags, addend) = (self.machine.linking.branch)(bytes, self.format);
        self.relocate(self.text, field.offset as usize, flags, callee, addend)
    }

    pub fn relocate(
        &mut self,
        section: SectionId,
        offset: usize,
        flags: RelocationFlags,
        symbol: SymbolId,
        addend: i64,
    ) -> Result<(), Error> {
        let relocation = write::Relocation {
            offset: offset as u64,
            symbol,
            addend,
            flags,
        };
        (self.object.add_relocation(section, relocation)).map_err(cannot_write)
    }

    pub fn write(&self) -> Result<Vec<u8>, Error> {
        self.object.write().map_err(cannot_write)
    }
}

/// The relocation of a field of data that has this many bits.
pub(super) fn plain(kind: RelocationKind, size: u8) -> RelocationFlags {
    let encoding = RelocationEncoding::Generic;
    RelocationFlags::Generic {
        kind,
        encoding,
        size,
    }
}

pub(super) fn cannot_write(cause: impl Display) -> Error {
    let message = format!("cannot write the object file: {cause}");
    Error::new(ErrorKind::Internal, message)
}
