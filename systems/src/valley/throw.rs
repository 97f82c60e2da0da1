//! The throw of the fish.

use super::{Dweller, Move, Orders, Turn, Valley, computer::decide, living_player};
use bevy_ecs::system::{Res, ResMut};
use floe_components::Stage;

/// A living player throws one fish, and one coin decides whether it is noticed.
pub fn throw_fish(mut valley: Stage<Dweller>, rules: Res<Valley>, mut orders: ResMut<Orders>, mut turn: ResMut<Turn>) {
    let orders = std::mem::take(&mut *orders);
    let Some(player) = living_player(&valley) else { return };
    turn.throw = orders.throw.or_else(|| {
        let from_here = Orders { step: Some(Move::Stand), ..orders };
        Some(valley.act(|valley| decide(valley, &rules, player, from_here).throw))
    });
    turn.noticed = orders.noticed.unwrap_or_else(|| valley.dice().chance(rules.notice_chance));
}
