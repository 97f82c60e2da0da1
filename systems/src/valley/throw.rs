//! The throw of the fish.

use super::{Orders, PLAYER, Turn, Valley};
use bevy_ecs::system::{Res, ResMut};
use floe_components::Grid;

/// A living player throws the fish that was ordered or chosen, and one coin decides whether it is noticed.
pub fn throw_fish(mut valley: ResMut<Grid>, rules: Res<Valley>, mut orders: ResMut<Orders>, mut turn: ResMut<Turn>) {
    let Orders { step, throw, noticed } = std::mem::take(&mut *orders);
    let throw = throw.filter(|_| valley.count(PLAYER) > 0);
    let noticed = throw.is_some() && noticed.unwrap_or_else(|| valley.dice().chance(rules.notice_chance));
    *turn = Turn { step, throw, noticed };
}
