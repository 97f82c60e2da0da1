//! Pictures: a world in colour, an animation of it, and charts.

mod animation;
mod chart;
pub(crate) mod paint;
mod plot;

pub(crate) use chart::{Chart, HeatMap, Line, Point};
pub use plot::Plot;
pub(crate) use plot::PlotFile;
