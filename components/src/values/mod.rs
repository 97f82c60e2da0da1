//! Plain values: the components that every actor has, cells, points, shapes, the dice and parameters.

mod body;
mod cell;
mod decimal;
mod dice;
mod distributions;
mod graph;
mod link;
pub mod math;
pub mod params;
mod reach;
mod rect;
pub mod reflect;
mod shape;
mod species;
mod vector;

pub use body::{Alive, Health, Position};
pub use cell::{Cell, Offset};
pub use decimal::Decimal;
pub use dice::Dice;
pub use graph::Graph;
pub(crate) use graph::random_pair;
pub use link::LinkKind;
pub use reach::Reach;
pub(crate) use rect::Rect;
pub use shape::{Neighbourhood, Shape, Sight};
pub use species::{Group, Species};
pub use vector::Vector;
