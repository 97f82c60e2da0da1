//! What a walker sees of the cells beside it.

use super::{
    Cells, Directions, Space,
    exclusive::{Content, EMPTY, Exclusive, content_of},
    ranking::Ranking,
};
use crate::{Cell, Offset, Species, population::Population};

/// A walker's place on a grid from which it has been taken up. A direction is a place in [`Offset::EIGHT`].
pub(crate) trait Terrain {
    fn cell(&self) -> Cell;
    /// Where the neighbour has room or holds its prey.
    fn open(&self) -> Directions;
    fn ranking(&self, target: Cell) -> Ranking;
    /// Steps, and returns whether onto its prey.
    fn step(&mut self, direction: usize) -> bool;

    /// The same for the one neighbour that is nearest to another cell, if that is quickly known to be open.
    fn step_straight(&mut self, _target: Cell) -> Option<bool> {
        None
    }
}

/// On a grid of any kind.
pub(crate) struct AnyTerrain<'a> {
    pub space: &'a Space,
    pub population: &'a Population,
    pub prey: Option<Species>,
    pub cell: Cell,
}

impl AnyTerrain<'_> {
    #[inline]
    fn holds_prey(&self, cell: Cell) -> bool {
        self.prey.is_some_and(|prey| self.space.is_on(self.population, cell, prey))
    }
}

impl Terrain for AnyTerrain<'_> {
    fn cell(&self) -> Cell {
        self.cell
    }

    #[inline]
    fn open(&self) -> Directions {
        let (shape, from) = (self.space.shape, self.cell);
        let is_open = |cell: Cell| cell != from && (self.space.has_room(cell) || self.holds_prey(cell));
        match &self.space.cells {
            _ if !shape.wrapping().is_flat_around(from, 1) => Offset::EIGHT
                .iter()
                .rfold(0, |open, &step| open << 1 | Directions::from(shape.neighbour(from, step).is_some_and(is_open))),
            Cells::Exclusive(cells) => cells.open_directions(cells.place(from), self.prey.map_or(EMPTY, content_of)),
            Cells::Shared(_) => Directions::MAX,
        }
    }

    #[inline]
    fn ranking(&self, target: Cell) -> Ranking {
        Ranking::on(self.space.shape, self.cell, target)
    }

    #[inline]
    fn step(&mut self, direction: usize) -> bool {
        self.cell = self.space.shape.shift(self.cell, Offset::EIGHT[direction]);
        self.holds_prey(self.cell)
    }
}

/// On a bounded grid of exclusive cells, whose wall spares every test of an edge.
pub(crate) struct WalledTerrain<'a> {
    cells: &'a Exclusive,
    prey: Content,
    cell: Cell,
    place: usize,
}

impl Space {
    #[inline]
    pub fn walled_terrain(&self, cell: Cell, prey: Option<Species>) -> Option<WalledTerrain<'_>> {
        let (Cells::Exclusive(cells), false) = (&self.cells, self.shape.wraps()) else { return None };
        Some(WalledTerrain { cells, prey: prey.map_or(EMPTY, content_of), cell, place: cells.place(cell) })
    }
}

impl WalledTerrain<'_> {
    #[inline]
    fn advance(&mut self, step: Offset, places: isize) {
        (self.cell, self.place) =
            (Cell::from_bits(self.cell.bits() + step.bits()), self.place.wrapping_add_signed(places));
    }
}

impl Terrain for WalledTerrain<'_> {
    #[inline]
    fn cell(&self) -> Cell {
        self.cell
    }

    #[inline]
    fn open(&self) -> Directions {
        self.cells.open_directions(self.place, self.prey)
    }

    #[inline]
    fn ranking(&self, target: Cell) -> Ranking {
        Ranking::of(target - self.cell)
    }

    #[inline]
    fn step(&mut self, direction: usize) -> bool {
        self.advance(Offset::EIGHT[direction], self.cells.steps[direction]);
        self.prey != EMPTY && self.cells.contents[self.place] != EMPTY
    }

    #[inline]
    fn step_straight(&mut self, target: Cell) -> Option<bool> {
        let step = Offset::new((target - self.cell).rows.signum(), (target - self.cell).cols.signum());
        let places = step.rows as isize * self.cells.stride as isize + step.cols as isize;
        let content = self.cells.contents[self.place.wrapping_add_signed(places)];
        ((content == EMPTY) | (content == self.prey)).then(|| self.advance(step, places)).map(|()| content != EMPTY)
    }
}
