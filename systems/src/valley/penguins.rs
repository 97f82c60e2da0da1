//! The penguins' phase.

use super::{
    Direction, Dweller, PENGUINS, PROTRUSION, Throw, Turn, ground::pay_for_chase, living_player, player::meet_penguins,
};
use bevy_ecs::system::Res;
use floe_components::{Actor, Actors, Health, Offset, Stage};

/// Why a penguin moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urge {
    /// Of its own will, in a random direction.
    Free,
    /// After a fish.
    Forced(Direction),
}

/// The penguins move, unless the player has just walked into one.
pub fn move_penguins(mut valley: Stage<Dweller>, turn: Res<Turn>) {
    if turn.step.is_none() || turn.throw.is_some() {
        valley.act(|valley| move_all_penguins(valley, turn.throw.filter(|_| turn.noticed)));
    }
}

/// Every penguin of the noticed fish's species follows it, and every other moves freely.
#[inline]
pub fn move_all_penguins(valley: &mut Actors<Dweller>, noticed: Option<Throw>) {
    let mut free = PENGUINS;
    if let Some(Throw { fish, direction }) = noticed {
        valley.push_each(fish.species(), direction.offset(), PROTRUSION, bruise);
        free = fish.ignored_by();
    }
    valley.step_each(free, &Offset::FOUR, PROTRUSION);
    meet_penguins(valley);
}

/// One penguin moves.
pub fn move_penguin(valley: &mut Actors<Dweller>, penguin: Actor, urge: Urge) {
    let direction = match urge {
        Urge::Forced(direction) => direction,
        Urge::Free => valley.dice().pick(&Direction::ALL),
    };
    if !valley.step(penguin, direction.offset(), PROTRUSION) && urge != Urge::Free {
        bruise(valley, penguin);
    }
    if let Some(player) = living_player(valley).filter(|&player| valley.cell(player) == valley.cell(penguin)) {
        valley.fell(player);
    }
}

/// A penguin that is blocked on its way after a fish is hurt. With no health left it is dead and leaves the valley.
#[inline(always)]
fn bruise(valley: &mut Actors<Dweller>, penguin: Actor) {
    let health = valley.get_mut::<Health>(penguin);
    pay_for_chase(health, true);
    if health.get() == 0 {
        valley.remove_for(penguin, "wounds");
    }
}
