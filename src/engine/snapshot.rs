//! The whole state of a run as plain data. Undo, rewind and saves stand on it.

use super::{
    AnyModel, AnySimulation, Event, Fields, Settings, bevy_state::BevyState, parts::Loaded, simulation::Means,
};
use crate::{Error, Result};
use floe_components::{Position, Shape, host::GridImage};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::{BTreeMap, BTreeSet};

/// A run at one moment: actors, layers, resources, dice, parameters, running means and planned events.
#[derive(Clone, Debug)]
pub struct Snapshot(pub(crate) Contents);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub model: String,
    params: Fields,
    fields: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    links: Vec<String>,
    metrics: Vec<String>,
    means: Means,
    pub events: Vec<Event>,
    #[serde(default)]
    pub keep_going: bool,
    #[serde(default)]
    held_until: u64,
    was_undone: bool,
    grid: GridImage,
    state: WorldState,
    #[serde(default)]
    bevy: BevyState,
}

/// All of the world but its grid, each part in CBOR.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct WorldState {
    components: ByteBuf,
    layers: BTreeMap<String, ByteBuf>,
    parts: BTreeMap<String, ByteBuf>,
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.0.grid.tick
    }

    pub(crate) fn shape(&self) -> Shape {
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
        4096 + encoded + grid.bytes() + self.0.bevy.bytes() + 128 * self.0.events.len()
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
    /// The run as it is now. It fails rather than leave out a component that the model has not registered, or what a
    /// system is found to keep by itself.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let model = &self.model().0;
        let fault = |fault| Error::Model { model: model.name, fault };
        if let Some(name) = self.unregistered_component() {
            return Err(fault(format!(
                "cannot keep the component `{name}` of an actor: register it with `model.tag::<T>()` in `declare`, add it \
                 to `type Components`, or take it off first"
            )));
        }
        self.model().check_own_state().map_err(fault)?;
        let everyone = self.grid().everyone().count() as u64;
        self.snapshot_memory(self.grid().shape(), everyone).check(|| "a snapshot of this world".into())?;
        Ok(Snapshot(Contents {
            keep_going: self.keeps_going,
            held_until: self.held_until,
            model: model.name.into(),
            params: self.settings().fields(),
            fields: model.typed.field_signatures(),
            links: link_signatures(self.model()),
            metrics: model.legend.metrics.clone(),
            means: self.means.clone(),
            events: self.events.iter().cloned().collect(),
            was_undone: self.was_undone,
            grid: GridImage::of(self.grid()),
            state: self.state().map_err(fault)?,
            bevy: self.bevy_state().map_err(fault)?,
        }))
    }

    /// Goes back, or forward, to a snapshot of a run of the same model. If that is refused, the run is as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (model, contents) = (self.model().clone(), &snapshot.0);
        let (settings, grid, state) = (snapshot.settings(&model)?, &contents.grid, &contents.state);
        same(
            "actor fields",
            contents.fields.iter().map(String::as_str),
            model.0.typed.field_signatures().iter().map(String::as_str),
        )?;
        same(
            "layers",
            state.layers.keys().map(String::as_str),
            BTreeSet::from_iter(model.0.layers.iter().map(|layer| layer.name())),
        )?;
        same(
            "resources and tags",
            state.parts.keys().map(String::as_str),
            BTreeSet::from_iter(model.0.parts.iter().map(|part| &*part.name)),
        )?;
        same(
            "kinds of link",
            contents.links.iter().map(String::as_str),
            link_signatures(&model).iter().map(String::as_str),
        )?;
        let size = (grid.shape.rows(), grid.shape.cols());
        let layout = settings.layout(Some(size))?;
        (layout.shape == grid.shape).ok_or_else(|| Error::invalid("its grid is not of the model's kind"))?;
        let events = Event::rehearsed(contents.events.iter().cloned(), &settings, size)?;
        self.check_memory(grid.shape, grid.actors())?;
        let impossible = |why| Error::Invalid(format!("it holds no possible world: {why}"));
        grid.check(model.0.species.len(), model.0.links.len()).map_err(String::from).map_err(impossible)?;
        let actors = self.access.load(grid, &state.components).map_err(impossible)?;
        let (rest, of_entities) = (
            self.load_state(grid, state).map_err(impossible)?,
            self.load_bevy_state(&contents.bevy).map_err(impossible)?,
        );

        // Nothing can be refused from here on.
        self.keep_journal(false);
        self.adopt(&settings, &layout)?;
        self.restore_bevy_state(&contents.bevy, of_entities, |simulation| {
            simulation.edit(|access, world| access.restore(world, grid, actors));
            model.0.input.iter().for_each(|input| (input.reset)(&mut simulation.world));
            rest.into_iter().for_each(|put| put(&mut simulation.world));
        });
        (self.tick, self.events, self.keeps_going, self.was_undone) =
            (grid.tick, events, contents.keep_going, contents.was_undone);
        self.held_until = contents.held_until;
        self.burn_in(0);
        if contents.means.ticks <= grid.tick {
            self.means = contents.means.for_metrics(&contents.metrics, &model.0.legend.metrics);
        }
        self.plan([])
    }

    fn load_state(
        &self,
        grid: &GridImage,
        WorldState { layers, parts, .. }: &WorldState,
    ) -> Result<Vec<Loaded>, String> {
        let (model, ids) = (&self.model().0, std::cell::LazyCell::new(|| BTreeSet::from_iter(grid.ids())));
        let layers = model.layers.iter().map(|layer| layer.load(grid.shape, &layers[layer.name()]));
        layers.chain(model.parts.iter().map(|part| (part.load)(&parts[&part.name], &|id| ids.contains(&id)))).collect()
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
        let (world, grid, known) =
            (&self.world, self.grid(), Vec::from_iter(self.actor_components().map(|(_, id)| id)));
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

fn link_signatures(model: &AnyModel) -> Vec<String> {
    model
        .0
        .links
        .iter()
        .map(|&(name, is_directed)| format!("{}{name}", if is_directed { "directed " } else { "" }))
        .collect()
}

/// Refuses a snapshot that was taken when the model had other state.
fn same<'a>(what: &str, kept: impl Iterator<Item = &'a str>, wanted: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let (kept, wanted) = (Vec::from_iter(kept), Vec::from_iter(wanted));
    let (is_same, kept, wanted) = (kept == wanted, kept.join(", "), wanted.join(", "));
    is_same
        .then_some(())
        .ok_or_else(|| Error::Invalid(format!("its {what} are [{kept}], and the model's are [{wanted}]")))
}
