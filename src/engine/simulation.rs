//! A run of any model.

use super::{
    AnyModel, Change, Event, Input, Limits, Outcome, Settings,
    access::{AnyAccess, Given},
    figure::LastEmbedding,
    habits::{self, OwnState},
    layout::Layout,
    runner::Runner,
};
use crate::{Error, Result, error::run_rules, text};
use bevy_ecs::{
    change_detection::{MAX_CHANGE_AGE, Tick},
    entity::Entity,
    query::QueryState,
    schedule::{IntoScheduleConfigs, Schedule, ScheduleBuildError},
    system::{IntoSystem, ScheduleSystem},
    world::World,
};
use floe_components::{Grid, host};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::VecDeque, fmt};

/// A run of a model whose type is not known: a Bevy world, the schedule that ticks it, and the running means.
///
/// The same parameters and seed give the same run on any machine, however it is watched.
pub struct AnySimulation {
    pub(super) world: World,
    pub(super) runner: Runner,
    /// The grid's, kept here since Bevy is slow to find that.
    pub(super) tick: u64,
    shortcut: GridShortcut,
    /// Whether the systems have run since they were made.
    pub(super) has_run: bool,
    /// Whether one of them has a plain query, and so sees the entities' number and order.
    pub(super) has_queries: bool,
    /// From a snapshot, for systems that may yet be added.
    pub(super) saved_last_runs: Vec<(String, Tick)>,
    pub(super) access: Box<dyn AnyAccess>,
    settings: Settings,
    pub(super) means: Means,
    pub(super) events: VecDeque<Event>,
    /// Whether [`AnySimulation::run`] goes on past an ending.
    pub(crate) keeps_going: bool,
    /// The tick up to which the means hold the final values of a run that has ended.
    pub(crate) held_until: u64,
    /// The cells, the actors and the bytes of the largest world that memory has been found for.
    pub(super) largest: (u32, u64, u64),
    /// Whether a user has gone back to try again. It is kept in snapshots, and out of the digest.
    pub(crate) was_undone: bool,
    /// Whether the grid notes each tick's births and deaths.
    pub(super) keeps_journal: bool,
    /// What the last tick left, until something else changes the world.
    latest: Option<Reading>,
    latest_metrics: Vec<f64>,
    pub(super) last_embedding: LastEmbedding,
}

#[derive(Clone, Copy)]
struct Reading {
    ending: Option<&'static str>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Means {
    /// The last tick to leave out.
    pub after: u64,
    pub ticks: u64,
    pub sums: Vec<f64>,
    /// By metric, the ticks that were run before the model had it, up to the last that has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<u64>,
}

impl Means {
    /// These, which are of the metrics `old`, for the metrics `new`.
    pub fn for_metrics(&self, old: &[String], new: &[String]) -> Self {
        let kept = |name: &String| {
            let place = old.iter().position(|own| own == name)?;
            Some((*self.sums.get(place)?, self.missed.get(place).map_or(0, |&missed| missed.min(self.ticks))))
        };
        let (sums, mut missed): (_, Vec<_>) = new.iter().map(|name| kept(name).unwrap_or((0.0, self.ticks))).unzip();
        missed.truncate(missed.iter().rposition(|&ticks| ticks > 0).map_or(0, |last| last + 1));
        Self { sums, missed, ..*self }
    }
}

impl AnySimulation {
    /// A populated world at tick 0.
    pub fn new(settings: &Settings, seed: u64) -> Result<Self> {
        let mut simulation = Self::blank(settings.model())?;
        simulation.reset(settings, seed)?;
        Ok(simulation)
    }

    /// A world with no cells yet, to be reset or restored.
    pub(crate) fn blank(model: &AnyModel) -> Result<Self> {
        Self::unset(model, World::new(), model.0.typed.schedule())
    }

    pub(super) fn unset(model: &AnyModel, mut world: World, schedule: Schedule) -> Result<Self> {
        let access = model.0.typed.install(&mut world);
        let (settings, latest_metrics) = (model.settings(), vec![0.0; model.0.metrics.len()]);
        let ((means, events), runner) = (Default::default(), Runner::new(schedule));
        model.0.parts.iter().flat_map(|part| &part.tag).for_each(|tag| (tag.make_table)(&mut world));
        let shortcut = GridShortcut::new(&mut world);
        let mut simulation = Self {
            tick: 0,
            has_run: false,
            has_queries: false,
            saved_last_runs: Vec::new(),
            shortcut,
            world,
            runner,
            access,
            settings,
            means,
            events,
            was_undone: false,
            keeps_journal: false,
            keeps_going: false,
            held_until: 0,
            largest: (0, 0, 0),
            latest: None,
            latest_metrics,
            last_embedding: LastEmbedding::default(),
        };
        simulation.build_schedule()?;
        Ok(simulation)
    }

