//! What a model says of itself in [`Model::declare`].

use super::{
    Colour, Distribution, LayerBlueprint, LayerValue, Measure, Model, State, View,
    habits::OwnState,
    layers::{AnyLayer, Home},
    parts::Part,
};
use bevy_ecs::{
    component::{Component, Mutable},
    resource::Resource,
    schedule::{IntoScheduleConfigs, Schedule, SystemSet},
    system::ScheduleSystem,
    world::World,
};
use floe_components::{Actor, Cell, Dice, Graph, Grid, Group, LinkKind, Species};

pub(super) type Gauge<T> = Box<dyn Fn(&World, &Grid) -> T + Send + Sync>;
pub(super) type HasLook = Box<dyn Fn(&World, &Grid, Actor) -> bool + Send + Sync>;

pub(crate) struct Metric {
    pub name: &'static str,
    pub about: &'static str,
    pub is_yes_or_no: bool,
    pub is_running_total: bool,
    pub bounds: [Option<f64>; 2],
    pub(super) gauge: Gauge<f64>,
}

pub(crate) struct Question {
    pub vary: &'static str,
    pub goals: Vec<&'static str>,
}

pub(crate) struct Ending {
    pub outcome: &'static str,
    pub(super) gauge: Gauge<bool>,
}

/// The system set that holds all of a model's own systems, to order others before or after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules;

