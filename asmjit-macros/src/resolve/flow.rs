//! Resolves code labels, `break` and `continue`.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::{Lifetime, Result};

use crate::ast::CodeLabel;
use crate::errors::mistake;
use crate::spelling::nearest;
use crate::tokens::same_hygiene;

#[derive(Default)]
pub struct Flow {
    /// The dialect's jump, for advice.
    jump: &'static str,
    next_id: usize,
    /// The labels of each enclosing block.
    blocks: Vec<HashMap<String, Vec<(Span, usize)>>>,
    /// The labels of blocks that have ended.
    out_of_sight: Vec<String>,
    constructs: Vec<Construct>,
}

/// A statement that `break` may act on, or must not leave.
pub struct Construct {
    kind: ConstructKind,
    /// The code labels in front of it.
    labels: Vec<Lifetime>,
    /// The one of them that a Rust `break` or `continue` names.
    pub rust_label: Option<Lifetime>,
    pub continued: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ConstructKind {
    RustBlock,
    RustLoop,
    /// A `jit if` or a `jit match`, as errors call it.
    JitBranch(&'static str),
    JitLoop(usize),
}

impl Flow {
    pub fn new(jump: &'static str) -> Self {
        Self {
            jump,
            ..Self::default()
        }
    }

    pub fn fresh_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    pub fn open_block(&mut self) {
        self.blocks.push(HashMap::new());
    }

    pub fn close_block(&mut self) {
        self.out_of_sight
            .extend(self.blocks.pop().into_iter().flat_map(HashMap::into_keys));
    }

    pub fn define(&mut self, label: &mut CodeLabel) -> Result<()> {
        label.id = self.fresh_id();
        let (name, span) = (&label.name, label.name.ident.span());
        let Some(block) = self.blocks.last_mut() else {
            return Ok(());
        };
        let namesakes = block.entry(name.to_string()).or_default();
        if namesakes.iter().any(|other| same_hygiene(other.0, span)) {
            return Err(mistake(
                name,
                format!("the label `{name}` is bound twice in this block"),
                "rename one of them",
            ));
        }
        namesakes.push((span, label.id));
        Ok(())
    }

    pub fn resolve(&self, label: &mut CodeLabel) -> Result<()> {
        let name = label.name.to_string();
        let visible = || {
            self.blocks
                .iter()
                .rev()
                .filter_map(|block| block.get(&name))
                .flatten()
        };
        // A label that another `macro_rules!` wrote will do, unless this one wrote its own.
        let found = visible()
            .find(|other| same_hygiene(other.0, label.name.ident.span()))
            .or_else(|| visible().next());
        if let Some((_, id)) = found {
            label.id = *id;
            return Ok(());
        }
        let similar = nearest(
            &name,
            self.blocks
                .iter()
                .flat_map(|block| block.keys().map(String::as_str)),
        );
        let help = match similar.first() {
            Some(similar) if !self.out_of_sight.contains(&name) => {
                format!("did you mean `{similar}`?")
            }
            _ => format!(
                "`{name}:` must stand in this block or one around it; to jump anywhere else, write `let l = label();` and `bind(l);`"
            ),
        };
        Err(mistake(
            &label.name,
            format!("there is no label `{name}` here"),
            help,
        ))
    }

    pub fn enter(&mut self, kind: ConstructKind, labels: Vec<Lifetime>) {
        self.constructs.push(Construct {
            kind,
            labels,
            rust_label: None,
            continued: false,
        });
    }

    pub fn leave(&mut self) -> Option<Construct> {
        self.constructs.pop()
    }

    /// The emitted loop that a `break` or `continue` acts on; `None` if it is Rust's own.
    pub fn exit(&mut self, keyword: &Ident, label: Option<&Lifetime>) -> Result<Option<usize>> {
        let mut leaves_jit = None;
        for construct in self.constructs.iter_mut().rev() {
            let is_target = match label {
                Some(label) => construct.labels.contains(label),
                None => matches!(
                    construct.kind,
                    ConstructKind::RustLoop | ConstructKind::JitLoop(_)
                ),
            };
            match construct.kind {
                ConstructKind::JitLoop(id) if is_target => {
                    construct.continued |= keyword == "continue";
                    return Ok(Some(id));
                }
                ConstructKind::JitLoop(_) => leaves_jit = leaves_jit.or(Some("an emitted loop")),
                ConstructKind::JitBranch(what) => leaves_jit = leaves_jit.or(Some(what)),
                _ if is_target => {
                    construct.rust_label = label.cloned().or(construct.rust_label.take());
                    break;
                }
                _ => {}
            }
        }
        match leaves_jit {
            None => Ok(None),
            Some(construct) => Err(mistake(
                keyword,
                format!(
                    "this `{keyword}` is inside {construct}, and no `jit while` or `jit loop` is there for it to act on"
                ),
                format!(
                    "a Rust loop has ended before the generated code runs; to skip the rest at run time, bind `'done:` after it and `{}('done)`",
                    self.jump
                ),
            )),
        }
    }

    /// Checks each `break` and `continue` inside an ordinary Rust statement, which cannot emit a jump.
    pub fn exits_within(&mut self, tokens: TokenStream) -> Result<()> {
        let (mut tokens, mut in_own_loop) = (tokens.into_iter().peekable(), false);
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Ident(word)
                    if word == "for"
                        || word == "while"
                        || word == "loop"
                        || word == "jit"
                        || word == "jit_fn" =>
                {
                    in_own_loop = true;
                }
                TokenTree::Ident(keyword) if keyword == "break" || keyword == "continue" => {
                    let tick = tokens.next_if(
                        |next| matches!(next, TokenTree::Punct(tick) if tick.as_char() == '\''),
                    );
                    let label = tick.and_then(|tick| {
                        syn::parse2::<Lifetime>([tick].into_iter().chain(tokens.next()).collect())
                            .ok()
                    });
                    let is_ours = |label| {
                        self.constructs
                            .iter()
                            .any(|construct| construct.labels.contains(label))
                    };
                    if label.as_ref().is_none_or(is_ours)
                        && self.exit(&keyword, label.as_ref())?.is_some()
                    {
                        return Err(mistake(
                            &keyword,
                            format!(
                                "this `{keyword}` is part of a Rust expression, so it cannot act on the emitted loop around it"
                            ),
                            "make it a statement of the body, in an `if` or a `match`",
                        ));
                    }
                }
                TokenTree::Group(group) if !in_own_loop => self.exits_within(group.stream())?,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn is_in_construct(&self) -> bool {
        !self.constructs.is_empty()
    }
}
