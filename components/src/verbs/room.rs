//! The verbs that find room.

use super::Grid;
use crate::{Cell, Dice, Group, Neighbourhood, Offset, Shape, support::bits::split};

/// How many random cells are tried before the fit ones are counted.
const TRIES: usize = 64;

/// Why an actor cannot be put on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlaceError {
    /// The cell is not on the grid.
    #[error("{cell} is off the grid, which runs from (1, 1) to ({}, {})", shape.rows(), shape.cols())]
    OffGrid {
        /// The cell asked for.
        cell: Cell,
        /// The grid.
        shape: Shape,
    },
    /// The point is not in the world, or is not finite.
    #[error("the point is not in the world, where x is from 0 to below {} and y to below {}", shape.cols(), shape.rows())]
    Outside {
        /// The world.
        shape: Shape,
    },
    /// Cells are exclusive, and this one has someone on it.
    #[error("{0} is taken")]
    Taken(Cell),
    /// The species is at its maximum.
    #[error("no more than {0} can be alive at once")]
    TooMany(u32),
}

#[inline]
fn random_cell(shape: Shape, dice: &mut Dice) -> Cell {
    let (row, rest) = split(dice.bits(), shape.rows());
    Cell::from_bits(Cell::near(1, 1).bits() + Offset::new(row as i32, split(rest, shape.cols()).0 as i32).bits())
}

/// The first of [`TRIES`] random cells that passes a test.
#[inline(always)]
pub(super) fn try_cells(shape: Shape, mut dice: Dice, is_fit: impl Fn(Cell) -> bool) -> Option<Cell> {
    // Two at a time, because a second test costs less than a branch that goes the wrong way.
    for _ in 0..TRIES / 2 {
        let [first, second] = [random_cell(shape, &mut dice), random_cell(shape, &mut dice)];
        let fits = [is_fit(first), is_fit(second)];
        if fits[0] | fits[1] {
            return Some(std::hint::select_unpredictable(fits[0], first, second));
        }
    }
    None
}

impl Grid {
    /// Any cell, each as likely as another. It draws once.
    #[inline]
    pub fn random_cell(&mut self) -> Cell {
        random_cell(self.space.shape, &mut self.dice)
    }

    /// A cell with nobody on it, each as likely as another, or `None` if the grid is full.
    ///
    /// It draws once, for dice of its own. With those it tries 64 random cells, and then picks among all the empty ones
    /// in reading order.
    #[inline]
    pub fn random_empty_cell(&mut self) -> Option<Cell> {
        self.expect_unlimited();
        self.empty_cell()
    }

    #[inline(always)]
    pub(super) fn empty_cell(&mut self) -> Option<Cell> {
        if self.space.is_large() | self.shape().is_shared() {
            return self.empty_cell_of_any_grid();
        }
        let tries = self.dice.fork();
        try_cells(self.shape(), tries.clone(), |cell| self.space.has_room(cell))
            .or_else(|| self.scarce_empty_cell(tries))
    }

    #[inline(never)]
    fn empty_cell_of_any_grid(&mut self) -> Option<Cell> {
        // A birth takes a draw or two, so these are likely to be first tries some births from now.
        for mut tries in (16..18).map(|draws| self.dice.after(draws).fork()) {
            (0..2).for_each(|_| self.space.prefetch(random_cell(self.shape(), &mut tries), 0));
        }
        let tries = self.dice.fork();
        try_cells(self.shape(), tries.clone(), |cell| self.space.is_empty(&self.population, cell))
            .or_else(|| self.scarce_empty_cell(tries))
    }

    #[cold]
    fn scarce_empty_cell(&mut self, tries: Dice) -> Option<Cell> {
        let is_full = !self.shape().is_shared() && self.count(Group::ALL) == self.shape().area();
        if is_full { None } else { self.space.any_empty_cell(&self.population, tries.after(TRIES as u64).bits()) }
    }

    /// One of the empty [neighbours](Shape::neighbours) of a cell, if there is one. It draws once.
    #[inline(never)]
    pub fn random_empty_near(&mut self, centre: Cell, reach: Neighbourhood) -> Option<Cell> {
        self.expect_within(centre, reach.radius() as u32);
        let luck = self.dice.bits();
        let empty =
            || self.shape().neighbours(centre, reach).filter(|&cell| self.space.is_empty(&self.population, cell));
        empty().nth(split(luck, empty().count() as u32).0 as usize)
    }

    /// The cell of the grid that a rule means, if someone more can be put on it.
    #[inline]
    pub(super) fn room_on(&self, cell: Cell) -> Result<Cell, PlaceError> {
        let cell = self.look_at(cell).ok_or(PlaceError::OffGrid { cell, shape: self.shape() })?;
        if self.space.has_room(cell) { Ok(cell) } else { Err(PlaceError::Taken(cell)) }
    }
}
