//! The whole state of a run as plain data. Undo, rewind, saves and the digest all stand on it.

use super::{
    AnyModel, AnySimulation, Event, Fields, Settings,
    cbor::{self, decode, encode_checked},
    simulation::Means,
};
use crate::{Error, Result};
use bevy_ecs::{
    component::{Component, ComponentId, Mutable},
    resource::Resource,
    world::World,
};
use floe_components::{ActorId, Grid, GridImage, Position, reflect::Outline};
use heck::ToSnakeCase;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    io::{BufWriter, Write},
};
use xxhash_rust::xxh3::Xxh3;

/// What the engine can keep in a snapshot: anything that derives serde.
///
/// Use `BTreeMap` and `BTreeSet` in it. A hash map's order changes from run to run, and the digest would with it.
pub trait State: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// A run at one moment: actors, layers, resources, dice, parameters, running means and planned events.
#[derive(Clone, Debug)]
pub struct Snapshot(pub(crate) Contents);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub model: String,
    params: Fields,
    fields: Vec<String>,
    metrics: Vec<String>,
    means: Means,
    pub events: Vec<Event>,
    #[serde(default)]
    pub keep_going: bool,
    was_undone: bool,
    grid: GridImage,
    state: WorldState,
}

/// All of the world but its grid, each part in CBOR.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct WorldState {
    components: ByteBuf,
    layers: BTreeMap<String, ByteBuf>,
    parts: BTreeMap<String, ByteBuf>,
}

/// A hash of a run's living state, its dice and its tick. Two runs with one digest go on alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A resource or a tag that the model registered.
pub(super) struct Part {
    pub name: String,
    pub reset: fn(&mut World),
    pub load: fn(&mut World, &[u8]) -> Result<(), String>,
    write: fn(&World, &mut dyn Write) -> Result<(), String>,
    /// The same bytes, if they would load as they are.
    save: fn(&World) -> Result<Vec<u8>, String>,
    id: fn(&World) -> Option<ComponentId>,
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
            load: |world, bytes| decode(bytes).map(|value: R| put(world, value)),
            write: |world, output| cbor::write(world.resource::<R>(), output),
            save: |world| encode_checked::<R>(world.resource::<R>()),
            id: World::component_id::<R>,
        }
    }

    pub fn tag<T: State + Component>() -> Self {
        fn tagged<T: Component>(world: &World) -> Vec<(ActorId, &T)> {
            let grid = world.resource::<Grid>();
            grid.everyone().filter_map(|actor| Some((grid.id(actor), world.get::<T>(grid.entity(actor)?)?))).collect()
        }
        Self {
            name: Outline::of::<T>().name.to_snake_case(),
            // A life that ends takes its tags with it.
            reset: |_| {},
            load: |world, bytes| {
                for (id, tag) in decode::<Vec<(ActorId, T)>>(bytes)? {
                    let grid = world.resource::<Grid>();
                    let entity = grid.find(id).and_then(|actor| grid.entity(actor)).ok_or("a tag is on nobody")?;
                    world.entity_mut(entity).insert(tag);
                }
                Ok(())
            },
            write: |world, output| cbor::write(&tagged::<T>(world), output),
            save: |world| encode_checked::<Vec<(ActorId, T)>>(&tagged::<T>(world)),
            id: World::component_id::<T>,
        }
    }
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.0.grid.tick
    }

    pub(crate) fn shape(&self) -> floe_components::Shape {
        self.0.grid.shape
    }

    pub(crate) fn actors(&self) -> u64 {
        self.0.grid.actors()
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let (grid, WorldState { components, layers, parts }) = (&self.0.grid, &self.0.state);
        let encoded: usize =
            layers.values().chain(parts.values()).chain([components]).map(|bytes| bytes.capacity()).sum();
        4096 + encoded + grid.bytes() + 128 * self.0.events.len()
    }

    pub(crate) fn settings(&self, model: &AnyModel) -> Result<Settings> {
        if self.0.model != model.name() {
            return Err(Error::Invalid(format!("it is of the model `{}`, not `{}`", self.0.model, model.name())));
        }
        let mut settings = model.settings();
        self.0.params.iter().try_for_each(|(name, value)| settings.set(name, value.clone()))?;
        Ok(settings)
    }
}

