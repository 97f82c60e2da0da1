//! The verbs, for use between ticks.

use super::{Fields, LinkBlueprint, Model, Setup, cbor::decode, fields::FieldsOf, model::Resources};
use crate::{Error, Result, text};
use bevy_ecs::{
    component::Components,
    entity::Entity,
    query::{With, Without},
    resource::{IsResource, ResourceEntities},
    system::{Query, Res, SystemParam, SystemState},
    world::{EntityMut, EntityRef, World},
};
use floe_components::{
    Actor, ActorId, Cell, Grid, LinkKind, Order, PlaceError, Position, Shape, Species, Stage, Vector,
    host::{self, GridImage},
};
use serde_json::Value;
use std::{
    any::{Any, TypeId},
    sync::Arc,
};

pub(crate) trait AnyAccess: Send + Sync + Any {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64);
    fn sow(&mut self, world: &mut World);
    /// Does the model's own set-up, but for what has been given.
    fn set_up(&mut self, world: &mut World, starting: &[u64], given: Given) -> Result<()>;
    /// An error comes with its newcomer's place in the list.
    fn place(&mut self, world: &mut World, newcomers: &[Newcomer]) -> Result<Vec<ActorId>, (usize, Error)>;
    fn scatter(&mut self, world: &mut World, species: Species, count: u32);
    fn remove_all(&mut self, world: &mut World, species: Species);
    fn add_blocks(&mut self, world: &mut World, blocks: &[Species]);
    /// Reads the components of an image's actors, for `restore`.
    fn load(&self, image: &GridImage, components: &[u8]) -> Result<Box<dyn Any>, String>;
    fn restore(&mut self, world: &mut World, image: &GridImage, components: Box<dyn Any>);
}

/// What a scenario has done in place of a model's own set-up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Given<'a> {
    pub population: bool,
    pub links: &'a [LinkKind],
}

/// Like actors to be placed on one cell, or else scattered, with the fields that are not to be drawn.
#[derive(Clone, Debug)]
pub(crate) struct Newcomer {
    pub species: Species,
    pub cell: Option<Cell>,
    pub point: Option<Vector>,
    /// In degrees.
    pub heading: Option<f64>,
    pub count: u32,
    pub is_alive: bool,
    pub fields: Option<Arc<Fields>>,
}

impl Newcomer {
    /// Living ones, of whom nothing more is said.
    pub fn plain(species: Species, cell: Option<Cell>, count: u32) -> Self {
        Self { species, cell, point: None, heading: None, count, is_alive: true, fields: None }
    }

    /// Has `set` take each of its fields.
    fn set_fields(&self, mut set: impl FnMut(&str, Value) -> Result<(), String>) -> Result<()> {
        self.fields.iter().flat_map(|fields| fields.iter()).try_for_each(|(name, value)| {
            // A number in quotes is a number, where the field takes no text.
            let unquoted = value.as_str().and_then(|typed| typed.parse::<serde_json::Number>().ok());
            let done = set(name, value.clone()).or_else(|why| set(name, unquoted.ok_or(why)?.into()));
            done.map_err(|why| {
                Error::Invalid(format!("`{name}` cannot be {}: {why}", text::shortened(&value.to_string())))
            })
        })
    }

    fn place<M: Model>(&self, world: &mut Setup<M>, codec: &dyn FieldsOf<M>) -> Result<Actor> {
        let shape = world.shape();
        // A rule's place beyond a wrapping edge means the one round it, and a file's is a mistake.
        self.point.is_none_or(|point| shape.holds(point)).ok_or(PlaceError::Outside { shape })?;
        let Some(cell) = self.point.map(|point| shape.cell_under(point)).or(self.cell) else {
            let mut scattered = None;
            world.scatter_then(self.species, 1, |actor| scattered = Some(actor));
            let actor = scattered.ok_or_else(|| Error::invalid("there is no room for all the actors"))?;
            return self.set_fields(|name, value| codec.set(world, actor, name, value)).map(|()| actor);
        };
        let mut components = world.params.newborn(self.species, world.actors.dice());
        self.set_fields(|name, value| codec.with(&components, name, value).map(|changed| components = changed))?;
        shape.contains(cell).ok_or(PlaceError::OffGrid { cell, shape })?;
        let actor = world.place_as(self.species, cell, components)?;
        self.point.map_or(Ok(()), |point| world.move_to_point(actor, point))?;
        world.params.placed(world, actor);
        let actor = world.current(actor).ok_or_else(|| Error::invalid("the model's set-up removed this actor"))?;
        self.heading.into_iter().for_each(|degrees| world.face(actor, Vector::at_angle(degrees)));
        self.set_fields(|name, value| codec.set(world, actor, name, value)).map(|()| actor)
    }
}

