//! The rules of Floe's worlds, a file to each system. Use them through the `floe` crate.

pub mod sea;
pub mod valley;
