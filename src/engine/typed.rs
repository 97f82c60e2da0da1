//! A simulation whose model's type is known, in a Bevy world of its own or in a user's.

use super::{
    AnyModel, AnySimulation, Model, Rules, Settings, Setup, View,
    access::Access,
    erased::Recipe,
    runner::{fit_for_bevy, new_schedule},
};
use crate::{Error, Result};
use bevy_ecs::{
    schedule::{IntoScheduleConfigs, Schedule},
    system::ResMut,
    world::World,
};
use floe_components::{Actor, Cell, Grid, Species};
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
        Self::begin(&params, |simulation, settings| {
            let layout = settings.layout(None)?;
            simulation.check_memory(layout.shape, 0)?;
            simulation.reset_empty(settings, &layout, seed)
        })
    }

    fn begin(params: &M, reset: impl FnOnce(&mut AnySimulation, &Settings) -> Result<()>) -> Result<Self> {
        let (model, schedule) = AnyModel::made_from(Recipe::<M>::of_type())?;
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
    let (model, mut schedule) = AnyModel::made_from(Recipe::<M>::of_type())?;
    let settings = Settings::new(model.clone(), params.values());
    settings.check()?;
    let mut simulation = AnySimulation::unset(&model, std::mem::take(world), new_schedule())?;
    let populated = simulation.reset(&settings, seed);
    *world = std::mem::take(simulation.world_mut());
    fit_for_bevy(&mut schedule, world);
    schedule.add_systems((|grid: ResMut<Grid>| _ = floe_components::host::end_tick(&grid)).after(Rules));
    populated.map(|()| schedule)
}
