//! The trait that makes a struct of parameters a model.

use super::{Blueprint, runner::UNREGISTERED};
use crate::{Error, Result};
use bevy_ecs::{
    component::Mutable,
    resource::Resource,
    world::{EntityMut, EntityRef, Mut},
};
use floe_components::{Actor, Actors, Cell, Components, Dice, Grid, Layer, Shape, Species, host, params::Params};
use std::{
    any::{TypeId, type_name},
    ops::{Deref, DerefMut},
};

/// A world and its rules. Implement it for a struct made by [`params!`](crate::params!), which systems then take as
/// `Res<Self>`. From this alone the model gets every command.
pub trait Model: Params {
    /// The name that users type, in `snake_case`.
    const NAME: &'static str;

    /// The components that its actors have besides `Position`, `Species` and `Alive`, such as `(Energy,)` or `()`.
    type Components: Components;

    /// Names its species, layers, systems, metrics and endings.
    fn declare(model: &mut Blueprint<Self>);

    /// Its grid at these parameters. Without this it has no space.
    fn shape(&self) -> Shape {
        Shape::SPACELESS
    }

    /// The first of the set-up in a model with layers or resources, once each has its start and before a scenario's
    /// landscapes replace any: for a landscape that cannot be made a cell at a time.
    fn sow(&self, _world: &mut Setup<Self>) {}

    /// The components of an actor that is made with nothing more said: at the start, or by a map or an event.
    fn newborn(&self, _species: Species, _dice: &mut Dice) -> Self::Components {
        Default::default()
    }

    /// Is told of each such actor as soon as it has its place, so that its components can depend on that and on the
    /// layers. The fields that a scenario gives it are set afterwards.
    #[inline]
    fn placed(&self, _world: &mut Setup<Self>, _actor: Actor) {}

    /// Places the actors that a run starts with, unless a map does. By default each species'
    /// [starting number](super::SpeciesBlueprint::starts) is scattered at random.
    fn populate(&self, world: &mut Setup<Self>) -> Result<()> {
        world.scatter_starting_numbers()
    }

    /// The last of the set-up, when everyone has been placed and linked, by the model or by a scenario.
    fn prepare(&self, _world: &mut Setup<Self>) -> Result<()> {
        Ok(())
    }

    /// How many actors a [`Model::populate`] of your own places besides the starting numbers. A world with no room or
    /// memory for them is then refused before it is built.
    fn starting_actors(&self) -> u64 {
        0
    }

    /// Refuses parameters that are each in range but from which no world can be [populated](Model::populate).
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// Refuses an actor that the rules could never have put on a cell. It is asked of everyone who is placed or
    /// scattered, as by a map or an event, with the grid as it is without them. The verbs of the rules do not ask it.
    fn admit(
        &self,
        _grid: &Grid,
        _species: Species,
        _cell: Cell,
        _components: &Self::Components,
    ) -> Result<(), &'static str> {
        Ok(())
    }
}

/// A world being populated. It reads as its [`Actors`], so every verb is at hand.
pub struct Setup<'s, 'a, M: Model> {
    pub(super) actors: &'s mut Actors<'a, M::Components>,
    pub(super) params: &'s M,
    pub(super) starting: &'s [u64],
    pub(super) resources: &'s mut dyn Resources,
}

/// Finds the entity of a resource by its type.
pub(super) trait Resources {
    fn entity(&self, resource: TypeId) -> Option<EntityRef<'_>>;
    fn entity_mut(&mut self, resource: TypeId) -> Option<EntityMut<'_>>;
    fn entities_mut(&mut self, resources: [TypeId; 2]) -> Option<[EntityMut<'_>; 2]>;
}

fn unregistered<R>() -> ! {
    panic!("there is no `{}`: {UNREGISTERED}", type_name::<R>())
}

impl<'a, M: Model> Setup<'_, 'a, M> {
    /// The parameters.
    pub fn params(&self) -> &M {
        self.params
    }

    /// A value layer.
    pub fn layer<T: Send + Sync>(&self) -> &Layer<T> {
        self.resource()
    }

    /// A value layer, to change.
    pub fn layer_mut<T: Send + Sync>(&mut self) -> &mut Layer<T> {
        self.resource_mut()
    }

    /// A resource.
    pub fn resource<R: Resource>(&self) -> &R {
        self.resources.entity(TypeId::of::<R>()).and_then(|entity| entity.get()).unwrap_or_else(|| unregistered::<R>())
    }

    /// A resource, to change.
    pub fn resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> &mut R {
        let resource = self.resources.entity_mut(TypeId::of::<R>()).and_then(EntityMut::into_mut);
        resource.map_or_else(|| unregistered::<R>(), Mut::into_inner)
    }

    pub(crate) fn with_resources<A: Resource<Mutability = Mutable>, B: Resource<Mutability = Mutable>>(
        &mut self,
    ) -> (&mut Actors<'a, M::Components>, &M, &mut A, &mut B) {
        let entities = self.resources.entities_mut([TypeId::of::<A>(), TypeId::of::<B>()]);
        let (a, b) =
            entities.and_then(|[a, b]| a.into_mut().zip(b.into_mut())).unwrap_or_else(|| unregistered::<(A, B)>());
        (self.actors, self.params, Mut::into_inner(a), Mut::into_inner(b))
    }

    /// Puts a [newborn](Model::newborn) on a cell, if the model [admits](Model::admit) it there.
    #[inline]
    pub fn place(&mut self, species: Species, cell: Cell) -> Result<Actor> {
        let components = self.params.newborn(species, self.actors.dice());
        self.place_as(species, cell, components).inspect(|&actor| self.params.placed(self, actor))
    }

    /// Puts an actor with these components on a cell, if the model [admits](Model::admit) it there.
    #[inline]
    pub fn place_as(&mut self, species: Species, cell: Cell, components: M::Components) -> Result<Actor> {
        let admitted = self.params.admit(self.actors, species, cell, &components);
        admitted.map_err(|why| Error::Invalid(format!("at {cell}, {why}")))?;
        Ok(self.actors.spawn(species, cell, components)?)
    }

    /// Puts newborns on random cells where there is room and the model admits them. Returns how many found a place.
    #[inline]
    pub fn scatter(&mut self, species: Species, count: u32) -> u32 {
        self.scatter_then(species, count, |_| {})
    }

    /// `born` hears of each.
    #[inline]
    pub(super) fn scatter_then(&mut self, species: Species, count: u32, mut born: impl FnMut(Actor)) -> u32 {
        let Self { params, starting, ref mut resources, .. } = *self;
        let admits = |grid: &Grid, cell, components: &_| params.admit(grid, species, cell, components).is_ok();
        let placed = |actors: &mut Actors<'a, _>, actor| {
            params.placed(&mut Setup { actors, params, starting, resources: &mut **resources }, actor);
            born(actor);
        };
        host::spawn_crowd(self.actors, (species, count), admits, |dice| params.newborn(species, dice), placed)
    }

    /// Scatters each species' [starting number](super::SpeciesBlueprint::starts), in order.
    pub fn scatter_starting_numbers(&mut self) -> Result<()> {
        for (number, &count) in self.starting.iter().enumerate() {
            if u64::from(self.scatter(Species::new(number), count as u32)) < count {
                return Err(Error::invalid("there is no room for all the actors that the run starts with"));
            }
        }
        Ok(())
    }
}

impl<'a, M: Model> Deref for Setup<'_, 'a, M> {
    type Target = Actors<'a, M::Components>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.actors
    }
}

impl<M: Model> DerefMut for Setup<'_, '_, M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.actors
    }
}
