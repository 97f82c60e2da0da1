//! What the engine does with a grid besides running rules on it. A model needs none of this.

pub use crate::{
    support::{bits::ones, prefetch::prefetch},
    verbs::{GridImage, Vital},
};

use crate::{
    Actor, ActorId, Actors, Cell, Components, Dice, Grid, Group, Position, Shape, Species,
    memory::Memory,
    population::{Body, Entities},
    reflect::Outline,
    space::Links,
    support::bits::passing,
};
use bevy_ecs::{
    component::Component,
    entity::Entity,
    query::{QueryState, With},
    world::{EntityRef, World},
};
use std::sync::{PoisonError, atomic::Ordering::Relaxed};

/// How many entities are spawned at a time, all of one species.
pub const BLOCK: usize = crate::population::BLOCK;

/// Adds an empty grid of no size, for so many species of actors with components `C`, and for kinds of link that are
/// each directed or not.
pub fn install<C: Components>(world: &mut World, species: usize, directed: impl Iterator<Item = bool>) {
    let entities = Entities::new::<C>(world.register_component::<Position>());
    // Spawning nobody makes the table, so that systems always find one.
    world.spawn_batch(std::iter::empty::<Body<C>>());
    let mut grid = Grid::new(species, entities);
    grid.links = directed.map(Links::new).collect();
    world.insert_resource(grid);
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
pub fn latest_life(grid: &Grid, id: ActorId) -> Option<Actor> {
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
    // Where cells are shared, rules seldom ask where more than two species are, and among points seldom of any.
    let (a_cell, an_actor) = match shape.is_shared() {
        true if shape.is_continuous() => (0, 80),
        true => (9 * grid.population.members(Group::ALL).take(2).count() as u64, 0),
        false => (6, 0),
    };
    Memory::fixed(u64::from(shape.area()) * a_cell + actors * an_actor) + grid.population.entities.memory(actors)
}

/// As [`Actors::spawn_crowd_where`], and `born` hears of each at once.
#[inline]
pub fn spawn_crowd<'a, C: Components>(
    actors: &mut Actors<'a, C>,
    crowd: (Species, u32),
    is_fit: impl Fn(&Grid, Cell, &C) -> bool,
    components: impl FnMut(&mut Dice) -> C,
    born: impl FnMut(&mut Actors<'a, C>, Actor),
) -> u32 {
    actors.spawn_crowd_then(crowd, is_fit, components, born)
}

/// One of the model's components for all actors at once, between systems.
#[derive(Clone, Copy)]
pub struct Column<'w, T>(&'w Grid, &'w [[T; BLOCK]]);

type ColumnQuery<T> = QueryState<&'static T, With<Position>>;

impl<'w, T: Component> Column<'w, T> {
    /// If one table has it in order.
    pub fn of(world: &'w World, grid: &'w Grid) -> Option<Self> {
        grid.population.entities.have_one_table(world.archetypes()).then_some(())?;
        let mut kept = grid.queries.lock().unwrap_or_else(PoisonError::into_inner);
        let place = match kept.iter().position(|query| query.is::<ColumnQuery<T>>()) {
            Some(place) => place,
            None => (kept.len(), kept.push(Box::<ColumnQuery<T>>::new(world.try_query_filtered()?))).0,
        };
        let values = kept[place].downcast_mut::<ColumnQuery<T>>()?.query(world).contiguous_iter_inner().ok()?.next()?;
        (values.len() == grid.population.records()).then_some(Self(grid, values.as_chunks().0))
    }

    /// In the order of [`Grid::actors`].
    pub fn values(self, group: Group) -> impl Iterator<Item = &'w T> {
        let blocks = self.0.population.blocks_of(group);
        blocks.flat_map(move |(block, living)| ones(living).map(move |bit| &self.1[block as usize][bit as usize]))
    }

    /// How many of those pass a test.
    #[inline]
    pub fn count(self, group: Group, test: impl Fn(&T) -> bool) -> u32 {
        let count = |(block, living): (u32, u64)| match &self.1[block as usize] {
            values if living == u64::MAX => values.iter().map(|value| u8::from(test(value))).sum::<u8>().into(),
            values => passing(values, living, &test).count_ones(),
        };
        self.0.population.blocks_of(group).map(count).sum()
    }
}

/// The names of some components and of their fields.
pub fn outlines<C: Components>() -> Vec<Outline> {
    C::outlines()
}

/// A copy of an entity's components, if it has them all.
pub fn components_of<C: Components>(entity: EntityRef) -> Option<C> {
    C::of_entity(entity)
}

/// An actor's place among all the records, and a word that no other life there has had. The word is never all ones.
#[inline]
pub fn handle(actor: Actor) -> (usize, u64) {
    (actor.record.index(), actor.to_bits())
}

/// The actor with such a word. A word of no actor makes a verb panic.
#[inline]
pub fn from_handle(word: u64) -> Actor {
    Actor::from_bits(word)
}

/// How many records there are.
#[inline]
pub fn records(grid: &Grid) -> usize {
    grid.population.records()
}

/// The group with a bit for each species.
#[inline]
pub fn group_of(bits: u32) -> Group {
    Group::from_bits(bits)
}

/// Whether an actor lives and has a cell.
#[inline]
pub fn is_standing(grid: &Grid, actor: Actor) -> bool {
    grid.population.standing(actor).is_some()
}

/// Each block of records of a group, with a bit for each of its living, in the order of [`Grid::actors`].
#[inline]
pub fn blocks(grid: &Grid, group: Group) -> impl Iterator<Item = (usize, u64)> {
    grid.population.blocks_of(group).map(|(block, living)| (block as usize, living))
}

/// Adds the handles of those in a block for whom a bit is set.
#[inline]
pub fn list_handles(grid: &Grid, block: usize, mut bits: u64, handles: &mut Vec<u64>) {
    let actor = grid.population.of_block(block as u32);
    // A list of a known length is filled with no test for room.
    handles.extend((0..bits.count_ones()).map(|_| (actor(bits.trailing_zeros()), bits &= bits - 1).0.to_bits()));
}

/// For a caller that gives a group's turns itself.
#[inline]
pub fn begin_turns(grid: &mut Grid, group: Group) {
    grid.space.drop_indexes(&grid.population, group);
}

/// Asks memory for what the next turns will need.
#[inline]
pub fn prefetch_turns<C: Components>(actors: &Actors<C>, turns: &[Actor]) {
    actors.prefetch(turns);
}

/// An id as two words.
pub fn id_words(id: ActorId) -> [u64; 2] {
    [id.number, u64::from(id.slot) << 8 | id.species.number() as u64]
}

/// The id of two such words. Any others give that of nobody.
pub fn id_of_words([number, place]: [u64; 2]) -> ActorId {
    ActorId { number, species: Species::new(place as usize % Species::LIMIT), slot: (place >> 8) as u32 }
}

/// Whether it pays to [ask memory ahead](prefetch_turns) of each turn.
#[inline]
pub fn is_large(grid: &Grid) -> bool {
    grid.is_large()
}

/// Begins to keep births and deaths, or stops. So does clearing the world.
pub fn keep_journal(grid: &mut Grid, is_kept: bool) {
    grid.keep_journal(is_kept);
}

/// Those that have been kept.
pub fn journal(grid: &Grid) -> Vec<Vital> {
    grid.journal.as_ref().map(|journal| journal.entries().clone()).unwrap_or_default()
}

/// Forgets them.
pub fn clear_journal(grid: &Grid) {
    grid.journal.iter().for_each(|journal| journal.entries().clear());
}
