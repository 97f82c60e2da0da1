//! Where one species is, for rules that ask about many cells in a row.

use super::{Actor, Grid, roster::ones};
use crate::{Cell, Dice, Offset, Shape, Species};

/// Whether a species is on each of a bounded grid's shared cells: [`Grid::count_on`] with its look-ups made once.
#[derive(Clone, Copy)]
pub struct Presence<'a> {
    shape: Shape,
    tops: &'a [[u32; 2]],
}

impl Presence<'_> {
    /// Where an offset leads, and whether that is on the grid and free of the species. If it is not on the grid, the
    /// cell means nothing.
    #[inline(always)]
    pub fn step(&self, from: Cell, offset: Offset) -> (Cell, bool) {
        let (row, col) = (from.row().wrapping_add(offset.rows), from.col().wrapping_add(offset.cols));
        let (above, before) = (row.wrapping_sub(1) as u32, col.wrapping_sub(1) as u32);
        let is_on_the_grid = (above < self.shape.rows()) & (before < self.shape.cols());
        let index = std::hint::select_unpredictable(
            is_on_the_grid,
            above.wrapping_mul(self.shape.cols()).wrapping_add(before),
            0,
        );
        (Cell::near(row, col), is_on_the_grid & (self.tops[index as usize][1] == 0))
    }
}

impl Grid {
    /// Where a species is now. The grid must be bounded, and its cells shared.
    #[inline(always)]
    pub fn presence(&self, species: Species) -> Presence<'_> {
        assert!(
            self.shape.is_shared() && !self.shape.wraps(),
            "this needs a bounded grid of shared cells: use `count_on`"
        );
        Presence { shape: self.shape, tops: &self.stacks(species).tops }
    }

    /// Moves each of a species on a grid of shared cells, and tells `moved` of each.
    #[inline(always)]
    pub(crate) fn move_each(
        &mut self,
        species: Species,
        among: Species,
        mut rule: impl FnMut(&Presence, &mut Dice, Cell) -> Cell,
        mut moved: impl FnMut(Actor, Cell),
    ) {
        assert!(species != among, "a species cannot `move_each` among itself: use `each`");
        self.presence(among);
        if self.is_indexed(species) {
            self.vacancies = None;
            self.forget_indexes(species.into());
        }
        let (movers, stacks) = (&self.rosters[species.number()], self.rosters[among.number()].stacks.get());
        let presence = Presence { shape: self.shape, tops: &stacks.expect("they were built just now").tops };
        let (seats, mut dice) = (&mut self.seats[..], self.dice.clone());
        for (run, taken) in movers.runs() {
            for actor in ones(taken).map(|bit| run[bit as usize]) {
                let seat = &mut seats[actor.seat()];
                seat.cell = rule(&presence, &mut dice, seat.cell);
                assert!(presence.shape.contains(seat.cell), "a rule moved an actor off the grid");
                moved(actor, seat.cell);
            }
        }
        self.dice = dice;
    }
}
