//! Where one species is, for rules that ask about many cells in a row.

use super::{
    Actor, Cells, Grid,
    exclusive::content_of,
    roster::{Roster, ones},
    stacks::Stacks,
};
use crate::{Cell, Dice, Offset, Shape, Species};

/// Whether a species is on each cell: [`Grid::count_on`] with its look-ups made once.
#[derive(Clone, Copy)]
pub struct Presence<'a> {
    shape: Shape,
    index: Index<'a>,
}

#[derive(Clone, Copy)]
enum Index<'a> {
    Exclusive(&'a super::Exclusive, Species),
    Shared(&'a [[u32; 2]]),
}

impl<'a> Presence<'a> {
    #[inline(always)]
    fn of(shape: Shape, cells: &'a Cells, species: Species, stacks: impl FnOnce() -> &'a Stacks) -> Self {
        let index = match cells {
            Cells::Exclusive(cells) => Index::Exclusive(cells, species),
            Cells::Shared => Index::Shared(&stacks().tops),
        };
        Self { shape, index }
    }

    /// Where an offset leads, and whether that is on the grid and free of the species. If it is not on the grid, the
    /// cell means nothing.
    #[inline(always)]
    pub fn step(&self, from: Cell, offset: Offset) -> (Cell, bool) {
        let (row, col) = (from.row().wrapping_add(offset.rows), from.col().wrapping_add(offset.cols));
        if self.shape.wraps() {
            return self.is_clear(self.shape.shift(from, offset), true);
        }
        let is_on_the_grid =
            ((row.wrapping_sub(1) as u32) < self.shape.rows()) & ((col.wrapping_sub(1) as u32) < self.shape.cols());
        self.is_clear(
            std::hint::select_unpredictable(is_on_the_grid, Cell::near(row, col), Cell::near(1, 1)),
            is_on_the_grid,
        )
    }

    #[inline(always)]
    fn is_clear(&self, cell: Cell, is_on_the_grid: bool) -> (Cell, bool) {
        let is_clear = is_on_the_grid
            & match self.index {
                Index::Exclusive(cells, species) => cells.content(cell) != content_of(species),
                Index::Shared(tops) => tops[self.shape.index(cell)][1] == 0,
            };
        (cell, is_clear)
    }
}

impl Grid {
    /// Where a species is now.
    #[inline(always)]
    pub fn presence(&self, species: Species) -> Presence<'_> {
        self.expect_whole("list");
        Presence::of(self.shape, &self.cells, species, || self.stacks(species))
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
        assert!(
            self.shape.is_shared() && species != among,
            "`move_each` needs shared cells, and two different species"
        );
        self.forget_indexes(species.into());
        self.vacancies = None;
        self.stacks(among);
        let (movers, stacks): (&Roster, _) =
            (&self.rosters[species.number()], self.rosters[among.number()].stacks.get());
        let presence = Presence::of(self.shape, &Cells::Shared, among, || stacks.expect("they were built just now"));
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
