//! Reads what each module of a crate defines and mentions.
//!
//! It works on tokens and not on a syntax tree, so that it also sees into macros.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::sources::Sources;

pub type Path = Vec<String>;

/// Where `cfg` picks among files, each is a `Module` with the same path.
#[derive(Default)]
pub struct Module {
    pub path: Path,
    pub file: String,
    pub items: Vec<String>,
    /// It calls a macro among its items, so it may have more of them than `items` shows.
    pub generates_items: bool,
    /// What each `use` binds, with `*` as the name of a glob.
    pub bindings: Vec<(String, Path)>,
    /// The paths in its code and in its private `use` items.
    pub mentions: Vec<Path>,
}

/// The modules of the crate in `root`, less the unit tests, which may drive a stage from above.
pub fn read(sources: &Sources, root: &str) -> Vec<Module> {
    let mut reader = Reader {
        sources,
        modules: Vec::new(),
    };
    reader.file(
        Path::new(),
        [format!("{root}/lib.rs"), format!("{root}/main.rs")],
    );
    reader.modules
}

struct Reader<'a> {
    sources: &'a Sources,
    modules: Vec<Module>,
}

impl Reader<'_> {
    /// Reads the first of the candidates that exists.
    fn file<const N: usize>(&mut self, path: Path, candidates: [String; N]) {
        let (file, text) = (candidates.iter())
            .find_map(|file| Some((file, self.sources.get(file)?)))
            .unwrap_or_else(|| panic!("none of {candidates:?} exists"));
        let children = match file.rsplit_once('/') {
            Some((folder, "lib.rs" | "main.rs" | "mod.rs")) => folder,
            _ => file.trim_end_matches(".rs"),
        };
        self.module(path, file, children, text.parse().unwrap());
    }

    /// `children` is the folder of its child modules' files.
    fn module(&mut self, path: Path, file: &str, children: &str, tokens: TokenStream) {
        let mut module = Module {
            path,
            file: file.into(),
            ..Module::default()
        };
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let ends_item = |token: &TokenTree| is(token, ";") || braced(token).is_some();
        for item in tokens.split_inclusive(ends_item) {
            let Some(at) = item.iter().position(|token| is(token, "mod")) else {
                module.define(item);
                continue;
            };
            let attributes = flatten(&item[..at]);
            if attributes.windows(2).any(|pair| pair == ["cfg", "test"]) {
                continue;
            }
            let name = item[at + 1].to_string();
            let folder = format!("{children}/{name}");
            let path = [&module.path[..], &[name]].concat();
            let chosen: Vec<String> = (attributes.windows(3))
                .filter(|words| words[..2] == ["path", "="])
                .map(|words| beside(file, words[2].trim_matches('"')))
                .collect();
            if let Some(body) = braced(&item[at + 2]) {
                self.module(path, file, &folder, body);
            } else if chosen.is_empty() {
                self.file(path, [format!("{folder}.rs"), format!("{folder}/mod.rs")]);
            } else {
                (chosen.into_iter()).for_each(|file| self.file(path.clone(), [file]));
            }
        }
        module.scan(&tokens);
        self.modules.push(module);
    }
}

impl Module {
    fn define(&mut self, item: &[TokenTree]) {
        const KEYWORDS: [&str; 8] = [
            "struct", "enum", "union", "trait", "type", "fn", "const", "static",
        ];
        let words: Vec<String> = item.iter().map(word).collect();
        let is_keyword = |word: &str| KEYWORDS.contains(&word);
        let named = |pair: &&[String]| {
            is_keyword(&pair[0])
                && !is_keyword(&pair[1])
                && !["unsafe", "extern", "mut"].contains(&&*pair[1])
        };
        if words.iter().any(|word| word == "impl") && !words.iter().any(|word| word == "fn") {
            return;
        }
        if let Some(pair) = words.windows(2).find(named) {
            self.items.push(pair[1].clone());
        } else if let Some(rules) = words.windows(3).find(|words| words[0] == "macro_rules") {
            self.items.push(rules[2].clone());
        } else {
            let calls = |pair: &[String]| pair[0] != "#" && pair[1] == "!";
            self.generates_items |= words.windows(2).any(calls);
        }
    }

    /// Collects the bindings and mentions. A `use` in a function counts for the whole module.
    fn scan(&mut self, tokens: &[TokenTree]) {
        let mut at = 0;
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            at += match rest {
                [keyword, _, _, ..] if is(keyword, "mod") => 3,
                [keyword, next, ..] if is(keyword, "use") && !is(next, "<") => {
                    let end = rest.iter().position(|token| is(token, ";")).unwrap();
                    let public = before.iter().rev().take(2).any(|token| is(token, "pub"));
                    self.bind(&rest[1..end], Path::new(), public);
                    end
                }
                [TokenTree::Group(group), ..] => {
                    self.scan(&group.stream().into_iter().collect::<Vec<_>>());
                    1
                }
                [TokenTree::Ident(_), ..] => {
                    let mut path = vec![word(&rest[0])];
                    let mut length = 1;
                    while let [first, second, TokenTree::Ident(name), ..] = &rest[length..]
                        && is_separator(first, second)
                    {
                        path.push(name.to_string());
                        length += 3;
                    }
                    let continues = match before {
                        [.., first, second] if is_separator(first, second) => true,
                        [.., first, second] => is(second, ".") && !is(first, "."),
                        _ => false,
                    };
                    if !continues {
                        self.mentions.push(path);
                    }
                    length
                }
                _ => 1,
            };
        }
    }

    fn bind(&mut self, tree: &[TokenTree], mut path: Path, public: bool) {
        let mut name = None;
        for (at, token) in tree.iter().enumerate() {
            if let Some(list) = braced(token) {
                let list: Vec<TokenTree> = list.into_iter().collect();
                let trees = list.split(|token| is(token, ","));
                for tree in trees.filter(|tree| !tree.is_empty()) {
                    self.bind(tree, path.clone(), public);
                }
                return;
            }
            match &*word(token) {
                ":" | "$" => {}
                "self" if !path.is_empty() => {}
                "*" => name = Some("*".into()),
                "as" => {
                    name = Some(word(&tree[at + 1]));
                    break;
                }
                segment => path.push(segment.into()),
            }
        }
        if !public {
            self.mentions.push(path.clone());
        }
        let name = name.unwrap_or_else(|| path[path.len() - 1].clone());
        self.bindings.push((name, path));
    }
}

/// A token's text, or nothing for a group.
fn word(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(_) => String::new(),
        _ => token.to_string(),
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    word(token) == text
}

fn is_separator(first: &TokenTree, second: &TokenTree) -> bool {
    matches!(first, TokenTree::Punct(colon) if colon.as_char() == ':' && colon.spacing() == Spacing::Joint)
        && is(second, ":")
}

fn braced(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

fn flatten(tokens: &[TokenTree]) -> Vec<String> {
    let words = |token: &TokenTree| match token {
        TokenTree::Group(group) => flatten(&group.stream().into_iter().collect::<Vec<_>>()),
        _ => vec![token.to_string()],
    };
    tokens.iter().flat_map(words).collect()
}

/// The file that `#[path = relative]` in `file` names.
fn beside(file: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = file.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        if part == ".." {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}
