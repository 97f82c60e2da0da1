//! The throw of the fish.

use super::{Board, Move, Orders, Turn, Valley, living_player};
use bevy_ecs::system::{Query, Res, ResMut};
use floe_components::{Grid, Health};

/// A living player throws one fish, and one coin decides whether it is noticed.
pub fn throw_fish(
    mut valley: ResMut<Grid>,
    healths: Query<&Health>,
    rules: Res<Valley>,
    mut orders: ResMut<Orders>,
    mut turn: ResMut<Turn>,
) {
    let orders = std::mem::take(&mut *orders);
    let Some(player) = living_player(&valley) else { return };
    turn.throw = orders.throw.or_else(|| {
        let health =
            |actor| valley.entity(actor).and_then(|entity| healths.get(entity).ok()).copied().unwrap_or_default();
        let from_here = Orders { step: Some(Move::Stand), ..orders };
        Some(rules.player.choose(&Board::new(&valley, &rules, player, &health), from_here).throw)
    });
    turn.noticed = orders.noticed.unwrap_or_else(|| valley.dice().chance(rules.notice_chance));
}
