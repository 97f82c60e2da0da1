//! The system parameter that opens the actors to a rule, and keeps their entities in step.

use super::{Actors, Grid, Order};
use crate::{
    Actor, Alive, Components, Group, Position,
    population::{Body, Slices, lend},
};
use bevy_ecs::{
    archetype::Archetypes,
    change_detection::DetectChangesMut,
    component::Component,
    entity::Entity,
    system::{Deferred, Query, ResMut, SystemBuffer, SystemChangeTick, SystemMeta, SystemParam},
    world::{DeferredWorld, World},
};
use std::ops::Deref;

type Bodies<'w, 's, C> =
    Query<'w, 's, (Entity, &'static mut Position, &'static mut Alive, <C as crate::population::Tuple>::Query)>;

/// What a system takes in order to move, breed or remove actors. `C` is the model's [`Components`].
///
/// It holds the [`Grid`], `Position`, `Alive` and `C` for writing, so the same system cannot also query those or
/// take `Res<Grid>`. It reads as the grid.
#[derive(SystemParam)]
pub struct Stage<'w, 's, C: Components = ()> {
    grid: ResMut<'w, Grid>,
    bodies: Bodies<'w, 's, C>,
    archetypes: &'w Archetypes,
    ticks: SystemChangeTick,
    pending: Deferred<'s, Pending<C>>,
}

impl<C: Components> Deref for Stage<'_, '_, C> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        &self.grid
    }
}

const SPARSE: &str = "actor components are kept in tables: take `storage = \"SparseSet\"` off the model's components";
const MISSING: &str = "an actor's entity was despawned, disabled or stripped of a component: end a life with \
    `Actors::remove`, and keep the entity and the model's components";

impl<C: Components> Stage<'_, '_, C> {
    /// Gives a turn to each of a species or group, as [`Actors::each`] does.
    #[inline]
    pub fn each(&mut self, group: impl Into<Group>, order: Order, turn: impl FnMut(&mut Actors<C>, Actor)) {
        self.act(|actors| actors.each(group, order, turn));
    }

    /// Gives a turn to some of them, as [`Actors::each_where`] does.
    #[inline]
    pub fn each_where<T: Component>(
        &mut self,
        group: impl Into<Group>,
        test: impl Fn(&T) -> bool,
        order: Order,
        turn: impl FnMut(&mut Actors<C>, Actor),
    ) {
        self.act(|actors| actors.each_where(group, test, order, turn));
    }

    /// As [`Grid::entity`].
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
        self.grid
            .entity(actor)
            .filter(|_| self.pending.first_newborn.is_none_or(|first| self.id(actor).number() < first))
    }

    /// A copy of an actor's components, unless it was born in this system and has no entity yet.
    pub fn components(&self, actor: Actor) -> Option<C> {
        self.bodies.get(self.entity(actor)?).ok().map(|(.., own)| C::of_item(own))
    }

    /// Runs a rule with the actors open to it.
    #[inline(always)]
    pub fn act<R>(&mut self, rule: impl FnOnce(&mut Actors<C>) -> R) -> R {
        let (grid, pending) = (&mut *self.grid, &mut *self.pending);
        let (entities, next_number) = (&mut grid.population.entities, grid.population.next_number);
        entities.expect_components::<C>();
        let (spawned, is_one_table) = (entities.all.len(), entities.is_one_table(self.archetypes));
        assert!(
            grid.population.records() == spawned + pending.unspawned,
            "actors born in the last system have no entities yet: order systems with `chain`, not `chain_ignore_deferred`"
        );
        grid.first_newborn = *pending.first_newborn.get_or_insert(next_number);
        let mut table = None;
        if is_one_table {
            let lent = self.bodies.contiguous_iter_mut().expect(SPARSE).next();
            assert!(lent.as_ref().map_or(0, |(entities, ..)| entities.len()) == spawned, "{MISSING}");
            table = lent.map(|(_, positions, alive, own)| (lend(positions), lend(alive), C::table(own)));
        } else {
            pending.trade(&mut self.bodies, grid);
        }
        let result = rule(&mut match &mut table {
            Some((positions, alive, own)) => {
                Actors::new(grid, (Slices::of(positions), Slices::of(alive)), C::columns(own, &mut pending.buffers))
            }
            None => {
                let columns = C::gathered(&mut pending.buffers, spawned, self.ticks.this_run());
                Actors::new(grid, (Slices::none(), Slices::none()), columns)
            }
        });
        drop(table);
        grid.first_newborn = u64::MAX;
        if !is_one_table {
            pending.trade(&mut self.bodies, grid);
            pending.catch_up(&mut self.bodies, grid, next_number);
        }
        pending.unspawned = grid.population.records() - spawned;
        result
    }
}

