//! The entities behind the actors. They are spawned a block at a time as a species needs new slots, and kept for every
//! later life in those.

use super::Components;
use crate::{Actor, Alive, Grid, Position, Species};
use bevy_ecs::{
    archetype::Archetypes,
    component::ComponentId,
    entity::Entity,
    system::{SystemBuffer, SystemMeta},
    world::{DeferredWorld, Mut, World},
};
use std::any::{TypeId, type_name};

pub(crate) struct Pool {
    /// By seat.
    entities: Vec<Entity>,
    /// By the index of the entity.
    seats: Vec<u32>,
    components: (TypeId, &'static str),
    position: ComponentId,
    archetypes_seen: usize,
    /// Until a user gives an actor a component of its own, there is one table and its rows are the seats.
    is_one_table: bool,
    was_cleared: bool,
    pub(crate) bytes_an_actor: u64,
}

impl Grid {
    /// An empty grid of no size, for actors with components `C`. `Simulation` calls this.
    #[doc(hidden)]
    pub fn install<C: Components>(world: &mut World, species: usize) {
        let pool = Pool::new::<C>(world.register_component::<Position>());
        // Spawning nobody makes the table, so that systems always find one.
        world.spawn_batch(std::iter::empty::<Body<C>>());
        world.insert_resource(Self::new(pool, species));
    }
}

type Body<C> = (Position, Species, Alive, C);

impl Pool {
    /// For a tile, whose actors have no entities.
    pub(crate) fn none() -> Self {
        Self::new::<()>(ComponentId::new(0))
    }

    fn new<C: Components>(position: ComponentId) -> Self {
        let components = (TypeId::of::<C>(), type_name::<C>());
        Self {
            entities: vec![],
            seats: vec![],
            components,
            position,
            archetypes_seen: 0,
            is_one_table: true,
            was_cleared: false,
            bytes_an_actor: (140 + 2 * size_of::<C>() + 8 * C::outlines().len()) as u64,
        }
    }

    pub(crate) fn entity(&self, actor: Actor) -> Option<Entity> {
        self.entities.get(actor.seat()).copied()
    }

    pub(crate) fn seat(&self, entity: Entity) -> Option<usize> {
        let seat = *self.seats.get(entity.index_u32() as usize)? as usize;
        (self.entities.get(seat) == Some(&entity)).then_some(seat)
    }

    #[inline(always)]
    pub(crate) fn spawned(&self) -> usize {
        self.entities.len()
    }

    #[inline(always)]
    pub(super) fn expect_components<C: Components>(&self) {
        let ((declared, name), asked) = (self.components, type_name::<C>());
        assert!(
            declared == TypeId::of::<C>(),
            "a system takes `Stage<{asked}>`: this model's systems take `Stage<{name}>`"
        );
    }

    #[inline(always)]
    pub(super) fn is_one_table(&mut self, archetypes: &Archetypes) -> bool {
        if self.archetypes_seen != archetypes.len() {
            self.count_tables(archetypes);
        }
        self.is_one_table
    }

    #[cold]
    fn count_tables(&mut self, archetypes: &Archetypes) {
        self.archetypes_seen = archetypes.len();
        self.is_one_table = archetypes.iter().filter(|archetype| archetype.contains(self.position)).count() == 1;
    }

    pub(super) fn note_clearing(&mut self) {
        self.was_cleared = !self.is_one_table;
    }

    /// Whether every life has ended at once since this was last asked.
    pub(super) fn take_clearing(&mut self) -> bool {
        std::mem::take(&mut self.was_cleared)
    }
}

/// What a system leaves for the world to do when it ends.
#[derive(Default)]
pub(super) struct Pending<C: Components> {
    pub(super) buffers: C::Buffers,
    pub(super) unspawned: usize,
    /// Entities that may carry components from an earlier life.
    pub(super) revived: Vec<Entity>,
}

impl<C: Components> Pending<C> {
    #[inline(never)]
    fn settle(&mut self, world: &mut World) {
        for entity in self.revived.drain(..) {
            world.entity_mut(entity).retain::<Body<C>>();
        }
        let grid = world.resource::<Grid>();
        let (first, count) = (grid.pool.spawned(), std::mem::take(&mut self.unspawned));
        let actors = (first..first + count).map(|seat| grid.in_seat(seat));
        let bodies: Vec<_> = actors
            .map(|actor| (Position(grid.cell(actor)), grid.species(actor), Alive(grid.is_alive(actor))))
            .collect();
        let newborn = bodies.into_iter().zip(C::take_unspawned(&mut self.buffers, count));
        let entities: Vec<Entity> = world
            .spawn_batch(newborn.map(|((position, species, alive), own)| (position, species, alive, own)))
            .collect();
        let mut grid: Mut<Grid> = world.resource_mut();
        let pool = &mut grid.pool;
        let end = entities.iter().map(|entity| entity.index_u32() as usize + 1).fold(pool.seats.len(), usize::max);
        pool.seats.resize(end, u32::MAX);
        for (seat, entity) in (first as u32..).zip(&entities) {
            pool.seats[entity.index_u32() as usize] = seat;
        }
        pool.entities.extend(entities);
    }
}

impl<C: Components> SystemBuffer for Pending<C> {
    #[inline]
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        if self.unspawned > 0 || !self.revived.is_empty() {
            self.settle(world);
        }
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut pending = std::mem::take(self);
        world.commands().queue(move |world: &mut World| pending.settle(world));
    }
}
