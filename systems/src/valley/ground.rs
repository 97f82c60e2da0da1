//! The rules of a single step, for the real valley and for the expert's sketch of it alike.

use super::{Direction, Move};
use floe_components::{Cell, Health, Presence};
use std::hint::select_unpredictable;

pub(super) trait Ground {
    type Place: Copy;

    /// The place one step away, and whether it is open: neither a protrusion nor the cliff.
    fn ahead(&self, from: Self::Place, direction: Direction) -> (Self::Place, bool);

    /// The place one step away, if it is open.
    #[inline(always)]
    fn beyond(&self, from: Self::Place, direction: Direction) -> Option<Self::Place> {
        let (to, is_open) = self.ahead(from, direction);
        is_open.then_some(to)
    }

    /// A step of one's own free will. If it is blocked, one stays, unhurt.
    #[inline(always)]
    fn stroll(&self, from: Self::Place, direction: Direction) -> Self::Place {
        let (to, is_open) = self.ahead(from, direction);
        select_unpredictable(is_open, to, from)
    }

    /// A step after a fish. If it is blocked, the penguin stays and loses 1 health.
    #[inline(always)]
    fn chase(&self, from: Self::Place, direction: Direction, health: &mut Health) -> Self::Place {
        let (to, is_open) = self.ahead(from, direction);
        health.lose((!is_open).into());
        select_unpredictable(is_open, to, from)
    }

    /// Where the player's move leads.
    #[inline(always)]
    fn after(&self, from: Self::Place, step: Move) -> Self::Place {
        match step {
            Move::Stand => from,
            Move::Step(direction) => self.stroll(from, direction),
        }
    }
}

/// Of the protrusions.
impl Ground for Presence<'_> {
    type Place = Cell;

    #[inline(always)]
    fn ahead(&self, from: Cell, direction: Direction) -> (Cell, bool) {
        self.step(from, direction.offset())
    }
}
