//! The checks that hold a turn to its [`Reach`], in a world of any size.

use super::Grid;
use crate::{Actor, Cell, Reach, Sight, population::Record};

impl Grid {
    #[inline]
    fn is_limited(&self) -> bool {
        self.reach.0.cells != Reach::UNLIMITED.cells
    }

    /// How many more rows and columns the turn may reach from a cell.
    #[inline]
    fn reach_left(&self, cell: Cell) -> u32 {
        let (Reach { cells, .. }, way) = (self.reach.0, cell - self.reach.1);
        cells.checked_sub(way.rows.unsigned_abs().max(way.cols.unsigned_abs())).unwrap_or_else(|| beyond_reach())
    }

    #[inline]
    pub(super) fn expect_within(&self, centre: Cell, radius: u32) {
        if self.is_limited() && radius > self.reach_left(centre) {
            beyond_reach();
        }
    }

    #[inline]
    pub(super) fn expect_sight(&self, from: Cell, sight: Sight) {
        if self.is_limited() && sight.squared > (self.reach_left(from) + 1).pow(2) {
            beyond_reach();
        }
    }

    #[inline]
    pub(crate) fn expect_unlimited(&self) {
        let advice = "give these turns with `each`, not `each_within`";
        assert!(!self.is_limited(), "a turn with a `Reach` cannot list, find or jump all over the world: {advice}");
    }

    /// The actor that a look has found.
    #[inline]
    pub(super) fn meet(&self, record: Record) -> Actor {
        assert!(
            self.reach.0.meets.contains(record.species()),
            "a turn met a species that its `Reach` leaves out: add it to `meeting`"
        );
        self.population.actor(record)
    }
}

#[cold]
fn beyond_reach() -> ! {
    panic!("a turn looked or went beyond its `Reach`: widen that")
}
