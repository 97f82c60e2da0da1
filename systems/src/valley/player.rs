//! The player's phase.

use super::{Board, Dweller, Move, Orders, PENGUINS, PROTRUSION, Play, Valley, living_player};
use bevy_ecs::system::{Res, ResMut};
use floe_components::{Actor, Actors, Sight, Stage};

/// The computer player fills in the move and the throw where the orders leave them open, and the player moves.
pub fn move_player(mut valley: Stage<Dweller>, rules: Res<Valley>, mut orders: ResMut<Orders>) {
    let Some(player) = living_player(&valley) else { return *orders = Orders::default() };
    let health = |actor| valley.components(actor).unwrap_or_default().0;
    let Play { step, throw } = rules.player.choose(&Board::new(&valley, &rules, player, &health), *orders);
    (orders.step, orders.throw) = (Some(step), Some(throw));
    if step != Move::Stand {
        valley.act(|valley| step_player(valley, player, step));
    }
}

/// A step into a protrusion or the cliff is a stand, and a step onto a penguin is the player's last.
#[inline]
pub fn step_player(valley: &mut Actors<Dweller>, player: Actor, step: Move) {
    if let Move::Step(direction) = step
        && valley.step(player, direction.offset(), PROTRUSION)
    {
        meet_penguins(valley);
    }
}

/// The player dies on a cell with a penguin, whichever of them stepped there.
#[inline(always)]
pub(super) fn meet_penguins(valley: &mut Actors<Dweller>) {
    let Some(player) = living_player(valley) else { return };
    if valley.is_any_in_sight(valley.cell(player), Sight::closer_than(1.0), PENGUINS) {
        valley.fell(player);
    }
}
