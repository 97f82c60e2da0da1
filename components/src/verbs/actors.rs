//! The actors as a rule has them, and the verbs for their components.

use super::{Grid, grid::dead_actor};
use crate::{
    Actor, Alive, Cell, Components, Group, Position,
    population::{Record, Slices},
};
use bevy_ecs::component::Component;
use std::{
    any::type_name,
    ops::{Deref, DerefMut},
};

/// The actors of a world, open to a rule. Get them from a [`Stage`](crate::Stage).
///
/// Every verb changes the entities' components and the [`Grid`] together, and marks what it writes for Bevy's change
/// detection. It also reads as the grid, so `actors.count(..)` and `actors.dice()` work.
pub struct Actors<'a, C: Components = ()> {
    pub(crate) grid: &'a mut Grid,
    pub(crate) positions: Slices<'a, Position>,
    pub(crate) alive: Slices<'a, Alive>,
    pub(crate) columns: C::Columns<'a>,
    /// Whose turn it is, while that one lives. It spares the verbs a test of that.
    pub(super) acting: Actor,
    /// The species of which someone may have died before its turn.
    pub(super) died_out_of_turn: Group,
}

impl<'a, C: Components> Actors<'a, C> {
    #[inline]
    pub(crate) fn new(
        grid: &'a mut Grid,
        (positions, alive): (Slices<'a, Position>, Slices<'a, Alive>),
        columns: C::Columns<'a>,
    ) -> Self {
        Self { grid, positions, alive, columns, acting: Actor::NOBODY, died_out_of_turn: Group::ALL }
    }
}

impl<C: Components> Deref for Actors<'_, C> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        self.grid
    }
}

impl<C: Components> DerefMut for Actors<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Grid {
        self.grid
    }
}

impl<C: Components> Actors<'_, C> {
    /// One of an actor's components. Those of the dead can be read until someone is born into their slot.
    #[inline]
    pub fn get<T: Component>(&self, actor: Actor) -> &T {
        C::get(&self.columns, self.index(actor)).unwrap_or_else(|| unregistered::<C, T>())
    }

    /// One of an actor's components, to change.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, actor: Actor) -> &mut T {
        let index = self.index(actor);
        C::get_mut(&mut self.columns, index).unwrap_or_else(|| unregistered::<C, T>())
    }

    /// A copy of all of an actor's components.
    #[inline]
    pub fn components(&self, actor: Actor) -> C {
        C::read(&self.columns, self.index(actor))
    }

    /// Replaces all of an actor's components.
    #[inline]
    pub fn set_components(&mut self, actor: Actor, components: C) {
        let index = self.index(actor);
        C::write(&mut self.columns, index, components);
    }

    #[inline]
    fn index(&self, actor: Actor) -> usize {
        if actor == self.acting || self.population.is_latest(actor) { actor.record.index() } else { dead_actor() }
    }

    #[inline(always)]
    pub(crate) fn living_cell(&self, actor: Actor) -> Cell {
        if actor == self.acting { self.population.cell_in(actor.record) } else { self.grid.living_cell(actor) }
    }

    /// Puts an actor that has been taken off its cell on one with room.
    #[inline(always)]
    pub(crate) fn put_down(&mut self, record: Record, cell: Cell) {
        self.grid.space.enter(record, cell);
        self.note_cell(record, cell);
    }

    #[inline(always)]
    pub(super) fn note_cell(&mut self, record: Record, cell: Cell) {
        self.grid.population.set_cell(record, cell);
        self.positions.set(record.index(), Position(cell));
    }

    /// Asks memory for what a death will change.
    #[inline]
    pub(crate) fn prefetch_body(&self, record: Record) {
        self.population.prefetch(record);
        self.positions.prefetch(record.index());
        self.alive.prefetch(record.index());
    }

    #[inline]
    pub(crate) fn write_body(&mut self, actor: Actor, cell: Cell, is_alive: bool) {
        self.positions.set(actor.record.index(), Position(cell));
        self.alive.set(actor.record.index(), Alive(is_alive));
    }
}

#[cold]
fn unregistered<C, T>() -> ! {
    let (wanted, declared) = (type_name::<T>(), type_name::<C>());
    panic!("`{wanted}` is not among the model's components, `{declared}`: add it to the model's `type Components`")
}