type NotHeld<M> = (With<IsResource>, Without<Position>, Without<Grid>, Without<M>);

/// All but the grid and the parameters.
#[derive(SystemParam)]
struct OtherResources<'w, 's, M: Model> {
    entities: Query<'w, 's, EntityMut<'static>, NotHeld<M>>,
    components: &'w Components,
    index: &'w ResourceEntities,
}

impl<M: Model> OtherResources<'_, '_, M> {
    fn find(&self, resource: TypeId) -> Option<Entity> {
        self.index.get(self.components.get_id(resource)?)
    }
}

impl<M: Model> Resources for OtherResources<'_, '_, M> {
    fn entity(&self, resource: TypeId) -> Option<EntityRef<'_>> {
        self.entities.get(self.find(resource)?).ok()
    }

    fn entity_mut(&mut self, resource: TypeId) -> Option<EntityMut<'_>> {
        self.entities.get_mut(self.find(resource)?).ok()
    }

    fn entities_mut(&mut self, [one, other]: [TypeId; 2]) -> Option<[EntityMut<'_>; 2]> {
        self.entities.get_many_mut([self.find(one)?, self.find(other)?]).ok()
    }
}

type Params<M> =
    (Stage<'static, 'static, <M as Model>::Components>, Res<'static, M>, OtherResources<'static, 'static, M>);

pub(super) struct Access<M: Model> {
    state: SystemState<Params<M>>,
    fields: Arc<dyn FieldsOf<M>>,
    links: Arc<[LinkBlueprint<M>]>,
}

impl<M: Model> Access<M> {
    pub fn new(world: &mut World, fields: Arc<dyn FieldsOf<M>>, links: Arc<[LinkBlueprint<M>]>) -> Self {
        Self { state: SystemState::new(world), fields, links }
    }

    pub fn act<R>(&mut self, world: &mut World, starting: &[u64], change: impl FnOnce(&mut Setup<M>) -> R) -> R {
        let (mut stage, params, mut resources) =
            self.state.get_mut(world).expect("the grid and the parameters must stay in the world");
        let result =
            stage.act(|actors| change(&mut Setup { actors, params: &params, starting, resources: &mut resources }));
        self.state.apply(world);
        result
    }
}

impl<M: Model> AnyAccess for Access<M> {
    fn clear(&mut self, world: &mut World, shape: Shape, seed: u64) {
        self.act(world, &[], |world| host::clear(world.actors, shape, seed));
    }

    fn sow(&mut self, world: &mut World) {
        self.act(world, &[], |world| world.params.sow(world));
    }

    fn set_up(&mut self, world: &mut World, starting: &[u64], given: Given) -> Result<()> {
        let links = self.links.clone();
        self.act(world, starting, |world| {
            if !given.population {
                world.params.populate(world)?;
            }
            for links in links.iter().filter(|links| !given.links.contains(&links.kind)) {
                if let Some((group, graph)) = &links.starts {
                    let graph = graph(world.params, world.count(*group));
                    world.connect(*group, links.kind, graph)?;
                }
            }
            world.params.prepare(world)
        })
    }

    fn place(&mut self, world: &mut World, newcomers: &[Newcomer]) -> Result<Vec<ActorId>, (usize, Error)> {
        let (codec, mut fallen) = (self.fields.clone(), Vec::new());
        let mut place = |world: &mut Setup<M>, newcomer: &Newcomer| {
            let actor = newcomer.place(world, &*codec)?;
            if !newcomer.is_alive {
                world.fell(actor);
                fallen.push((world.id(actor), world.cell(actor), world.components(actor)));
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
        self.act(world, &[], |world| {
            world.each(species, Order::Fixed, |world, actor| world.remove_for(actor, "event"))
        });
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
