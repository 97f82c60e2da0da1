//! The verbs that look. Nobody is on a cell beyond a bounded edge, and one beyond a wrapping edge is the cell round it.

use super::Grid;
use crate::{Actor, Cell, Group, Neighbourhood, Sight, Species};

impl Grid {
    /// The cell of the grid that a rule means.
    #[inline]
    pub(super) fn look_at(&self, cell: Cell) -> Option<Cell> {
        self.shape().locate(cell).inspect(|&cell| self.expect_within(cell, 0))
    }

    /// Who of a species or group is on a cell: by species, and then from the last slot to the first.
    #[inline]
    pub fn on(&self, cell: Cell, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        let group = group.into();
        let cell = self.look_at(cell).filter(|&cell| self.space.count_on(&self.population, cell, group) > 0);
        let members = self.population.members(if cell.is_some() { group } else { Group::of(&[]) });
        members
            .flat_map(move |species| self.space.on(&self.population, cell.unwrap_or(Cell::NOWHERE), species))
            .map(|record| self.meet(record))
    }

    /// How many of a species or group are on a cell.
    #[inline]
    pub fn count_on(&self, cell: Cell, group: impl Into<Group>) -> u32 {
        self.look_at(cell).map_or(0, |cell| self.space.count_on(&self.population, cell, group.into()))
    }

    /// Whether anyone of a species is on a cell.
    #[inline]
    pub fn is_on(&self, cell: Cell, species: Species) -> bool {
        self.look_at(cell).is_some_and(|cell| self.space.is_on(&self.population, cell, species))
    }

    /// Whether a cell is on the grid and has nobody on it.
    #[inline]
    pub fn is_empty(&self, cell: Cell) -> bool {
        self.look_at(cell).is_some_and(|cell| self.space.is_empty(&self.population, cell))
    }

    /// One of those of a species [on](Grid::on) a cell. It draws only if there are several.
    #[inline(always)]
    pub fn pick_on(&mut self, cell: Cell, species: Species) -> Option<Actor> {
        let record = self.space.pick_on(&self.population, self.look_at(cell)?, species, &mut self.dice)?;
        Some(self.meet(record))
    }

    /// Who of a species or group is [on](Grid::on) each of a cell's [neighbours](crate::Shape::neighbours).
    pub fn around(&self, centre: Cell, reach: Neighbourhood, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        let group = group.into();
        self.expect_within(centre, reach.radius() as u32);
        self.shape().neighbours(centre, reach).flat_map(move |cell| self.on(cell, group))
    }

    /// How many of a species or group are [around](Grid::around) a cell.
    #[inline]
    pub fn count_around(&self, centre: Cell, reach: Neighbourhood, group: impl Into<Group>) -> u32 {
        self.expect_within(centre, reach.radius() as u32);
        match self.shape().locate(centre) {
            Some(centre) => self.space.count_around(&self.population, centre, reach, group.into()),
            None => self.space.count_by_rows(&self.population, centre, reach, group.into()),
        }
    }

    /// The nearest cell in sight of `seeker` that holds one of a species, the seeker aside. It draws once, to pick among
    /// the tied cells in reading order.
    #[inline(always)]
    pub fn nearest(&mut self, seeker: Actor, species: Species, sight: Sight) -> Option<Cell> {
        let from = self.living_cell(seeker);
        self.expect_sight(from, sight);
        self.space.nearest(&self.population, (from, seeker.record), species, sight, self.dice.bits())
    }

    /// The cell of each of a species or group that is in sight of a cell, by species and then by slot. It looks at
    /// every one of them, quickly, so it suits a group that moves more often than it is looked for.
    #[inline]
    pub fn for_each_in_sight(&self, from: Cell, sight: Sight, group: impl Into<Group>, visit: impl FnMut(Cell)) {
        self.expect_sight(from, sight);
        self.space.for_each_in_sight(&self.population, from, sight, group.into(), visit);
    }

    /// Whether [`Grid::for_each_in_sight`] would find anyone.
    #[inline]
    pub fn is_any_in_sight(&self, from: Cell, sight: Sight, group: impl Into<Group>) -> bool {
        self.expect_sight(from, sight);
        self.space.is_any_in_sight(&self.population, from, sight, group.into())
    }
}
