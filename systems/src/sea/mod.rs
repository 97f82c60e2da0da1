//! The sea: fish move, then penguins, then killer whales, and then new fish arrive.

mod fish;
mod params;
mod penguins;
mod spawning;
mod whales;

pub use fish::move_fish;
pub use params::Sea;
pub use penguins::move_penguins;
pub use spawning::{SpawnBalance, spawn_fish};
pub use whales::move_whales;

use bevy_ecs::component::Component;
use floe_components::{Dice, Health, Species};
use serde::{Deserialize, Serialize};

/// Drifts about. Its [`Health`] is its food value.
pub const FISH: Species = Species::new(0);
/// Eats fish, breeds and flees.
pub const PENGUIN: Species = Species::new(1);
/// Eats penguins.
pub const WHALE: Species = Species::new(2);

/// The penguins that a whale has eaten.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Kills(pub u64);

/// The components of everyone in the sea.
pub type Swimmer = (Health, Kills);

/// What a new fish, penguin or whale starts with.
#[inline]
pub fn newborn(species: Species, dice: &mut Dice) -> Swimmer {
    let health = match species {
        FISH => Health::new(dice.between(1..=10)),
        PENGUIN => Health::new(dice.between(60..=80)),
        _ => Health::FULL,
    };
    (health, Kills(0))
}
