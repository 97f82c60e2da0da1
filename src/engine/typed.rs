//! The parts of a simulation that know the model's type.

use super::{
    AnyModel, AnySimulation, Blueprint, Fields, Model, Settings, Setup, SpeciesBlueprint, View,
    fields::FieldNames,
    settings::Layout,
    snapshot::{decode, encode},
};
use crate::{Error, Result, text};
use bevy_ecs::{
    component::ComponentId,
    schedule::{IntoScheduleConfigs, LogLevel, Schedule, ScheduleBuildSettings, SingleThreadedExecutor, SystemSet},
    system::{Res, ResMut, SystemState},
    world::World,
};
use floe_components::{Actor, Alive, Cell, Components, Grid, GridImage, Order, Position, Shape, Species, Stage};
use serde_json::Value;
use std::{
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

/// A run of the model `M`. It reads as an [`AnySimulation`], which has the methods that all models share.
///
/// ```
/// use floe::{Simulation, sea::{PENGUIN, Sea}};
///
/// let mut sea = Simulation::new(Sea { fish_spawn_rate: 16.0, ..Sea::default() }, 7)?;
/// sea.run(100);
/// let (before, digest) = (sea.snapshot()?, sea.digest());
/// sea.step();
/// sea.restore(&before)?;
/// assert_eq!(sea.digest(), digest);
/// println!("{sea}{} penguins", sea.grid().count(PENGUIN));
/// # Ok::<(), floe::Error>(())
/// ```
pub struct Simulation<M: Model>(AnySimulation, PhantomData<M>);

impl<M: Model> Simulation<M> {
    /// A populated world at tick 0.
    pub fn new(params: M, seed: u64) -> Result<Self> {
        Self::begin(&params, |simulation, settings| simulation.reset(settings, seed))
    }

    /// A world at tick 0 with its layers and no actors.
    pub fn empty(params: M, seed: u64) -> Result<Self> {
        Self::begin(&params, |simulation, settings| simulation.reset_empty(settings, None, seed))
    }

    fn begin(params: &M, reset: impl FnOnce(&mut AnySimulation, &Settings) -> Result<()>) -> Result<Self> {
        let (model, schedule) = AnyModel::with_schedule::<M>()?;
        let settings = Settings::new(model.clone(), params.values());
        let mut simulation = AnySimulation::unset(&model, World::new(), schedule)?;
        reset(&mut simulation, &settings)?;
        Ok(Self(simulation, PhantomData))
    }

    /// The parameters.
    pub fn params(&self) -> &M {
        self.world().resource()
    }

    /// The world as metrics see it: the grid, components, layers and resources.
    pub fn view(&self) -> View<'_, M> {
        View::new(self.world(), self.grid())
    }

    /// Puts a [newborn](Model::newborn) on a cell.
    pub fn place(&mut self, species: Species, cell: Cell) -> Result<Actor> {
        self.act(|world| world.place(species, cell))
    }

    /// Changes the world between ticks, with the verbs that rules use.
    pub fn act<R>(&mut self, change: impl FnOnce(&mut Setup<M>) -> R) -> R {
        self.0.edit(|access, world| {
            let access: &mut dyn std::any::Any = access;
            access.downcast_mut::<Access<M>>().expect("a simulation keeps its model").act(world, &[], change)
        })
    }
}

impl<M: Model> Deref for Simulation<M> {
    type Target = AnySimulation;

    #[inline]
    fn deref(&self) -> &AnySimulation {
        &self.0
    }
}

impl<M: Model> DerefMut for Simulation<M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut AnySimulation {
        &mut self.0
    }
}

impl<M: Model> From<Simulation<M>> for AnySimulation {
    fn from(simulation: Simulation<M>) -> Self {
        simulation.0
    }
}

impl<M: Model> TryFrom<AnySimulation> for Simulation<M> {
    type Error = Error;

