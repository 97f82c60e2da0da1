//! The valley: the player moves, throws a fish, and then the penguins move.

mod computer;
mod expert;
mod ground;
mod odds;
mod params;
mod penguins;
mod play;
mod player;
mod throw;

pub use computer::{Board, Player};
#[doc(hidden)]
pub use expert::Weights;
pub use odds::survival_chance;
pub use params::Valley;
pub use penguins::{Urge, move_all_penguins, move_penguin, move_penguins};
pub use play::{Direction, Fish, Move, Orders, Play, Throw, Turn};
pub use player::{move_player, step_player};
pub use throw::throw_fish;

use floe_components::{Actor, Grid, Group, Health, Species};

/// Follows G fish.
pub const GENTOO: Species = Species::new(0);
/// Follows M fish.
pub const MACARONI: Species = Species::new(1);
/// Follows K fish.
pub const KING: Species = Species::new(2);
/// Sharp rock, which nobody can cross.
pub const PROTRUSION: Species = Species::new(3);
/// The one who throws the fish.
pub const PLAYER: Species = Species::new(4);
/// The three species of penguin.
pub const PENGUINS: Group = Group::of(&[GENTOO, MACARONI, KING]);

/// The components of everyone in the valley.
pub type Dweller = (Health,);

/// The player, while alive.
#[inline]
pub fn living_player(valley: &Grid) -> Option<Actor> {
    valley.first(PLAYER)
}
