//! The verbs that give turns.

use super::{Actors, Components};
use crate::{
    Actor, Dice, Group,
    grid::{Company, Turn},
};
use bevy_ecs::component::Component;
use serde::{Deserialize, Serialize};
use std::hint::cold_path;

/// The order in which actors take their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// By species and then by slot. A newborn takes the lowest free slot of its species.
    Fixed,
    /// A fresh random order.
    Shuffled,
}

impl<C: Components> Actors<'_, C> {
    /// Gives a whole turn to each of a species or group that is alive now, one after another. Whoever dies before its
    /// turn has none, and nor has whoever is born meanwhile.
    #[inline(always)]
    pub fn each(&mut self, group: impl Into<Group>, order: Order, turn: impl FnMut(&mut Self, Actor)) {
        self.each_chosen(group.into(), |_, _, all| all, order, turn);
    }

    /// As [`Actors::each`], for those whose component passes a test before the first turn. Where it is hard to guess
    /// who will, this is quicker than an `if` in the turn.
    #[inline(always)]
    pub fn each_where<T: Component>(
        &mut self,
        group: impl Into<Group>,
        test: impl Fn(&T) -> bool,
        order: Order,
        turn: impl FnMut(&mut Self, Actor),
    ) {
        self.each_chosen(
            group.into(),
            #[inline(always)]
            |actors, _, living| match C::block(&actors.columns, living.first.seat()) {
                Some(values) => living.only(|place| test(&values[place as usize])),
                None => living.only(|place| test(actors.get(living.first.later(place)))),
            },
            order,
            turn,
        );
    }

    /// As [`Actors::each`], for each with this probability.
    #[inline(always)]
    pub fn each_by_chance(
        &mut self,
        group: impl Into<Group>,
        probability: f64,
        order: Order,
        turn: impl FnMut(&mut Self, Actor),
    ) {
        self.each_chosen(
            group.into(),
            #[inline(always)]
            |_, dice, living| living.by_chance(probability, dice),
            order,
            turn,
        );
    }

    #[inline(always)]
    fn each_chosen(
        &mut self,
        group: Group,
        choose: impl Fn(&Self, &mut Dice, Company) -> Company,
        order: Order,
        turn: impl FnMut(&mut Self, Actor),
    ) {
        self.in_order(group, choose, |actors, turns| actors.give_turns(turns, group, order, turn));
    }

    #[inline(always)]
    pub(super) fn in_order(
        &mut self,
        group: Group,
        choose: impl Fn(&Self, &mut Dice, Company) -> Company,
        give_turns: impl FnOnce(&mut Self, &mut [Actor]),
    ) {
        let (mut buffer, mut dice) = (std::mem::take(&mut self.grid.turns), self.dice().clone());
        let turns = self.grid.list(
            group,
            &mut buffer,
            #[inline(always)]
            |living| choose(self, &mut dice, living),
        );
        *self.dice() = dice;
        self.grid.forget_indexes(group);
        give_turns(self, turns);
        self.grid.turns = buffer;
    }

    /// The last of `turns` is [`Actor::NOBODY`], so that each has a next.
    #[inline(always)]
    pub(super) fn give_turns(
        &mut self,
        turns: &mut [Actor],
        group: Group,
        order: Order,
        mut turn: impl FnMut(&mut Self, Actor),
    ) {
        /// With more seats than this, they do not fit the processor's cache.
        const MANY: usize = 1 << 16;
        let Some(count) = turns.len().checked_sub(1) else { return };
        if order == Order::Shuffled {
            self.dice().shuffle(&mut turns[..count]);
        }
        let (next_id, is_large) = (self.grid.next_id(), self.seats() > MANY);
        self.grid.turn = Turn::first(group, is_large);
        for place in 0..count {
            let (actor, next) = (turns[place], turns[place + 1]);
            (self.grid.turn.actor, self.grid.turn.next) = (actor, next);
            if self.grid.turn.needs_care {
                cold_path();
                if is_large {
                    self.prefetch(&turns[place..]);
                }
                if self.grid.turn.is_upset && !self.grid.is_alive_since(actor, next_id) {
                    continue;
                }
            }
            turn(self, actor);
        }
        self.grid.turn = Turn::default();
    }

    /// Asks for the records of an actor whose turn is some way off, and for the cells around one whose turn is nearer.
    #[cold]
    fn prefetch(&self, turns: &[Actor]) {
        let Some(&[.., near, _, _, _, _, _, far]) = turns.first_chunk::<13>() else { return };
        self.grid.prefetch_seat(far);
        C::prefetch(&self.columns, far.seat());
        if !self.shape().is_shared() {
            self.positions.prefetch(far.seat());
            self.grid.prefetch_around(near);
        }
    }
}
