//! The player's phase.

use super::{Board, Dweller, Move, Orders, PENGUINS, PROTRUSION, Turn, Valley, ground::Ground, living_player};
use bevy_ecs::system::{Res, ResMut};
use floe_components::{Actor, Actors, Sight, Stage};

/// The player makes the move that was ordered, or else the computer's.
pub fn move_player(mut valley: Stage<Dweller>, rules: Res<Valley>, mut orders: ResMut<Orders>, mut turn: ResMut<Turn>) {
    *turn = Turn::default();
    let Some(player) = living_player(&valley) else { return };
    valley.act(|valley| {
        let step = orders.step.unwrap_or_else(|| {
            let play = rules.player.choose(&Board::new(valley, &rules, player, &|actor| *valley.get(actor)), *orders);
            orders.throw = Some(play.throw);
            play.step
        });
        turn.step = Some(step);
        step_player(valley, player, step);
    });
}

/// A step into a protrusion or the cliff is a stand, and a step onto a penguin is the player's last.
#[inline]
pub fn step_player(valley: &mut Actors<Dweller>, player: Actor, step: Move) {
    let (from, to) = (valley.cell(player), valley.presence(PROTRUSION).after(valley.cell(player), step));
    if to != from {
        valley.shift(player, to - from);
        let mut is_fatal = false;
        valley.for_each_in_sight(to, Sight::closer_than(1.0), PENGUINS, |_| is_fatal = true);
        if is_fatal {
            valley.fell(player);
        }
    }
}
