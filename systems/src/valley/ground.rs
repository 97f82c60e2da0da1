//! Where a step ends and what it costs, in the real valley and in the expert's sketch of it alike.

use super::{Direction, Move, PROTRUSION};
use floe_components::{Cell, Grid, Health};

/// A penguin that is blocked on its way after a fish loses 1 health.
#[inline(always)]
pub(super) fn pay_for_chase(health: &mut Health, is_blocked: bool) {
    health.lose(is_blocked.into());
}

pub(super) trait Ground {
    type Place: Copy;

    /// Where a step ends, and whether the way is open. One that a protrusion or the cliff blocks ends where it began.
    fn exit(&self, from: Self::Place, direction: Direction) -> (Self::Place, bool);

    /// The place one step away, if it is open.
    #[inline(always)]
    fn beyond(&self, from: Self::Place, direction: Direction) -> Option<Self::Place> {
        let (to, is_open) = self.exit(from, direction);
        is_open.then_some(to)
    }

    /// A step of one's own free will.
    #[inline(always)]
    fn stroll(&self, from: Self::Place, direction: Direction) -> Self::Place {
        self.exit(from, direction).0
    }

    /// A step after a fish.
    #[inline(always)]
    fn chase(&self, from: Self::Place, direction: Direction, health: &mut Health) -> Self::Place {
        let (to, is_open) = self.exit(from, direction);
        pay_for_chase(health, !is_open);
        to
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
    fn exit(&self, from: Cell, direction: Direction) -> (Cell, bool) {
        self.ahead(from, direction.offset(), PROTRUSION).map_or((from, false), |to| (to, true))
    }
}
