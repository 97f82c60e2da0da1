//! The grid resource: an index of who is where, with the dice and the clock.

mod area;
mod changes;
mod exclusive;
mod few;
mod glance;
mod image;
mod look;
mod nearest;
mod plane;
mod presence;
mod roster;
mod route;
mod stacks;
mod tile;
mod vacancies;

pub(crate) use {area::Area, roster::Seat, tile::Birth};
pub use {image::GridImage, presence::Presence};

use crate::{Cell, Dice, Group, Shape, Species};
use bevy_ecs::{entity::Entity, resource::Resource};
use exclusive::Exclusive;
use fearless_simd::Level;
use roster::Roster;
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicU32;
use tile::Tile;
use vacancies::Vacancies;

/// A handle on an actor, good until it dies. To remember an actor from one tick to another, keep its [`ActorId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor(u32);

impl Actor {
    /// Actors are numbered as their entities were spawned, an accident of history that no rule may depend on.
    #[inline]
    pub(crate) const fn seat(self) -> usize {
        self.0 as usize
    }

    pub(crate) const fn in_seat(seat: usize) -> Self {
        Self(seat as u32)
    }
}

/// The name of one life. It is never reused, and it holds across a save and a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    number: u64,
    species: Species,
    slot: u32,
}

impl ActorId {
    /// Counts births from 1.
    pub const fn number(self) -> u64 {
        self.number
    }

    /// Whose life it is, or was.
    pub const fn species(self) -> Species {
        self.species
    }
}

enum Cells {
    Exclusive(Exclusive),
    /// Each species' roster has its stacks.
    Shared,
}

/// Who is where. Any system can read it as `Res<Grid>`; only the verbs of [`Actors`](crate::Actors) change it, and they
/// keep it in step with the entities' components.
#[derive(Resource)]
pub struct Grid {
    shape: Shape,
    area: Area,
    /// Set if this is a copy of the cells around one tile, in which that tile's actors take their turns.
    tile: Option<Box<Tile>>,
    seats: Vec<Seat>,
    rosters: Vec<Roster>,
    cells: Cells,
    vacancies: Option<Box<Vacancies>>,
    /// A bit for each species whose moves a plane, stacks or the vacancies may need to hear of. A look can build stacks.
    indexed: AtomicU32,
    living: u32,
    next_id: u64,
    dice: Dice,
    vectors: Level,
    /// Whether the grid is whole, small, bounded and exclusive, as the search among a few needs.
    searches_few: bool,
    /// Whose turn is next: a hint for speed, which changes no answer.
    pub(crate) upcoming: Actor,
    seed: u64,
    tick: u64,
    /// For worlds that are worked in tiles. `None` is all cores.
    pub(crate) threads: Option<usize>,
    pub(crate) pool: crate::actors::Pool,
    /// The turn order of a phase, kept to save an allocation.
    pub(crate) turns: Vec<Actor>,
}

impl Grid {
    /// The most actors that one world can hold.
    pub const MAX_ACTORS: u32 = 100_000_000;

    pub(crate) fn new(pool: crate::actors::Pool, species: usize) -> Self {
        Self {
            shape: Shape::new(0, 0).shared(),
            area: Area::of(Shape::new(0, 0)),
            tile: None,
            indexed: AtomicU32::new(0),
            threads: None,
            seats: Vec::new(),
            rosters: (0..species).map(|_| Roster::default()).collect(),
            cells: Cells::Shared,
            vacancies: None,
            living: 0,
            next_id: 1,
            dice: Dice::new(0),
            vectors: Level::new(),
            searches_few: false,
            upcoming: Actor(0),
            seed: 0,
            tick: 0,
            pool,
            turns: Vec::new(),
        }
    }

