//! Callees that are known only by name.
//!
//! Each has a stub after the functions, which its label stands for. A call goes straight to the
//! callee where that is in reach, and any other jump goes through the stub.

use std::collections::HashMap;
use std::sync::Arc;

use super::Label;
use crate::error::Site;
use crate::{Error, ErrorKind};

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub name: Arc<str>,
    pub site: Site,
    /// The index of the stub's label.
    pub label: u32,
    /// The offsets of the jump that reaches any address, and of the address that it reads.
    pub veneer: Option<(u32, u32)>,
}

/// The imports of a section, each name once.
#[derive(Default)]
pub(crate) struct Imports {
    /// By ascending label.
    pub all: Vec<Import>,
    labels: HashMap<Arc<str>, Label>,
}

impl Imports {
    pub fn find(&self, name: &str) -> Option<Label> {
        self.labels.get(name).copied()
    }

    /// `label` must be newer than those of the others.
    pub fn add(&mut self, name: &str, label: Label, site: Site) -> Result<(), Error> {
        check_name(name)?;
        let name = Arc::<str>::from(name);
        self.labels.insert(name.clone(), label);
        self.all.push(Import {
            name,
            site,
            label: label.0.index,
            veneer: None,
        });
        Ok(())
    }

    /// Forgets those whose labels are not among `used`.
    pub fn retain(&mut self, used: impl Iterator<Item = u32>) {
        let mut is_used = vec![false; self.all.len()];
        for index in used.filter_map(|label| self.index_of(label)) {
            is_used[index as usize] = true;
        }
        let mut is_used = is_used.into_iter();
        self.all.retain(|_| is_used.next() == Some(true));
    }

    /// The index of the import that the label of this index stands for.
    pub fn index_of(&self, label: u32) -> Option<u32> {
        let found = (self.all).binary_search_by_key(&label, |import| import.label);
        found.ok().map(|index| index as u32)
    }
}

/// Refuses what no symbol table can hold.
pub(super) fn check_name(name: &str) -> Result<(), Error> {
    if name.is_empty() || name.contains('\0') {
        let message = format!("{name:?} cannot name a symbol, as it is empty or has a zero byte");
        return Err(Error::new(ErrorKind::Symbol, message));
    }
    Ok(())
}