    /// Starts again at tick 0, in place, which is much quicker than making a new simulation.
    pub fn reset(&mut self, settings: &Settings, seed: u64) -> Result<()> {
        let layout = settings.populated_layout()?;
        self.check_memory(layout.shape, layout.actors)?;
        self.reset_empty(settings, layout, seed)?;
        self.set_up(layout, Given::default())
    }

    /// Takes on the parameters that gave a layout.
    pub(crate) fn adopt(&mut self, settings: &Settings, layout: &Layout) -> Result<()> {
        self.settings.model().0.typed.set_params(&mut self.world, layout)?;
        let grid = self.world_mut().resource_mut::<Grid>().into_inner();
        for (species, &most) in settings.model().all_species().zip(&layout.most) {
            host::set_most(grid, species, most.min(Grid::MAX_ACTORS.into()) as u32);
        }
        self.settings.follow(settings);
        Ok(())
    }

    /// Goes back to tick 0, with fresh layers and resources and no actors.
    pub(crate) fn reset_empty(&mut self, settings: &Settings, layout: &Layout, seed: u64) -> Result<()> {
        self.adopt(settings, layout)?;
        self.renew(false);
        self.edit(|access, world| access.clear(world, layout.shape, seed));
        self.tick = 0;
        let model = &self.settings.model().0;
        model.parts.iter().chain(&model.input).for_each(|part| (part.reset)(&mut self.world));
        model.layers.iter().for_each(|layer| layer.sow(&mut self.world));
        self.events.clear();
        (self.keeps_going, self.held_until, self.was_undone) = (false, 0, false);
        self.burn_in(0);
        let has_state = !(self.model().0.layers.is_empty() && self.model().0.parts.is_empty());
        if has_state { run_rules(|| self.access.sow(&mut self.world)) } else { Ok(()) }
    }

    /// Forgets all of an earlier run that a system could tell by.
    #[inline]
    pub(super) fn renew(&mut self, with_entities: bool) {
        self.keep_journal(false);
        if std::mem::take(&mut self.has_run) && self.model().0.own_state != OwnState::None {
            self.runner.renew(&mut self.world, self.settings.model().0.typed.schedule());
        }
        if self.has_queries || with_entities || host::lacks_entities(self.shortcut.grid(&self.world)) {
            host::despawn_all(&mut self.world);
        }
        let never = self.never();
        self.runner.set_last_runs(|_| never);
        self.saved_last_runs.clear();
    }

    /// The last run of a system that has had none, to which everything is new.
    pub(super) fn never(&self) -> Tick {
        Tick::new(self.world.read_change_tick().get().wrapping_sub(MAX_CHANGE_AGE))
    }

    pub(crate) fn set_up(&mut self, layout: &Layout, given: Given) -> Result<()> {
        run_rules(|| self.edit(|access, world| access.set_up(world, &layout.starting, given)))?
    }

    /// Runs one tick, even if the run has ended.
    ///
    /// # Panics
    /// If the world outgrows the memory.
    #[inline]
    pub fn step(&mut self) {
        self.try_step().unwrap_or_else(|error| panic!("{error}"));
    }

    /// As [`AnySimulation::step`], with an error if the world outgrows the memory. The run cannot go on after that.
    #[inline]
    pub fn try_step(&mut self) -> Result<()> {
        run_rules(|| self.tick_once())
    }

    #[inline]
    fn tick_once(&mut self) {
        (self.has_run, self.latest) = (true, None);
        if self.keeps_journal {
            host::clear_journal(self.grid());
        }
        self.runner.run(&mut self.world);
        self.world.clear_trackers();
        let mut grid = self.shortcut.grid(&self.world);
        self.tick = host::end_tick(grid);
        if self.events.front().is_some_and(|event| event.tick <= self.tick) {
            self.make_due_events();
            grid = self.world.resource();
        }
        let model = &self.settings.model().0;
        for (value, metric) in self.latest_metrics.iter_mut().zip(&model.metrics) {
            *value = (metric.gauge)(&self.world, grid);
        }
        if grid.tick() > self.means.after {
            self.means.ticks += 1;
            self.means.sums.iter_mut().zip(&self.latest_metrics).for_each(|(sum, value)| *sum += value);
        }
        self.latest = Some(self.read(grid));
    }

    /// Runs this many more ticks, or until the model's ending. The means then hold the final values for the rest.
    pub fn run(&mut self, ticks: u64) -> Outcome {
        self.run_to(Limits { until: self.tick().saturating_add(ticks), keep_going: self.keeps_going })
    }

    /// Runs as `floe run` does with no `--ticks`: until the model's ending, or for its own tick limit.
    pub fn run_to_end(&mut self) -> Outcome {
        let outcome = self.run(self.model().tick_limit());
        if self.model().0.is_meant_to_end {
            self.held_until = 0;
        }
        outcome
    }

