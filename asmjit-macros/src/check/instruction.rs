//! Checks an instruction against the opcode table.

use asmjit_table::OperandKind;
use asmjit_table::x86::{Access, Field, Form, Kind, Mismatch, Mnemonic, Overload, Spelling};
use syn::Result;
use syn::ext::IdentExt;

use super::address::Address;
use super::operand::Seen;
use super::times::Place;
use super::{Checker, advice, immediate, modifiers};
use crate::ast::{Call, Instruction, LiteralCheck};
use crate::errors::{mistake, one_of, quoted};
use crate::types::{Pointee, width_keyword, width_kind};
use crate::words::directive;

/// An instruction, and the overloads that it may still be.
pub struct Candidates<'a> {
    pub mnemonic: &'static Mnemonic,
    pub call: &'a Call,
    pub seen: &'a [Seen],
    pub overloads: Vec<&'static Overload>,
    /// It is known to go to a `Compiler`.
    pub on_compiler: bool,
}

impl Checker<'_> {
    pub(super) fn instruction(&mut self, instruction: &mut Instruction) -> Result<()> {
        modifiers::check_words(&instruction.modifiers)?;
        if let Some(word) = directive(&instruction.call.name.to_string()) {
            return self.directive(word, instruction);
        }
        let call = &mut instruction.call;
        let mnemonic = asmjit_table::x86::mnemonic(&call.name.unraw().to_string())
            .ok_or_else(|| advice::unknown_mnemonic(&call.name))?;
        self.scope.refuse_numbers_as_variables(mnemonic, call)?;
        let seen = all(call.operands.iter_mut().map(|operand| {
            let seen = self.see(operand, Place::Other)?;
            self.refuse_non_operand(operand, &seen).map(|()| seen)
        }))?;
        let modifier_operands =
            instruction
                .modifiers
                .iter_mut()
                .map(|modifier| match &mut modifier.operands[..] {
                    [operand] => self.see(operand, Place::Other),
                    _ => Ok(Seen::Unknown),
                });
        let modifier_operands = all(modifier_operands)?;

        let on_compiler =
            self.function.is_some() || seen.iter().any(|seen| matches!(seen, Seen::Variable(..)));
        let mut candidates = Candidates {
            mnemonic,
            call,
            seen: &seen,
            overloads: Vec::new(),
            on_compiler,
        };
        candidates.match_kinds()?;
        candidates.check_memory()?;
        modifiers::check(&candidates, &instruction.modifiers, &modifier_operands)?;
        instruction.literal = candidates.check_literals()?;
        instruction.method = mnemonic.method_name(seen.len());
        Ok(())
    }
}

/// Like `collect`, but keeps every error.
pub fn all<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), None::<syn::Error>);
    for result in results {
        match (result, &mut errors) {
            (Ok(value), _) => values.push(value),
            (Err(error), Some(errors)) => errors.combine(error),
            (Err(error), None) => errors = Some(error),
        }
    }
    errors.map_or(Ok(values), Err)
}

/// Whether the operands could select `overload`, whatever the unknown ones turn out to be.
pub fn may_take(overload: &Overload, seen: &[Seen]) -> bool {
    overload.kinds.len() == seen.len()
        && seen
            .iter()
            .zip(&overload.kinds)
            .all(|(seen, &wanted)| may_be(seen, wanted))
}

pub fn may_be(seen: &Seen, wanted: Kind) -> bool {
    seen.kind().is_none_or(|given| given.fits(wanted))
}

