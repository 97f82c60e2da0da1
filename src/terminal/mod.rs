//! The terminal views.

mod pace;
mod palette;
mod screen;
pub(crate) mod viewer;

pub(crate) use pace::{Pace, Pacer};
pub(crate) use screen::restore;
