//! What a model says of itself in [`Model::declare`].

use super::{
    Colour, LayerBlueprint, LayerValue, Measure, Model, State, View,
    definition::{Ending, Gauge, Metric, Question},
    layers::AnyLayer,
    snapshot::Part,
};
use bevy_ecs::{
    component::{Component, Mutable},
    resource::Resource,
    schedule::{IntoScheduleConfigs, Schedule},
    system::ScheduleSystem,
};
use floe_components::{Cell, Dice, Species};

/// Collects a model's species, layers, resources, systems, metrics and endings.
pub struct Blueprint<M: Model> {
    pub(super) species: Vec<SpeciesBlueprint<M>>,
    pub(super) layers: Vec<Box<dyn AnyLayer>>,
    pub(super) parts: Vec<Part>,
    pub(super) input: Option<Part>,
    pub(super) schedule: Schedule,
    pub(super) metrics: Vec<Metric>,
    pub(super) endings: Vec<Ending>,
    pub(super) summary: Option<Gauge<String>>,
    pub(super) phase: Option<[&'static str; 2]>,
    pub(super) question: Option<Question>,
    pub(super) ticks: u64,
}

type Count<M> = Box<dyn Fn(&M) -> u64 + Send + Sync>;

/// One species of a [`Blueprint`].
pub struct SpeciesBlueprint<M> {
    pub(super) species: Species,
    pub(super) name: &'static str,
    pub(super) glyph: char,
    pub(super) colour: Colour,
    pub(super) remains: Option<char>,
    pub(super) starts: Option<Count<M>>,
    pub(super) most: Option<Count<M>>,
}

impl<M> SpeciesBlueprint<M> {
    /// Its colour on a screen or in a picture.
    pub fn colour(&mut self, colour: Colour) -> &mut Self {
        self.colour = colour;
        self
    }

    /// The glyph of one that has [fallen](floe_components::Actors::fell).
    pub fn remains(&mut self, glyph: char) -> &mut Self {
        self.remains = Some(glyph);
        self
    }

    /// How many a run starts with. Without this, none.
    pub fn starts<N: Into<u64>>(&mut self, count: impl Fn(&M) -> N + Send + Sync + 'static) -> &mut Self {
        self.starts = Some(Box::new(move |params| count(params).into()));
        self
    }

    /// The most that can be alive at once. Births beyond it do not happen.
    pub fn at_most<N: Into<u64>>(&mut self, count: impl Fn(&M) -> N + Send + Sync + 'static) -> &mut Self {
        self.most = Some(Box::new(move |params| count(params).into()));
        self
    }
}

impl<M: Model> Blueprint<M> {
    pub(super) fn declared() -> Self {
        let mut model = Self {
            species: Vec::new(),
            layers: Vec::new(),
            parts: Vec::new(),
            input: None,
            schedule: super::runner::new_schedule(),
            metrics: Vec::new(),
            endings: Vec::new(),
            summary: None,
            phase: None,
            question: None,
            ticks: 10_000,
        };
        M::declare(&mut model);
        model
    }

    /// Names a species and gives it a glyph. Declare them in order of number, from 0. A shared cell shows the first.
    pub fn species(&mut self, species: Species, name: &'static str, glyph: char) -> &mut SpeciesBlueprint<M> {
        let colour = Colour::nth(species.number());
        self.species.push_mut(SpeciesBlueprint {
            species,
            name,
            glyph,
            colour,
            remains: None,
            starts: None,
            most: None,
        })
    }

    /// Adds a [`Layer<T>`](floe_components::Layer), and says what each cell starts with. Layers are filled in the order
    /// declared, before any actor is placed.
    pub fn layer<T: LayerValue>(
        &mut self,
        name: &'static str,
        start: impl Fn(&M, Cell, &mut Dice) -> T + Send + Sync + 'static,
    ) -> &mut LayerBlueprint<T> {
        let layer = self.layers.push_mut(Box::new(LayerBlueprint::new(name, start)));
        layer.as_any().downcast_mut().expect("it was pushed just now")
    }

    /// Adds a resource that starts as its default. It is part of snapshots, saves and the digest.
    pub fn resource<R: State + Default + Resource<Mutability = Mutable>>(&mut self) {
        self.parts.push(Part::resource::<R>());
    }

    /// Registers a component that only some actors have, put on them with Bevy's `Commands`. It is part of snapshots,
    /// saves and the digest. A component that all have belongs in [`Model::Components`], where it is much faster.
    pub fn tag<T: State + Component>(&mut self) {
        self.parts.push(Part::tag::<T>());
    }

    /// Adds the resource that a scenario's `input` sets before each tick. Systems should leave it as its default.
    pub fn input<R: State + Default + Resource<Mutability = Mutable>>(&mut self) {
        self.input = Some(Part::resource::<R>());
    }

    /// Adds systems to the tick. Order them with `.chain()`.
    pub fn systems<Marker>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, Marker>) {
        self.schedule.add_systems(systems.in_set(super::Rules));
    }

    /// Adds a number that is measured after each tick.
    pub fn metric<N: Measure>(
        &mut self,
        name: &'static str,
        about: &'static str,
        measure: impl Fn(&View<M>) -> N + Send + Sync + 'static,
    ) {
        self.metrics.push(Metric {
            name,
            about,
            is_yes_or_no: N::IS_YES_OR_NO,
            gauge: gauge(move |view| measure(view).real()),
        });
    }

    /// Names the two metrics that the viewer plots against each other. Without this, the first two that are not `bool`.
    pub fn phase_plot(&mut self, prey: &'static str, predator: &'static str) {
        self.phase = Some([prey, predator]);
    }

    /// Ends a run, with this outcome, once the condition holds. The first declared has precedence.
    pub fn ending(&mut self, outcome: &'static str, holds: impl Fn(&View<M>) -> bool + Send + Sync + 'static) {
        self.endings.push(Ending { outcome, gauge: gauge(holds) });
    }

    /// Adds lines to the summary that closes a run.
    pub fn summary(&mut self, lines: impl Fn(&View<M>) -> String + Send + Sync + 'static) {
        self.summary = Some(gauge(lines));
    }

    /// What `tune` asks where a user does not say, written as its `--vary` and `--goal` flags are.
    pub fn question(&mut self, vary: &'static str, goals: &[&'static str]) {
        self.question = Some(Question { vary, goals: goals.into() });
    }

    /// The tick limit where a user sets none. Without this, 10,000.
    pub fn ticks(&mut self, limit: u64) {
        self.ticks = limit;
    }
}

fn gauge<M: Model, T>(read: impl Fn(&View<M>) -> T + Send + Sync + 'static) -> Gauge<T> {
    Box::new(move |world, grid| read(&View::new(world, grid)))
}
