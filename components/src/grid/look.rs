//! Who, or how many, are on a cell or around it.

use super::{
    Actor, Cells, Grid,
    exclusive::{EMPTY, WALL_DEPTH, content_of, species_of},
};
use crate::{Cell, Group, Neighbourhood, Species, layer::tally};

impl Grid {
    /// Whether a cell is on the grid.
    #[inline(always)]
    fn has(&self, cell: Cell) -> bool {
        let is_indexed = self.area.contains(cell);
        assert!(is_indexed || !self.shape.contains(cell), "a turn in a tile looked beyond its `Reach`: widen that");
        is_indexed
    }

    /// Who of a species or group is on a cell, in an order that depends only on their species and slots. Nobody is on
    /// a cell that is off the grid.
    #[inline]
    pub fn on(&self, cell: Cell, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        let group = group.into();
        let (alone, stacked) = match &self.cells {
            _ if !self.has(cell) => (None, Group::of(&[])),
            Cells::Exclusive(cells) => {
                ((self.count_on(cell, group) > 0).then(|| cells.occupant_at(cells.place(cell))), Group::of(&[]))
            }
            Cells::Shared => (None, group),
        };
        alone.into_iter().chain(self.members(stacked).flat_map(move |species| self.stack(species, cell)))
    }

    /// How many of a species or group are on a cell.
    #[inline(always)]
    pub fn count_on(&self, cell: Cell, group: impl Into<Group>) -> u32 {
        let group = group.into();
        match &self.cells {
            _ if !self.has(cell) => 0,
            Cells::Exclusive(cells) => {
                species_of(cells.content(cell)).is_some_and(|found| group.contains(found)).into()
            }
            Cells::Shared => {
                self.members(group).map(|species| self.stacks(species).height(self.shape.index(cell))).sum()
            }
        }
    }

    /// Whether a cell is on the grid and has nobody on it.
    #[inline]
    pub fn is_empty(&self, cell: Cell) -> bool {
        self.shape.contains(cell) && self.count_on(cell, Group::ALL) == 0
    }

    /// Whether someone more can be put on a cell of the grid.
    #[inline(always)]
    pub(crate) fn has_room(&self, cell: Cell) -> bool {
        match &self.cells {
            Cells::Exclusive(cells) => self.has(cell) && cells.content(cell) == EMPTY,
            Cells::Shared => true,
        }
    }

    /// One of a species on a cell, each as likely as another.
    #[inline(always)]
    pub fn pick_on(&mut self, cell: Cell, species: Species) -> Option<Actor> {
        let count = self.count_on(cell, species);
        if count == 0 {
            return None;
        }
        let drawn = self.dice.below(count) as usize;
        match &self.cells {
            Cells::Exclusive(cells) => Some(cells.occupant_at(cells.place(cell))),
            Cells::Shared => self.stack(species, cell).nth(drawn),
        }
    }

    /// Who of a species or group is in the neighbourhood of a cell.
    pub fn around(&self, centre: Cell, reach: Neighbourhood, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        let group = group.into();
        self.shape.neighbours(centre, reach).flat_map(move |cell| self.on(cell, group))
    }

    /// How many of a species or group are in the neighbourhood of a cell.
    #[inline(always)]
    pub fn count_around(&self, centre: Cell, reach: Neighbourhood, group: impl Into<Group>) -> u32 {
        let group = group.into();
        match (&self.cells, group.only(), reach) {
            (Cells::Exclusive(cells), Some(species), Neighbourhood::Eight(1 | 2))
                if !self.shape.wraps() && self.area.contains(centre) =>
            {
                cells.count_close(centre, reach, species)
            }
            _ => self.count_any_way(centre, reach, group),
        }
    }

    #[inline(never)]
    fn count_any_way(&self, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        let is_close =
            reach.radius() <= WALL_DEPTH && self.has(centre) && self.shape.is_flat_around(centre, reach.radius());
        match &self.cells {
            Cells::Exclusive(cells) if is_close => {
                self.members(group).map(|species| cells.count_close(centre, reach, species)).sum()
            }
            _ => self.count_by_rows(centre, reach, group),
        }
    }

    fn count_by_rows(&self, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        let mut count = 0;
        for species in self.members(group) {
            self.shape.spans(centre, reach).for_each(|(row, cols)| {
                let (first, last) = (Cell::near(row, *cols.start()), Cell::near(row, *cols.end()));
                assert!(self.has(first) && self.has(last));
                count += match &self.cells {
                    Cells::Exclusive(cells) => {
                        let span = &cells.contents[cells.place(first)..=cells.place(last)];
                        tally(span, |content| content == content_of(species))
                    }
                    Cells::Shared => {
                        let stacks = self.stacks(species);
                        (self.shape.index(first)..=self.shape.index(last)).map(|index| stacks.height(index)).sum()
                    }
                };
            });
        }
        count - self.count_on(centre, group)
    }
}
