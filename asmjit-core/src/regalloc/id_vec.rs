//! Vectors and arrays that only one type of id can index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::Span;
use super::index::Id;

/// A `T` for each `I`. For all that takes no index it is a `Vec`.
#[derive(Clone, Debug)]
pub(crate) struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> IdVec<I, T> {
    #[inline]
    pub fn filled(count: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self(vec![value; count], PhantomData)
    }

    /// The same, in the buffer that it has.
    #[inline]
    pub fn refill(&mut self, count: usize, value: T)
    where
        T: Clone,
    {
        self.0.clear();
        match count {
            // For a function of one block, to start a loop would cost the most.
            1 => self.0.push(value),
            _ => self.0.resize(count, value),
        }
    }

    /// The id that the next `push` returns.
    #[inline(always)]
    pub fn next_id(&self) -> I {
        I::new(self.0.len())
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) -> I {
        let id = self.next_id();
        self.0.push(value);
        id
    }

    /// There is nothing for `NONE`.
    #[inline(always)]
    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.0.get_mut(id.index())
    }

    #[inline]
    pub fn ids(&self) -> Span<I> {
        Span::new(I::new(0), self.next_id())
    }

    #[inline]
    pub fn with_ids(&self) -> impl Iterator<Item = (I, &T)> {
        (self.0.iter().enumerate()).map(|(index, value)| (I::new(index), value))
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<S: IntoIterator<Item = T>>(values: S) -> Self {
        Self(Vec::from_iter(values), PhantomData)
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<I: Id, T> Index<Span<I>> for IdVec<I, T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, span: Span<I>) -> &[T] {
        &self.0[span.start.index()..span.end.index()]
    }
}

impl<I: Id, T> IndexMut<Span<I>> for IdVec<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, span: Span<I>) -> &mut [T] {
        &mut self.0[span.start.index()..span.end.index()]
    }
}

/// A `T` for each of few ids. An index wraps around, which spares a bounds check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IdArray<I, T, const N: usize>([T; N], PhantomData<I>);

impl<I: Id, T: Copy, const N: usize> IdArray<I, T, N> {
    #[inline]
    pub const fn new(values: [T; N]) -> Self {
        Self(values, PhantomData)
    }

    #[inline]
    pub const fn filled(value: T) -> Self {
        Self::new([value; N])
    }

    #[inline]
    pub fn map<U: Copy>(self, convert: impl Fn(T) -> U) -> IdArray<I, U, N> {
        IdArray::new(self.0.map(convert))
    }
}

impl<I: Id, T: Copy + Default, const N: usize> Default for IdArray<I, T, N> {
    fn default() -> Self {
        Self::filled(T::default())
    }
}

impl<I: Id, T, const N: usize> Index<I> for IdArray<I, T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.0[id.index() % N]
    }
}

impl<I: Id, T, const N: usize> IndexMut<I> for IdArray<I, T, N> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index() % N]
    }
}
