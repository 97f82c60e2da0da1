//! The rules of a single step, for the real valley and for the expert's sketch of it alike.

use super::{Direction, Move, PROTRUSION};
use floe_components::{Cell, Grid, Health};
use std::hint::select_unpredictable;

pub(super) trait Ground {
    type Place: Copy;

    /// The place one step away, unless a protrusion or the cliff is there.
    fn beyond(&self, from: Self::Place, direction: Direction) -> Option<Self::Place>;

    /// A step of one's own free will. If it is blocked, one stays, unhurt.
    #[inline(always)]
    fn stroll(&self, from: Self::Place, direction: Direction) -> Self::Place {
        self.beyond(from, direction).unwrap_or(from)
    }

    /// A step after a fish. If it is blocked, the penguin stays and loses 1 health.
    #[inline(always)]
    fn chase(&self, from: Self::Place, direction: Direction, health: &mut Health) -> Self::Place {
        health.lose(self.beyond(from, direction).is_none().into());
        self.stroll(from, direction)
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

impl Ground for Grid {
    type Place = Cell;

    #[inline(always)]
    fn beyond(&self, from: Cell, direction: Direction) -> Option<Cell> {
        let to = self.shape().shift(from, direction.offset());
        select_unpredictable((to != from) & (self.count_on(to, PROTRUSION) == 0), Some(to), None)
    }
}
