//! Plain values: the components that every actor has, cells, shapes, the dice and parameters.

mod body;
mod cell;
mod decimal;
mod dice;
pub mod params;
mod reach;
mod rect;

pub mod reflect;
mod shape;
mod species;

pub use body::{Alive, Health, Position};
pub use cell::{Cell, Offset};
pub use decimal::Decimal;
pub use dice::Dice;
pub use reach::Reach;
pub(crate) use rect::Rect;
pub use shape::{Neighbourhood, Shape, Sight};
pub use species::{Group, Species};
