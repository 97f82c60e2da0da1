//! The penguins' phase.

use super::{FISH, PENGUIN, Sea, Swimmer, WHALE, newborn};
use bevy_ecs::system::Res;
use floe_components::{Actor, Actors, Aim, Health, Sight, Stage, Walk};

/// The health that buys one step a tick.
const HEALTH_A_STEP: u32 = 20;

/// Each penguin breeds if it can, looks once, and swims until it has eaten or its steps are spent.
pub fn move_penguins(mut sea: Stage<Swimmer>, rules: Res<Sea>) {
    let sight = Sight::closer_than(rules.sight);
    let alarm = (rules.flee_within > 0.0).then(|| Sight::closer_than(rules.flee_within).min(sight));
    let (rules, reach) = (&*rules, rules.reach((rules.sight as u32).max(Health::FULL.get() / HEALTH_A_STEP)));
    sea.each_within(reach.meeting(FISH), PENGUIN, rules.turn_order, move |sea, penguin| {
        let mut health = breed(sea, *sea.get(penguin), rules);
        if health.get() > 0 {
            let aim = look(sea, penguin, sight, alarm);
            let swim = sea.walk(penguin, Walk::new(aim).steps(health.get().div_ceil(HEALTH_A_STEP)).eating(FISH));
            health.lose(swim.steps);
            if let Some(fish) = swim.ate {
                health.gain(sea.get::<Health>(fish).get());
                health = breed(sea, health, rules);
            }
        }
        *sea.get_mut(penguin) = health;
    });
}

/// A penguin aims at the nearest fish, unless it sees none or a whale is close enough to alarm it.
fn look(sea: &mut Actors<Swimmer>, penguin: Actor, sight: Sight, alarm: Option<Sight>) -> Aim {
    let Some(fish) = sea.nearest(penguin, FISH, sight) else {
        return Aim::away(sea.nearest(penguin, WHALE, sight));
    };
    alarm.and_then(|alarm| sea.nearest(penguin, WHALE, alarm)).map_or(Aim::Toward(fish), Aim::Away)
}

/// A penguin with health to spare has one young, if there is room for it. Returns the health that it has left.
#[inline(always)]
fn breed(sea: &mut Actors<Swimmer>, health: Health, rules: &Sea) -> Health {
    if health.get() > rules.spawn_above && give_birth(sea, rules) { after_a_birth(health) } else { health }
}

/// Returns whether there was room. With `newborns_breed` the young may have young of its own, and so on.
#[inline(never)]
fn give_birth(sea: &mut Actors<Swimmer>, rules: &Sea) -> bool {
    let mut parent = None;
    while let Some(young) = sea.spawn_anywhere(PENGUIN, |dice| newborn(PENGUIN, dice)) {
        if let Some(parent) = parent.replace(young) {
            sea.attribute(young, parent);
            *sea.get_mut(parent) = after_a_birth(*sea.get(parent));
        }
        if !rules.newborns_breed || sea.get::<Health>(young).get() <= rules.spawn_above {
            break;
        }
    }
    parent.is_some()
}

/// A birth costs half the parent's health, rounded down.
fn after_a_birth(health: Health) -> Health {
    Health::new(health.get().div_ceil(2))
}