/// What a system leaves for the world to do when it ends.
#[derive(Default)]
struct Pending<C: Components> {
    buffers: C::Buffers,
    /// How many new records have no entity yet.
    unspawned: usize,
    /// The number of the first life that began in the system. Whether such have entities yet is an accident of history.
    first_newborn: Option<u64>,
    /// Entities that may carry components from an earlier life.
    revived: Vec<Entity>,
    /// The records from which and to which such components must follow a change of species.
    moves: Vec<[usize; 2]>,
}

impl<C: Components> Pending<C> {
    /// Moves the model's components from several tables into the order of the records, or back.
    #[inline(never)]
    fn trade(&mut self, bodies: &mut Bodies<C>, grid: &Grid) {
        let (all, mut found) = (&grid.population.entities, 0);
        for (entities, _, _, own) in bodies.contiguous_iter_mut().expect(SPARSE) {
            let indexes: Vec<usize> = entities.iter().map(|&entity| all.index(entity).expect(MISSING)).collect();
            C::trade(&mut C::table(own), &mut self.buffers, &indexes, all.all.len());
            found += indexes.len();
        }
        assert!(found == all.all.len(), "{MISSING}");
    }

    /// Writes the moves, births and deaths that the verbs could not write to several tables.
    #[inline(never)]
    fn catch_up(&mut self, bodies: &mut Bodies<C>, grid: &mut Grid, first_newborn: u64) {
        let was_cleared = std::mem::take(&mut grid.population.entities.were_cleared);
        self.moves.append(&mut grid.population.entities.moves);
        for (entity, mut position, mut alive, _) in bodies {
            let actor = grid.actor(entity).expect(MISSING);
            position.set_if_neq(Position(grid.cell(actor)));
            alive.set_if_neq(Alive(grid.is_alive(actor)));
            if was_cleared || (first_newborn..grid.population.next_number).contains(&grid.id(actor).number()) {
                self.revived.push(entity);
                position.set_changed();
                alive.set_changed();
            }
        }
    }

    #[inline(never)]
    fn settle(&mut self, world: &mut World) {
        let (grid, count) = (world.resource::<Grid>(), std::mem::take(&mut self.unspawned));
        let actors = (grid.population.entities.all.len()..).take(count).map(|index| grid.population.actor_at(index));
        let bodies: Vec<_> = actors
            .map(|actor| (Position(grid.cell(actor)), grid.species(actor), Alive(grid.is_alive(actor))))
            .collect();
        let newborn = bodies.into_iter().zip(C::take_unspawned(&mut self.buffers, count));
        let spawned = world
            .spawn_batch(newborn.map(|((position, species, alive), own)| (position, species, alive, own)))
            .collect();
        world.resource_mut::<Grid>().population.entities.extend(spawned);
        for records in self.moves.drain(..) {
            let [from, to] = records.map(|index| world.resource::<Grid>().population.entities.all[index]);
            world.entity_mut(to).retain::<Body<C>>();
            world.entity_mut(from).clone_with_opt_out(to, |tags| _ = tags.deny::<Body<C>>().move_components(true));
        }
        for entity in self.revived.drain(..) {
            world.entity_mut(entity).retain::<Body<C>>();
        }
    }
}

impl<C: Components> SystemBuffer for Pending<C> {
    #[inline]
    fn apply(&mut self, _: &SystemMeta, world: &mut World) {
        self.first_newborn = None;
        if self.unspawned > 0 || !self.revived.is_empty() || !self.moves.is_empty() {
            self.settle(world);
        }
    }

    fn queue(&mut self, _: &SystemMeta, mut world: DeferredWorld) {
        let mut pending = std::mem::take(self);
        world.commands().queue(move |world: &mut World| pending.settle(world));
    }
}
