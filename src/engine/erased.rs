//! What the engine asks of a model without knowing its type.

use super::{
    Blueprint, Fields, Model, SpeciesBlueprint,
    access::{Access, AnyAccess},
    cbor::{self, Lazily},
    fields::FieldNames,
    settings::Layout,
};
use crate::{Error, Result};
use bevy_ecs::{component::ComponentId, schedule::Schedule, world::World};
use floe_components::{Actor, Alive, Components, Grid, Position, Species};
use serde_json::Value;

pub(super) trait AnyTyped: Send + Sync {
    fn schedule(&self) -> Schedule;
    fn layout(&self, values: &[Value]) -> Result<Layout>;
    fn check_start(&self, layout: &Layout) -> Result<()>;
    fn install(&self, world: &mut World) -> Box<dyn AnyAccess>;
    fn set_params(&self, world: &mut World, layout: &Layout) -> Result<()>;
    fn fields(&self, world: &World, names: &FieldNames, actor: Actor) -> Fields;
    fn can_hold(&self, names: &FieldNames, field: &str, value: Value) -> bool;
    fn write_components(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String>;
    /// The same bytes, if they would load as they are.
    fn save_components(&self, world: &World) -> Result<Vec<u8>, String>;
    /// The components that every actor has.
    fn body(&self, world: &World) -> Vec<ComponentId>;
}

pub(super) struct Typed<M>(Vec<SpeciesBlueprint<M>>);

impl<M: Model> Typed<M> {
    pub fn new(species: Vec<SpeciesBlueprint<M>>) -> Self {
        Self(species)
    }

    fn params(layout: &Layout) -> Result<&M> {
        let foreign = || Error::Invalid(format!("these are the settings of another model than `{}`", M::NAME));
        layout.params.downcast_ref().ok_or_else(foreign)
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

    fn check_start(&self, layout: &Layout) -> Result<()> {
        Self::params(layout)?.check().map_err(Error::Invalid)
    }

    fn layout(&self, values: &[Value]) -> Result<Layout> {
        let unfit = |name| Error::Invalid(format!("the type of `{name}` cannot hold that value"));
        let params = M::from_values(values).map_err(unfit)?;
        let starting = self.0.iter().map(|species| species.starts.as_ref().map_or(0, |count| count(&params)));
        let most = self.0.iter().map(|species| species.most.as_ref().map_or(u64::MAX, |count| count(&params)));
        Ok(Layout {
            shape: params.shape(),
            actors: starting.clone().fold(params.starting_actors(), u64::saturating_add),
            starting: starting.collect(),
            most: most.collect(),
            params: std::sync::Arc::new(params),
        })
    }

    fn install(&self, world: &mut World) -> Box<dyn AnyAccess> {
        Grid::install::<M::Components>(world, self.0.len());
        world.insert_resource(M::default());
        Box::new(Access::<M>::new(world))
    }

    fn set_params(&self, world: &mut World, layout: &Layout) -> Result<()> {
        world.resource_mut::<M>().clone_from(Self::params(layout)?);
        Ok(())
    }

    fn fields(&self, world: &World, names: &FieldNames, actor: Actor) -> Fields {
        names.spread(&Self::components(world, world.resource(), actor))
    }

    fn can_hold(&self, names: &FieldNames, field: &str, value: Value) -> bool {
        names.with(&M::Components::default(), field, value).is_ok()
    }

    fn write_components(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String> {
        let grid = world.resource::<Grid>();
        cbor::write(&Lazily(|| grid.everyone().map(|actor| Self::components(world, grid, actor))), output)
    }

    fn save_components(&self, world: &World) -> Result<Vec<u8>, String> {
        let grid = world.resource::<Grid>();
        let all: Vec<_> = grid.everyone().map(|actor| Self::components(world, grid, actor)).collect();
        cbor::encode_checked::<Vec<M::Components>>(&all)
    }

    fn body(&self, world: &World) -> Vec<ComponentId> {
        use bevy_ecs::bundle::Bundle;
        <(Position, Species, Alive, M::Components)>::get_component_ids(world.components()).flatten().collect()
    }
}
