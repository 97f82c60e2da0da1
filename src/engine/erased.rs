//! What the engine asks of a model without knowing its type.

use super::{
    Blueprint, LinkBlueprint, Model, SpeciesBlueprint,
    access::{Access, AnyAccess},
    cbor::{self, Lazily},
    fields::{DerivedFields, FieldsOf},
    layout::Layout,
    parts::Loaded,
};
use crate::{Error, Result};
use bevy_ecs::{bundle::Bundle, component::ComponentId, entity::Entity, schedule::Schedule, world::World};
use floe_components::{Actor, Alive, Grid, Position, Species, host, params::ParamSpec};
use serde_json::Value;
use std::{any::TypeId, sync::Arc};

type FromValues<M> = Box<dyn Fn(&[Value]) -> Result<M, &'static str> + Send + Sync>;
type Declare<M> = Box<dyn Fn(&mut Blueprint<M>) + Send + Sync>;

/// All that a model is made from: the items of its traits, or the same given at run time.
pub(crate) struct Recipe<M: Model> {
    pub name: &'static str,
    pub about: &'static str,
    pub params: Vec<ParamSpec>,
    pub from_values: FromValues<M>,
    pub fields: Arc<dyn FieldsOf<M>>,
    pub declare: Declare<M>,
    /// If its type tells it from every other model.
    pub rust_type: Option<TypeId>,
    pub revision: Option<String>,
}

impl<M: Model> Recipe<M> {
    pub fn of_type() -> Self {
        Self {
            name: M::NAME,
            about: M::ABOUT,
            params: M::specs(),
            from_values: Box::new(M::from_values),
            fields: Arc::new(DerivedFields::of::<M::Components>()),
            declare: Box::new(M::declare),
            rust_type: Some(TypeId::of::<M>()),
            revision: None,
        }
    }

    pub fn blueprint(&self) -> Blueprint<M> {
        let mut model = Blueprint::new();
        (self.declare)(&mut model);
        model
    }
}

pub(super) trait AnyTyped: Send + Sync {
    fn schedule(&self) -> Schedule;
    fn layout(&self, values: &[Value]) -> Result<Layout>;
    fn check_start(&self, layout: &Layout) -> Result<()>;
    fn install(&self, world: &mut World) -> Box<dyn AnyAccess>;
    fn set_params(&self, world: &mut World, layout: &Layout) -> Result<()>;
    fn field_values(&self, world: &World, grid: &Grid, actor: Actor, row: &mut Vec<Value>);
    fn field_signatures(&self) -> Vec<String>;
    fn can_hold(&self, field: &str, value: Value) -> bool;
    /// Those of everyone on the grid.
    fn write_components(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String>;
    /// The same bytes, if they would load as they are.
    fn save_components(&self, world: &World) -> Result<Vec<u8>, String>;
    /// Those of every entity.
    fn save_entities(&self, world: &World) -> Result<Vec<u8>, String>;
    fn load_entities(&self, bytes: &[u8], count: usize) -> Result<Loaded, String>;
    /// The components that every actor has.
    fn body(&self, world: &World) -> Vec<ComponentId>;
}

pub(super) struct Typed<M: Model> {
    pub recipe: Recipe<M>,
    pub species: Vec<SpeciesBlueprint<M>>,
    pub links: Arc<[LinkBlueprint<M>]>,
}

impl<M: Model> Typed<M> {
    fn params<'l>(&self, layout: &'l Layout) -> Result<&'l M> {
        layout.params.downcast_ref().ok_or_else(|| {
            Error::Invalid(format!("these are the settings of another model than `{}`", self.recipe.name))
        })
    }

    fn components(world: &World, entity: Option<Entity>) -> M::Components {
        let entity = entity.and_then(|entity| world.get_entity(entity).ok());
        entity
            .and_then(host::components_of)
            .expect("an actor is long dead, or its entity was despawned or stripped of a component")
    }

    fn of_everyone(world: &World) -> impl Iterator<Item = M::Components> {
        let grid = world.resource::<Grid>();
        grid.everyone().map(|actor| Self::components(world, grid.entity(actor)))
    }
}

impl<M: Model> AnyTyped for Typed<M> {
    fn schedule(&self) -> Schedule {
        self.recipe.blueprint().schedule
    }

    fn check_start(&self, layout: &Layout) -> Result<()> {
        self.params(layout)?.check().map_err(Error::Invalid)
    }

    fn layout(&self, values: &[Value]) -> Result<Layout> {
        let unfit = |name| Error::Invalid(format!("the type of `{name}` cannot hold that value"));
        let params = (self.recipe.from_values)(values).map_err(unfit)?;
        let starting = self.species.iter().map(|species| species.starts.as_ref().map_or(0, |count| count(&params)));
        let most = self.species.iter().map(|species| species.most.as_ref().map_or(u64::MAX, |count| count(&params)));
        Ok(Layout {
            shape: params.shape(),
            actors: starting.clone().fold(params.starting_actors(), u64::saturating_add),
            starting: starting.collect(),
            most: most.collect(),
            params: Arc::new(params),
        })
    }

    fn install(&self, world: &mut World) -> Box<dyn AnyAccess> {
        host::install::<M::Components>(world, self.species.len(), self.links.iter().map(|links| links.is_directed));
        world.insert_resource(M::default());
        Box::new(Access::<M>::new(world, self.recipe.fields.clone(), self.links.clone()))
    }

    fn set_params(&self, world: &mut World, layout: &Layout) -> Result<()> {
        self.params(layout).map(|params| world.resource_mut::<M>().clone_from(params))
    }

    fn field_values(&self, world: &World, grid: &Grid, actor: Actor, row: &mut Vec<Value>) {
        self.recipe.fields.spread(world, actor, &Self::components(world, grid.entity(actor)), row)
    }

    fn field_signatures(&self) -> Vec<String> {
        self.recipe.fields.signatures()
    }

    fn can_hold(&self, field: &str, value: Value) -> bool {
        self.recipe.fields.with(&M::Components::default(), field, value).is_ok()
    }

    fn write_components(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String> {
        cbor::write(&Lazily(|| Self::of_everyone(world)), output)
    }

    fn save_components(&self, world: &World) -> Result<Vec<u8>, String> {
        cbor::encode_checked::<Vec<M::Components>>(&Vec::from_iter(Self::of_everyone(world)))
    }

    fn save_entities(&self, world: &World) -> Result<Vec<u8>, String> {
        let all = host::entities(world.resource()).iter().map(|&entity| Self::components(world, Some(entity)));
        cbor::encode_checked::<Vec<M::Components>>(&Vec::from_iter(all))
    }

    fn load_entities(&self, bytes: &[u8], count: usize) -> Result<Loaded, String> {
        let all: Vec<M::Components> = cbor::decode(bytes)?;
        (all.len() == count).ok_or("its entities and their components differ in number")?;
        Ok(Box::new(|world: &mut World| {
            world.insert_batch(Vec::from_iter(host::entities(world.resource()).iter().copied().zip(all)))
        }))
    }

    fn body(&self, world: &World) -> Vec<ComponentId> {
        <(Position, Species, Alive, M::Components)>::get_component_ids(world.components()).flatten().collect()
    }
}
