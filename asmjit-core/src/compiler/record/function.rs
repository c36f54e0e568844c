//! The life of a function: its declaration and its beginning.

use std::borrow::Cow;

use super::call::check_limits;
use super::errors::misuse;
use super::simple_entry;
use crate::abi::Prototype;
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::arrival::Arrival;
use crate::compiler::body::{FramePointer, Summary};
use crate::compiler::declared::Declared;
use crate::compiler::held::Held;
use crate::compiler::places::Places;
use crate::compiler::state::{Compiler, LabelRole, Phase};
use crate::error::Site;
use crate::handle::Stamp;
use crate::view::View;
use crate::{Error, ErrorKind, Label};

#[cold]
fn no_function(is_our_label: bool) -> Error {
    match is_our_label {
        true => misuse("the label is not a function's; declare a function first"),
        false => Error::new(
            ErrorKind::ForeignHandle,
            "the function belongs to another `Compiler`, or to this one before its last `finish`",
        ),
    }
}

#[cold]
pub(super) fn blame(function: &Declared, what: &str) -> Error {
    misuse(format!("{} {what}", function.title()))
}

impl<A: Lower> Compiler<A> {
    #[inline(never)]
    pub(crate) fn declare_function(
        &mut self,
        name: Cow<'static, str>,
        signature: Held<Prototype>,
        site: Site,
    ) -> Label {
        if let Err(error) = check_limits(&signature) {
            self.report(error.at(site));
        }
        let label = self.new_label(site);
        if !name.is_empty() {
            self.asm.section_mut().label_name(label, &name);
        }
        let role = LabelRole::Function(self.declared.len() as u32);
        if label.0.index as usize == self.recorder.labels.len() {
            self.recorder.labels.push(role);
        } else if let Ok(stored) = self.role_of(label) {
            *stored = role;
        }
        // Unlike `push`, this writes it in place.
        self.declared.extend(std::iter::once_with(|| Declared {
            label,
            name,
            signature,
            site,
            defined: false,
            needed_at: None,
        }));
        label
    }

    /// The index of the function that `label` enters.
    #[inline(always)]
    pub(super) fn function_of(&self, label: Label) -> Result<usize, Error> {
        let missing = || no_function(self.asm.section().labels().owns(label));
        self.find_function(label).ok_or_else(missing)
    }

    #[inline(always)]
    fn find_function(&self, label: Label) -> Option<usize> {
        match self.recorder.labels.get(label.0.index as usize)? {
            &LabelRole::Function(index) if self.asm.section().labels().owns(label) => {
                Some(index as usize)
            }
            _ => None,
        }
    }

    /// `function_of`, for a function that must get a body.
    #[inline]
    pub(super) fn need_function(&mut self, label: Label, site: Site) -> Result<usize, Error> {
        let index = self.function_of(label)?;
        self.declared[index].needed_at.get_or_insert(site);
        Ok(index)
    }

    pub(super) fn expect_signature(
        &self,
        function: usize,
        signature: &Prototype,
    ) -> Result<(), Error> {
        let declared = &self.declared[function];
        if !(std::ptr::eq(&*declared.signature, signature)
            || declared.signature.agrees_with(signature))
        {
            let (title, site) = (declared.title(), declared.site);
            return Err(misuse(format!(
                "{title} was declared with another signature, at {site}"
            )));
        }
        Ok(())
    }

    /// Notes that the function with this index gets its body now, and returns the index.
    #[inline(always)]
    fn claim(&mut self, index: usize) -> Result<usize, Error> {
        let declared = &mut self.declared[index];
        match std::mem::replace(&mut declared.defined, true) {
            true => Err(blame(declared, "already has a body")),
            false => Ok(index),
        }
    }

    #[inline(never)]
    pub(crate) fn define_function(&mut self, forward: Label, real: Label, site: Site) {
        let checked = self.function_of(forward).and_then(|forward| {
            self.claim(forward)?;
            let real = self.need_function(real, site)?;
            self.expect_signature(forward, &self.declared[real].signature)
        });
        match checked {
            Ok(()) => self.asm.section_mut().bind_alias(forward, real),
            Err(error) => self.report(error.at(site)),
        }
    }

    #[inline(never)]
    pub(crate) fn begin_function(&mut self, label: Label, frame_pointer: FramePointer, site: Site) {
        self.begun = self.find_function(label);
        if !self.asm.section().has_failed()
            && let Err(error) = self.try_begin(label, frame_pointer)
        {
            self.report(error.at(site));
        }
    }

    fn try_begin(&mut self, label: Label, frame_pointer: FramePointer) -> Result<(), Error> {
        if self.phase != Phase::Idle {
            let how = "has not ended, and functions of one `Compiler` do not nest";
            return Err(blame(&self.declared[self.current], how));
        }
        let index = self.begun.map_or_else(|| self.function_of(label), Ok)?;
        self.current = self.claim(index)?;
        let (signature, target) = (&*self.declared[self.current].signature, self.asm.target());
        if signature.variadic {
            return Err(misuse("a generated function cannot be variadic"));
        }
        let rules = self.rules_of(signature)?;
        let red_zone = A::red_zone(target, signature);
        let list = &mut self.recorder.parameters;
        list.clear();
        self.recorder.received = 0;
        let is_simple = simple_entry::try_place(&rules, signature, list);
        self.body.reset(Summary {
            incoming: rules.shadow_space,
            red_zone,
            ..Summary::new(rules, frame_pointer)
        });
        self.recorder.start_body();
        self.recorder.sent.clear();
        self.stamp = Stamp::fresh();
        self.enter(Phase::Parameters);
        if !self.globals.list.is_empty() {
            self.declare_globals();
        }
        self.recorder.result_pointer = None;
        match is_simple {
            #[cfg(feature = "check")]
            true if crate::compiler::check::is_on() => self.compare_entries(),
            true => Ok(()),
            false => self.place_parameters(),
        }
    }

    /// Finds how the parameters and results travel.
    #[inline(never)]
    pub(super) fn place_parameters(&mut self) -> Result<(), Error> {
        let (signature, summary) = (
            &*self.declared[self.current].signature,
            &mut self.body.summary,
        );
        let results = Places::after_results(&summary.rules, signature)?;
        let mut places = Places::of_arguments(&summary.rules, signature, &results);
        self.recorder.parameters.clear();
        for ty in signature.params() {
            let passing = places.next(&summary.rules, ty)?;
            self.recorder.parameters.push(Arrival::new(*ty, passing));
        }
        summary.incoming = places.stack_bytes(&summary.rules);
        summary.popped = places.popped_bytes(&summary.rules)?;
        (summary.takes_wide, summary.returns_wide) = (places.has_wide, results.has_wide);
        self.recorder.result_pointer =
            (places.result_pointer).map(|place| (self.temporary(View::Native), place));
        Ok(())
    }

    /// Every function that has begun or is needed must be complete.
    #[inline]
    pub(in crate::compiler) fn check_functions(&self) -> Result<(), Error> {
        if self.phase != Phase::Idle {
            let open = &self.declared[self.current];
            return Err(blame(open, "was begun and never ended").at(open.site));
        }
        let mut bodiless = self.declared.iter().filter(|function| !function.defined);
        match bodiless.find_map(|function| Some((function, function.needed_at?))) {
            Some((function, site)) => {
                Err(blame(function, "was declared, but never given a body").at(site))
            }
            None => Ok(()),
        }
    }
}
