//! Interventions in a run, made at set ticks.

use super::{AnySimulation, Settings};
use crate::{Error, Result};
use floe_components::Grid;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

impl AnySimulation {
    /// Plans events, and makes at once those whose tick has come. Events of one tick are made in the order given.
    pub fn plan(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let mut planned: Vec<Event> = self.events.iter().cloned().chain(events).collect();
        planned.sort_by_key(|event| event.tick);
        let mut settings = self.settings().clone();
        for event in &planned {
            event.change.rehearse(&mut settings)?;
            settings.layout(Some(self.size()))?;
        }
        self.events = planned.into();
        super::memory::within_memory(|| self.make_due_events())
    }

    #[inline(always)]
    pub(super) fn make_due_events(&mut self) {
        let now = self.tick();
        while let Some(event) = self.events.pop_front_if(|event| event.tick <= now) {
            // It was rehearsed when it was planned. Only a later `set` can have made it impossible, and that one stands.
            let _ = self.make(&event.change);
        }
    }

    /// Makes a change now.
    pub fn make(&mut self, change: &Change) -> Result<()> {
        match change {
            Change::Set(name, value) => self.set(name, value.clone()),
            Change::Remove(species) => {
                let species = self.model().species(species)?;
                self.edit(|access, world| access.remove_all(world, species));
                Ok(())
            }
            Change::Add(species, count) => {
                let species = self.model().species(species)?;
                self.edit(|access, world| access.scatter(world, species, *count));
                Ok(())
            }
        }
    }
}
