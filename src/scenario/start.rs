//! How a run begins: from a model's name, a scenario or a save, with whatever is set on top.

use super::{Scenario, document::Place, drawing::Drawing, find_model};
use crate::{
    ActorId, AnyModel, AnySimulation, Change, Error, Event, Limits, Result, Settings, Snapshot, engine::memory,
    files::Kind,
};
use floe_components::memory::Memory;
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// How a run begins. Every command makes one of its `WORLD` and its flags.
///
/// ```
/// use floe::{AnyModel, Start, sea::Sea};
///
/// let mut start = Start::of(&AnyModel::of::<Sea>()?);
/// start.set("whales", 3)?;
/// (start.seed, start.ticks) = (Some(1), Some(50));
/// let run = start.run(&Default::default(), &())?;
/// assert_eq!(run.json()["params"]["whales"], 3);
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Start {
    /// With none, a save goes on with its own dice, and anything else has seed 1.
    pub seed: Option<u64>,
    /// How many ticks to run from the beginning, which for a save is its tick. With none, the model's own limit.
    pub ticks: Option<u64>,
    /// How many of those to leave out of the means.
    pub burn_in: Option<u64>,
    /// How often a test or a sweep repeats it.
    pub runs: Option<u64>,
    /// Whether to run to the tick limit, past the model's ending.
    pub keep_going: bool,
    /// Whether births and deaths are kept, for [`Lives`](crate::Lives) to follow in [`Start::run_observed`].
    pub keeps_lives: bool,
    /// The threads to work on, or all cores. No result depends on it.
    pub threads: Option<usize>,
    pub(crate) settings: Settings,
    /// The parameters that have been named, by the file or on top of it.
    pub(crate) given: Vec<&'static str>,
    pub(crate) overridden: Vec<&'static str>,
    pub(crate) written_at: Arc<Vec<(&'static str, Place)>>,
    pub(crate) events: Arc<Vec<Event>>,
    pub(crate) event_places: Arc<Vec<(u64, Place)>>,
    pub(crate) drawing: Arc<Drawing>,
    pub(crate) save: Option<(PathBuf, Arc<Snapshot>)>,
    /// The scenario that it was read from.
    pub(crate) path: Option<PathBuf>,
}

impl Start {
    /// A model at its defaults.
    pub fn of(model: &AnyModel) -> Self {
        Self {
            seed: None,
            ticks: None,
            burn_in: None,
            runs: None,
            keep_going: false,
            keeps_lives: false,
            threads: None,
            settings: model.settings(),
            given: Vec::new(),
            overridden: Vec::new(),
            written_at: Arc::default(),
            events: Arc::default(),
            event_places: Arc::default(),
            drawing: Arc::default(),
            save: None,
            path: None,
        }
    }

    /// The name of one of these models, or the path of a scenario or a save.
    pub fn open(world: impl AsRef<Path>, models: &[AnyModel]) -> Result<Self> {
        let path = world.as_ref();
        match find_model(&path.to_string_lossy(), models) {
            Ok(_) if is_a_world(path, models) => Err(Error::Invalid(format!(
                "`{0}` is both a model and a file here: write ./{0} for the file, or rename it to run the model",
                path.display()
            ))),
            Ok(model) => Ok(Self::of(model)),
            Err(_) if path.is_dir() => Err(Error::invalid("it is a folder: name one scenario").in_file(path, None)),
            Err(_) if path.exists() => Ok(Scenario::read(path, models)?.start),
            Err(unknown) if path.extension().is_none() && path.components().count() == 1 => Err(unknown),
            Err(_) => Err(Error::invalid("there is no such file").in_file(path, None)),
        }
    }

    pub(super) fn from_save(path: &Path, snapshot: Snapshot, models: &[AnyModel]) -> Result<Self> {
        let model = models.iter().find(|model| model.name() == snapshot.0.model).unwrap_or(&models[0]);
        let settings = snapshot.settings(model).map_err(|error| error.in_file(path, None))?;
        let keep_going = snapshot.0.keep_going;
        Ok(Self { settings, keep_going, save: Some((path.into(), Arc::new(snapshot))), ..Self::of(model) })
    }

    /// The model.
    pub fn model(&self) -> &AnyModel {
        self.settings.model()
    }

    /// The parameters that the run starts with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The files that it was read from, a save aside.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        let layers = self.drawing.layers.iter().flat_map(|layer| &layer.file);
        self.path.iter().chain(layers).chain(&self.drawing.network.files).map(PathBuf::as_path)
    }

    /// Sets a parameter, as [`Settings::set`] does. After a save it must be one that can change in mid-run.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let name = self.give(name, &value.into())?;
        self.overridden.extend((!self.overridden.contains(&name)).then_some(name));
        Ok(())
    }

    /// Returns the parameter's proper name.
    pub(crate) fn give(&mut self, name: &str, value: &Value) -> Result<&'static str> {
        let name = self.settings.spec(name)?.name;
        if self.save.is_some() { self.settings.set_live(name, value) } else { self.settings.set(name, value.clone()) }?;
        self.given.extend((!self.given.contains(&name)).then_some(name));
        Ok(name)
    }

    /// Fits the size to what is drawn, and refuses what disagrees with that or can have no effect.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.fit()?;
        self.overridden.iter().try_for_each(|name| self.expect_effect(name))?;
        let ticks = self.limits().until - self.first_tick();
        match self.burn_in.filter(|&burn_in| burn_in > 0 && burn_in >= ticks) {
            Some(burn_in) => {
                Err(Error::Invalid(format!("a burn-in of {burn_in} ticks leaves none of the {ticks} for the means")))
            }
            None => Ok(()),
        }
    }

    /// This start with some more parameters set, for one run of many whose like has been settled.
    pub(crate) fn with<'a>(&self, values: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Result<Self> {
        let mut start = self.clone();
        values.into_iter().try_for_each(|(name, value)| start.set(name, value.clone()))?;
        start.fit().map(|()| start)
    }

    /// Whether it goes on from a save, which has dice of its own.
    pub fn is_from_a_save(&self) -> bool {
        self.save.is_some()
    }

    /// The tick that the run starts at.
    pub fn first_tick(&self) -> u64 {
        self.save.as_ref().map_or(0, |(_, snapshot)| snapshot.tick())
    }

    /// How far the run may go.
    pub fn limits(&self) -> Limits {
        let until = self.first_tick().saturating_add(self.ticks.unwrap_or(self.model().tick_limit()));
        Limits { until, keep_going: self.keep_going }
    }

    /// The tick up to which a run that ends sooner holds its final values, unless it is meant to end and has no limit.
    pub(crate) fn held_until(&self) -> Option<u64> {
        (self.ticks.is_some() || !self.model().0.is_meant_to_end).then(|| self.limits().until)
    }

    /// The events of a save and then of the scenario, in the order that they are made.
    pub(crate) fn all_events(&self) -> Vec<Event> {
        let saved = self.save.iter().flat_map(|(_, snapshot)| &snapshot.0.events);
        let mut events: Vec<Event> = saved.chain(&*self.events).cloned().collect();
        events.sort_by_key(|event| event.tick);
        events
    }

    /// What the world takes at the start and with all that events add, and that in words.
    pub(crate) fn memory(&self, scratch: &AnySimulation, with_snapshot: bool) -> Result<(Memory, String)> {
        let (shape, actors, most) = match &self.save {
            Some((_, snapshot)) => (snapshot.shape(), snapshot.actors(), self.settings.layout(self.size())?.most),
            None if self.drawing.is_blank() => {
                self.settings.populated_layout().map(|layout| (layout.shape, layout.actors, layout.most.clone()))?
            }
            None => self.drawing.layout(&self.settings).map(|layout| (layout.shape, layout.actors, layout.most))?,
        };
        let added =
            self.events.iter().filter(|event| event.tick <= self.limits().until).filter_map(|event| {
                match &event.change {
                    Change::Add(species, count) => {
                        Some(most[self.model().species(species).ok()?.number()].min((*count).into()))
                    }
                    _ => None,
                }
            });
        let actors =
            (actors + added.max().unwrap_or(0)).min(if shape.is_shared() { u64::MAX } else { shape.area().into() });
        let snapshot = if with_snapshot { scratch.snapshot_memory(shape, actors) } else { Memory::default() };
        let saving = if with_snapshot { ", with its save," } else { "" };
        Ok((scratch.memory(shape, actors) + snapshot, memory::describe(shape, actors) + saving))
    }

    /// Says why no run can begin like this, if none can. A world is built for it only if one was drawn or saved.
    pub(crate) fn check(&self, scratch: &mut AnySimulation) -> Result<()> {
        if self.save.is_none() && self.drawing.is_blank() {
            self.settings.check()
        } else {
            self.begin(scratch, self.seed).map(drop)
        }
    }

    /// A hash of all that a run from its save goes on from: the state, the events to come and the sums of the means.
    pub(crate) fn fingerprint(&self) -> Result<String> {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        let written = self.save.iter().try_for_each(|(_, snapshot)| ciborium::into_writer(&snapshot.0, &mut hasher));
        written.map(|()| format!("{:016x}", hasher.digest())).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// The world at the start of the run.
    pub fn simulation(&self) -> Result<AnySimulation> {
        Ok(self.clone().settled_simulation(false)?.1)
    }

    /// Refuses a world that would not fit the memory before it is built.
    pub(crate) fn settled_simulation(mut self, will_be_saved: bool) -> Result<(Self, AnySimulation)> {
        self.settle()?;
        let (memory, what) = self.memory(&AnySimulation::blank(self.model())?, will_be_saved)?;
        memory.check(|| what)?;
        self.built().map(|simulation| (self, simulation))
    }

    pub(super) fn built(&self) -> Result<AnySimulation> {
        let mut simulation = AnySimulation::blank(self.model())?;
        self.threads.into_iter().for_each(|threads| simulation.set_threads(threads));
        self.begin(&mut simulation, self.seed)?;
        Ok(simulation)
    }

    /// Begins the run in a simulation that may have held another, and returns the actors that a scenario drew or
    /// listed.
    pub(crate) fn begin(&self, simulation: &mut AnySimulation, seed: Option<u64>) -> Result<Vec<ActorId>> {
        let mut actors = Vec::new();
        if let Some((path, snapshot)) = &self.save {
            simulation.restore(snapshot).map_err(|error: Error| error.in_file(path, None))?;
            self.given.iter().try_for_each(|name| simulation.set(name, self.settings.get(name)?.clone()))?;
            seed.into_iter().for_each(|seed| simulation.reseed(seed));
        } else {
            actors = self.drawing.begin(simulation, &self.settings, seed.unwrap_or(1))?;
        }
        (simulation.keeps_going, simulation.held_until) = (self.keep_going, self.held_until().unwrap_or(0));
        self.burn_in.into_iter().for_each(|ticks| simulation.burn_in(ticks));
        if !self.events.is_empty() {
            simulation.plan(self.events.iter().cloned())?;
        }
        Ok(actors)
    }
}

/// Whether a file is a save, or a scenario that says anything.
fn is_a_world(path: &Path, models: &[AnyModel]) -> bool {
    match Kind::at(path) {
        Ok(Some(None)) => Scenario::read(path, models).is_ok(),
        kind => matches!(kind, Ok(Some(Some(Kind::Save)))),
    }
}
