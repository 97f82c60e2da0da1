//! What Floe's worlds are made of, and the verbs through which rules change them. Use it through the `floe` crate.
//!
//! Each folder uses only those before it: `support`, `values`, `population`, `space`, `verbs`, `tiles`.

pub mod host;
mod population;
mod space;
mod support;
mod tiles;
mod values;
mod verbs;

pub use population::{Actor, ActorId, Components};
pub use space::{Layer, Neighbours};
pub use support::memory;
pub use values::{
    Alive, Cell, Decimal, Dice, Group, Health, Neighbourhood, Offset, Position, Reach, Shape, Sight, Species, params,
    reflect,
};
pub use verbs::{Actors, Aim, Grid, Order, PlaceError, Stage, Walk, Walked};