    /// Runs until the limits are reached.
    pub fn run_to(&mut self, limits: Limits) -> Outcome {
        self.held_until = limits.until;
        loop {
            match limits.reached(self) {
                Some(outcome) => return outcome,
                None => self.step(),
            }
        }
    }

    /// Runs one system by itself, such as a single phase of a tick. The clock and the means stay as they are.
    pub fn run_phase<Marker>(&mut self, system: impl IntoSystem<(), (), Marker> + 'static) -> Result<()> {
        self.world_mut()
            .run_system_cached(system)
            .map_err(|error| Error::Invalid(format!("the phase could not run: {error}")))
    }

    /// Adds systems of your own to the tick. Order them against the model's: `.after(Rules)`, or
    /// `.after(move_fish).before(move_penguins)`. After an error the simulation cannot step.
    pub fn add_systems<Marker, S: IntoScheduleConfigs<ScheduleSystem, Marker>>(&mut self, systems: S) -> Result<()> {
        OwnState::of::<Marker, S>().check().map_err(|fault| self.fault(fault))?;
        self.runner.add_systems(systems);
        self.build_schedule().map(|()| self.restore_last_runs())
    }

    fn fault(&self, fault: String) -> Error {
        Error::Model { model: self.model().name(), fault }
    }

    fn build_schedule(&mut self) -> Result<()> {
        let built = habits::quietly(|| self.runner.build(&mut self.world)).map_err(|panic| {
            self.fault(format!(
                "has a system whose parameters conflict. A `Stage` holds the `Grid` and the actors' components, and reads as \
                 the grid, so leave out a `Res<Grid>` or a `Query` of those beside it.\n{panic}"
            ))
        })?;
        let Err(error) = built else {
            let tags = self.model().0.parts.iter().filter(|part| part.tag.is_some()).count();
            return habits::inspect(&self.runner, &self.world, tags)
                .map(|found| self.has_queries = found)
                .map_err(|fault| self.fault(fault));
        };
        let advice = match error {
            ScheduleBuildError::Elevated(_) => {
                "has systems whose order is not fixed, so its runs could not be reproduced: join them with \
                 `.chain()`, or order them with `.before(..)` and `.after(..)`; `.after(Rules)` follows all the model's own"
            }
            _ => "has systems that cannot be put in order",
        };
        Err(self.fault(format!("{advice}.\n{}", error.to_string(self.runner.graph(), &self.world).trim_end())))
    }

    /// Plans events, and makes at once those whose tick has come. Events of one tick are made in the order given.
    pub fn plan(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        self.events = Event::rehearsed(self.events.iter().cloned().chain(events), &self.settings, self.size())?;
        run_rules(|| self.make_due_events())
    }

    #[cold]
    fn make_due_events(&mut self) {
        while let Some(event) = self.events.pop_front_if(|event| event.tick <= self.tick) {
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

    /// Changes a parameter in mid-run, if it is one that can.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let mut settings = self.settings.clone();
        settings.set_live(name, &value.into())?;
        self.adopt(&settings, &settings.layout(Some(self.size()))?)
    }

    /// Starts the dice anew from a seed, and leaves all else as it is.
    pub fn reseed(&mut self, seed: u64) {
        host::reseed(&mut self.world_mut().resource_mut(), seed);
    }

    /// Says how many threads may work on a world that is large enough for tiles. Without this, all cores. No run
    /// depends on it.
    pub fn set_threads(&mut self, threads: usize) {
        host::set_threads(&mut self.world.resource_mut(), threads);
    }

    /// Starts the means afresh, leaving out this many ticks from now.
    pub fn burn_in(&mut self, ticks: u64) {
        (self.means.after, self.means.ticks) = (self.tick().saturating_add(ticks), 0);
        self.means.sums.clear();
        self.means.missed.clear();
        self.means.sums.resize(self.latest_metrics.len(), 0.0);
    }

    /// The model.
    #[inline]
    pub fn model(&self) -> &AnyModel {
        self.settings.model()
    }

    /// The parameters as they are now.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Who is where.
    #[inline]
    pub fn grid(&self) -> &Grid {
        self.world.resource()
    }

    /// The Bevy world, for queries.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The Bevy world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        self.latest = None;
        &mut self.world
    }

