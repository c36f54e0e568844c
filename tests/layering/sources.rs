//! The text of the Rust files, by their paths from the workspace's root.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

#[derive(Default)]
pub struct Sources(BTreeMap<String, String>);

impl Sources {
    pub fn read(workspace: &str, roots: &[&str]) -> Self {
        let mut sources = Self::default();
        for root in roots {
            sources.add(Path::new(workspace), root);
        }
        sources
    }

    pub fn of(files: &[(&str, &str)]) -> Self {
        let owned = |&(path, text): &(&str, &str)| (path.into(), text.into());
        Self(files.iter().map(owned).collect())
    }

    fn add(&mut self, workspace: &Path, path: &str) {
        let full = workspace.join(path);
        if full.is_dir() {
            for entry in fs::read_dir(full).unwrap() {
                let name = entry.unwrap().file_name();
                self.add(workspace, &format!("{path}/{}", name.display()));
            }
        } else if path.ends_with(".rs") {
            (self.0).insert(path.into(), fs::read_to_string(full).unwrap());
        }
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    /// The path and text of each file in `folder`, which must have some.
    pub fn under(&self, folder: &str) -> Vec<(&str, &str)> {
        let files: Vec<_> = (self.0.iter())
            .filter(|(path, _)| Path::new(path).starts_with(folder))
            .map(|(path, text)| (path.as_str(), text.as_str()))
            .collect();
        assert!(!files.is_empty(), "{folder} has no Rust files");
        files
    }
}
