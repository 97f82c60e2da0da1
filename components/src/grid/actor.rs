//! The two names of an actor: a handle for now, and an id for good.

use crate::Species;
use serde::{Deserialize, Serialize};

/// A handle on an actor, good until it dies. To remember an actor from one tick to another, keep its [`ActorId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor(pub(super) u32);

impl Actor {
    pub(crate) const NOBODY: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) const fn new(seat: usize, species: Species) -> Self {
        Self((seat * Species::LIMIT + species.number()) as u32)
    }

    /// Seats are numbered as their entities were spawned, an accident of history that no rule may depend on.
    #[inline(always)]
    pub(crate) const fn seat(self) -> usize {
        self.0 as usize / Species::LIMIT
    }

    #[inline(always)]
    pub(super) const fn species(self) -> Species {
        Species::new(self.0 as usize % Species::LIMIT)
    }

    /// The one so many seats on in the same block.
    #[inline(always)]
    pub(crate) const fn later(self, seats: u32) -> Self {
        Self(self.0 + seats * Species::LIMIT as u32)
    }
}

/// The name of one life. It is never reused, and it holds across a save and a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    pub(super) number: u64,
    pub(super) species: Species,
    pub(super) slot: u32,
}

impl ActorId {
    /// Counts births from 1.
    pub const fn number(self) -> u64 {
        self.number
    }

    /// Whose life it is, or was.
    pub const fn species(self) -> Species {
        self.species
    }
}
