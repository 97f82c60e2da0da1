//! The verbs: how rules take turns, move, breed and die.

mod columns;
mod crowd;
mod pool;
mod stage;
mod tiles;
mod turns;
mod walk;

pub use columns::Components;
pub(crate) use pool::Pool;
pub use stage::Stage;
pub use tiles::Reach;
pub use turns::Order;
pub use walk::{Aim, Walk, Walked};

use crate::{Actor, Alive, Cell, Dice, Grid, GridImage, Neighbourhood, Position, Shape, Species};
use bevy_ecs::component::Component;
pub(crate) use columns::Slices;
use std::ops::{Deref, DerefMut};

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
    /// Cells are exclusive, and this one has someone on it.
    #[error("{0} is taken")]
    Taken(Cell),
    /// The species is at its maximum.
    #[error("no more than {0} can be alive at once")]
    TooMany(u32),
}

/// The actors of a world, open to a rule. Get them from a [`Stage`].
///
/// Every verb changes the entities' components and the [`Grid`] together, and marks what it writes for Bevy's change
/// detection. It also reads as the grid, so `actors.count(..)` and `actors.dice()` work.
pub struct Actors<'a, C: Components = ()> {
    grid: &'a mut Grid,
    positions: Slices<'a, Position>,
    alive: Slices<'a, Alive>,
    columns: C::Columns<'a>,
}

impl<C: Components> Deref for Actors<'_, C> {
    type Target = Grid;

    #[inline(always)]
    fn deref(&self) -> &Grid {
        self.grid
    }
}

impl<C: Components> DerefMut for Actors<'_, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Grid {
        self.grid
    }
}

impl<C: Components> Actors<'_, C> {
    /// One of an actor's components. Those of the dead can be read until the next birth.
    #[inline(always)]
    pub fn get<T: Component>(&self, actor: Actor) -> &T {
        C::get(&self.columns, actor.seat()).unwrap_or_else(|| columns::unregistered::<C, T>())
    }

    /// One of an actor's components, to change.
    #[inline(always)]
    pub fn get_mut<T: Component>(&mut self, actor: Actor) -> &mut T {
        C::get_mut(&mut self.columns, actor.seat()).unwrap_or_else(|| columns::unregistered::<C, T>())
    }

    /// A copy of all of an actor's components.
    #[inline]
    pub fn components(&self, actor: Actor) -> C {
        C::read(&self.columns, actor.seat())
    }

    /// Replaces all of an actor's components.
    #[inline(always)]
    pub fn set_components(&mut self, actor: Actor, components: C) {
        C::write(&mut self.columns, actor.seat(), components);
    }

    /// Brings a new actor to life on a cell.
    #[inline(always)]
    pub fn spawn(&mut self, species: Species, cell: Cell, components: C) -> Result<Actor, PlaceError> {
        self.check_room(cell)?;
        if !self.grid.has_free_slot(species) {
            return Err(PlaceError::TooMany(self.most(species)));
        }
        Ok(self.bring_to_life(species, cell, components))
    }

    /// Brings a new actor to life on a random cell with room for it, which is any cell where cells are shared. Nothing
    /// happens if there is no room or the species is at its maximum.
    #[inline(always)]
    pub fn spawn_anywhere(&mut self, species: Species, components: impl FnOnce(&mut Dice) -> C) -> Option<Actor> {
        if !self.grid.has_free_slot(species) {
            return None;
        }
        let cell = self.grid.random_room()?;
        let components = components(self.dice());
        Some(self.bring_to_life(species, cell, components))
    }

    /// Brings a copy of an actor to life: on its cell where cells are shared, and otherwise on a random empty one of
    /// its eight neighbours. Nothing happens if there is no room or the species is at its maximum.
    #[inline(always)]
    pub fn spawn_copy(&mut self, parent: Actor) -> Option<Actor> {
        let (species, home) = (self.species(parent), self.grid.living_cell(parent));
        let cell = if self.shape().is_shared() { home } else { self.random_empty_near(home, Neighbourhood::Eight(1))? };
        self.grid.has_free_slot(species).then(|| self.bring_to_life(species, cell, self.components(parent)))
    }

    /// An actor dies and leaves the grid. Its slot is free at once.
    #[inline(always)]
    pub fn remove(&mut self, actor: Actor) {
        self.end_life(actor, Cell::NOWHERE, false);
    }

    /// As [`Actors::remove`], and it counts among the [eaten](Grid::eaten).
    #[inline(always)]
    pub fn eat(&mut self, prey: Actor) {
        self.end_life(prey, Cell::NOWHERE, true);
    }

    /// Eats one of a species on a cell, chosen at random, if any is there.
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

    #[inline(always)]
    fn check_room(&self, cell: Cell) -> Result<(), PlaceError> {
        let shape = self.shape();
        if !shape.contains(cell) {
            Err(PlaceError::OffGrid { cell, shape })
        } else if !self.grid.has_room(cell) {
            Err(PlaceError::Taken(cell))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn bring_to_life(&mut self, species: Species, cell: Cell, components: C) -> Actor {
        let actor = self.grid.add(species, cell);
        self.write_body(actor, cell, true);
        self.set_components(actor, components);
        actor
    }

    #[inline(always)]
    fn end_life(&mut self, actor: Actor, rest: Cell, eaten: bool) {
        self.grid.end(actor, rest, eaten);
        self.write_body(actor, rest, false);
    }

    #[inline(always)]
    fn relocate(&mut self, actor: Actor, from: Cell, to: Cell) {
        self.grid.relocate(actor, from, to);
        self.positions.set(actor.seat(), Position(to));
    }

    #[inline(always)]
    fn write_body(&mut self, actor: Actor, cell: Cell, alive: bool) {
        self.positions.set(actor.seat(), Position(cell));
        self.alive.set(actor.seat(), Alive(alive));
    }

    /// Empties the world for a new run. `Simulation` calls this.
    #[doc(hidden)]
    pub fn clear(&mut self, shape: Shape, seed: u64) {
        self.grid.clear(shape, seed);
        self.grid.pool.note_clearing();
        self.positions.fill(|| Position(Cell::NOWHERE));
        self.alive.fill(|| Alive(false));
    }

    /// Puts the world back as it was, or says why the image is of no possible world. `Simulation` calls this.
    #[doc(hidden)]
    pub fn restore(&mut self, image: &GridImage, components: Vec<C>) -> Result<(), &'static str> {
        self.clear(image.shape, image.seed);
        let everyone = self.grid.load(image)?;
        if everyone.len() != components.len() {
            return Err("its actors and their components differ in number");
        }
        for (actor, components) in everyone.into_iter().zip(components) {
            self.write_body(actor, self.cell(actor), self.is_alive(actor));
            self.set_components(actor, components);
        }
        Ok(())
    }
}