    /// How many ticks have run since the world began.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The outcome of the model's ending that holds now, if one does.
    #[inline]
    pub fn ending(&self) -> Option<&'static str> {
        self.latest.unwrap_or_else(|| self.read(self.grid())).ending
    }

    /// The value of each of the [model's metrics](AnyModel::metrics) now.
    pub fn metrics(&self) -> impl Iterator<Item = f64> {
        self.model().0.metrics.iter().zip(&self.latest_metrics).map(|(metric, &latest)| match self.latest {
            Some(_) => latest,
            None => (metric.gauge)(&self.world, self.grid()),
        })
    }

    /// The mean of each metric over the states after each tick, or its value now if no tick has been counted. A run that
    /// has ended counts as holding its final values up to its tick limit.
    pub fn means(&self) -> impl Iterator<Item = f64> {
        let (Means { ticks, sums, missed, .. }, held) = (&self.means, self.held_ticks() as f64);
        let counted = missed.iter().chain(std::iter::repeat(&0)).map(move |missed| (ticks - missed) as f64);
        self.metrics().zip(sums).zip(counted).map(move |((now, sum), ticks)| match (ticks > 0.0, held > 0.0) {
            (false, _) => now,
            (true, false) => sum / ticks,
            (true, true) => (sum + held * now) / (ticks + held),
        })
    }

    /// The tick up to which it holds the values that it has now: its limit if it has ended sooner.
    pub(crate) fn held_until(&self) -> u64 {
        let has_ended = !self.keeps_going && self.ending().is_some();
        self.tick().max(if has_ended { self.held_until } else { 0 })
    }

    fn held_ticks(&self) -> u64 {
        self.held_until().saturating_sub(self.tick().max(self.means.after))
    }

    /// The last tick that the means leave out.
    pub(crate) fn means_after(&self) -> u64 {
        self.means.after
    }

    /// All the numbers that a run comes to: its ticks, its metrics and their means.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = f64> {
        [self.tick() as f64].into_iter().chain(self.metrics()).chain(self.means())
    }

    /// One of [`AnySimulation::metrics`], by name.
    pub fn metric(&self, name: &str) -> Result<f64> {
        Ok(self.metrics().nth(text::find("metric", name, self.model().metrics())?).unwrap_or_default())
    }

    /// One of [`AnySimulation::means`], by the metric's name.
    pub fn mean(&self, name: &str) -> Result<f64> {
        Ok(self.means().nth(text::find("metric", name, self.model().metrics())?).unwrap_or_default())
    }

    /// The values of a layer in reading order, as files have them.
    pub fn layer(&self, name: &str) -> Result<impl Iterator<Item = f64>> {
        let layer = &self.model().0.layers[text::find("layer", name, self.model().layers())?];
        Ok(layer.numbers(&self.world).into_iter())
    }

    /// What the model adds to a closing summary.
    pub(crate) fn model_summary(&self) -> Option<String> {
        self.model().0.summary.as_ref().map(|gauge| gauge(&self.world, self.grid()))
    }

    /// Gives the model's input resource a value, from [`AnyModel::input`], for the next tick.
    pub(crate) fn give(&mut self, Input(bytes): &Input) {
        // It was read once already, when it was made.
        let loaded = self.model().0.input.as_ref().and_then(|input| (input.load)(bytes, &|_| true).ok());
        loaded.into_iter().for_each(|put| put(self.world_mut()));
    }

    pub(crate) fn size(&self) -> (u32, u32) {
        (self.grid().shape().rows(), self.grid().shape().cols())
    }

    pub(crate) fn edit<R>(&mut self, change: impl FnOnce(&mut dyn AnyAccess, &mut World) -> R) -> R {
        self.latest = None;
        change(&mut *self.access, &mut self.world)
    }

    #[inline]
    fn read(&self, grid: &Grid) -> Reading {
        let ending = self.model().0.endings.iter().find(|ending| (ending.gauge)(&self.world, grid));
        Reading { ending: ending.map(|ending| ending.outcome) }
    }
}

/// The grid as text, a glyph for each cell.
impl fmt::Display for AnySimulation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.frame().fmt(f)
    }
}

impl Limits {
    /// Why the run must stop now, if it must.
    #[inline]
    pub fn reached(self, simulation: &AnySimulation) -> Option<Outcome> {
        let at_limit = simulation.tick() >= self.until;
        let ending = if self.keep_going && !at_limit { None } else { simulation.ending() };
        ending.map(Outcome::Ended).or(at_limit.then_some(Outcome::TickLimit))
    }
}

/// The grid as a component of its entity, which is found sooner than the resource.
struct GridShortcut {
    entity: Entity,
    query: QueryState<&'static Grid>,
}

impl GridShortcut {
    fn new(world: &mut World) -> Self {
        let entity = world.component_id::<Grid>().and_then(|grid| world.resource_entities().get(grid));
        Self { entity: entity.expect("the grid is installed"), query: world.query() }
    }

    #[inline]
    fn grid<'w>(&self, world: &'w World) -> &'w Grid {
        // The query misses once a user has given the entity another component.
        self.query.get_manual(world, self.entity).unwrap_or_else(|_| world.resource())
    }
}
