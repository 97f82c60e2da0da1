//! The grid resource: an index of who is where, with the dice and the clock.

mod actor;
mod area;
mod bits;
mod changes;
mod clock;
mod company;
mod drift;
mod exclusive;
mod few;
mod glance;
mod image;
mod look;
mod nearest;
mod plane;
mod ranking;
mod roster;
mod route;
mod seats;
mod stacks;
mod tile;
mod turn;
mod vacancies;

pub use {
    actor::{Actor, ActorId},
    clock::Clock,
    image::GridImage,
};
pub(crate) use {
    area::Area,
    company::Company,
    drift::Edges,
    seats::{BLOCK, Names},
    tile::{Birth, Change},
    turn::Turn,
};

use crate::{Cell, Dice, Group, Shape, Species};
use bevy_ecs::{entity::Entity, resource::Resource};
use exclusive::Exclusive;
use fearless_simd::Level;
use roster::Roster;
use seats::Seats;
use std::sync::atomic::AtomicU32;
use tile::Tile;
use vacancies::Vacancies;

/// Who is where. Any system can read it as `Res<Grid>`; only the verbs of [`Actors`](crate::Actors) change it, and they
/// keep it in step with the entities' components.
#[derive(Resource)]
pub struct Grid {
    shape: Shape,
    area: Area,
    /// Set if this is a copy of the cells around one tile, in which that tile's actors take their turns.
    tile: Option<Box<Tile>>,
    seats: Seats,
    /// How many of the rosters are in use.
    species: usize,
    rosters: [Roster; Species::LIMIT],
    /// Empty where cells are shared: there each species' roster has its stacks.
    cells: Exclusive,
    vacancies: Option<Box<Vacancies>>,
    /// A bit for each species whose moves a plane, stacks or the vacancies may need to hear of. A look can build stacks.
    indexed: AtomicU32,
    living: u32,
    next_id: u64,
    dice: Dice,
    /// Whether the grid is whole, bounded and exclusive, as the search among a few needs.
    searches_few: bool,
    /// None or all. As a mask it costs the search no test of its own.
    seats_without_vectors: u64,
    vectors: Level,
    pub(crate) turn: Turn,
    /// While fewer than this live, an empty cell is found by just trying cells. It is 0 until that has been worked out.
    roomy_below: u32,
    seed: u64,
    clock: Clock,
    /// For worlds that are worked in tiles. `None` is all cores.
    pub(crate) threads: Option<std::sync::Arc<rayon::ThreadPool>>,
    /// Memory is known to be there for this many seats.
    memory_checked: usize,
    pub(crate) pool: crate::actors::Pool,
    /// The turn order of a phase, kept to save an allocation.
    pub(crate) turns: Vec<Actor>,
    /// Whom a push has not moved, likewise.
    pub(crate) stuck: Vec<Company>,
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
            memory_checked: 1 << 16,
            seats: Seats::default(),
            species,
            rosters: std::array::from_fn(|_| Roster::new()),
            cells: Exclusive::default(),
            vacancies: None,
            living: 0,
            next_id: 1,
            dice: Dice::new(0),
            searches_few: false,
            seats_without_vectors: 0,
            vectors: Level::new(),
            turn: Turn::default(),
            roomy_below: 0,
            seed: 0,
            clock: Clock::default(),
            pool,
            turns: Vec::new(),
            stuck: Vec::new(),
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
        self.clock.now()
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
        self.companies(group.into()).flat_map(Company::actors)
    }

    /// The cell of each of [`Grid::actors`].
    #[inline]
    pub fn cells(&self, group: impl Into<Group>) -> impl Iterator<Item = Cell> {
        self.expect_whole("list");
        self.members(group).flat_map(|species| self.roster(species).cells(&self.seats))
    }

    /// The living member of a species that has the lowest slot.
    #[inline]
    pub fn first(&self, species: Species) -> Option<Actor> {
        self.expect_whole("list");
        self.roster(species).companies(&self.seats).find_map(|company| company.actors().next())
    }

    /// The dead of a species or group that lie where they [fell](crate::Actors::fell).
    pub fn remains(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
        let blocks = self.companies(group.into()).filter(|living| self.seats.has_remains(living.block()));
        blocks.flat_map(|living| living.others().actors()).filter(|&actor| self.cell(actor) != Cell::NOWHERE)
    }

    /// Where an actor is, or [`Cell::NOWHERE`] once it has been removed.
    #[inline]
    pub fn cell(&self, actor: Actor) -> Cell {
        self.seats.cell(actor)
    }

    /// An actor's species.
    #[inline]
    pub fn species(&self, actor: Actor) -> Species {
        actor.species()
    }

    /// Whether an actor lives.
    #[inline]
    pub fn is_alive(&self, actor: Actor) -> bool {
        self.seats.is_alive(actor)
    }

    /// The lasting name of an actor's life.
    #[inline]
    pub fn id(&self, actor: Actor) -> ActorId {
        self.tile.as_ref().map_or_else(|| self.seats.id(actor), |tile| tile.id(actor))
    }

    /// The actor with this id, while it lives or its remains lie on the grid.
    pub fn find(&self, id: ActorId) -> Option<Actor> {
        self.expect_whole("find");
        let block = *self.rosters[id.species.number()].blocks.get(id.slot as usize / BLOCK)?;
        let actor = self.seats.actor(block as usize * BLOCK + id.slot as usize % BLOCK);
        (self.id(actor) == id && self.cell(actor) != Cell::NOWHERE).then_some(actor)
    }

    /// An actor's entity. One born in the running system may have none until that system ends.
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
        self.expect_whole("reach the entities of");
        self.pool.entity(actor)
    }

    /// The actor that an entity is, if it is one.
    pub fn actor(&self, entity: Entity) -> Option<Actor> {
        self.pool.seat(entity).map(|seat| self.in_seat(seat))
    }

    /// Ends a tick, for a world that has been handed to Bevy.
    #[doc(hidden)]
    pub fn end_tick(&mut self) {
        self.clock.advance();
    }

    /// A handle on the clock. `Simulation` calls this.
    #[doc(hidden)]
    pub fn clock(&mut self) -> Clock {
        self.clock.clone()
    }

    /// Starts the dice anew. `Simulation` calls this.
    #[doc(hidden)]
    pub fn reseed(&mut self, seed: u64) {
        (self.seed, self.dice) = (seed, Dice::new(seed));
    }

    /// Makes the grid search without vectors, and move with the narrowest. No run may differ for it.
    #[doc(hidden)]
    pub fn avoid_vectors(&mut self) {
        (self.vectors, self.seats_without_vectors) = (Level::baseline(), u64::MAX);
    }

    /// Says how many threads may work on tiles. `Simulation` calls this.
    #[doc(hidden)]
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = rayon::ThreadPoolBuilder::new().num_threads(threads.max(1)).build().ok().map(Into::into);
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
        group.into().members(self.species)
    }

    /// Every seat of a group, whether or not someone lives in it.
    #[inline]
    pub(crate) fn seated(&self, group: Group) -> impl Iterator<Item = Actor> {
        self.companies(group).flat_map(|living| (0..BLOCK as u32).map(move |seat| living.first.later(seat)))
    }

    #[inline(always)]
    fn companies(&self, group: Group) -> impl Iterator<Item = Company> {
        self.expect_whole("list");
        self.members(group).flat_map(|species| self.roster(species).companies(&self.seats))
    }

    #[inline]
    fn roster(&self, species: Species) -> &Roster {
        self.expect_declared(species);
        &self.rosters[species.number()]
    }

    #[inline(always)]
    fn expect_declared_group(&self, group: Group) {
        if group != Group::ALL && u64::from(group.bits()) >> self.species != 0 {
            undeclared(Species::new(group.bits().ilog2() as usize));
        }
    }

    #[inline(always)]
    fn expect_declared(&self, species: Species) {
        if species.number() >= self.species {
            undeclared(species);
        }
    }
}

#[cold]
fn undeclared(species: Species) -> ! {
    panic!("the model has no species {}: add it with `model.species(..)` in `declare`", species.number())
}