    /// The grid's size and kind.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How many ticks have ended since the world began.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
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
        self.members(group).fold(0, |count, species| count + self.roster(species).living)
    }

    /// How many of a species have been eaten since the world began.
    #[inline]
    pub fn eaten(&self, species: Species) -> u64 {
        self.roster(species).eaten
    }

    /// The most of a species that can be alive at once.
    #[inline]
    pub fn most(&self, species: Species) -> u32 {
        self.roster(species).most
    }

    /// The living of a species or group, by species and then by slot.
    #[inline]
    pub fn actors(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        self.expect_whole("list");
        self.members(group).flat_map(|species| self.roster(species).actors())
    }

    /// The cell of each of [`Grid::actors`].
    #[inline]
    pub fn cells(&self, group: impl Into<Group>) -> impl Iterator<Item = Cell> {
        self.actors(group).map(|actor| self.cell(actor))
    }

    /// The living member of a species that has the lowest slot.
    #[inline]
    pub fn first(&self, species: Species) -> Option<Actor> {
        self.expect_whole("list");
        self.roster(species).first()
    }

    /// The dead of a species or group that lie where they [fell](crate::Actors::fell).
    pub fn remains(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        self.expect_whole("list");
        let all = self.members(group).flat_map(|species| self.roster(species).actor_in_slot.iter().copied());
        all.filter(|&actor| !self.is_alive(actor) && self.cell(actor) != Cell::NOWHERE)
    }

    /// Where an actor is, or [`Cell::NOWHERE`] once it has been removed.
    #[inline]
    pub fn cell(&self, actor: Actor) -> Cell {
        self.seats[actor.seat()].cell
    }

    /// An actor's species.
    #[inline]
    pub fn species(&self, actor: Actor) -> Species {
        self.seats[actor.seat()].species()
    }

    /// Whether an actor lives.
    #[inline]
    pub fn is_alive(&self, actor: Actor) -> bool {
        self.seats[actor.seat()].is_alive()
    }

    /// The lasting name of an actor's life.
    #[inline]
    pub fn id(&self, actor: Actor) -> ActorId {
        let seat = self.seats[actor.seat()];
        ActorId { number: seat.number(), species: seat.species(), slot: seat.slot() }
    }

    /// The actor with this id, while it lives or its remains lie on the grid.
    pub fn find(&self, id: ActorId) -> Option<Actor> {
        self.expect_whole("find");
        let actor = *self.rosters.get(id.species.number())?.actor_in_slot.get(id.slot as usize)?;
        (self.id(actor) == id && self.cell(actor) != Cell::NOWHERE).then_some(actor)
    }

    /// An actor's entity. One born in the running system may have none until that system ends.
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
        self.expect_whole("reach the entities of");
        self.pool.entity(actor)
    }

    /// The actor that an entity is, if it is one.
    pub fn actor(&self, entity: Entity) -> Option<Actor> {
        self.pool.actor(entity)
    }

    /// Ends a tick. `Simulation` calls this.
    #[doc(hidden)]
    #[inline]
    pub fn end_tick(&mut self) {
        self.tick += 1;
    }

    /// Starts the dice anew. `Simulation` calls this.
    #[doc(hidden)]
    pub fn reseed(&mut self, seed: u64) {
        (self.seed, self.dice) = (seed, Dice::new(seed));
    }

    /// Keeps to the instructions that every processor of this kind has. No run may differ for it.
    #[doc(hidden)]
    pub fn use_narrow_vectors(&mut self) {
        self.vectors = Level::baseline();
    }

    /// Says how many threads may work on tiles. `Simulation` calls this.
    #[doc(hidden)]
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = Some(threads.max(1));
    }

    /// Caps a species. `Simulation` calls this.
    #[doc(hidden)]
    pub fn set_most(&mut self, species: Species, most: u32) {
        self.rosters[species.number()].most = most;
    }

    #[inline(always)]
    pub(crate) fn expect_whole(&self, verb: &str) {
        #[cold]
        fn in_a_tile(verb: &str) -> ! {
            panic!(
                "a turn in a tile cannot {verb} actors all over the world: give these turns with `each`, not `each_within`"
            )
        }
        if self.tile.is_some() {
            in_a_tile(verb);
        }
    }

    #[inline]
    pub(crate) fn members<G: Into<Group>>(&self, group: G) -> impl Iterator<Item = Species> + Clone + use<G> {
        group.into().members(self.rosters.len())
    }

    #[inline]
    fn roster(&self, species: Species) -> &Roster {
        self.rosters.get(species.number()).unwrap_or_else(|| undeclared(species))
    }
}

#[cold]
fn undeclared(species: Species) -> ! {
    panic!("the model has no species {}: add it with `model.species(..)` in `declare`", species.number())
}
