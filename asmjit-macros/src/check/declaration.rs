//! Checks what a `let` or a parameter declares, and brings it into scope.

use super::checker::Checker;
use super::value::Wanted;
use crate::ast::{Initializer, Invoke, Variable};
use crate::resolve::{Known, Meaning};
use crate::seen::Place;

impl Checker<'_> {
    pub(super) fn declaration(&mut self, variable: &mut Variable, initializer: &mut Initializer) {
        if let Some(ty) = &mut variable.ty.dynamic {
            self.rust_value(ty, Place::Number);
        }
        match initializer {
            Initializer::None => {}
            Initializer::Array(length) => self.rust_value(length, Place::Number),
            Initializer::Value(source) => {
                let (ty, subject) = (variable.ty.name(), format!("`{}` has type", variable.name));
                let outcome = self.source(
                    source,
                    &Wanted {
                        class: variable.ty.class,
                        ty: &ty,
                        subject: &subject,
                    },
                );
                if !self.report(outcome) {
                    *initializer = Initializer::None;
                }
            }
        }
        self.declare(variable, matches!(initializer, Initializer::Array(_)));
    }

    pub(super) fn declare(&mut self, variable: &mut Variable, is_array: bool) {
        let outcome = variable
            .priority
            .as_mut()
            .map_or(Ok(()), |priority| self.priority(priority));
        if !self.report(outcome) {
            variable.priority = None;
        }
        let known = Known::of(&variable.ty);
        let meaning = if is_array {
            Meaning::Array {
                element: known,
                mutable: variable.mutable,
            }
        } else {
            Meaning::Variable(known)
        };
        self.context.scope.bind(&variable.name, meaning);
    }

    pub(super) fn declare_several(
        &mut self,
        variables: &mut [Variable],
        call: &mut Option<Invoke>,
    ) {
        let outcome = call.as_mut().map_or(Ok(()), |call| self.invoke(call));
        if !self.report(outcome) {
            *call = None;
        }
        for variable in variables {
            self.declare(variable, false);
        }
    }
}
