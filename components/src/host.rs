//! What the engine does with a grid besides running rules on it. A model needs none of this.

pub use crate::verbs::GridImage;

use crate::{
    ActorId, Actors, Cell, Components, Dice, Grid, Position, Shape, Species,
    memory::Memory,
    population::{Body, Entities},
    reflect::Outline,
};
use bevy_ecs::{
    entity::Entity,
    world::{EntityRef, World},
};
use std::sync::atomic::Ordering::Relaxed;

/// How many entities are spawned at a time, all of one species.
pub const BLOCK: usize = crate::population::BLOCK;

/// Adds an empty grid of no size, for so many species of actors with components `C`.
pub fn install<C: Components>(world: &mut World, species: usize) {
    let entities = Entities::new::<C>(world.register_component::<Position>());
    // Spawning nobody makes the table, so that systems always find one.
    world.spawn_batch(std::iter::empty::<Body<C>>());
    world.insert_resource(Grid::new(species, entities));
}

/// Empties the world for a new run.
#[inline]
pub fn clear<C: Components>(actors: &mut Actors<C>, shape: Shape, seed: u64) {
    actors.clear(shape, seed);
}

/// Empties it of the actors' entities too.
pub fn despawn_all(world: &mut World) {
    let grid = world.resource_mut::<Grid>().into_inner();
    grid.clear(grid.shape(), grid.space.bounds, grid.seed);
    grid.population.drop_records();
    std::mem::take(&mut grid.population.entities.all).into_iter().rev().for_each(|entity| _ = world.despawn(entity));
}

/// Whether a rule that panicked has left actors without entities.
#[inline]
pub fn lacks_entities(grid: &Grid) -> bool {
    grid.population.records() != grid.population.entities.all.len()
}

/// Adds a block of the unborn.
pub fn add_block(grid: &mut Grid, species: Species) {
    grid.population.add_block(species);
}

/// Every actor's entity, dead or alive, in the order of spawning.
pub fn entities(grid: &Grid) -> &[Entity] {
    &grid.population.entities.all
}

/// Leaves remains on a cell, in the first slot from `slot` on that holds nobody living or fallen, which it moves on to.
pub fn lay_remains<C: Components>(
    actors: &mut Actors<C>,
    species: Species,
    slot: &mut u32,
    cell: Cell,
    components: C,
) -> ActorId {
    while actors.population.in_slot(species, *slot).is_some_and(|actor| actors.cell(actor) != Cell::NOWHERE) {
        *slot += 1;
    }
    let id = ActorId { number: actors.population.next_number, species, slot: *slot };
    actors.grid.population.next_number += 1;
    actors.lay(id, cell, false, components);
    id
}

/// The actor with an id, dead or alive, until someone is born into its slot.
pub fn latest_life(grid: &Grid, id: ActorId) -> Option<crate::Actor> {
    grid.population.with_id(id)
}

/// Ends a tick, and returns how many have ended.
#[inline]
pub fn end_tick(grid: &Grid) -> u64 {
    grid.tick.store(grid.tick() + 1, Relaxed);
    grid.tick()
}

/// Starts the dice anew.
pub fn reseed(grid: &mut Grid, seed: u64) {
    (grid.seed, grid.dice) = (seed, Dice::new(seed));
}

/// Caps a species.
#[inline]
pub fn set_most(grid: &mut Grid, species: Species, most: u32) {
    grid.population.slots_mut(species).most = most;
}

/// Says how many threads may work on tiles.
pub fn set_threads(grid: &mut Grid, threads: usize) {
    grid.threads = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().ok().map(Into::into);
}

/// Keeps to the vectors that every processor of this kind has. No run may differ for it.
pub fn use_narrow_vectors(grid: &mut Grid) {
    grid.space.vectors = fearless_simd::Level::baseline();
}

/// What a world like this one takes at a shape and with this many actors, its layers aside.
pub fn memory(grid: &Grid, shape: Shape, actors: u64) -> Memory {
    // Where cells are shared, rules seldom ask where more than two species are.
    let a_cell =
        if shape.is_shared() { 9 * grid.population.members(crate::Group::ALL).take(2).count() as u64 } else { 6 };
    Memory::fixed(u64::from(shape.area()) * a_cell) + grid.population.entities.memory(actors)
}

/// The names of some components and of their fields.
pub fn outlines<C: Components>() -> Vec<Outline> {
    C::outlines()
}

/// A copy of an entity's components, if it has them all.
pub fn components_of<C: Components>(entity: EntityRef) -> Option<C> {
    C::of_entity(entity)
}
