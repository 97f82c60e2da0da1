//! What a system can see of Bevy's own state, kept with a snapshot so that it sees the same after a load: what has
//! changed since it last ran and, for a plain query, all the entities in their order.

use super::{AnySimulation, parts::Loaded};
use bevy_ecs::{
    change_detection::{DetectChangesMut, Tick},
    component::{Component, ComponentId},
    entity::Entity,
    world::World,
};
use floe_components::{Position, Species, host};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// A change tick as the number of the systems' last runs that came before it, which is all that can be seen of it.
type Rank = u16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct BevyState {
    /// By name, in order.
    systems: Vec<(String, Rank)>,
    /// When each was added, and changed.
    resources: BTreeMap<String, [Rank; 2]>,
    /// Only if a system has a plain query.
    entities: Option<Entities>,
}

/// All the actors' entities, the dead and the unborn too, in the order of spawning.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entities {
    /// Each with the rank of its spawning.
    blocks: Vec<(Species, Rank)>,
    components: ByteBuf,
    tags_of_the_dead: BTreeMap<String, ByteBuf>,
    /// The order in which a query lists them, if it is another.
    rows: Option<Vec<u32>>,
    /// By component, when each entity's was added and changed.
    changes: BTreeMap<String, Vec<[Rank; 2]>>,
}

/// Moves an entity out of its table for a moment.
#[derive(Component)]
struct SetAside;

fn resources(world: &World) -> Vec<(String, Entity, ComponentId)> {
    world
        .iter_resources()
        .filter_map(|(id, info, _)| Some((info.name().to_string(), world.resource_entities().get(id)?, id)))
        .collect()
}

fn set_ticks(world: &mut World, entity: Entity, id: ComponentId, ranks: [Rank; 2], ticks: &[Tick]) {
    if let Ok(mut component) = world.entity_mut(entity).get_mut_by_id(id) {
        let [added, changed] = ranks.map(|rank| ticks[usize::from(rank).min(ticks.len() - 1)]);
        component.set_last_added(added);
        component.set_last_changed(changed);
    }
}

impl BevyState {
    pub fn bytes(&self) -> usize {
        self.entities
            .iter()
            .map(|entities| {
                entities.components.len() + entities.changes.values().map(|ranks| 4 * ranks.len()).sum::<usize>()
            })
            .sum()
    }
}

impl AnySimulation {
    pub(super) fn bevy_state(&self) -> Result<BevyState, String> {
        let (world, model) = (&self.world, &self.model().0);
        let age = |tick: Tick| world.read_change_tick().get().wrapping_sub(tick.get());
        let last_runs = std::collections::BTreeSet::from_iter(self.runner.all().map(|(.., last_run)| age(last_run)));
        let rank = |tick: Tick| last_runs.iter().filter(|&&last_run| last_run > age(tick)).count() as Rank;
        let ranks = |entity: Entity, id| {
            world
                .entity(entity)
                .get_change_ticks_by_id(id)
                .map_or([0; 2], |ticks| [ticks.added, ticks.changed].map(rank))
        };
        let all = host::entities(self.grid());
        let entities = || -> Result<Entities, String> {
            let (species, position) =
                world.component_id::<Species>().zip(world.component_id::<Position>()).ok_or("it has no actors")?;
            let tags = model.parts.iter().filter_map(|part| Some((&part.name, part.tag.as_ref()?)));
            let tables = world.storages().tables.iter().filter(|table| table.has_column(position));
            let places: BTreeMap<&Entity, u32> = all.iter().zip(0..).collect();
            let rows: Vec<u32> =
                tables.flat_map(|table| table.entities()).filter_map(|entity| places.get(entity).copied()).collect();
            Ok(Entities {
                blocks: all
                    .iter()
                    .step_by(host::BLOCK)
                    .filter_map(|&first| Some((*world.get::<Species>(first)?, ranks(first, species)[0])))
                    .collect(),
                components: model.typed.save_entities(world)?.into(),
                tags_of_the_dead: tags
                    .map(|(name, tag)| Ok((name.clone(), (tag.save_left_over)(world)?.into())))
                    .collect::<Result<_, String>>()?,
                rows: (!rows.is_sorted() || model.parts.iter().any(|part| part.tag.is_some())).then_some(rows),
                changes: self
                    .actor_components()
                    .map(|(name, id)| (name, all.iter().map(|&entity| ranks(entity, id)).collect()))
                    .collect(),
            })
        };
        Ok(BevyState {
            systems: self.runner.all().map(|(name, _, last_run)| (name.to_string(), rank(last_run))).collect(),
            resources: resources(world).into_iter().map(|(name, entity, id)| (name, ranks(entity, id))).collect(),
            entities: self.has_queries.then(entities).transpose()?,
        })
    }

