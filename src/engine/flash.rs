//! The latest tick's births and deaths, for a frame to show.

use super::AnySimulation;
use bevy_ecs::change_detection::DetectChangesMut;
use floe_components::{
    Grid, Group,
    host::{self, Vital},
};
use serde::{Deserialize, Serialize};

/// Among more actors than this, no eye could follow them.
const MOST_ACTORS: u32 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flash {
    /// Its place in reading order.
    pub cell: u32,
    pub species: u8,
    pub fate: Fate,
}

/// A killer is given by its species.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Fate {
    EatenBy(u8),
    KilledBy(u8),
    Died,
    Born,
}

impl AnySimulation {
    /// Says whether the births and deaths of each tick are noted, until the next begins. No run depends on it.
    #[inline]
    pub(crate) fn keep_journal(&mut self, is_kept: bool) {
        if std::mem::replace(&mut self.keeps_journal, is_kept) != is_kept {
            host::keep_journal(self.world.resource_mut::<Grid>().bypass_change_detection(), is_kept);
        }
    }

    pub(crate) fn can_flash(&self) -> bool {
        self.grid().count(Group::ALL) <= MOST_ACTORS
    }

    /// Those who arrive with no parent are left out.
    pub(super) fn flashes(&self) -> Vec<Flash> {
        let (shape, number) = (self.drawn_shape(), |id: crate::ActorId| id.species().number() as u8);
        let flash = |Vital { id, cell, cause, by }| {
            let fate = match (cause, by.filter(|&by| by != id).map(number)) {
                (None, parent) => parent.map(|_| Fate::Born)?,
                (Some("eaten"), Some(eater)) => Fate::EatenBy(eater),
                (Some(_), killer) => killer.map_or(Fate::Died, Fate::KilledBy),
            };
            shape.contains(cell).then(|| Flash { cell: shape.index(cell) as u32, species: number(id), fate })
        };
        let vitals = if self.can_flash() { host::journal(self.grid()) } else { Vec::new() };
        vitals.into_iter().filter_map(flash).collect()
    }
}
