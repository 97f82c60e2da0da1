//! The resources and tags that a model registers, as the engine keeps them.

use super::cbor::{self, decode, encode_checked};
use bevy_ecs::{
    component::{Component, ComponentId, Mutable},
    resource::Resource,
    world::World,
};
use floe_components::{ActorId, Alive, Components, Grid, Position, Species, host, reflect::Outline};
use heck::ToSnakeCase;
use serde::{Serialize, de::DeserializeOwned};
use std::io::Write;

/// What the engine can keep in a snapshot: anything that derives serde.
///
/// Use `BTreeMap` and `BTreeSet` in it. A hash map's order changes from run to run, and the digest would with it.
pub trait State: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// State that has been read and checked, and only waits to be put into a world.
pub(crate) type Loaded = Box<dyn FnOnce(&mut World)>;
type Load = fn(&[u8], &dyn Fn(ActorId) -> bool) -> Result<Loaded, String>;

type Save = fn(&World) -> Result<Vec<u8>, String>;

pub(crate) struct Part {
    pub name: String,
    pub reset: fn(&mut World),
    /// Given whether an id is that of someone on the grid.
    pub load: Load,
    pub write: fn(&World, &mut dyn Write) -> Result<(), String>,
    /// The same bytes, if they would load as they are.
    pub save: Save,
    pub id: fn(&World) -> Option<ComponentId>,
    pub tag: Option<Tag>,
}

/// What a plain query needs of a tag besides.
pub(crate) struct Tag {
    /// Makes its table, so that the tables are in the same order in every world.
    pub make_table: fn(&mut World),
    /// Those on the dead, by their entities' places.
    pub save_left_over: Save,
    pub load_left_over: fn(&[u8]) -> Result<Loaded, String>,
}

impl Part {
    pub fn resource<R: State + Default + Resource<Mutability = Mutable>>() -> Self {
        fn put<R: Resource<Mutability = Mutable>>(world: &mut World, value: R) {
            match world.get_resource_mut() {
                Some(mut resource) => *resource = value,
                None => world.insert_resource(value),
            }
        }
        Self {
            name: Outline::of::<R>().name.to_snake_case(),
            reset: |world| put(world, R::default()),
            load: |bytes, _| decode(bytes).map(|value: R| Box::new(|world: &mut World| put(world, value)) as Loaded),
            write: |world, output| cbor::write(world.resource::<R>(), output),
            save: |world| encode_checked::<R>(world.resource::<R>()),
            id: World::component_id::<R>,
            tag: None,
        }
    }

    pub fn tag<T: State + Component, C: Components>() -> Self {
        fn tagged<T: Component>(world: &World) -> Vec<(ActorId, &T)> {
            let grid = world.resource::<Grid>();
            grid.everyone().filter_map(|actor| Some((grid.id(actor), world.get::<T>(grid.entity(actor)?)?))).collect()
        }
        fn put<K: 'static, T: Component>(
            tags: Vec<(K, T)>,
            find: fn(&Grid, K) -> Option<bevy_ecs::entity::Entity>,
        ) -> Loaded {
            Box::new(move |world| {
                for (key, tag) in tags {
                    find(world.resource(), key).map(|entity| world.entity_mut(entity).insert(tag).id());
                }
            })
        }
        Self {
            name: Outline::of::<T>().name.to_snake_case(),
            // A life that ends takes its tags with it.
            reset: |_| {},
            load: |bytes, is_there| {
                let tags = decode::<Vec<(ActorId, T)>>(bytes)?;
                tags.iter().all(|&(id, _)| is_there(id)).ok_or("a tag is on nobody")?;
                Ok(put(tags, |grid, id| grid.entity(grid.find(id)?)))
            },
            write: |world, output| cbor::write(&tagged::<T>(world), output),
            save: |world| encode_checked::<Vec<(ActorId, T)>>(&tagged::<T>(world)),
            id: World::component_id::<T>,
            tag: Some(Tag {
                make_table: |world| _ = world.spawn_batch(std::iter::empty::<(Position, Species, Alive, C, T)>()),
                save_left_over: |world| {
                    let dead = host::entities(world.resource())
                        .iter()
                        .enumerate()
                        .filter(|(_, entity)| world.get(**entity).is_some_and(|alive: &Alive| !alive.get()));
                    encode_checked::<Vec<(usize, T)>>(&Vec::from_iter(
                        dead.filter_map(|(place, &entity)| Some((place, world.get::<T>(entity)?))),
                    ))
                },
                load_left_over: |bytes| {
                    Ok(put(decode::<Vec<(usize, T)>>(bytes)?, |grid, place| host::entities(grid).get(place).copied()))
                },
            }),
        }
    }
}
