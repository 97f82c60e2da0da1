//! When a run stops, and why.

use std::fmt;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// One of the model's [endings](super::Blueprint::ending) holds.
    Ended(&'static str),
    /// It ran all the ticks it was given.
    TickLimit,
    /// Someone stopped it first.
    Interrupted,
}

impl Outcome {
    /// The word for it in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ended(name) => name,
            Self::TickLimit => "tick_limit",
            Self::Interrupted => "interrupted",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How far a run may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The last tick, counted from the world's start.
    pub until: u64,
    /// Whether to go on past the model's endings.
    pub keep_going: bool,
}
