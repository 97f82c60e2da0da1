//! The fish's phase.

use super::{FISH, Sea, Swimmer};
use bevy_ecs::system::Res;
use floe_components::{Aim, Stage};

/// Each fish takes one random step.
pub fn move_fish(mut sea: Stage<Swimmer>, rules: Res<Sea>) {
    sea.each_within(rules.reach(1).meeting(FISH), FISH, rules.turn_order, |sea, fish| {
        sea.walk(fish, Aim::Random);
    });
}
