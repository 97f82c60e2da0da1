//! The two names of an actor: a handle for now, and an id for good.

use crate::Species;
use serde::{Deserialize, Serialize};

/// A handle on one life. Once that has ended it is not alive and is nowhere, whoever is born into its slot. To remember
/// an actor across a save, keep its [`ActorId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    pub(crate) record: Record,
    /// The low bits of its id's number.
    pub(super) life: u32,
}

impl Actor {
    pub(crate) const NOBODY: Self = Self { record: Record(u32::MAX), life: 0 };

    #[inline]
    pub(crate) fn is_of(self, id: ActorId) -> bool {
        self.life == id.number as u32
    }
}

/// Where the lives of one slot are kept: their place in the population's lists and in Bevy's table, with their species.
/// Records are numbered as their entities were spawned, an accident of history that no verb may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record(pub u32);

impl Record {
    #[inline]
    pub const fn new(index: usize, species: Species) -> Self {
        Self((index * Species::LIMIT + species.number()) as u32)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize / Species::LIMIT
    }

    #[inline]
    pub const fn species(self) -> Species {
        Species::new(self.0 as usize % Species::LIMIT)
    }
}

/// The name of one life. It is never reused, and it holds across a save and a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    pub(crate) number: u64,
    pub(crate) species: Species,
    pub(crate) slot: u32,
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
