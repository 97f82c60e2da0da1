//! Births and deaths as they happen, for whoever has asked to hear of them. No run depends on it.

use super::{Grid, grid::TileState};
use crate::{Actor, ActorId, Cell};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A birth or a death.
#[derive(Clone, Copy, Debug)]
pub struct Vital {
    /// Whose it is, with the species that it then had.
    pub id: ActorId,
    /// Where it was.
    pub cell: Cell,
    /// That of a death. A birth has none.
    pub cause: Option<&'static str>,
    /// The parent, or the killer.
    pub by: Option<ActorId>,
}

/// Behind a lock, so that whoever only looks at a world can empty it.
#[derive(Default)]
pub(crate) struct Journal(Mutex<Vec<Vital>>);

impl Journal {
    pub fn entries(&self) -> MutexGuard<'_, Vec<Vital>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Grid {
    /// Names the parent of an actor that has just been born, or the killer of one that has just died, where that is not
    /// the one whose turn it is. It shows only in a table of lives.
    #[inline]
    pub fn attribute(&mut self, actor: Actor, to: Actor) {
        self.amend(actor, |grid, vital| vital.by = grid.lasting_id(to));
    }

    /// Changes the last entry, if that is an actor's.
    #[inline]
    pub(crate) fn amend(&self, actor: Actor, change: impl FnOnce(&Self, &mut Vital)) {
        if let Some(journal) = &self.journal {
            std::hint::cold_path();
            let id = self.population.id(actor);
            if let Some(last) = journal.entries().last_mut().filter(|last| last.id == id) {
                change(self, last);
            }
        }
    }

    /// One who was born in a tile has none until the phase ends.
    fn lasting_id(&self, actor: Actor) -> Option<ActorId> {
        let is_copied = |tile: &TileState| self.population.id(actor).number <= tile.lasting_ids.len() as u64;
        (actor != Actor::NOBODY && self.tile.as_ref().is_none_or(is_copied)).then(|| self.id(actor))
    }

    pub(crate) fn keep_journal(&mut self, is_kept: bool) {
        self.journal = is_kept.then(Journal::default);
        self.has_attachments = is_kept || self.shape().is_continuous() || !self.links.is_empty();
    }

    /// `acting` is the one whose turn it is, or nobody.
    #[cold]
    pub(super) fn note(&self, actor: Actor, cause: Option<&'static str>, acting: Actor) {
        let Some(journal) = &self.journal else { return };
        let by = self.lasting_id(acting);
        journal.entries().push(Vital { id: self.population.id(actor), cell: self.cell(actor), cause, by });
    }
}