    /// Those that an actor may have, by name.
    pub(super) fn actor_components(&self) -> impl Iterator<Item = (String, ComponentId)> {
        let (world, model) = (&self.world, &self.model().0);
        let tags = model.parts.iter().filter(|part| part.tag.is_some()).filter_map(|part| (part.id)(world));
        model
            .typed
            .body(world)
            .into_iter()
            .chain(tags)
            .filter_map(|id| Some((world.components().get_name(id)?.to_string(), id)))
    }

    /// Reads what [`AnySimulation::restore_bevy_state`] will need, and changes nothing.
    pub(super) fn load_bevy_state(&self, state: &BevyState) -> Result<Vec<Loaded>, String> {
        let (Some(entities), model) = (&state.entities, &self.model().0) else { return Ok(Vec::new()) };
        entities
            .blocks
            .iter()
            .all(|(species, _)| species.number() < model.species.len())
            .ok_or("it has another number of species")?;
        let tags = model
            .parts
            .iter()
            .filter_map(|part| Some((part.tag.as_ref()?.load_left_over)(entities.tags_of_the_dead.get(&part.name)?)));
        [model.typed.load_entities(&entities.components, entities.blocks.len() * host::BLOCK)]
            .into_iter()
            .chain(tags)
            .collect()
    }

    /// Spawns the entities, has `fill` put the world into them, and makes all look as new or as old as it did.
    pub(super) fn restore_bevy_state(&mut self, state: &BevyState, loaded: Vec<Loaded>, fill: impl FnOnce(&mut Self)) {
        self.renew(state.entities.is_some());
        let (mut blocks, mut ticks) =
            (state.entities.iter().flat_map(|entities| &entities.blocks).peekable(), Vec::new());
        for rank in 0..=state.systems.len() {
            let species = Vec::from_iter(
                std::iter::from_fn(|| blocks.next_if(|block| usize::from(block.1) <= rank)).map(|block| block.0),
            );
            self.edit(|access, world| access.add_blocks(world, &species));
            ticks.push(self.world.increment_change_tick());
        }
        fill(self);
        loaded.into_iter().for_each(|put| put(&mut self.world));
        if let Some(Entities { rows, changes, .. }) = &state.entities {
            let all = host::entities(self.grid()).to_vec();
            let rows = || rows.iter().flatten().filter_map(|&place| all.get(place as usize).copied());
            rows().for_each(|entity| _ = self.world.entity_mut(entity).insert(SetAside));
            rows().for_each(|entity| _ = self.world.entity_mut(entity).remove::<SetAside>());
            for (name, id) in Vec::from_iter(self.actor_components()) {
                all.iter()
                    .zip(changes.get(&name).into_iter().flatten())
                    .for_each(|(&entity, &ranks)| set_ticks(&mut self.world, entity, id, ranks, &ticks));
            }
        }
        for (name, entity, id) in resources(&self.world) {
            state
                .resources
                .get(&name)
                .into_iter()
                .for_each(|&ranks| set_ticks(&mut self.world, entity, id, ranks, &ticks));
        }
        self.saved_last_runs = state
            .systems
            .iter()
            .filter_map(|(name, rank)| Some((name.clone(), *ticks.get(usize::from(*rank))?)))
            .collect();
        self.restore_last_runs();
    }

    /// Gives each system the last run that the snapshot has under its name. Those of systems that are yet to be added wait.
    pub(super) fn restore_last_runs(&mut self) {
        let never = self.never();
        let saved = &mut self.saved_last_runs;
        let mut take = |name: &str| saved.iter().position(|(own, _)| own == name).map(|place| saved.remove(place).1);
        let is_new = |last_run: Tick| last_run.get().wrapping_sub(never.get()) as i32 <= 0;
        let found: Vec<_> =
            self.runner.all().map(|(name, _, last_run)| is_new(last_run).then(|| take(&name)).flatten()).collect();
        let mut found = found.into_iter();
        self.runner.set_last_runs(|own| found.next().flatten().unwrap_or(own));
    }
}
