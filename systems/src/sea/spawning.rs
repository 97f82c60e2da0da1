//! The arrival of new fish.

use super::{FISH, Sea, Swimmer, newborn};
use bevy_ecs::prelude::{Res, ResMut, Resource};
use floe_components::{Decimal, Stage};
use serde::{Deserialize, Serialize};

/// The part of a fish that the spawn rate has paid for so far.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpawnBalance(Decimal);

/// Adds the spawn rate to the balance and spends each whole unit on a fish. Fish for which there is no room are lost.
pub fn spawn_fish(mut sea: Stage<Swimmer>, rules: Res<Sea>, mut balance: ResMut<SpawnBalance>) {
    balance.0 += Decimal::from(rules.fish_spawn_rate) * rules.scale.pow(2);
    sea.act(|sea| {
        for _ in 0..balance.0.take_whole() {
            if sea.spawn_anywhere(FISH, |dice| newborn(FISH, dice)).is_none() {
                break;
            }
        }
    });
}
