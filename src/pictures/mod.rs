//! Pictures: a world in colour, an animation of it, and charts.

mod animation;
mod chart;
mod heat_map;
mod intervals;
pub(crate) mod paint;
mod player;
mod plot;
mod poster;

pub(crate) use chart::{Chart, Line, Point};
pub(crate) use heat_map::HeatMap;
pub(crate) use intervals::Intervals;
pub use plot::Plot;
pub(crate) use plot::PlotFile;