    fn try_from(simulation: AnySimulation) -> Result<Self> {
        match simulation.model().name() {
            _ if simulation.world().contains_resource::<M>() => Ok(Self(simulation, PhantomData)),
            name => Err(Error::Invalid(format!("this is a world of the model `{name}`, not `{}`", M::NAME))),
        }
    }
}

impl<M: Model> std::fmt::Display for Simulation<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Sets a model up in a Bevy `World` of your own, and returns the schedule that runs one tick of it.
///
/// The run is the one that a [`Simulation`] makes of the same parameters and seed. Without `bevy_app`, call
/// `World::clear_trackers` after each tick.
pub fn install<M: Model>(world: &mut World, params: M, seed: u64) -> Result<Schedule> {
    if world.contains_resource::<Grid>() {
        return Err(Error::invalid("this `World` already holds a model: give each model its own"));
    }
    let (model, mut schedule) = AnyModel::with_schedule::<M>()?;
    let settings = Settings::new(model.clone(), params.values());
    settings.check()?;
    let mut simulation = AnySimulation::unset(&model, std::mem::take(world), new_schedule())?;
    let populated = simulation.reset(&settings, seed);
    *world = std::mem::take(simulation.world_mut());
    schedule.add_systems((|mut grid: ResMut<Grid>| grid.end_tick()).after(Rules));
    populated.map(|()| schedule)
}

/// The system set that holds all of a model's own systems, to order others before or after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules;

pub(super) fn new_schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() });
    schedule
}

/// What the engine asks of a model without knowing its type.
pub(super) trait AnyTyped: Send + Sync {
    fn schedule(&self) -> Schedule;
    fn layout(&self, values: &[Value]) -> Result<Layout>;
    fn check_start(&self, values: &[Value]) -> Result<()>;
    fn install(&self, world: &mut World) -> Box<dyn AnyAccess>;
    fn set_params(&self, world: &mut World, values: &[Value]) -> Result<()>;
    fn fields(&self, world: &World, names: &FieldNames, actor: Actor) -> Fields;
    fn save_components(&self, world: &World) -> Result<Vec<u8>, String>;
    /// The components that every actor has.
    fn body(&self, world: &World) -> Vec<ComponentId>;
}

pub(super) struct Typed<M>(Vec<SpeciesBlueprint<M>>);

impl<M: Model> Typed<M> {
    pub fn new(species: Vec<SpeciesBlueprint<M>>) -> Self {
        Self(species)
    }

    fn params(values: &[Value]) -> Result<M> {
        M::from_values(values).map_err(|name| Error::Invalid(format!("the type of `{name}` cannot hold that value")))
    }

    fn components(world: &World, grid: &Grid, actor: Actor) -> M::Components {
        let entity = grid.entity(actor).and_then(|entity| world.get_entity(entity).ok());
        entity.and_then(M::Components::of_entity).expect("an actor's entity was despawned or stripped of a component")
    }
}

impl<M: Model> AnyTyped for Typed<M> {
    fn schedule(&self) -> Schedule {
        Blueprint::<M>::declared().schedule
    }

    fn check_start(&self, values: &[Value]) -> Result<()> {
        Self::params(values)?.check().map_err(Error::Invalid)
    }

    fn layout(&self, values: &[Value]) -> Result<Layout> {
        let params = Self::params(values)?;
        let starting = self.0.iter().map(|species| species.starts.as_ref().map_or(0, |count| count(&params)));
        let most = self.0.iter().map(|species| species.most.as_ref().map_or(u64::MAX, |count| count(&params)));
        Ok(Layout { shape: params.shape(), starting: starting.collect(), most: most.collect() })
    }

    fn install(&self, world: &mut World) -> Box<dyn AnyAccess> {
        Grid::install::<M::Components>(world, self.0.len());
        world.insert_resource(M::default());
        Box::new(Access::<M>(SystemState::new(world)))
    }

    fn set_params(&self, world: &mut World, values: &[Value]) -> Result<()> {
        *world.resource_mut() = Self::params(values)?;
        Ok(())
    }

