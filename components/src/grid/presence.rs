//! Where one species is, for rules that ask about many cells in a row.

use super::{Actor, Grid, bits::ones};
use crate::{Cell, Dice, Offset, Shape, Species, shape::from_corner};
use std::hint::select_unpredictable;

/// Whether a species is on each of a bounded grid's shared cells: [`Grid::count_on`] with its look-ups made once.
#[derive(Clone, Copy)]
pub struct Presence<'a> {
    shape: Shape,
    occupied: &'a [bool],
}

impl Presence<'_> {
    /// Where an offset leads from a cell of the grid, and whether that is on the grid and free of the species. If it is
    /// not on the grid, the cell means nothing.
    #[inline(always)]
    pub fn step(&self, from: Cell, offset: Offset) -> (Cell, bool) {
        let side = Shape::MAX_SIDE as i32;
        let is_short = ((offset.rows.wrapping_add(side) | offset.cols.wrapping_add(side)) as u32) < 2 * Shape::MAX_SIDE;
        let to = Cell::from_bits(from.bits().wrapping_add(offset.bits()));
        let (above, before) = from_corner(to);
        let (index, last) = ((above * self.shape.cols() + before) as usize, self.occupied.len() - 1);
        let index = select_unpredictable(is_short & (before < self.shape.cols()), index, last);
        (to, !self.occupied[select_unpredictable(index < last, index, last)])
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
        Presence { shape: self.shape, occupied: &self.stacks(species).occupied }
    }

    /// Moves each of a species on a grid of shared cells as a rule says, and tells `moved` of each.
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
        self.unindex(species);
        let stacks = self.rosters[among.number()].stacks.get().expect("they were built just now");
        let presence = Presence { shape: self.shape, occupied: &stacks.occupied };
        // A copy can stay in a register.
        let mut dice = self.dice.clone();
        for &block in &self.rosters[species.number()].blocks {
            let (living, cells) = (self.seats.company(block), self.seats.cells_of_mut(block));
            for bit in ones(living.seats) {
                let to = rule(&presence, &mut dice, Cell::from_bits(cells[bit as usize]));
                assert!(presence.shape.place(to).is_some(), "a rule moved an actor off the grid");
                cells[bit as usize] = to.bits();
                moved(living.first.later(bit), to);
            }
        }
        self.dice = dice;
    }

    /// Drops every index that a move of the species would have to tell.
    #[inline(always)]
    pub(super) fn unindex(&mut self, species: Species) {
        self.expect_declared(species);
        if self.is_indexed(species) {
            self.vacancies = None;
            self.forget_indexes(species.into());
        }
    }
}
