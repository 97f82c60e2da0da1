//! The verbs, for use between ticks.

use super::{Fields, Model, Setup, cbor::decode, fields::FieldNames};
use crate::{Error, Result, text};
use bevy_ecs::{
    system::{Res, SystemState},
    world::World,
};
use floe_components::{Actor, Cell, GridImage, Order, Shape, Species, Stage};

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

/// Like actors to be placed on one cell, with the fields that are not to be drawn.
#[derive(Clone, Debug)]
pub(crate) struct Newcomer {
    pub species: Species,
    pub cell: Cell,
    pub count: u32,
    pub is_alive: bool,
    pub fields: Option<std::sync::Arc<Fields>>,
}

type Params<M> = (Stage<'static, 'static, <M as Model>::Components>, Res<'static, M>);

pub(super) struct Access<M: Model>(SystemState<Params<M>>);

impl<M: Model> Access<M> {
    pub fn new(world: &mut World) -> Self {
        Self(SystemState::new(world))
    }

    pub fn act<R>(&mut self, world: &mut World, starting: &[u64], change: impl FnOnce(&mut Setup<M>) -> R) -> R {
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
            let all = newcomers.iter().enumerate().flat_map(|entry| std::iter::repeat_n(entry, entry.1.count as usize));
            all.map(|(number, newcomer)| place(world, newcomer).map_err(|error| (number, error))).collect()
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
