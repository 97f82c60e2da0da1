//! The system parameter that opens the actors to a rule.

use super::{
    Actors, Components, Order, Reach,
    columns::{Slices, split},
    pool::Pending,
};
use crate::{Actor, Alive, Grid, Group, Position};
use bevy_ecs::{
    archetype::Archetypes,
    change_detection::DetectChangesMut,
    entity::Entity,
    system::{Deferred, Query, ResMut, SystemChangeTick, SystemParam},
};
use std::ops::Deref;

type Bodies<'w, 's, C> = Query<'w, 's, (Entity, &'static mut Position, &'static mut Alive, <C as Components>::Query)>;

/// What a system takes in order to move, breed or remove actors. `C` is the model's [`Components`].
///
/// It holds the [`Grid`], `Position`, `Alive` and `C` for writing, so the same system cannot also query those. It
/// reads as the grid.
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

    #[inline(always)]
    fn deref(&self) -> &Grid {
        &self.grid
    }
}

const SPARSE: &str = "actor components are kept in tables: take `storage = \"SparseSet\"` off the model's components";
const MISSING: &str = "an actor's entity was despawned, disabled or stripped of a component: end a life with \
    `Actors::remove`, and keep the entity and the model's components";

impl<C: Components> Stage<'_, '_, C> {
    /// Gives a turn to each of a species or group, as [`Actors::each`] does.
    #[inline(always)]
    pub fn each(&mut self, group: impl Into<Group>, order: Order, turn: impl FnMut(&mut Actors<C>, Actor)) {
        self.act(|actors| actors.each(group, order, turn));
    }

    /// Gives turns that keep within a reach, as [`Actors::each_within`] does.
    #[inline(always)]
    pub fn each_within(
        &mut self,
        reach: Reach,
        group: impl Into<Group>,
        order: Order,
        turn: impl Fn(&mut Actors<C>, Actor) + Sync,
    ) {
        self.act(|actors| actors.each_within(reach, group, order, turn));
    }

    /// A copy of an actor's components, unless it was born in this system and has no entity yet.
    pub fn components(&self, actor: Actor) -> Option<C> {
        self.bodies.get(self.entity(actor)?).ok().map(|(.., own)| C::of_item(own))
    }

    /// Runs a rule with the actors open to it.
    #[inline(always)]
    pub fn act<R>(&mut self, rule: impl FnOnce(&mut Actors<C>) -> R) -> R {
        let (grid, pending) = (&mut *self.grid, &mut *self.pending);
        grid.pool.expect_components::<C>();
        let spawned = grid.pool.spawned();
        assert!(
            grid.seats() == spawned + pending.unspawned,
            "actors born in the last system have no entities yet: order systems with `chain`, not `chain_ignore_deferred`"
        );
        let (in_order, next_id) = (grid.pool.is_one_table(self.archetypes), grid.next_id());
        let mut table = None;
        if in_order {
            let lent = self.bodies.contiguous_iter_mut().expect(SPARSE).next();
            assert!(lent.as_ref().map_or(0, |(entities, ..)| entities.len()) == spawned, "{MISSING}");
            table = lent.map(|(_, positions, alive, own)| (split(positions), split(alive), C::table(own)));
        } else {
            trade(&mut self.bodies, grid, pending);
        }
        let result = rule(&mut match &mut table {
            Some((positions, alive, own)) => {
                let columns = C::columns(own, &mut pending.buffers);
                Actors { grid, positions: Slices::of(positions), alive: Slices::of(alive), columns }
            }
            None => {
                let columns = C::gathered(&mut pending.buffers, self.ticks.this_run());
                Actors { grid, positions: Slices::none(), alive: Slices::none(), columns }
            }
        });
        drop(table);
        if !in_order {
            trade(&mut self.bodies, grid, pending);
            catch_up(&mut self.bodies, grid, pending, next_id);
        }
        pending.unspawned = grid.seats() - spawned;
        result
    }
}

/// Moves the model's components from their tables into seat order, or back.
#[inline(never)]
fn trade<C: Components>(bodies: &mut Bodies<C>, grid: &Grid, pending: &mut Pending<C>) {
    let mut found = 0;
    for (entities, _, _, own) in bodies.contiguous_iter_mut().expect(SPARSE) {
        let seats: Vec<usize> = entities.iter().map(|&entity| grid.actor(entity).expect(MISSING).seat()).collect();
        C::trade(&mut C::table(own), &mut pending.buffers, &seats, grid.pool.spawned());
        found += seats.len();
    }
    assert!(found == grid.pool.spawned(), "{MISSING}");
}

/// Writes the moves, births and deaths that the verbs could not write to tables out of seat order.
#[inline(never)]
fn catch_up<C: Components>(bodies: &mut Bodies<C>, grid: &mut Grid, pending: &mut Pending<C>, next_id: u64) {
    let was_cleared = grid.pool.take_clearing();
    for (entity, mut position, mut alive, _) in bodies {
        let actor = grid.actor(entity).expect(MISSING);
        position.set_if_neq(Position(grid.cell(actor)));
        alive.set_if_neq(Alive(grid.is_alive(actor)));
        if was_cleared || grid.id(actor).number() >= next_id {
            pending.revived.push(entity);
            position.set_changed();
            alive.set_changed();
        }
    }
}
