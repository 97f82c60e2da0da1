//! The grid resource: an index of who is where, with the dice and the clock.

mod exclusive;
mod few;
mod glance;
mod image;
mod look;
mod nearest;
mod plane;
mod roster;
mod route;
mod stacks;
mod vacancies;

pub use image::GridImage;

use crate::{Cell, Dice, Group, Shape, Species};
use bevy_ecs::{entity::Entity, resource::Resource};
use exclusive::Exclusive;
use fearless_simd::Level;
use roster::{Roster, Seat};
use serde::{Deserialize, Serialize};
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
    seats: Vec<Seat>,
    rosters: Vec<Roster>,
    cells: Cells,
    vacancies: Option<Box<Vacancies>>,
    living: u32,
    next_id: u64,
    dice: Dice,
    vectors: Level,
    /// The cell of the actor whose turn is next: a hint for speed, which changes no answer.
    pub(crate) upcoming: Cell,
    seed: u64,
    tick: u64,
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
            seats: Vec::new(),
            rosters: (0..species).map(|_| Roster::default()).collect(),
            cells: Cells::Shared,
            vacancies: None,
            living: 0,
            next_id: 1,
            dice: Dice::new(0),
            vectors: Level::new(),
            upcoming: Cell::near(1, 1),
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
        self.members(group).map(|species| self.roster(species).living).sum()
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
        self.roster(species).actors().next()
    }

    /// The dead of a species or group that lie where they [fell](crate::Actors::fell).
    pub fn remains(&self, group: impl Into<Group>) -> impl Iterator<Item = Actor> {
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
        let actor = *self.rosters.get(id.species.number())?.actor_in_slot.get(id.slot as usize)?;
        (self.id(actor) == id && self.cell(actor) != Cell::NOWHERE).then_some(actor)
    }

    /// An actor's entity. One born in the running system may have none until that system ends.
    pub fn entity(&self, actor: Actor) -> Option<Entity> {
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

    /// Caps a species. `Simulation` calls this.
    #[doc(hidden)]
    pub fn set_most(&mut self, species: Species, most: u32) {
        self.rosters[species.number()].most = most;
    }

    #[inline]
    fn members<G: Into<Group>>(&self, group: G) -> impl Iterator<Item = Species> + Clone + use<G> {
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

/// The changes that the verbs are made of. Each keeps the seats, the rosters and the cells in step.
impl Grid {
    /// Everyone dies and the clock goes back. Seats stay, with their entities, to be used again.
    pub(crate) fn clear(&mut self, shape: Shape, seed: u64) {
        self.forget_indexes(Group::ALL);
        match &mut self.cells {
            Cells::Exclusive(cells) if shape == self.shape => cells.clear(shape),
            cells if shape.is_shared() => *cells = Cells::Shared,
            cells => *cells = Cells::Exclusive(Exclusive::new(shape)),
        }
        self.seats.iter_mut().for_each(Seat::vacate);
        self.rosters.iter_mut().for_each(|roster| roster.clear(shape == self.shape));
        (self.shape, self.vacancies, self.living, self.next_id, self.tick) = (shape, None, 0, 1, 0);
        self.reseed(seed);
    }

    #[inline]
    pub(crate) fn seats(&self) -> usize {
        self.seats.len()
    }

    /// Whoever is born from now on has this id or a later one.
    #[inline]
    pub(crate) fn next_id(&self) -> u64 {
        self.next_id
    }

    #[inline]
    pub(crate) fn is_alive_since(&self, actor: Actor, next_id: u64) -> bool {
        self.seats[actor.seat()].id < next_id
    }

    #[inline]
    pub(crate) fn has_free_slot(&self, species: Species) -> bool {
        let roster = self.roster(species);
        roster.living < roster.most
    }

    /// Lists the living of a group by species and slot.
    #[inline]
    pub(crate) fn list(&self, group: Group, into: &mut Vec<Actor>) {
        into.clear();
        self.members(group).for_each(|species| self.roster(species).list(into));
    }

    /// A new life in the species' lowest free slot, on a cell that has room.
    #[inline(always)]
    pub(crate) fn add(&mut self, species: Species, cell: Cell) -> Actor {
        let slot = self.rosters[species.number()].lowest_free_slot();
        self.next_id += 1;
        self.add_in_slot(species, slot, self.next_id - 1, cell)
    }

    #[inline(always)]
    fn add_in_slot(&mut self, species: Species, slot: u32, id: u64, cell: Cell) -> Actor {
        let roster = &mut self.rosters[species.number()];
        let actor = roster.actor(slot, species, &mut self.seats);
        roster.take(slot);
        let seat = Seat::new(id, cell, species, slot);
        self.seats[actor.seat()] = seat;
        self.living += 1;
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.put(actor, species, cells.place(cell));
        }
        self.note_entering(seat);
        actor
    }

    /// Ends a life, leaving the actor's position as `rest`.
    #[inline(always)]
    pub(crate) fn end(&mut self, actor: Actor, rest: Cell, eaten: bool) {
        let seat = self.strike_off(actor, rest, eaten);
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.take(seat.cell);
        }
        self.note_leaving(seat);
    }

    /// Frees an actor's slot, and returns its seat as it was.
    #[inline(always)]
    fn strike_off(&mut self, actor: Actor, rest: Cell, eaten: bool) -> Seat {
        let seat = self.living_seat(actor);
        self.seats[actor.seat()].die(rest);
        let roster = &mut self.rosters[seat.species().number()];
        roster.free(seat.slot());
        roster.eaten += u64::from(eaten);
        self.living -= 1;
        seat
    }

    /// Moves an actor to a cell that has room.
    #[inline(always)]
    pub(crate) fn relocate(&mut self, actor: Actor, to: Cell) {
        let seat = self.living_seat(actor);
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.take(seat.cell);
            cells.put(actor, seat.species(), cells.place(to));
        }
        self.note_move(actor, seat, to);
    }

    #[inline(always)]
    pub(crate) fn living_cell(&self, actor: Actor) -> Cell {
        self.living_seat(actor).cell
    }

    #[inline(always)]
    fn living_seat(&self, actor: Actor) -> Seat {
        let seat = self.seats[actor.seat()];
        assert!(seat.is_alive(), "a rule used a dead actor: after `remove`, return or ask `is_alive`");
        seat
    }

    #[inline(always)]
    fn note_move(&mut self, actor: Actor, seat: Seat, to: Cell) {
        self.seats[actor.seat()].cell = to;
        if self.rosters[seat.species().number()].note_cell(seat.slot(), to) {
            self.update_extra_indexes(seat, false);
            self.update_extra_indexes(self.seats[actor.seat()], true);
        }
    }

    #[inline(always)]
    fn note_entering(&mut self, seat: Seat) {
        if self.rosters[seat.species().number()].note_cell(seat.slot(), seat.cell) {
            self.update_extra_indexes(seat, true);
        }
    }

    #[inline(always)]
    fn note_leaving(&mut self, seat: Seat) {
        if *self.rosters[seat.species().number()].is_indexed.get_mut() {
            self.update_extra_indexes(seat, false);
        }
    }

    /// Planes, stacks and vacancies are built only for a rule that needs them, and cost nothing until then.
    #[inline(never)]
    fn update_extra_indexes(&mut self, seat: Seat, enters: bool) {
        let (roster, index) = (&mut self.rosters[seat.species().number()], self.shape.index(seat.cell));
        let mut is_occupied = enters;
        if let Some(stacks) = roster.stacks.built() {
            is_occupied =
                if enters { stacks.insert(index, seat.slot()) } else { stacks.remove(index, seat.slot()) } > 0;
        }
        if let Some(plane) = &mut roster.plane {
            plane.set(seat.cell, is_occupied);
        }
        if let Some(vacancies) = &mut self.vacancies {
            vacancies.update(index, enters);
        }
    }
}
