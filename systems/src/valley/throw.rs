//! The throw of the fish.

use super::{Orders, PLAYER, Turn, Valley};
use bevy_ecs::system::{Res, ResMut};
use floe_components::Grid;

/// A living player throws the fish of the orders, and one coin decides whether it is noticed. The orders are then
/// spent, and the [`Turn`] tells what was done.
pub fn throw_fish(mut valley: ResMut<Grid>, rules: Res<Valley>, mut orders: ResMut<Orders>, mut turn: ResMut<Turn>) {
    let Orders { step, throw, noticed } = std::mem::take(&mut *orders);
    let throw = throw.filter(|_| valley.count(PLAYER) > 0);
    let noticed = throw.is_some() && noticed.unwrap_or_else(|| valley.dice().chance(rules.notice_chance));
    *turn = Turn { step, throw, noticed };
}
