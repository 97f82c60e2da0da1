//! Interventions in a run, made at set ticks.

use super::Settings;
use crate::{Error, Result};
use floe_components::Grid;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::VecDeque, fmt};

/// A change that is made when a tick has ended, before its metrics are taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The tick, counted from the world's start.
    pub tick: u64,
    /// What is done.
    pub change: Change,
}

/// What an [`Event`] does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Sets a parameter that can change in mid-run.
    Set(String, Value),
    /// Removes all of a species.
    Remove(String),
    /// Scatters this many more of a species, or as many as there is room for.
    Add(String, u32),
}

impl Change {
    /// Refuses what could not be done to a run with these settings, and otherwise does to them what it will do.
    pub(crate) fn rehearse(&self, settings: &mut Settings) -> Result<()> {
        match self {
            Self::Set(name, value) => settings.set_live(name, value),
            Self::Add(_, count) if *count > Grid::MAX_ACTORS => {
                Err(Error::Invalid(format!("{count} actors are more than the limit of {}", Grid::MAX_ACTORS)))
            }
            Self::Remove(species) | Self::Add(species, _) => settings.model().species(species).map(drop),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tick {}: ", self.tick)?;
        match &self.change {
            Change::Set(name, value) => write!(f, "{name} = {}", crate::text::bare(value)),
            Change::Remove(species) => write!(f, "remove every {species}"),
            Change::Add(species, count) => write!(f, "add {count} × {species}"),
        }
    }
}

impl Event {
    /// Events in the order that they will be made, if each could be, to a run with these settings and of this size.
    pub(super) fn rehearsed(
        events: impl Iterator<Item = Self>,
        settings: &Settings,
        size: (u32, u32),
    ) -> Result<VecDeque<Self>> {
        let (mut events, mut settings) = (Vec::from_iter(events), settings.clone());
        events.sort_by_key(|event| event.tick);
        for event in &events {
            event.change.rehearse(&mut settings)?;
            settings.layout(Some(size))?;
        }
        Ok(events.into())
    }
}
