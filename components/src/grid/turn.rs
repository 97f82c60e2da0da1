//! What the grid knows of the turns being given.

use super::{Actor, few::Found};
use crate::{Group, Species};

#[derive(Clone, Copy)]
pub(crate) struct Turn {
    pub actor: Actor,
    pub next: Actor,
    /// A search made for the next. It never outlasts the phase, so a save need not hold it.
    pub(super) foreseen: Found,
    /// For each species, whether one has been put on a cell since then.
    pub(super) stirred: [bool; Species::LIMIT],
    /// Whose turns they are.
    group: Group,
    /// Whether one of them may have died before its turn. Until then, nobody need be checked.
    pub is_upset: bool,
    /// That, or the world is large. An ordinary turn begins with just this test.
    pub needs_care: bool,
}

/// Between phases, and so for what is left of a phase that had another inside it.
impl Default for Turn {
    fn default() -> Self {
        Self {
            actor: Actor::NOBODY,
            next: Actor::NOBODY,
            foreseen: Found::NOTHING,
            stirred: [true; _],
            group: Group::ALL,
            is_upset: true,
            needs_care: true,
        }
    }
}

impl Turn {
    #[inline(always)]
    pub fn first(group: Group, is_large: bool) -> Self {
        Self { group, is_upset: false, needs_care: is_large, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn note_death(&mut self, actor: Actor) {
        if actor != self.actor && self.group.contains(actor.species()) {
            (self.is_upset, self.needs_care) = (true, true);
        }
    }
}
