//! Vectors that are grown ahead, so that to append to them calls nothing.
//!
//! A short way that checks for room first, and leaves the growing to others, has no call in it. It
//! then saves fewer registers. And as long as no call is given the address of a vector, the optimiser
//! knows that a store to an element leaves its owner's other fields alone.

/// The spare capacity of a vector.
pub(crate) trait Room<T> {
    fn has_room_for(&self, count: usize) -> bool;

    /// Appends `value`, for which there must be room. Returns the earlier values, and that one.
    fn push_in_room(&mut self, value: T) -> (&mut [T], &mut T);

    /// `push`, for code that short ways share with others. It keeps the vector's address to itself.
    fn push_privately(&mut self, value: T);
}

impl<T> Room<T> for Vec<T> {
    #[inline(always)]
    fn has_room_for(&self, count: usize) -> bool {
        // The optimiser drops the assertions below only if it has met the very same comparisons.
        let (len, capacity) = (self.len(), self.capacity());
        count == 0 || (len < capacity && len + (count - 1) < capacity)
    }

    #[inline(always)]
    fn push_in_room(&mut self, value: T) -> (&mut [T], &mut T) {
        let len = self.len();
        assert!(len < self.capacity());
        self.push(value);
        let (earlier, new) = self.split_at_mut(len);
        (earlier, &mut new[0])
    }

    #[inline(always)]
    fn push_privately(&mut self, value: T) {
        if !self.has_room_for(1) {
            *self = grown(std::mem::take(self));
        }
        self.push_in_room(value);
    }
}

#[cold]
#[inline(never)]
fn grown<T>(mut values: Vec<T>) -> Vec<T> {
    values.reserve(1);
    values
}
