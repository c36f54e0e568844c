//! A large value that is cheap to move.

use std::ops::Deref;

/// Like a `Cow`, but it fits two registers.
#[derive(Clone, Debug)]
pub(crate) enum Held<T: 'static> {
    Fixed(&'static T),
    Made(Box<T>),
}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Self::Fixed(value) => value,
            Self::Made(value) => value,
        }
    }
}
