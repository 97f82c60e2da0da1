//! The two names of an actor: a handle for now, and an id for good.

use crate::Species;
use serde::{Deserialize, Serialize};
use std::{cmp::Ordering, hash};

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

    /// Less for the older of two, within each 2³² births.
    #[inline]
    pub(crate) fn seniority(self) -> u32 {
        self.life
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.life) << 32 | u64::from(self.record.0)
    }

    #[inline]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { record: Record(bits as u32), life: (bits >> 32) as u32 }
    }
}

/// With its life yet to be looked up.
impl From<Record> for Actor {
    #[inline]
    fn from(record: Record) -> Self {
        Self { record, life: 0 }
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

/// The name of one life. It is never reused, and it holds across a save, a load and a change of species.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

    /// The species that it had when this was taken.
    pub const fn species(self) -> Species {
        self.species
    }
}

impl PartialEq for ActorId {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for ActorId {}

impl PartialOrd for ActorId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ActorId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl hash::Hash for ActorId {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}
