//! The verbs that move an actor in one go.

use super::{Actors, Grid, Order, PlaceError};
use crate::{Actor, Cell, Components, Group, Offset, Species, space::Picks};

impl Grid {
    /// Where a step leads, unless it leaves the grid, or ends on one of `walls` or on a cell with no room.
    #[inline]
    pub fn ahead(&self, from: Cell, offset: Offset, walls: Species) -> Option<Cell> {
        let to = self.shape().neighbour(from, offset)?;
        self.expect_within(to, 0);
        (self.space.has_room(to) && !self.space.is_on(&self.population, to, walls)).then_some(to)
    }
}

impl<C: Components> Actors<'_, C> {
    /// Moves by an offset, as [`Shape::shift`](crate::Shape::shift) does, unless cells are exclusive and that one is
    /// taken. Returns the cell where the actor then is.
    #[inline(always)]
    pub fn shift(&mut self, actor: Actor, offset: Offset) -> Cell {
        let from = self.living_cell(actor);
        let to = self.shape().shift(from, offset);
        self.expect_within(to, 0);
        if self.space.has_room(to) { self.relocate(actor, from, to) } else { from }
    }

    /// Moves by an offset if the cell [ahead](Grid::ahead) is open, and returns whether it was.
    #[inline]
    pub fn step(&mut self, actor: Actor, offset: Offset, walls: Species) -> bool {
        let from = self.living_cell(actor);
        self.ahead(from, offset, walls).map(|to| self.relocate(actor, from, to)).is_some()
    }

    /// Moves straight to a cell, however far.
    #[inline]
    pub fn move_to(&mut self, actor: Actor, cell: Cell) -> Result<(), PlaceError> {
        let from = self.living_cell(actor);
        match self.room_on(cell) {
            Err(PlaceError::Taken(own)) if own == from => Ok(()),
            room => room.map(|to| _ = self.relocate(actor, from, to)),
        }
    }

    /// Moves to a [random empty cell](Grid::random_empty_cell) and returns it, or stays if the grid is full.
    #[inline]
    pub fn jump(&mut self, actor: Actor) -> Option<Cell> {
        let from = self.living_cell(actor);
        self.random_empty_cell().map(|to| self.relocate(actor, from, to))
    }

    /// For every one of a species, in slot order, picks one of these offsets and [shifts](Actors::shift) by it.
    #[inline]
    pub fn shift_each<const N: usize>(&mut self, species: Species, offsets: &[Offset; N]) {
        self.each(species, Order::Fixed, |actors, actor| {
            let offset = actors.dice().pick(offsets);
            actors.shift(actor, offset);
        });
    }

    /// Every one of a species or group, in slot order, tries a [step](Actors::step) by one of these offsets, each as
    /// likely as another. It draws once for all, and an actor's offset is a hash of that draw, its species and its slot.
    #[inline]
    pub fn step_each<const N: usize>(&mut self, group: impl Into<Group>, offsets: &[Offset; N], walls: Species) {
        const { assert!(N > 0, "there must be an offset to draw") };
        let picks = Picks(self.dice().bits());
        self.step_all(group.into(), offsets, picks, walls, |_, _| {});
    }

    /// Every one of a species or group, in slot order, tries the same [step](Actors::step). Then each whose way was not
    /// open has a turn.
    #[inline]
    pub fn push_each(
        &mut self,
        group: impl Into<Group>,
        offset: Offset,
        walls: Species,
        blocked: impl FnMut(&mut Self, Actor),
    ) {
        let group = group.into();
        let (mut stayed, mut turns) = (std::mem::take(&mut self.grid.stayed), std::mem::take(&mut self.grid.turns));
        self.step_all(group, &[offset], Picks(0), walls, |block, actors| stayed.push((block, actors)));
        turns.clear();
        stayed.drain(..).for_each(|(block, actors)| turns.extend(self.population.among(block, actors)));
        self.give_turns(group, &mut turns, Order::Fixed, blocked);
        (self.grid.stayed, self.grid.turns) = (stayed, turns);
    }

    /// `stayed` hears of those who did not move: a block, and a bit for each of them in it.
    #[inline]
    fn step_all<const N: usize>(
        &mut self,
        group: Group,
        offsets: &[Offset; N],
        picks: Picks<N>,
        walls: Species,
        mut stayed: impl FnMut(u32, u64),
    ) {
        self.expect_unlimited();
        let Grid { space, population, .. } = self.grid;
        if !space.step_all((population, &mut self.positions), group, (offsets, picks), walls, &mut stayed) {
            std::hint::cold_path();
            self.each(group, Order::Fixed, |actors, actor| {
                let (id, index) = (actors.id(actor), actor.record.index() as u32);
                if !actors.step(actor, offsets[picks.of(id.species, id.slot)], walls) {
                    stayed(index / u64::BITS, 1 << (index % u64::BITS));
                }
            });
        }
    }

    #[inline(always)]
    fn relocate(&mut self, actor: Actor, from: Cell, to: Cell) -> Cell {
        self.grid.space.relocate(actor.record, from, to);
        self.note_cell(actor.record, to);
        to
    }
}