    fn fields(&self, world: &World, names: &FieldNames, actor: Actor) -> Fields {
        names.spread(&Self::components(world, world.resource(), actor))
    }

    fn save_components(&self, world: &World) -> Result<Vec<u8>, String> {
        let grid = world.resource::<Grid>();
        encode(&grid.everyone().map(|actor| Self::components(world, grid, actor)).collect::<Vec<_>>())
    }

    fn body(&self, world: &World) -> Vec<ComponentId> {
        use bevy_ecs::bundle::Bundle;
        <(Position, Species, Alive, M::Components)>::get_component_ids(world.components()).flatten().collect()
    }
}

/// The verbs, for use between ticks.
pub(crate) trait AnyAccess: Send + Sync + std::any::Any {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64);
    fn populate(&mut self, world: &mut World, starting: &[u64]) -> Result<()>;
    fn place(
        &mut self,
        world: &mut World,
        names: &FieldNames,
        newcomers: &[Newcomer],
    ) -> Result<Vec<Actor>, (usize, Error)>;
    fn scatter(&mut self, world: &mut World, species: Species, count: u32);
    fn remove_all(&mut self, world: &mut World, species: Species);
    fn restore(&mut self, world: &mut World, image: &GridImage, components: &[u8]) -> Result<(), String>;
}

/// An actor to be placed, with the fields that are not to be drawn.
#[derive(Clone, Debug)]
pub(crate) struct Newcomer {
    pub species: Species,
    pub cell: Cell,
    pub is_alive: bool,
    pub fields: Option<std::sync::Arc<Fields>>,
}

type Params<M> = (Stage<'static, 'static, <M as Model>::Components>, Res<'static, M>);

struct Access<M: Model>(SystemState<Params<M>>);

impl<M: Model> Access<M> {
    fn act<R>(&mut self, world: &mut World, starting: &[u64], change: impl FnOnce(&mut Setup<M>) -> R) -> R {
        let (mut stage, params) = self.0.get_mut(world).expect("the grid and the parameters must stay in the world");
        let result = stage.act(|actors| change(&mut Setup { actors, params: &params, starting }));
        self.0.apply(world);
        result
    }
}

impl<M: Model> AnyAccess for Access<M> {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64) {
        self.act(world, &[], |world| world.clear(shape, seed));
    }

    fn populate(&mut self, world: &mut World, starting: &[u64]) -> Result<()> {
        self.act(world, starting, |world| world.params.populate(world))
    }

    fn place(
        &mut self,
        world: &mut World,
        names: &FieldNames,
        newcomers: &[Newcomer],
    ) -> Result<Vec<Actor>, (usize, Error)> {
        let place = |world: &mut Setup<M>, newcomer: &Newcomer| {
            let mut components = world.params.newborn(newcomer.species, world.actors.dice());
            for (name, value) in newcomer.fields.iter().flat_map(|fields| fields.iter()) {
                components = names.with(&components, name, value.clone()).map_err(|error| {
                    Error::Invalid(format!("`{name}` cannot be {}: {error}", text::shortened(&value.to_string())))
                })?;
            }
            let actor = world.place_as(newcomer.species, newcomer.cell, components)?;
            if !newcomer.is_alive {
                world.fell(actor);
            }
            Ok(actor)
        };
        self.act(world, &[], |world| {
            let placed =
                newcomers.iter().enumerate().map(|(n, newcomer)| place(world, newcomer).map_err(|error| (n, error)));
            placed.collect()
        })
    }

    fn scatter(&mut self, world: &mut World, species: Species, count: u32) {
        self.act(world, &[], |world| world.scatter(species, count));
    }

    fn remove_all(&mut self, world: &mut World, species: Species) {
        self.act(world, &[], |world| world.each(species, Order::Fixed, |world, actor| world.remove(actor)));
    }

    fn restore(&mut self, world: &mut World, image: &GridImage, components: &[u8]) -> Result<(), String> {
        let components = decode(components)?;
        Ok(self.act(world, &[], |world| world.restore(image, components))?)
    }
}