impl Candidates<'_> {
    pub fn forms_of(
        &self,
        overload: &'static Overload,
    ) -> impl Iterator<Item = &'static Form> + use<> {
        let mnemonic = self.mnemonic;
        overload
            .forms
            .iter()
            .map(move |&form| &mnemonic.forms[form])
    }

    pub fn forms(&self) -> impl Iterator<Item = &'static Form> {
        self.overloads
            .iter()
            .flat_map(|overload| self.forms_of(overload))
    }

    /// The overloads that this emitter takes: a `Compiler` needs variables for implicit registers.
    pub fn usable(&self) -> impl Iterator<Item = &'static Overload> {
        let needs_explicit = self.on_compiler
            && self
                .mnemonic
                .forms
                .iter()
                .any(|form| form.spelling == Spelling::Explicit);
        let overloads = self.mnemonic.overloads.iter();
        overloads.filter(move |overload| {
            !needs_explicit || self.forms_of(overload).any(|form| form.hidden.is_empty())
        })
    }

    fn match_kinds(&mut self) -> Result<()> {
        if self.on_compiler {
            advice::refuse_stack_instruction(&self.call.name)?;
        }
        self.overloads = self
            .usable()
            .filter(|overload| overload.kinds.len() == self.seen.len())
            .collect();
        if self.overloads.is_empty() {
            return Err(advice::wrong_count(self));
        }
        for (at, seen) in self.seen.iter().enumerate() {
            if !self
                .overloads
                .iter()
                .any(|overload| may_be(seen, overload.kinds[at]))
            {
                return Err(advice::no_form(self, at));
            }
            self.overloads
                .retain(|overload| may_be(seen, overload.kinds[at]));
        }
        Ok(())
    }

    fn check_memory(&mut self) -> Result<()> {
        for (at, seen) in self.seen.iter().enumerate() {
            if let Seen::Memory(address) = seen {
                self.check_vector_index(at, address)?;
                if address.kind == Kind::Mem {
                    self.infer_width(at, address)?;
                }
                self.check_store(at, address)?;
                let reads = self
                    .overloads
                    .iter()
                    .map(|overload| overload.kinds[at].bytes());
                address.check_reads(&reads.collect::<Vec<_>>(), &self.call.operands[at].tokens)?;
            }
        }
        Ok(())
    }

    fn check_vector_index(&self, at: usize, address: &Address) -> Result<()> {
        let index_of = |form: &Form| match form.operands[at].field {
            Field::Vsib(kind) => Some(kind),
            _ => None,
        };
        let given = address.vector_index.as_ref();
        if (given.is_none() && address.has_unknown_term)
            || self
                .forms()
                .any(|form| index_of(form) == given.map(|index| index.0))
        {
            return Ok(());
        }
        let name = self.mnemonic.name;
        let mut wanted: Vec<_> = self.forms().filter_map(index_of).collect();
        wanted.sort();
        wanted.dedup();
        let wanted = one_of(wanted.iter().map(|kind| format!("`{kind:?}`")));
        Err(match given {
            None => mistake(
                &self.call.operands[at].tokens,
                format!("`{name}` needs a vector of indices in its address"),
                format!("write `[base + indices * 4]`, with `indices` of type {wanted}"),
            ),
            Some((_, index)) if wanted.is_empty() => mistake(
                index,
                format!("`{name}` does not take a vector in its address"),
                "only gathers and scatters do, such as `vpgatherdd`",
            ),
            Some((kind, index)) => mistake(
                index,
                format!(
                    "`{}` has type `{kind:?}`, which does not match the other operands of `{name}`",
                    quoted(index)
                ),
                format!("the indices have type {wanted} here"),
            ),
        })
    }

    fn infer_width(&mut self, at: usize, address: &Address) -> Result<()> {
        let Some(kinds) = self.seen.iter().map(Seen::kind).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let (widths, is_open) = match self.mnemonic.select(&kinds) {
            Ok(overload) => (vec![self.mnemonic.overloads[overload].kinds[at]], false),
            Err(Mismatch::Ambiguous { operand, widths }) if operand == at => (widths, true),
            Err(_) => return Ok(()),
        };
        let (name, operand) = (self.mnemonic.name, &self.call.operands[at].tokens);
        let spelt = || {
            let text = quoted(operand);
            let brackets = if text.starts_with('[') {
                text
            } else {
                format!("[{text}]")
            };
            one_of(
                widths
                    .iter()
                    .map(|&width| format!("`{}{brackets}`", width_keyword(width))),
            )
        };
        match address
            .pointer
            .as_ref()
            .map(|pointer| (pointer, pointer.pointee))
        {
            Some((pointer, Pointee::Scalar(pointee, keyword))) => {
                let width = width_kind(keyword).unwrap_or(Kind::Mem);
                let accessed = || one_of(widths.iter().map(|width| width.bytes()));
                if widths.contains(&width) {
                    self.overloads
                        .retain(|overload| overload.kinds[at] == width);
                } else if is_open || (widths != [Kind::Mem] && self.mnemonic.checks_pointee()) {
                    let unit = if widths == [Kind::M8] {
                        "byte"
                    } else {
                        "bytes"
                    };
                    let widen = if !is_open
                        && name == "mov"
                        && at == 1
                        && widths[0].bytes() > width.bytes()
                    {
                        "; to widen the value, use `movzx`, `movsx` or `movsxd`"
                    } else {
                        ""
                    };
                    return Err(mistake(
                        operand,
                        format!(
                            "`{}` points to `{pointee}`, but this `{name}` accesses {} {unit}",
                            pointer.name,
                            accessed()
                        ),
                        format!("write {} if you mean that{widen}", spelt()),
                    ));
                }
            }
            Some((_, Pointee::Named)) => {}
            _ if is_open && !address.has_unknown_term => {
                return Err(mistake(
                    operand,
                    format!("nothing says how wide the memory of this `{name}` is"),
                    format!("write {}", spelt()),
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_store(&self, at: usize, address: &Address) -> Result<()> {
        let writes = |form: &Form| {
            !matches!(
                form.operands[at].access,
                Access::None | Access::Read | Access::ReadAbove(_)
            )
        };
        match &address.pointer {
            Some(pointer) if !pointer.mutable && self.forms().all(writes) => {
                let (name, writable) = (&pointer.name, pointer.ty.replacen("*const", "*mut", 1));
                Err(mistake(
                    &self.call.operands[at].tokens,
                    format!(
                        "`{}` writes to memory, but `{name}` is a `{}`",
                        self.mnemonic.name, pointer.ty
                    ),
                    format!("declare it `{name}: {writable}`"),
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_literals(&self) -> Result<Option<LiteralCheck>> {
        let mut left_to_rustc = None;
        for (at, seen) in self.seen.iter().enumerate() {
            let &Seen::Integer(value) = seen else {
                continue;
            };
            let holds = |overload: &&'static Overload| {
                self.forms_of(overload)
                    .any(|form| immediate::fits(value, form, at))
            };
            if self.overloads.iter().all(holds) {
                continue;
            }
            let holding: Vec<_> = self.overloads.iter().copied().filter(holds).collect();
            if holding.is_empty() {
                return Err(advice::out_of_range(self, at, value));
            }
            left_to_rustc = (0..self.seen.len()).find_map(|operand| {
                let is_open = self.seen[operand]
                    .kind()
                    .is_none_or(|kind| kind == Kind::Mem);
                let mut refused: Vec<_> = self
                    .overloads
                    .iter()
                    .map(|overload| overload.kinds[operand])
                    .collect();
                refused.retain(|&kind| {
                    holding
                        .iter()
                        .all(|overload| overload.kinds[operand] != kind)
                });
                (is_open && !refused.is_empty()).then_some(LiteralCheck {
                    value,
                    at,
                    operand,
                    refused,
                })
            });
        }
        Ok(left_to_rustc)
    }
}
