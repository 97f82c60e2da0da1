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
    sea.each_within(reach.meeting(FISH), PENGUIN, rules.turn_order, |sea, penguin| {
        breed(sea, penguin, rules);
        let health = sea.get::<Health>(penguin).get();
        if health == 0 {
            return;
        }
        let aim = look(sea, penguin, sight, alarm);
        let swim = sea.walk(penguin, Walk::new(aim).steps((health - 1) / HEALTH_A_STEP + 1).eating(FISH));
        sea.get_mut::<Health>(penguin).lose(swim.steps);
        if let Some(fish) = swim.ate {
            let food = sea.get::<Health>(fish).get();
            sea.get_mut::<Health>(penguin).gain(food);
            breed(sea, penguin, rules);
        }
    });
}

/// A penguin aims at the nearest fish, unless it sees none or a whale is close enough to alarm it.
fn look(sea: &mut Actors<Swimmer>, penguin: Actor, sight: Sight, alarm: Option<Sight>) -> Aim {
    let Some(fish) = sea.nearest(penguin, FISH, sight) else {
        return Aim::away(sea.nearest(penguin, WHALE, sight));
    };
    alarm.and_then(|alarm| sea.nearest(penguin, WHALE, alarm)).map_or(Aim::Toward(fish), Aim::Away)
}

/// A penguin with health to spare has one young.
#[inline(always)]
fn breed(sea: &mut Actors<Swimmer>, penguin: Actor, rules: &Sea) {
    let mut parent = Some(penguin);
    while let Some(ready) = parent.filter(|&parent| sea.get::<Health>(parent).get() > rules.spawn_above) {
        parent = give_birth(sea, ready).filter(|_| rules.newborns_breed);
    }
}

/// A birth costs half the parent's health, and nothing if there is no room for it.
#[inline(never)]
fn give_birth(sea: &mut Actors<Swimmer>, parent: Actor) -> Option<Actor> {
    let young = sea.spawn_anywhere(PENGUIN, |dice| newborn(PENGUIN, dice))?;
    let health = sea.get_mut::<Health>(parent);
    health.lose(health.get() / 2);
    Some(young)
}
