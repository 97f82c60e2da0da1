//! The verbs of birth and death. A newborn takes the lowest free slot of its species, and the next id.
//!
//! In continuous space one that is born on a given cell is at its centre and faces east. One on a random cell then draws a
//! point on that and a heading, and a copy has those of its parent.

use super::{Actors, Grid, PlaceError, grid::dead_actor, room::try_cells};
use crate::{Actor, Cell, Components, Dice, Neighbourhood, Species};

impl<C: Components> Actors<'_, C> {
    /// Brings a new actor to life on a cell.
    #[inline]
    pub fn spawn(&mut self, species: Species, cell: Cell, components: C) -> Result<Actor, PlaceError> {
        let cell = self.room_on(cell)?;
        self.is_below_most(species).ok_or(PlaceError::TooMany(self.most(species)))?;
        Ok(self.bring_to_life(species, cell, components))
    }

    /// Brings a new actor to life on a [random cell](Grid::random_cell) where cells are shared, and otherwise on a
    /// [random empty one](Grid::random_empty_cell), and then draws its components. Nothing is drawn if the species is at
    /// its maximum, and nobody is born if there is no room.
    #[inline(always)]
    pub fn spawn_anywhere(&mut self, species: Species, components: impl FnOnce(&mut Dice) -> C) -> Option<Actor> {
        if !self.is_below_most(species) {
            return None;
        } else if let Some(tile) = &mut self.grid.tile {
            // A tile does not know where there is room, so the newborn gets its cell when the phase ends.
            std::hint::cold_path();
            tile.room_elsewhere = tile.room_elsewhere.checked_sub(1)?;
            self.grid.space.ahead.note_arrival(species);
            let (actor, components) = (self.grid.population.add(species, Cell::NOWHERE), components(self.dice()));
            self.set_components(actor, components);
            self.note(actor, None, self.acting);
            return Some(actor);
        }
        let cell = if self.shape().is_shared() { self.random_cell() } else { self.empty_cell()? };
        let components = components(self.dice());
        Some(self.bring_to_life_at_random(species, cell, components))
    }

    /// Brings a copy of an actor to life: on its cell where cells are shared, and otherwise on a
    /// [random empty one](Grid::random_empty_near) of its eight neighbours. Nobody is born if there is no room or the
    /// species is at its maximum.
    #[inline(always)]
    pub fn spawn_copy(&mut self, parent: Actor) -> Option<Actor> {
        let (species, home) = (self.species(parent), self.living_cell(parent));
        let cell = if self.shape().is_shared() { home } else { self.random_empty_near(home, Neighbourhood::Eight(1))? };
        if !self.is_below_most(species) {
            return None;
        }
        let child = self.bring_to_life(species, cell, self.components(parent));
        self.attribute(child, parent);
        if self.shape().is_continuous() {
            self.grid.copy_pose(parent.record, child.record);
        }
        Some(child)
    }

    /// Brings a number of actors to life, each on a random cell that has room and passes a test, and returns how many
    /// found one.
    ///
    /// For each it draws the components, and then once for dice with which it tries 64 random cells. When all those have
    /// failed, it lists the fit cells in reading order. From then on it picks from the list, and a cell that no longer
    /// fits gives its place to the last.
    #[inline]
    pub fn spawn_crowd(
        &mut self,
        species: Species,
        count: u32,
        is_fit: impl Fn(&Grid, Cell) -> bool,
        components: impl FnMut(&mut Dice) -> C,
    ) -> u32 {
        self.spawn_crowd_where(species, count, |grid, cell, _| is_fit(grid, cell), components)
    }

    /// As [`Actors::spawn_crowd`], with a test that sees the newborn's components too.
    #[inline]
    pub fn spawn_crowd_where(
        &mut self,
        species: Species,
        count: u32,
        is_fit: impl Fn(&Grid, Cell, &C) -> bool,
        components: impl FnMut(&mut Dice) -> C,
    ) -> u32 {
        self.spawn_crowd_then((species, count), is_fit, components, |_, _| {})
    }

    /// `born` hears of each at once.
    #[inline]
    pub(crate) fn spawn_crowd_then(
        &mut self,
        (species, count): (Species, u32),
        is_fit: impl Fn(&Grid, Cell, &C) -> bool,
        mut components: impl FnMut(&mut Dice) -> C,
        mut born: impl FnMut(&mut Self, Actor),
    ) -> u32 {
        self.expect_unlimited();
        let (count, shape, mut listed) =
            (count.min(self.most(species).saturating_sub(self.count(species))), self.shape(), None);
        for so_far in 0..count {
            let components = components(self.dice());
            let fits = |grid: &Grid, cell| grid.space.has_room(cell) && is_fit(grid, cell, &components);
            let tried = listed
                .is_none()
                .then(|| self.grid.dice.fork())
                .and_then(|tries| try_cells(shape, tries, |cell| fits(self, cell)));
            let Some(cell) = tried.or_else(|| self.grid.pick_listed(&mut listed, &fits)) else { return so_far };
            let actor = self.bring_to_life_at_random(species, cell, components);
            born(self, actor);
        }
        count
    }

    /// An actor takes the lowest free slot of another species, and keeps its id, its place, its links and its components.
    /// It returns the actor's new handle, and the old one must not be used again. Its turn in a running `each` is still
    /// to come, if its new species is in that group.
    pub fn change_species(&mut self, actor: Actor, species: Species) -> Result<Actor, PlaceError> {
        self.expect_unlimited();
        let cell = self.living_cell(actor);
        if species == self.species(actor) {
            return Ok(actor);
        }
        self.is_below_most(species).ok_or(PlaceError::TooMany(self.most(species)))?;
        let (components, grid) = (self.components(actor), &mut *self.grid);
        grid.space.leave(actor.record, cell);
        let changed = grid.population.change_species(actor, species);
        grid.space.enter(changed.record, cell);
        grid.links.iter_mut().for_each(|links| links.hand_over(actor, changed));
        if grid.shape().is_continuous() {
            grid.copy_pose(actor.record, changed.record);
        }
        grid.detach(actor);
        if actor == self.acting {
            self.acting = changed;
        } else {
            self.died_out_of_turn = self.died_out_of_turn | actor.record.species();
        }
        self.write_body(actor, Cell::NOWHERE, false);
        self.write_body(changed, cell, true);
        self.set_components(changed, components);
        Ok(changed)
    }

    /// An actor dies and leaves the grid. Its slot is free at once.
    #[inline(always)]
    pub fn remove(&mut self, actor: Actor) {
        self.end_life(actor, Cell::NOWHERE, false);
    }

    /// As [`Actors::remove`], with a cause for the table of lives.
    #[inline(always)]
    pub fn remove_for(&mut self, actor: Actor, cause: &'static str) {
        self.remove(actor);
        self.amend(actor, |_, death| death.cause = Some(cause));
    }

    /// As [`Actors::remove`], and it counts among the [eaten](Grid::eaten).
    #[inline(always)]
    pub fn eat(&mut self, prey: Actor) {
        self.end_life(prey, Cell::NOWHERE, true);
    }

    /// [Picks](Grid::pick_on) one of a species on a cell, if any is there, and eats it.
    #[inline(always)]
    pub fn eat_on(&mut self, cell: Cell, species: Species) -> Option<Actor> {
        let prey = self.pick_on(cell, species)?;
        self.eat(prey);
        Some(prey)
    }

    /// An actor dies but keeps its position, as [remains](Grid::remains) that are in nobody's way, until its slot is
    /// used again.
    pub fn fell(&mut self, actor: Actor) {
        self.end_life(actor, self.cell(actor), false);
    }

    #[inline]
    fn is_below_most(&self, species: Species) -> bool {
        self.count(species) < self.most(species)
    }

    #[inline(always)]
    pub(crate) fn bring_to_life(&mut self, species: Species, cell: Cell, components: C) -> Actor {
        let actor = self.grid.population.add(species, cell);
        self.grid.space.enter(actor.record, cell);
        self.write_body(actor, cell, true);
        C::write(&mut self.columns, actor.record.index(), components);
        if self.journal.is_some() {
            self.note(actor, None, self.acting);
        }
        actor
    }

    /// On a cell that was drawn.
    #[inline(always)]
    fn bring_to_life_at_random(&mut self, species: Species, cell: Cell, components: C) -> Actor {
        let actor = self.bring_to_life(species, cell, components);
        if self.shape().is_continuous() {
            self.grid.scatter_on_cell(actor.record);
        }
        actor
    }

    #[inline(always)]
    pub(crate) fn end_life(&mut self, actor: Actor, remains: Cell, is_eaten: bool) {
        if actor == self.acting {
            self.grid.space.leave(actor.record, self.population.cell_in(actor.record));
            self.acting = Actor::NOBODY;
        } else {
            match self.population.standing(actor) {
                Some(cell) => self.grid.space.leave(actor.record, cell),
                None if self.is_alive(actor) => std::hint::cold_path(),
                None => dead_actor(),
            }
            self.died_out_of_turn = self.died_out_of_turn | actor.record.species();
        }
        if self.has_attachments {
            self.grid.see_to_death(actor, is_eaten, self.acting);
        }
        self.grid.population.end(actor.record, remains, is_eaten);
        self.write_body(actor, remains, false);
    }
}

impl Grid {
    #[cold]
    fn see_to_death(&mut self, actor: Actor, is_eaten: bool, acting: Actor) {
        let cause = match acting {
            _ if is_eaten => "eaten",
            Actor::NOBODY => "died",
            _ => "killed",
        };
        self.note(actor, Some(cause), acting);
        self.detach(actor);
    }

    #[cold]
    fn detach(&mut self, actor: Actor) {
        self.links.iter_mut().for_each(|links| links.remove_all(actor));
        self.space.points.iter_mut().for_each(|points| points.forget(actor.record));
    }

    #[cold]
    fn pick_listed(&mut self, listed: &mut Option<Vec<Cell>>, fits: &dyn Fn(&Self, Cell) -> bool) -> Option<Cell> {
        let cells = listed.get_or_insert_with(|| self.shape().cells().filter(|&cell| fits(self, cell)).collect());
        while !cells.is_empty() {
            let place = self.dice.below(cells.len() as u32) as usize;
            if fits(self, cells[place]) {
                return Some(cells[place]);
            }
            cells.swap_remove(place);
        }
        None
    }
}
