//! A list of whom a look has found, which borrows nothing, so that a rule can act on them as it goes through it.

use super::{Actor, Record};
use crate::{Species, Vector};
use std::{
    cell::Cell,
    fmt,
    ops::{Deref, DerefMut},
    thread::LocalKey,
};

/// Actors, or actors with the way to each, as they were when they were found. It reads as a slice.
#[derive(Clone)]
pub struct Found<T: Finding> {
    /// Longer than the list, so that an item can be written before it is known to belong.
    room: Vec<T>,
    len: usize,
}

/// No other crate can name it.
pub trait Finding: Copy + 'static {
    const BLANK: Self;
    /// The room of the thread's last list, kept to save an allocation.
    const SPARE: &LocalKey<Cell<Vec<Self>>>;
}

thread_local! {
    static ACTORS: Cell<Vec<Actor>> = const { Cell::new(Vec::new()) };
    static WAYS: Cell<Vec<(Actor, Vector)>> = const { Cell::new(Vec::new()) };
}

impl Finding for Actor {
    const BLANK: Self = Self::NOBODY;
    const SPARE: &LocalKey<Cell<Vec<Self>>> = &ACTORS;
}

impl Finding for (Actor, Vector) {
    const BLANK: Self = (Actor::NOBODY, Vector::ZERO);
    const SPARE: &LocalKey<Cell<Vec<Self>>> = &WAYS;
}

impl<T: Finding> Found<T> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { room: T::SPARE.try_with(Cell::take).unwrap_or_default(), len: 0 }
    }

    /// The first so many of some items.
    #[inline]
    pub(crate) fn of(items: &[T], len: usize) -> Self {
        let mut found = Self::new();
        // A copy of a fixed length has no branch to guess.
        match items.first_chunk::<16>().filter(|_| len <= 16) {
            Some(items) => found.room_for(16).copy_from_slice(items),
            None => found.room_for(len).copy_from_slice(&items[..len]),
        }
        found.len = len;
        found
    }

    #[inline]
    fn room_for(&mut self, more: usize) -> &mut [T] {
        if self.room.len() < self.len + more {
            std::hint::cold_path();
            self.room.resize(self.len + more, T::BLANK);
        }
        &mut self.room[self.len..][..more]
    }

    /// With no branch, since no processor can foresee who is in reach.
    #[inline]
    pub(crate) fn push_if(&mut self, item: T, belongs: bool) {
        self.room_for(1)[0] = item;
        self.len += usize::from(belongs);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl Found<(Actor, Vector)> {
    /// Adds the records of a block for which a bit is set, [to be completed](Found::complete_from). They are written
    /// several at a time, since the end of a loop is dearer to guess wrongly than a few are to write in vain.
    #[inline(always)]
    pub(crate) fn push_records(&mut self, first: Record, mut bits: u64) {
        let (count, room) = (bits.count_ones() as usize, self.room_for(64));
        let mut write = |items: &mut [(Actor, Vector)]| {
            for (actor, _) in items {
                actor.record = Record(first.0 + bits.trailing_zeros() * Species::LIMIT as u32);
                bits &= bits.wrapping_sub(1);
            }
        };
        write(&mut room[..4]);
        room[4..].as_chunks_mut::<6>().0.iter_mut().take((count + 1) / 6).for_each(|six| write(six));
        self.len += count;
    }

    /// Replaces each item from this one on by what its record gives, or drops it.
    #[inline(always)]
    pub(crate) fn complete_from(&mut self, first: usize, item: impl Fn(Record) -> Option<(Actor, Vector)>) {
        let (items, mut kept) = (&mut self.room[first..self.len], 0);
        for place in 0..items.len() {
            match item(items[place].0.record) {
                Some(item) => (items[kept], kept) = (item, kept + 1),
                None => std::hint::cold_path(),
            }
        }
        self.len = first + kept;
    }
}

impl<T: Finding> Drop for Found<T> {
    #[inline]
    fn drop(&mut self) {
        let _ = T::SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.room)));
    }
}

impl<T: Finding> Deref for Found<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.room[..self.len]
    }
}

impl<T: Finding> DerefMut for Found<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.room[..self.len]
    }
}

impl<T: Finding + fmt::Debug> fmt::Debug for Found<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// What is left of a [`Found`].
#[derive(Clone)]
pub struct IntoIter<T: Finding>(Found<T>, usize);

impl<T: Finding> IntoIterator for Found<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self, 0)
    }
}

impl<'a, T: Finding> IntoIterator for &'a Found<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Finding> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.get(self.1).copied().inspect(|_| self.1 += 1)
    }
}
