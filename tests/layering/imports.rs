//! Follows each path, through re-exports, to the file that defines what it names.
//!
//! A method call names no path, so it is not an import.

use std::collections::{BTreeMap, BTreeSet};

use crate::modules::{self, Module, Path};
use crate::sources::Sources;

/// For each file, the files that it imports, and the names that it takes from each.
pub type Imports = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

pub fn of(sources: &Sources, root: &str) -> Imports {
    let modules = modules::read(sources, root);
    let mut resolver = Resolver {
        modules: &modules,
        open: Vec::new(),
    };
    let mut imports = Imports::new();
    for module in &modules {
        for path in module.mentions.iter().collect::<BTreeSet<_>>() {
            for target in resolver.path(module, path, Want::Item) {
                if let Target::Item { file, name } = target
                    && file != module.file
                {
                    let files = imports.entry(module.file.clone()).or_default();
                    files.entry(file.into()).or_default().insert(name);
                }
            }
        }
    }
    imports
}

enum Target<'a> {
    Module(&'a Module),
    Item {
        file: &'a str,
        name: String,
    },
    /// Something of another crate.
    Foreign,
}

/// Which meaning comes first, where a module and a function share a name.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Module,
    Item,
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The look-ups under way, since globs can lead back to one.
    open: Vec<(&'a Module, String, Want)>,
}

impl<'a> Resolver<'a> {
    fn path(&mut self, from: &'a Module, path: &[String], want: Want) -> Vec<Target<'a>> {
        let mut targets = vec![Target::Module(from)];
        for (at, name) in path.iter().enumerate() {
            let want = if at + 1 < path.len() {
                Want::Module
            } else {
                want
            };
            let step = |target| match target {
                Target::Module(module) => match &**name {
                    "crate" => self.modules_at(&[]),
                    "super" => self.modules_at(&module.path[..module.path.len() - 1]),
                    "self" => vec![target],
                    _ => match self.name(module, name, want) {
                        found if !found.is_empty() => found,
                        _ if at == 0 => vec![Target::Foreign],
                        _ => self.generated(module, name),
                    },
                },
                _ => vec![target],
            };
            targets = targets.into_iter().flat_map(step).collect();
        }
        targets
    }

    fn modules_at(&self, path: &[String]) -> Vec<Target<'a>> {
        let modules = self.modules.iter().filter(|module| module.path == path);
        modules.map(Target::Module).collect()
    }

    fn name(&mut self, module: &'a Module, name: &str, want: Want) -> Vec<Target<'a>> {
        let same = |open: &(&Module, String, Want)| {
            std::ptr::eq(open.0, module) && open.1 == name && open.2 == want
        };
        if self.open.iter().any(same) {
            return Vec::new();
        }
        let child: Path = [&module.path[..], &[name.into()]].concat();
        let children = self.modules_at(&child);
        if want == Want::Module && !children.is_empty() {
            return children;
        }
        if module.items.iter().any(|item| item == name) {
            return vec![item(module, name)];
        }
        self.open.push((module, name.into(), want));
        let mut found = self.bound(module, name, want);
        if found.is_empty() {
            found = children;
        }
        if found.is_empty() && name != "*" {
            for glob in self.globs(module) {
                found.extend(self.name(glob, name, want));
            }
        }
        self.open.pop();
        found
    }

    fn bound(&mut self, module: &'a Module, name: &str, want: Want) -> Vec<Target<'a>> {
        (module.bindings.iter())
            .filter(|(bound, _)| bound == name)
            .flat_map(|(_, path)| self.path(module, path, want))
            .collect()
    }

    fn globs(&mut self, module: &'a Module) -> Vec<&'a Module> {
        let as_module = |target| match target {
            Target::Module(module) => Some(module),
            _ => None,
        };
        let targets = self.name(module, "*", Want::Module);
        targets.into_iter().filter_map(as_module).collect()
    }

    /// A name that nothing visibly defines is a macro's work, in the module or behind a glob.
    fn generated(&mut self, module: &'a Module, name: &str) -> Vec<Target<'a>> {
        let mut candidates = std::iter::once(module).chain(self.globs(module));
        let maker = candidates.find(|module| module.generates_items);
        vec![item(maker.unwrap_or(module), name)]
    }
}

fn item<'a>(module: &'a Module, name: &str) -> Target<'a> {
    Target::Item {
        file: &module.file,
        name: name.into(),
    }
}
