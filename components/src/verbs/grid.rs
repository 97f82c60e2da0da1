//! The grid resource, and what it tells of the population.

use super::journal::Journal;
use crate::{
    Actor, ActorId, Cell, Dice, Group, Reach, Shape, Species,
    population::{Entities, LAST_ID, MAX_ACTORS, Population},
    space::{Links, Space},
    values::Rect,
};
use bevy_ecs::{entity::Entity, resource::Resource};
use std::{
    any::Any,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// Who is where. Any system can read it as `Res<Grid>`; only the verbs of [`Actors`](crate::Actors) change it, and they
/// keep it in step with the entities' components.
#[derive(Resource)]
pub struct Grid {
    pub(crate) population: Population,
    pub(crate) space: Space,
    /// By kind.
    pub(crate) links: Vec<Links>,
    pub(crate) journal: Option<Journal>,
    /// Whether there are points, links or a journal, which a death must see to.
    pub(super) has_attachments: bool,
    pub(crate) dice: Dice,
    pub(crate) seed: u64,
    /// Atomic, since in a small world it is dear to ask Bevy for the grid to change.
    pub(crate) tick: AtomicU64,
    /// What the running turn must keep within, from where it began.
    pub(crate) reach: (Reach, Cell),
    pub(crate) tile: Option<TileState>,
    /// While a rule runs, the number of the first life that began in its system.
    pub(super) first_newborn: u64,
    /// For tiles. With none, rayon's current pool.
    pub(crate) threads: Option<Arc<rayon::ThreadPool>>,
    /// The order of a phase's turns, kept to save an allocation.
    pub(super) turns: Vec<Actor>,
    /// Whom a push has not moved, likewise.
    pub(super) stayed: Vec<(u32, u64)>,
    /// Those by which metrics read columns. Making one costs more than a small world's metric.
    pub(crate) queries: Mutex<Vec<Box<dyn Any + Send>>>,
}

/// What a grid knows if it is a copy of one tile of a world.
#[derive(Default)]
pub(crate) struct TileState {
    /// The id there of each actor, by its number here from 1.
    pub lasting_ids: Vec<ActorId>,
    /// The cells from which a turn's reach stays within the copy.
    pub own: Rect,
    /// How many more may be born on a cell that is yet to be found.
    pub room_elsewhere: u32,
}

impl Grid {
    /// The most actors that one world can hold.
    pub const MAX_ACTORS: u32 = MAX_ACTORS;

    pub(crate) fn new(species: usize, entities: Entities) -> Self {
        let (population, reach, (tick, tile, threads, turns, stayed)) =
            (Population::new(species, entities), (Reach::UNLIMITED, Cell::NOWHERE), Default::default());
        Self {
            population,
            space: Space::new(),
            links: Vec::new(),
            journal: None,
            queries: Mutex::default(),
            has_attachments: false,
            dice: Dice::new(0),
            seed: 0,
            tick,
            reach,
            tile,
            first_newborn: u64::MAX,
            threads,
            turns,
            stayed,
        }
    }

    /// Everyone dies, and the clock and the dice go back.
    pub(crate) fn clear(&mut self, shape: Shape, bounds: Rect, seed: u64) {
        self.space.clear(&self.population, shape, bounds);
        self.population.clear();
        self.links.iter_mut().for_each(Links::clear);
        self.keep_journal(false);
        self.first_newborn = u64::MAX;
        (self.seed, self.dice, self.tick, self.reach.0) = (seed, Dice::new(seed), 0.into(), Reach::UNLIMITED);
    }

    /// The grid's size and kind.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.space.shape
    }

    /// How many ticks have ended since the world began.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick.load(Relaxed)
    }

    /// The seed that the dice began with.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The world's dice.
    #[inline]
    pub fn dice(&mut self) -> &mut Dice {
        &mut self.dice
    }

    /// How many of a species or group are alive.
    #[inline]
    pub fn count(&self, group: impl Into<Group>) -> u32 {
        self.population.members(group).map(|species| self.population.slots(species).count()).sum()
    }

    /// How many of a species have been eaten since the world began.
    #[inline]
    pub fn eaten(&self, species: Species) -> u64 {
        self.population.slots(species).eaten
    }

    /// The most of a species that can be alive at once.
    #[inline]
    pub fn most(&self, species: Species) -> u32 {
        self.population.slots(species).most
    }

    /// The living of a species or group, by species and then by slot.
    #[inline]
    pub fn actors(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        self.expect_unlimited();
        self.population.living(group.into())
    }

    /// The cell of each of [`Grid::actors`].
    #[inline]
    pub fn cells(&self, group: impl Into<Group>) -> impl Iterator<Item = Cell> {
        self.expect_unlimited();
        self.population.standing_of(group.into()).map(|(_, cell)| cell)
    }

    /// The living member of a species that has the lowest slot.
    #[inline]
    pub fn first(&self, species: Species) -> Option<Actor> {
        self.expect_unlimited();
        let population = &self.population;
        population
            .slots(species)
            .blocks
            .iter()
            .find_map(|&block| population.among(block, population.blocks[block as usize].living).next())
    }

    /// The dead of a species or group that lie where they [fell](crate::Actors::fell).
    pub fn remains(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        self.expect_unlimited();
        self.population.remains(group.into())
    }

    /// Everyone on the grid: of each species the living, and then the [remains](Grid::remains).
    pub fn everyone(&self) -> impl Iterator<Item = Actor> {
        self.population.members(Group::ALL).flat_map(|species| self.actors(species).chain(self.remains(species)))
    }

    /// Where an actor is, or [`Cell::NOWHERE`] once it has been removed.
    #[inline]
    pub fn cell(&self, actor: Actor) -> Cell {
        self.population.cell(actor)
    }

    /// An actor's species.
    #[inline]
    pub fn species(&self, actor: Actor) -> Species {
        actor.record.species()
    }

    /// Whether an actor lives.
    #[inline]
    pub fn is_alive(&self, actor: Actor) -> bool {
        self.population.is_alive(actor)
    }

    /// The lasting name of an actor's life.
    #[inline]
    pub fn id(&self, actor: Actor) -> ActorId {
        let id = self.population.id(actor);
        let lasting = |tile: &TileState| {
            tile.lasting_ids
                .get(id.number as usize - 1)
                .copied()
                .unwrap_or(ActorId { number: LAST_ID + id.number, ..id })
        };
        self.tile.as_ref().map_or(id, lasting)
    }

    /// The actor with this id, while it lives or its remains lie on the grid.
    pub fn find(&self, id: ActorId) -> Option<Actor> {
        self.expect_unlimited();
        self.population.with_id(id).filter(|&actor| self.cell(actor) != Cell::NOWHERE)
    }

    /// The handle that a living actor has now, which is another once it has [changed](crate::Actors::change_species).
    #[inline(never)]
    pub fn current(&self, actor: Actor) -> Option<Actor> {
        let is_alive = |actor: &Actor| self.is_alive(*actor);
        Some(actor).filter(is_alive).or_else(|| self.population.after_change(actor.seniority()).filter(is_alive))
    }

    /// An actor's entity, until someone is born into its slot. One born in the running system has none until that
    /// system ends.
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
        self.expect_unlimited();
        let has_one = self.population.is_latest(actor) && self.id(actor).number < self.first_newborn;
        self.population.entities.all.get(actor.record.index()).copied().filter(|_| has_one)
    }

    /// The actor that an entity is, or last was, if it is one.
    pub fn actor(&self, entity: Entity) -> Option<Actor> {
        self.population.entities.index(entity).map(|index| self.population.actor_at(index))
    }

    #[inline]
    pub(crate) fn living_cell(&self, actor: Actor) -> Cell {
        self.population.standing(actor).unwrap_or_else(|| dead_actor())
    }
}

#[cold]
pub(super) fn dead_actor() -> ! {
    panic!(
        "a rule used a dead actor: after `remove`, or with one that was kept from an earlier turn, ask `is_alive`; after `change_species`, use the handle that it returns"
    )
}
