//! The models that Floe ships. They use only what any user's model can.

pub mod sea;
pub mod valley;
