//! The verbs, a file for each kind. A verb's doc comment defines it: what it returns, and what it draws from the dice.
//! Whatever lies below only gets there sooner.

mod actors;
mod choosing;
mod grid;
mod image;
mod journal;
mod linking;
mod lives;
mod looking;
mod moving;
mod points;
mod reach;
mod room;
mod stage;
mod turns;
mod walking;

pub use actors::Actors;
pub use grid::Grid;
pub use image::GridImage;
pub use journal::Vital;
pub use linking::GraphError;
pub use room::PlaceError;
pub use stage::Stage;
pub use turns::Order;
pub use walking::{Aim, Walk, Walked};
