//! The killer whales' phase.

use super::{FISH, Kills, PENGUIN, Sea, Swimmer, WHALE};
use bevy_ecs::system::Res;
use floe_components::{Aim, Sight, Stage, Walk};

/// Each whale swims at the nearest penguin, however far, and stops at its first kill.
pub fn move_whales(mut sea: Stage<Swimmer>, rules: Res<Sea>) {
    sea.each(WHALE, rules.turn_order, |sea, whale| {
        let aim = Aim::toward(sea.nearest(whale, PENGUIN, Sight::UNLIMITED));
        let hunt = sea.walk(whale, Walk::new(aim).steps(rules.whale_speed).eating(PENGUIN));
        let is_boxed_in = hunt.steps < rules.whale_speed;
        if hunt.ate.is_some() {
            let Kills(kills) = sea.get_mut(whale);
            *kills = kills.saturating_add(1);
        } else if is_boxed_in && rules.whales_eat_out {
            sea.walk(whale, Walk::new(aim).eating(FISH));
        }
    });
}
