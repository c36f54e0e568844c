//! What stands in for the checker where it is not built.

use crate::Error;
use crate::arch::Arch;
use crate::code::{Isa, Position, Section};
use crate::compiler::job::Job;
use crate::compiler::op::Op;
use crate::view::View;

pub(crate) trait Check {}

impl<A> Check for A {}

#[inline(always)]
pub(super) fn is_on() -> bool {
    false
}

#[inline(always)]
pub(super) fn allocation<A: Arch>(_: &Job<'_, A>, _: A::Target) -> Result<(), Error> {
    Ok(())
}

pub(super) struct Trial;

impl Trial {
    pub fn take<I: Isa>(_: &mut Section<I>, _: Position, _: [usize; 3]) -> Self {
        Self
    }

    pub fn compare<I: Isa>(self, _: &Section<I>, _: [usize; 3]) -> Result<(), Error> {
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Watch {}

impl Watch {
    #[inline(always)]
    pub fn expect_edit<A: Arch>(&mut self, _: A::Target, _: View) {}

    #[inline(always)]
    pub fn expect_op<A: Arch>(&mut self, _: &Op<A>) {}

    #[inline(always)]
    pub fn expect_frame(&mut self) {}

    #[inline(always)]
    pub fn see<A: Arch>(&self, _: A::Overload) -> Result<(), Error> {
        Ok(())
    }
}
