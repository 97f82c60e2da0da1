//! How a run begins: from a model's name, a scenario or a save, with whatever flags say on top.

use super::drawing::Drawing;
use crate::{Actor, ActorId, AnyModel, AnySimulation, Error, Event, Limits, Result, Settings, Snapshot};
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, Debug)]
pub(crate) struct Start {
    pub settings: Settings,
    /// The parameters that a user has named.
    pub given: Vec<&'static str>,
    pub seed: Option<u64>,
    /// How many ticks to run from the beginning, which for a save is its tick.
    pub ticks: Option<u64>,
    pub burn_in: Option<u64>,
    /// How often a test or a sweep repeats it.
    pub runs: Option<u64>,
    pub keep_going: bool,
    /// For a world that is worked in tiles. `None` is all cores.
    pub threads: Option<usize>,
    pub events: Vec<Event>,
    pub drawing: Arc<Drawing>,
    pub save: Option<(PathBuf, Arc<Snapshot>)>,
    /// The scenario that it was read from.
    pub path: Option<PathBuf>,
}

impl Start {
    pub fn of(model: &AnyModel) -> Self {
        let (given, events, drawing) = Default::default();
        let (seed, ticks, burn_in, runs, threads, save, path) = Default::default();
        Self {
            settings: model.settings(),
            given,
            seed,
            ticks,
            burn_in,
            runs,
            keep_going: false,
            threads,
            events,
            drawing,
            save,
            path,
        }
    }

    pub(super) fn from_save(path: &Path, snapshot: Snapshot, models: &[AnyModel]) -> Result<Self> {
        let model = models.iter().find(|model| model.name() == snapshot.0.model).unwrap_or(&models[0]);
        let settings = snapshot.settings(model).map_err(|error| error.in_file(path, None))?;
        Ok(Self { settings, save: Some((path.into(), Arc::new(snapshot))), ..Self::of(model) })
    }

    pub fn model(&self) -> &AnyModel {
        self.settings.model()
    }

    /// The files that it was read from, a save aside.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.path.iter().chain(self.drawing.layers.iter().flat_map(|layer| &layer.file)).map(PathBuf::as_path)
    }

    /// Sets a parameter. [`Start::settle`] must follow the last.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        self.given.push(self.settings.spec(name)?.name);
        if self.save.is_some() { self.settings.set_live(name, value) } else { self.settings.set(name, value.clone()) }
    }

    /// Sets the parameters of `--set` flags.
    pub fn set_typed(&mut self, typed: &[(String, String)]) -> Result<()> {
        typed.iter().try_for_each(|(name, value)| self.set(name, &value.as_str().into()))
    }

    /// Makes the parameters that give the size agree with the map, or says which of those given cannot.
    pub fn settle(&mut self) -> Result<()> {
        let Some(map) = &self.drawing.map else { return Ok(()) };
        let size =
            |settings: &Settings| settings.layout(None).ok().map(|layout| (layout.shape.rows(), layout.shape.cols()));
        let with = |settings: &Settings, name: &str, value: u64| {
            let mut settings = settings.clone();
            settings.set(name, value).ok().map(|()| settings)
        };
        let (specs, (rows, cols), mut fitted) = (&self.model().0.params, map.size(), self.settings.clone());
        let misfit =
            |settings: &Settings| size(settings).map_or(2, |size| u8::from(size.0 != rows) + u8::from(size.1 != cols));
        for spec in specs.iter().filter(|spec| spec.default.is_u64() && !self.given.contains(&spec.name)) {
            let tries = [rows, cols].into_iter().filter_map(|side| with(&fitted, spec.name, side.into()));
            fitted = [fitted.clone()].into_iter().chain(tries).min_by_key(misfit).unwrap_or(fitted);
        }
        let sets_the_size = |name: &&&str| {
            let value = self.settings.get(name).ok().and_then(Value::as_u64);
            let others = value.into_iter().flat_map(|value| [value.wrapping_add(1), value.wrapping_sub(1), 1]);
            others
                .filter_map(|value| with(&self.settings, name, value))
                .any(|other| size(&other) != size(&self.settings))
        };
        let culprits: Vec<_> = self.given.iter().filter(sets_the_size).map(|name| format!("`{name}`")).collect();
        if let Some(name) =
            self.given.iter().filter(|name| !sets_the_size(name)).find(|name| self.asks_for_other_numbers(name))
        {
            return Err(map.place.fault(format!(
                "the map replaces the starting population, and `{name}` must agree with it or be left out"
            )));
        }
        if misfit(&fitted) == 0 {
            self.settings = fitted;
        } else if !culprits.is_empty() {
            return Err(map.place.fault(format!(
                "the map is {rows} × {cols} cells, and {} must agree with it or be left out",
                culprits.join(" and ")
            )));
        }
        Ok(())
    }

    /// Whether a parameter has been changed so as to start a species with another number than is drawn.
    fn asks_for_other_numbers(&self, name: &str) -> bool {
        let mut unset = self.settings.clone();
        let is_unset = self.settings.spec(name).is_ok_and(|spec| unset.set(name, spec.default.clone()).is_ok());
        let (Ok(asked), Ok(usual), true) = (self.settings.layout(None), unset.layout(None), is_unset) else {
            return false;
        };
        let mut numbers = self.model().all_species().zip(asked.starting.into_iter().zip(usual.starting));
        numbers.any(|(species, (asked, usual))| asked != usual && asked != self.drawing.count(species))
    }

    pub fn first_tick(&self) -> u64 {
        self.save.as_ref().map_or(0, |(_, snapshot)| snapshot.tick())
    }

    pub fn limits(&self) -> Limits {
        let until = self.first_tick().saturating_add(self.ticks.unwrap_or(self.model().tick_limit()));
        Limits { until, keep_going: self.keep_going }
    }

    /// Says why no run can begin like this, if none can. A world is built for it only if one was drawn or saved.
    pub fn check(&self, scratch: &mut AnySimulation) -> Result<()> {
        if self.save.is_none() && self.drawing.is_blank() {
            self.settings.check()
        } else {
            self.begin(scratch, self.seed).map(drop)
        }
    }

    /// A simulation to begin runs in.
    pub fn blank(&self) -> Result<AnySimulation> {
        let mut simulation = AnySimulation::blank(self.model())?;
        self.threads.into_iter().for_each(|threads| simulation.set_threads(threads));
        Ok(simulation)
    }

    pub fn simulation(&self) -> Result<AnySimulation> {
        let mut simulation = self.blank()?;
        self.begin(&mut simulation, self.seed)?;
        Ok(simulation)
    }

    /// Begins the run in a simulation that may have held another, and returns the actors that a scenario drew or
    /// listed. With no seed a save goes on with its own dice, and anything else has seed 1.
    pub fn begin(&self, simulation: &mut AnySimulation, seed: Option<u64>) -> Result<Vec<(Actor, ActorId)>> {
        let mut actors = Vec::new();
        if let Some((path, snapshot)) = &self.save {
            simulation.restore(snapshot).map_err(|error: Error| error.in_file(path, None))?;
            self.given.iter().try_for_each(|name| simulation.set(name, self.settings.get(name)?.clone()))?;
            seed.into_iter().for_each(|seed| simulation.reseed(seed));
        } else {
            actors = self.drawing.begin(simulation, &self.settings, seed.unwrap_or(1))?;
        }
        self.burn_in.into_iter().for_each(|ticks| simulation.burn_in(ticks));
        if !self.events.is_empty() {
            simulation.plan(self.events.iter().cloned())?;
        }
        Ok(actors)
    }
}
