//! The symbols of an object file. The format adds its prefix to their names, as for C.

use std::collections::{HashMap, HashSet};

use object::write::{Symbol, SymbolId, SymbolSection};
use object::{SymbolFlags, SymbolKind, SymbolScope};

use super::file::File;
use crate::code::Code;
use crate::code::import::check_name;
use crate::{Error, ErrorKind};

/// Adds the exports and the functions, and then the imports, whose symbols it returns in order.
pub(super) fn add(file: &mut File, code: &Code) -> Result<Vec<SymbolId>, Error> {
    let parts = code.uncommon();
    let text = SymbolSection::Section(file.text);
    let mut symbols = Symbols {
        file,
        taken: HashSet::new(),
    };
    let functions = code.functions.iter();
    let sizes: HashMap<_, _> = functions.map(|f| (f.range.start, f.range.len())).collect();
    let mut exported = HashSet::new();
    for (name, offset) in &parts.exports {
        let size = sizes.get(offset).copied().unwrap_or(0);
        symbols.add_global(name, text, *offset, size)?;
        exported.insert(*offset);
    }
    for function in code.functions.iter() {
        let (offset, size) = (function.range.start, function.range.len());
        if exported.contains(&offset) {
            continue;
        } else if function.name.is_empty() {
            let name = function.default_name();
            symbols.add(&name, SymbolScope::Compilation, text, offset, size);
        } else {
            let added = symbols.add_global(&function.name, text, offset, size);
            added.map_err(|error| error.at(function.site))?;
        }
    }
    if symbols.taken.is_empty() {
        let message = "nothing in the code has a name, so nothing could link to it; name a \
                       function, or `export` a label";
        return Err(Error::new(ErrorKind::Symbol, message));
    }
    let imports = parts.imports.iter().map(|import| {
        let added = symbols.add_global(&import.name, SymbolSection::Undefined, 0, 0);
        added.map_err(|error| error.at(import.site))
    });
    imports.collect()
}

struct Symbols<'a> {
    file: &'a mut File,
    taken: HashSet<&'a str>,
}

impl<'a> Symbols<'a> {
    fn add_global(
        &mut self,
        name: &'a str,
        section: SymbolSection,
        offset: u32,
        size: usize,
    ) -> Result<SymbolId, Error> {
        check_name(name)?;
        if !self.taken.insert(name) {
            let message = format!(
                "two symbols are named `{}`; `export` gives a function another name",
                name.escape_debug()
            );
            return Err(Error::new(ErrorKind::Symbol, message));
        }
        Ok(self.add(name, SymbolScope::Dynamic, section, offset, size))
    }

    fn add(
        &mut self,
        name: &str,
        scope: SymbolScope,
        section: SymbolSection,
        offset: u32,
        size: usize,
    ) -> SymbolId {
        self.file.object.add_symbol(Symbol {
            name: name.into(),
            value: offset.into(),
            size: size as u64,
            kind: SymbolKind::Text,
            scope,
            weak: false,
            section,
            flags: SymbolFlags::None,
        })
    }
}
