//! The verbs that give turns.

use super::{Actors, Grid};
use crate::{
    Actor, Components, Group,
    support::bits::{ones, passing},
};
use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize};

/// More records and ends of links than this do not fit the processor's cache.
const MANY: usize = 1 << 16;

/// The order in which actors take their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// By species and then by slot. A newborn takes the lowest free slot of its species.
    Fixed,
    /// That order, [shuffled](crate::Dice::shuffle).
    Shuffled,
}

impl<C: Components> Actors<'_, C> {
    /// Gives a whole turn to each of a species or group that is alive now, one after another. Whoever dies before its
    /// turn has none, and nor has whoever is born meanwhile.
    #[inline]
    pub fn each(&mut self, group: impl Into<Group>, order: Order, turn: impl FnMut(&mut Self, Actor)) {
        let group = group.into();
        self.with_turns(group, |actors, turns| actors.give_turns(group, turns, order, turn));
    }

    /// As [`Actors::each`], for those whose component passes a test before the first turn.
    #[inline]
    pub fn each_where<T: Component>(
        &mut self,
        group: impl Into<Group>,
        test: impl Fn(&T) -> bool,
        order: Order,
        turn: impl FnMut(&mut Self, Actor),
    ) {
        let (group, mut turns) = (group.into(), self.begin_turns());
        for (block, living) in self.population.blocks_of(group) {
            let actor = self.population.of_block(block);
            match C::block(&self.columns, block as usize) {
                Some(values) => turns.extend(ones(passing(values, living, &test)).map(actor)),
                None => turns.extend(ones(living).map(actor).filter(|&actor| test(self.get(actor)))),
            }
        }
        self.grid.space.drop_indexes(&self.grid.population, group);
        self.give_turns(group, &mut turns, order, turn);
        self.grid.turns = turns;
    }

    /// As [`Actors::each`], for each with this probability. It draws for them all first, in slot order.
    #[inline]
    pub fn each_by_chance(
        &mut self,
        group: impl Into<Group>,
        probability: f64,
        order: Order,
        turn: impl FnMut(&mut Self, Actor),
    ) {
        let group = group.into();
        self.with_turns(group, |actors, turns| {
            let mut chosen = 0;
            for place in 0..turns.len() {
                turns[chosen] = turns[place];
                chosen += usize::from(actors.dice().chance(probability));
            }
            actors.give_turns(group, &mut turns[..chosen], order, turn);
        });
    }

    /// An empty list, to be put back afterwards.
    #[inline]
    fn begin_turns(&mut self) -> Vec<Actor> {
        self.expect_unlimited();
        self.grid.turns.clear();
        std::mem::take(&mut self.grid.turns)
    }

    /// Lends a list of a group's living, by species and slot.
    #[inline]
    pub(crate) fn with_turns(&mut self, group: Group, give: impl FnOnce(&mut Self, &mut [Actor])) {
        let mut turns = self.begin_turns();
        self.grid.population.list(group, &mut turns);
        self.grid.space.drop_indexes(&self.grid.population, group);
        give(self, &mut turns);
        self.grid.turns = turns;
    }

    /// Nothing here hands `self` to another function, so the compiler can keep its fields in registers.
    #[inline(always)]
    pub(crate) fn give_turns(
        &mut self,
        group: Group,
        turns: &mut [Actor],
        order: Order,
        mut turn: impl FnMut(&mut Self, Actor),
    ) {
        if order == Order::Shuffled {
            self.dice().shuffle(turns);
        }
        let is_large = self.is_large();
        self.died_out_of_turn = if is_large { Group::ALL } else { Group::of(&[]) };
        self.grid.space.ahead.is_wanted = order == Order::Fixed;
        let mut turns = turns.iter();
        while let Some(mut actor) = turns.next().copied() {
            if self.died_out_of_turn.bits() & group.bits() != 0 {
                std::hint::cold_path();
                if is_large {
                    self.prefetch(turns.as_slice());
                }
                if self.population.standing(actor).is_none() {
                    let Some(changed) = self.grid.changed_within(actor, group) else { continue };
                    actor = changed;
                }
            }
            self.acting = actor;
            turn(self, actor);
        }
        // These turns may have been given within another.
        (self.acting, self.died_out_of_turn) = (Actor::NOBODY, Group::ALL);
    }

    /// Asks memory for the records of an actor whose turn is some way off, and for the cells around one that is nearer.
    #[inline(always)]
    pub(crate) fn prefetch(&self, turns: &[Actor]) {
        let Some(turns @ [.., far]) = turns.first_chunk::<12>() else { return };
        self.positions.prefetch(far.record.index());
        C::prefetch(&self.columns, far.record.index());
        self.grid.prefetch_turns(turns);
    }
}

impl Grid {
    /// Whether it pays to ask memory ahead of each turn.
    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        self.population.records() + self.links.iter().map(|links| 2 * links.count as usize).sum::<usize>() > MANY
    }

    /// The new handle of one who is not standing, if it has only changed to another species of a group.
    #[inline]
    pub(crate) fn changed_within(&self, actor: Actor, group: Group) -> Option<Actor> {
        let may_have_changed = !self.population.is_latest(actor) && self.tile.is_none();
        may_have_changed.then(|| self.current(actor)).flatten().filter(|&actor| group.contains(self.species(actor)))
    }

    #[inline(never)]
    pub(crate) fn prefetch_turns(&self, &[_, _, soon, _, _, near, between, .., far]: &[Actor; 12]) {
        self.population.prefetch(far.record);
        if !self.shape().is_shared() {
            self.population.standing(near).into_iter().for_each(|cell| self.space.prefetch(cell, 2));
        }
        if self.has_attachments {
            self.space.points.iter().for_each(|points| points.prefetch([soon.record, between.record, far.record]));
            self.links.iter().for_each(|links| links.outgoing.prefetch(near.record, far.record));
        }
    }
}