/// Collects a model's species, layers, resources, systems, metrics and endings.
pub struct Blueprint<M: Model> {
    pub(super) species: Vec<SpeciesBlueprint<M>>,
    pub(super) links: Vec<LinkBlueprint<M>>,
    pub(super) histograms: Vec<(&'static str, Gauge<Distribution>)>,
    pub(crate) layers: Vec<Box<dyn AnyLayer>>,
    pub(crate) parts: Vec<Part>,
    pub(super) input: Option<Part>,
    pub(super) schedule: Schedule,
    pub(super) own_state: OwnState,
    pub(super) metrics: Vec<Metric>,
    pub(super) endings: Vec<Ending>,
    pub(super) summary: Option<Gauge<String>>,
    pub(super) phase: Option<[&'static str; 2]>,
    pub(super) question: Option<Question>,
    pub(super) ticks: u64,
    pub(super) is_meant_to_end: bool,
    pub(super) size_params: Option<[&'static str; 2]>,
    pub(super) population_params: Vec<&'static str>,
    pub(super) input_schema: Option<serde_json::Value>,
}

type Count<M> = Box<dyn Fn(&M) -> u64 + Send + Sync>;

/// One species of a [`Blueprint`].
pub struct SpeciesBlueprint<M> {
    pub(super) species: Species,
    pub(super) name: &'static str,
    pub(super) glyph: char,
    pub(super) colour: Colour,
    pub(super) looks: Vec<((&'static str, char, Colour), HasLook)>,
    pub(super) remains: Option<char>,
    pub(super) fields: Option<Vec<&'static str>>,
    pub(super) starts: Option<Count<M>>,
    pub(super) most: Option<Count<M>>,
}

type MakeGraph<M> = Box<dyn Fn(&M, u32) -> Graph + Send + Sync>;

/// One kind of link of a [`Blueprint`].
pub struct LinkBlueprint<M> {
    pub(super) kind: LinkKind,
    pub(super) name: &'static str,
    pub(super) is_directed: bool,
    pub(super) starts: Option<(Group, MakeGraph<M>)>,
}

impl<M> LinkBlueprint<M> {
    /// A link leads only from one actor to the other.
    pub fn directed(&mut self) -> &mut Self {
        self.is_directed = true;
        self
    }

    /// The network that a run starts with among a species or group, given how many they are, unless a scenario gives
    /// links of this kind.
    pub fn starts(
        &mut self,
        group: impl Into<Group>,
        graph: impl Fn(&M, u32) -> Graph + Send + Sync + 'static,
    ) -> &mut Self {
        self.starts = Some((group.into(), Box::new(graph)));
        self
    }
}

impl<M: Resource> SpeciesBlueprint<M> {
    /// Another name, glyph and colour for those whose component passes a test. The first look that fits is shown.
    pub fn look<T: Component>(
        &mut self,
        name: &'static str,
        glyph: char,
        colour: Colour,
        test: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.look_where(name, glyph, colour, move |view, actor| test(view.get(actor)))
    }

    /// The same with a test that sees the whole world.
    pub fn look_where(
        &mut self,
        name: &'static str,
        glyph: char,
        colour: Colour,
        test: impl Fn(&View<M>, Actor) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        self.looks
            .push(((name, glyph, colour), Box::new(move |world, grid, actor| test(&View::new(world, grid), actor))));
        self
    }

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

    /// The only fields that mean something for it. Tables and the inspector leave the others blank.
    pub fn fields(&mut self, names: &[&'static str]) -> &mut Self {
        self.fields = Some(names.into());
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
    pub(super) fn new() -> Self {
        Self {
            own_state: OwnState::None,
            species: Vec::new(),
            links: Vec::new(),
            histograms: Vec::new(),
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
            is_meant_to_end: false,
            size_params: None,
            population_params: Vec::new(),
            input_schema: None,
        }
    }

    /// Names a species and gives it a glyph. Declare them in order of number, from 0. A shared cell shows the first.
    pub fn species(&mut self, species: Species, name: &'static str, glyph: char) -> &mut SpeciesBlueprint<M> {
        let colour = Colour::nth(species.number());
        self.species.push_mut(SpeciesBlueprint {
            species,
            name,
            glyph,
            colour,
            looks: Vec::new(),
            remains: None,
            fields: None,
            starts: None,
            most: None,
        })
    }

    /// Names a kind of link. Declare them in order of number, from 0.
    pub fn links(&mut self, kind: LinkKind, name: &'static str) -> &mut LinkBlueprint<M> {
        self.links.push_mut(LinkBlueprint { kind, name, is_directed: false, starts: None })
    }

    /// Adds a [`Layer<T>`](floe_components::Layer), and says what each cell starts with. Layers are filled in the order
    /// declared, before any actor is placed.
    pub fn layer<T: LayerValue>(
        &mut self,
        name: &'static str,
        start: impl Fn(&M, Cell, &mut Dice) -> T + Send + Sync + 'static,
    ) -> &mut LayerBlueprint<T> {
        self.layer_in(Home::Resource, name, start)
    }

    pub(crate) fn layer_in<T: LayerValue>(
        &mut self,
        home: Home,
        name: &'static str,
        start: impl Fn(&M, Cell, &mut Dice) -> T + Send + Sync + 'static,
    ) -> &mut LayerBlueprint<T> {
        let layer = self.layers.push_mut(Box::new(LayerBlueprint::new(home, name, start)));
        layer.as_any().downcast_mut().expect("it was pushed just now")
    }

    /// Adds a resource that starts as its default. It is part of snapshots, saves and the digest.
    pub fn resource<R: State + Default + Resource<Mutability = Mutable>>(&mut self) {
        self.parts.push(Part::resource::<R>());
    }

    /// Registers a component that only some actors have, put on them with Bevy's `Commands`. It is part of snapshots,
    /// saves and the digest. A component that all have belongs in [`Model::Components`], where it is much faster.
    pub fn tag<T: State + Component>(&mut self) {
        self.parts.push(Part::tag::<T, M::Components>());
    }

    /// Adds the resource that a scenario's `input` sets before each tick. Systems should leave it as its default.
    pub fn input<R: State + Default + Resource<Mutability = Mutable>>(&mut self) {
        self.input = Some(Part::resource::<R>());
    }

    /// Gives the JSON Schema of a scenario's `input`, for editors.
    pub fn input_schema(&mut self, schema: serde_json::Value) {
        self.input_schema = Some(schema);
    }

    /// Adds the phases of a tick, which run one after another: `model.phases((move_sheep, grow_grass))`.
    pub fn phases<Marker, S: IntoScheduleConfigs<ScheduleSystem, Marker>>(&mut self, systems: S) {
        self.own_state = self.own_state.max(OwnState::of::<Marker, S>());
        self.schedule.add_systems(systems.chain().in_set(Rules));
    }

    /// Adds systems that are ordered in Bevy's way, with `.chain()`, `.before(..)` and `.run_if(..)`.
    pub fn systems<Marker, S: IntoScheduleConfigs<ScheduleSystem, Marker>>(&mut self, systems: S) {
        self.own_state = self.own_state.max(OwnState::of::<Marker, S>());
        self.schedule.add_systems(systems.in_set(Rules));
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
            is_running_total: N::IS_RUNNING_TOTAL,
            bounds: N::BOUNDS,
            gauge: gauge(move |view| measure(view).real()),
        });
    }

    /// Adds a histogram, for the viewer and the pictures.
    pub fn histogram(
        &mut self,
        name: &'static str,
        numbers: impl Fn(&View<M>) -> Distribution + Send + Sync + 'static,
    ) {
        self.histograms.push((name, gauge(numbers)));
    }

    /// Names the two metrics that the viewer plots against each other. Without this, the first two that are not `bool`.
    pub fn phase_plot(&mut self, prey: &'static str, predator: &'static str) {
        self.phase = Some([prey, predator]);
    }

    /// Ends a run, with this outcome, once the condition holds. The first declared has precedence.
    pub fn ending(&mut self, outcome: &'static str, holds: impl Fn(&View<M>) -> bool + Send + Sync + 'static) {
        self.endings.push(Ending { outcome, gauge: gauge(holds) });
    }

    /// Says that runs are meant to reach an ending, as a game or a fire is. Their means then cover the ticks run, unless
    /// a user sets a limit. Without this, a run that ends early holds its final values up to the limit.
    pub fn meant_to_end(&mut self) {
        self.is_meant_to_end = true;
    }

    /// Names the parameters that give the rows and the columns, so that a map or a landscape can set them. Without this
    /// they are `rows` and `cols`, `height` and `width`, or `size` or `side` for both.
    pub fn size_params(&mut self, rows: &'static str, cols: &'static str) {
        self.size_params = Some([rows, cols]);
    }

    /// Names the parameters that do nothing but decide who a run starts with. A user cannot set them beside a map.
    pub fn population_params(&mut self, names: &[&'static str]) {
        self.population_params.extend(names);
    }

    /// Adds lines to the summary that closes a run, and to the viewer.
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
