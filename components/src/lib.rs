//! What Floe's worlds are made of: the components of an actor, the grid that indexes them, the dice, and the verbs
//! through which rules change all three. Use it through the `floe` crate.

mod actors;
mod body;
mod cell;
mod decimal;
mod dice;
mod grid;
mod layer;
pub mod memory;
pub mod params;
mod prefetch;
#[doc(hidden)]
pub mod reflect;
mod shape;
mod species;

pub use actors::{Actors, Aim, Components, Order, PlaceError, Reach, Stage, Walk, Walked};
pub use body::{Alive, Health, Position};
pub use cell::{Cell, Offset};
pub use decimal::Decimal;
pub use dice::Dice;
pub use grid::{Actor, ActorId, Clock, Grid, GridImage};
pub use layer::{Layer, Neighbours};
use prefetch::{prefetch, with_ahead};
pub use shape::{Neighbourhood, Shape, Sight};
pub use species::{Group, Species};
