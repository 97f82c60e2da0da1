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

pub use population::{Actor, ActorId, Components, Found};
pub use space::{Amount, Layer, Neighbours};
pub use support::memory;
pub use values::{
    Alive, Cell, Decimal, Dice, Graph, Group, Health, LinkKind, Neighbourhood, Offset, Position, Reach, Shape, Sight,
    Species, Vector, math, params, reflect,
};
pub use verbs::{Actors, Aim, GraphError, Grid, Order, PlaceError, Stage, Walk, Walked};