impl AnySimulation {
    /// The run as it is now. It fails rather than leave out a component that the model has not registered.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let model = &self.model().0;
        let fault = |fault| Error::Model { model: model.name, fault };
        if let Some(name) = self.unregistered_component() {
            return Err(fault(format!(
                "cannot keep the component `{name}` of an actor: register it with `model.tag::<T>()` in `declare`, add it \
                 to `type Components`, or take it off first"
            )));
        }
        let everyone = self.grid().everyone().count() as u64;
        self.snapshot_memory(self.grid().shape(), everyone).check(|| "a snapshot of this world".into())?;
        Ok(Snapshot(Contents {
            keep_going: self.keeps_going,
            model: model.name.into(),
            params: self.settings().fields(),
            fields: model.fields.iter().map(Into::into).collect(),
            metrics: model.legend.metrics.clone(),
            means: self.means.clone(),
            events: self.events.iter().cloned().collect(),
            was_undone: self.was_undone,
            grid: self.grid().image(),
            state: self.state().map_err(fault)?,
        }))
    }

    /// Goes back, or forward, to a snapshot of a run of the same model.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (model, contents) = (self.model().clone(), &snapshot.0);
        let settings = snapshot.settings(&model)?;
        let (grid, WorldState { components, layers, parts }) = (&contents.grid, &contents.state);
        same("actor fields", contents.fields.iter().map(String::as_str), model.0.fields.iter())?;
        same(
            "layers",
            layers.keys().map(String::as_str),
            BTreeSet::from_iter(model.0.layers.iter().map(|layer| layer.name())),
        )?;
        same(
            "resources and tags",
            parts.keys().map(String::as_str),
            BTreeSet::from_iter(model.0.parts.iter().map(|part| &*part.name)),
        )?;
        let layout = settings.layout(Some((grid.shape.rows(), grid.shape.cols())))?;
        if layout.shape != grid.shape {
            return Err(Error::invalid("its grid is not of the model's kind"));
        }
        self.check_memory(grid.shape, grid.actors())?;
        self.adopt(&settings, &layout)?;
        let loaded = self.edit(|access, world| {
            access.restore(world, grid, components)?;
            model.0.input.iter().for_each(|input| (input.reset)(world));
            model.0.layers.iter().try_for_each(|layer| layer.load(world, &layers[layer.name()]))?;
            model.0.parts.iter().try_for_each(|part| (part.load)(world, &parts[&part.name]))
        });
        loaded.map_err(|why| Error::Invalid(format!("it holds no possible world: {why}")))?;
        self.burn_in(0);
        // A model that has gained or lost a metric starts its means afresh.
        let means = &contents.means;
        if contents.metrics == model.0.legend.metrics
            && means.sums.len() == contents.metrics.len()
            && means.ticks <= grid.tick
        {
            self.means = means.clone();
        }
        self.events.clear();
        (self.keeps_going, self.was_undone) = (contents.keep_going, contents.was_undone);
        self.plan(contents.events.iter().cloned())
    }

    /// The run's digest.
    ///
    /// # Panics
    /// If a `Serialize` implementation of the model's fails.
    pub fn digest(&self) -> Digest {
        let mut hasher = Xxh3::new();
        self.grid().spell(|number| hasher.update(&number.to_le_bytes()));
        self.write_state(&mut BufWriter::new(&mut hasher)).expect("the model's state must be serialisable");
        Digest(hasher.digest())
    }

    /// Writes a [`WorldState`] as it is made, so that a digest takes no memory.
    fn write_state(&self, output: &mut dyn Write) -> Result<(), String> {
        let (model, world) = (&self.model().0, &self.world);
        cbor::write_map_head(output, 3)?;
        cbor::write(&"components", output)?;
        cbor::write_bytes(output, |output| model.typed.write_components(world, output))?;
        cbor::write(&"layers", output)?;
        cbor::write_map_head(output, model.layers.len())?;
        for (name, layer) in BTreeMap::from_iter(model.layers.iter().map(|layer| (layer.name(), layer))) {
            cbor::write(&name, output)?;
            cbor::write_bytes(output, |output| layer.write(world, output))?;
        }
        cbor::write(&"parts", output)?;
        cbor::write_map_head(output, model.parts.len())?;
        for (name, part) in BTreeMap::from_iter(model.parts.iter().map(|part| (&part.name, part))) {
            cbor::write(name, output)?;
            cbor::write_bytes(output, |output| (part.write)(world, output))?;
        }
        Ok(())
    }

    fn state(&self) -> Result<WorldState, String> {
        let (model, world) = (&self.model().0, &self.world);
        let named = |name: &str, bytes: Result<Vec<u8>, String>| match bytes {
            Ok(bytes) => Ok((name.to_string(), ByteBuf::from(bytes))),
            Err(why) => Err(format!("cannot save its `{name}`, which would not load as it is now: {why}")),
        };
        let layers = model.layers.iter().map(|layer| named(layer.name(), layer.save(world)));
        let parts = model.parts.iter().map(|part| named(&part.name, (part.save)(world)));
        Ok(WorldState {
            components: named("Components", model.typed.save_components(world))?.1,
            layers: layers.collect::<Result<_, String>>()?,
            parts: parts.collect::<Result<_, String>>()?,
        })
    }

    fn unregistered_component(&self) -> Option<String> {
        let (model, world, grid) = (&self.model().0, &self.world, self.grid());
        let mut known = model.typed.body(world);
        known.extend(model.parts.iter().filter_map(|part| (part.id)(world)));
        let position = world.component_id::<Position>()?;
        world.archetypes().iter().filter(|archetype| archetype.contains(position)).find_map(|archetype| {
            let stranger = archetype.components().iter().find(|id| !known.contains(id))?;
            archetype
                .entities()
                .iter()
                .filter_map(|entity| grid.actor(entity.id()))
                .find(|&actor| grid.is_alive(actor))?;
            Some(world.components().get_name(*stranger)?.to_string())
        })
    }
}

/// Refuses a snapshot that was taken when the model had other state.
fn same<'a>(what: &str, kept: impl Iterator<Item = &'a str>, wanted: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let (kept, wanted) = (Vec::from_iter(kept), Vec::from_iter(wanted));
    let (is_same, kept, wanted) = (kept == wanted, kept.join(", "), wanted.join(", "));
    is_same
        .then_some(())
        .ok_or_else(|| Error::Invalid(format!("its {what} are [{kept}], and the model's are [{wanted}]")))
}
