//! The verbs, for use between ticks.

use super::{Fields, Model, Setup, cbor::decode, fields::FieldsOf};
use crate::{Error, Result, text};
use bevy_ecs::{
    system::{Res, SystemState},
    world::World,
};
use floe_components::{
    ActorId, Cell, Order, PlaceError, Shape, Species, Stage,
    host::{self, GridImage},
};
use std::{any::Any, sync::Arc};

pub(crate) trait AnyAccess: Send + Sync + Any {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64);
    fn populate(&mut self, world: &mut World, starting: &[u64]) -> Result<()>;
    /// An error comes with its newcomer's place in the list.
    fn place(&mut self, world: &mut World, newcomers: &[Newcomer]) -> Result<Vec<ActorId>, (usize, Error)>;
    fn scatter(&mut self, world: &mut World, species: Species, count: u32);
    fn remove_all(&mut self, world: &mut World, species: Species);
    fn add_blocks(&mut self, world: &mut World, blocks: &[Species]);
    /// Reads the components of an image's actors, for `restore`.
    fn load(&self, image: &GridImage, components: &[u8]) -> Result<Box<dyn Any>, String>;
    fn restore(&mut self, world: &mut World, image: &GridImage, components: Box<dyn Any>);
}

/// Like actors to be placed on one cell, with the fields that are not to be drawn.
#[derive(Clone, Debug)]
pub(crate) struct Newcomer {
    pub species: Species,
    pub cell: Cell,
    pub count: u32,
    pub is_alive: bool,
    pub fields: Option<Arc<Fields>>,
}

type Params<M> = (Stage<'static, 'static, <M as Model>::Components>, Res<'static, M>);

pub(super) struct Access<M: Model> {
    state: SystemState<Params<M>>,
    fields: Arc<dyn FieldsOf<M::Components>>,
}

impl<M: Model> Access<M> {
    pub fn new(world: &mut World, fields: Arc<dyn FieldsOf<M::Components>>) -> Self {
        Self { state: SystemState::new(world), fields }
    }

    pub fn act<R>(&mut self, world: &mut World, starting: &[u64], change: impl FnOnce(&mut Setup<M>) -> R) -> R {
        let (mut stage, params) =
            self.state.get_mut(world).expect("the grid and the parameters must stay in the world");
        let result = stage.act(|actors| change(&mut Setup { actors, params: &params, starting }));
        self.state.apply(world);
        result
    }
}

impl<M: Model> AnyAccess for Access<M> {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64) {
        self.act(world, &[], |world| host::clear(world.actors, shape, seed));
    }

    fn populate(&mut self, world: &mut World, starting: &[u64]) -> Result<()> {
        self.act(world, starting, |world| world.params.populate(world))
    }

    fn place(&mut self, world: &mut World, newcomers: &[Newcomer]) -> Result<Vec<ActorId>, (usize, Error)> {
        let (codec, mut fallen) = (self.fields.clone(), Vec::new());
        let mut place = |world: &mut Setup<M>, &Newcomer { species, cell, is_alive, ref fields, .. }: &Newcomer| {
            let mut components = world.params.newborn(species, world.actors.dice());
            for (name, value) in fields.iter().flat_map(|fields| fields.iter()) {
                let refusal =
                    |why| Error::Invalid(format!("`{name}` cannot be {}: {why}", text::shortened(&value.to_string())));
                // A number in quotes is a number, where the field takes no text.
                let unquoted = value.as_str().and_then(|typed| typed.parse::<serde_json::Number>().ok());
                let with = |value| codec.with(&components, name, value);
                components = with(value.clone()).or_else(|why| with(unquoted.ok_or(why)?.into())).map_err(refusal)?;
            }
            // A rule's cell beyond a wrapping edge means the one round it, and a file's is a mistake.
            world.shape().contains(cell).ok_or(PlaceError::OffGrid { cell, shape: world.shape() })?;
            let actor = world.place_as(species, cell, components)?;
            if !is_alive {
                world.fell(actor);
                fallen.push((world.id(actor), cell, world.components(actor)));
            }
            Ok(world.id(actor))
        };
        let all = newcomers.iter().enumerate().flat_map(|entry| std::iter::repeat_n(entry, entry.1.count as usize));
        let mut ids: Vec<ActorId> = self.act(world, &[], |world| {
            all.map(|(number, newcomer)| place(world, newcomer).map_err(|error| (number, error)))
                .collect::<Result<_, _>>()
        })?;
        // Each newcomer took the slot of the remains before it, so those are laid again.
        self.act(world, &[], |world| {
            let mut next_slots = [0; Species::LIMIT];
            for (id, cell, components) in fallen {
                if world.find(id).is_none() {
                    let laid = host::lay_remains(
                        world.actors,
                        id.species(),
                        &mut next_slots[id.species().number()],
                        cell,
                        components,
                    );
                    ids[id.number() as usize - 1] = laid;
                }
            }
        });
        Ok(ids)
    }

    fn scatter(&mut self, world: &mut World, species: Species, count: u32) {
        self.act(world, &[], |world| world.scatter(species, count));
    }

    fn remove_all(&mut self, world: &mut World, species: Species) {
        self.act(world, &[], |world| world.each(species, Order::Fixed, |world, actor| world.remove(actor)));
    }

    fn add_blocks(&mut self, world: &mut World, blocks: &[Species]) {
        if !blocks.is_empty() {
            self.act(world, &[], |world| blocks.iter().for_each(|&species| host::add_block(world.actors, species)));
        }
    }

    fn load(&self, image: &GridImage, components: &[u8]) -> Result<Box<dyn Any>, String> {
        let components: Vec<M::Components> = decode(components)?;
        (components.len() as u64 == image.actors()).ok_or("its actors and their components differ in number")?;
        Ok(Box::new(components))
    }

    fn restore(&mut self, world: &mut World, image: &GridImage, components: Box<dyn Any>) {
        self.act(world, &[], |world| image.restore(world.actors, *components.downcast().expect("`load` made them")));
    }
}
