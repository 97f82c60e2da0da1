//! Who, or how many, are on a cell or around it.

use super::{
    Actor, Grid,
    exclusive::{EMPTY, WALL_DEPTH, content_of, species_of},
};
use crate::{Cell, Group, Neighbourhood, Offset, Species, layer::tally};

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
        let (is_shared, place) = (self.shape.is_shared(), self.shape.place(cell));
        let alone =
            (!is_shared && self.count_on(cell, group) > 0).then(|| self.cells.occupant_at(self.cells.place(cell)));
        let stacked = self.members(if is_shared && place.is_some() { group } else { Group::of(&[]) });
        alone.into_iter().chain(stacked.flat_map(move |species| self.stack(species, place.unwrap_or_default())))
    }

    /// How many of a species or group are on a cell.
    #[inline(always)]
    pub fn count_on(&self, cell: Cell, group: impl Into<Group>) -> u32 {
        let group = group.into();
        if self.shape.is_shared() {
            let heights = |index| self.members(group).map(|species| self.stacks(species).height(index)).sum();
            return self.shape.place(cell).map_or(0, heights);
        }
        (self.has(cell) && species_of(self.cells.content(cell)).is_some_and(|found| group.contains(found))).into()
    }

    /// Whether anyone of a species is on a cell.
    #[inline(always)]
    pub fn is_on(&self, cell: Cell, species: Species) -> bool {
        match self.shape.is_shared() {
            true => self.shape.place(cell).is_some_and(|index| self.stacks(species).occupied[index]),
            false => self.count_on(cell, species) > 0,
        }
    }

    /// Whether a cell is on the grid and has nobody on it.
    #[inline]
    pub fn is_empty(&self, cell: Cell) -> bool {
        self.shape.contains(cell) && self.count_on(cell, Group::ALL) == 0
    }

    /// Where a step leads, unless it leaves the grid, or ends on one of `walls` or on a cell with no room.
    #[inline(always)]
    pub fn ahead(&self, from: Cell, offset: Offset, walls: Species) -> Option<Cell> {
        let to = self.shape.neighbour(from, offset)?;
        let is_open = match self.shape.is_shared() {
            true => !self.stacks(walls).occupied[self.shape.index(to)],
            false => self.has_room(to),
        };
        is_open.then_some(to)
    }

    /// Whether someone more can be put on a cell of the grid.
    #[inline(always)]
    pub(crate) fn has_room(&self, cell: Cell) -> bool {
        self.shape.is_shared() || self.has(cell) && self.cells.content(cell) == EMPTY
    }

    /// One of a species on a cell, each as likely as another.
    #[inline(always)]
    pub fn pick_on(&mut self, cell: Cell, species: Species) -> Option<Actor> {
        if !self.shape.is_shared() {
            return (self.count_on(cell, species) > 0).then(|| self.cells.occupant_at(self.cells.place(cell)));
        }
        let index = self.shape.place(cell).filter(|&index| self.own_stacks(species).occupied[index])?;
        let height = self.stacks(species).height(index);
        let drawn = self.dice.below(height) as usize;
        self.stack(species, index).nth(drawn)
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
        match (group.only(), reach) {
            (Some(species), Neighbourhood::Eight(1 | 2))
                if !(self.shape.wraps() | self.shape.is_shared()) && self.area.contains(centre) =>
            {
                self.cells.count_close(centre, reach, species)
            }
            _ => self.count_any_way(centre, reach, group),
        }
    }

    #[cold]
    fn count_any_way(&self, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        let is_close =
            reach.radius() <= WALL_DEPTH && self.has(centre) && self.shape.is_flat_around(centre, reach.radius());
        if is_close && !self.shape.is_shared() {
            return self.members(group).map(|species| self.cells.count_close(centre, reach, species)).sum();
        }
        self.count_by_rows(centre, reach, group)
    }

    fn count_by_rows(&self, centre: Cell, reach: Neighbourhood, group: Group) -> u32 {
        let mut count = 0;
        for species in self.members(group) {
            self.shape.spans(centre, reach).for_each(|(row, cols)| {
                let (first, last) = (Cell::near(row, *cols.start()), Cell::near(row, *cols.end()));
                assert!(self.has(first) && self.has(last));
                count += match self.shape.is_shared() {
                    false => {
                        let span = &self.cells.contents[self.cells.place(first)..=self.cells.place(last)];
                        tally(span, |content| content == content_of(species))
                    }
                    true => {
                        let stacks = self.stacks(species);
                        (self.shape.index(first)..=self.shape.index(last)).map(|index| stacks.height(index)).sum()
                    }
                };
            });
        }
        count - self.count_on(centre, group)
    }
}
