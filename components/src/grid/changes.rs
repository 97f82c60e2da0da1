//! The changes that the verbs are made of. Each keeps the seats, the rosters and the cells in step.

use super::{Actor, Area, Company, Grid, exclusive::Exclusive, seats::BLOCK, vacancies::LARGE};
use crate::{Cell, Group, Shape, Species, prefetch};

impl Grid {
    /// Everyone dies and the clock goes back. Seats stay, with their entities, to be used again.
    pub(crate) fn clear(&mut self, shape: Shape, seed: u64) {
        self.forget_indexes(Group::ALL);
        self.area = Area::of(shape);
        self.searches_few = !shape.is_shared() && !shape.wraps();
        if !shape.is_shared() {
            self.cells.clear(self.area);
        } else if !self.shape.is_shared() {
            self.cells = Exclusive::default();
        }
        self.seats.vacate();
        self.rosters[..self.species].iter_mut().for_each(|roster| roster.clear(shape == self.shape));
        (self.shape, self.vacancies, self.indexed) = (shape, None, 0.into());
        (self.living, self.roomy_below, self.next_id) = (0, 0, 1);
        self.clock.set(0);
        self.reseed(seed);
    }

    #[inline]
    pub(crate) fn seats(&self) -> usize {
        self.seats.len()
    }

    #[inline]
    pub(crate) fn in_seat(&self, seat: usize) -> Actor {
        self.seats.actor(seat)
    }

    /// Whoever is born from now on has this id or a later one.
    #[inline]
    pub(crate) fn next_id(&self) -> u64 {
        self.next_id
    }

    #[inline(always)]
    pub(crate) fn is_alive_since(&self, actor: Actor, next_id: u64) -> bool {
        // In a tile no seat is used twice.
        self.seats.is_alive(actor) && (self.is_tile() || self.seats.number(actor) < next_id)
    }

    #[inline(always)]
    pub(crate) fn has_free_slot(&self, species: Species) -> bool {
        let roster = self.roster(species);
        roster.living < roster.most
    }

    /// Lists the chosen of a group's living by species and slot, and then [`Actor::NOBODY`], in a buffer that only grows.
    #[inline(always)]
    pub(crate) fn list<'a>(
        &self,
        group: Group,
        buffer: &'a mut Vec<Actor>,
        mut choose: impl FnMut(Company) -> Company,
    ) -> &'a mut [Actor] {
        self.expect_whole("list");
        let (mut listed, room) = (0, self.count(group) as usize + 2 * BLOCK);
        if buffer.len() < room {
            buffer.resize(room, Actor::NOBODY);
        }
        for species in self.members(group) {
            for company in self.roster(species).companies(&self.seats).filter(|company| company.seats != 0) {
                listed += choose(company).list(&mut buffer[listed..]);
            }
        }
        buffer[listed] = Actor::NOBODY;
        &mut buffer[..=listed]
    }

    #[inline(always)]
    pub(crate) fn prefetch_seat(&self, actor: Actor) {
        self.seats.prefetch_cell(actor);
    }

    /// Asks for what a turn is likely to look at around an actor, where cells are exclusive.
    #[inline(always)]
    pub(crate) fn prefetch_around(&self, actor: Actor) {
        let Some(cell) = self.seats.standing(actor) else { return };
        let (cells, place) = (&self.cells, self.cells.place(cell));
        let row = |rows: isize| place.wrapping_add_signed(rows * cells.stride as isize);
        (-2..=2).for_each(|rows| prefetch(&cells.contents, row(rows)));
        if self.shape.area() > LARGE {
            (-1..=1).for_each(|rows| prefetch(&cells.occupants, row(rows)));
            self.rosters[..self.species].iter().flat_map(|roster| &roster.plane).for_each(|plane| plane.prefetch(cell));
        }
    }

    /// A new life in the species' lowest free slot, on a cell that has room.
    #[inline(always)]
    pub(crate) fn add(&mut self, species: Species, cell: Cell) -> Actor {
        if !self.rosters[species.number()].knows_a_free_slot() {
            std::hint::cold_path();
            if self.is_tile() {
                return self.add_in_tile(species, cell);
            }
            self.check_memory();
            self.rosters[species.number()].find_free_slots(species, &mut self.seats);
        }
        let actor = self.rosters[species.number()].take_lowest(&mut self.seats);
        self.next_id += 1;
        self.seats.begin(actor, self.next_id - 1, cell);
        self.enter(actor, cell);
        actor
    }

    /// Unwinds with an `OutOfMemory` if the world could not grow by another quarter.
    fn check_memory(&mut self) {
        if self.seats() > self.memory_checked {
            let (next, each) = (self.seats() + self.seats() / 4, self.pool.bytes_an_actor);
            let more = crate::memory::Memory::growing(next as u64 * each).less(self.pool.spawned() as u64 * each);
            let checked = more.check(|| format!("growing past {} actors", self.living));
            checked.unwrap_or_else(|error| std::panic::resume_unwind(Box::new(error)));
            self.memory_checked = next;
        }
    }

    /// What a world of this shape takes with this many actors.
    #[doc(hidden)]
    pub fn memory(&self, shape: Shape, actors: u64) -> crate::memory::Memory {
        let a_cell = if shape.is_shared() { 9 * self.species.min(2) as u64 } else { 6 };
        crate::memory::Memory::fixed(u64::from(shape.area()) * a_cell)
            + crate::memory::Memory::growing(actors * self.pool.bytes_an_actor)
    }

    /// How many of a species' lowest free slots lie in one block.
    #[inline(always)]
    pub(crate) fn free_in_one_block(&mut self, species: Species) -> usize {
        self.expect_whole("make a crowd of");
        self.check_memory();
        self.rosters[species.number()].free_slots(species, &mut self.seats).len()
    }

    /// New lives on shared cells, no more than are [free in one block](Grid::free_in_one_block).
    #[inline(always)]
    pub(crate) fn add_many(&mut self, species: Species, cells: &[Cell]) -> Company {
        let roster = &mut self.rosters[species.number()];
        let free = roster.free_slots(species, &mut self.seats);
        let newborn = self.seats.begin_many(free, self.next_id, cells);
        roster.take_many(newborn, &mut self.seats);
        self.next_id += cells.len() as u64;
        self.living += cells.len() as u32;
        if self.is_indexed(species) {
            newborn.actors().zip(cells).for_each(|(actor, &cell)| self.update_indexes(actor, cell, true));
        }
        newborn
    }

    /// Puts someone who has just been given a seat on the grid.
    #[inline(always)]
    pub(super) fn enter(&mut self, actor: Actor, cell: Cell) {
        self.living += 1;
        if !self.shape.is_shared() {
            self.put(actor, self.cells.place(cell));
        }
        self.note(actor, cell, true);
    }

    /// Ends a life, leaving the actor's position as `rest`.
    #[inline(always)]
    pub(crate) fn end(&mut self, actor: Actor, rest: Cell, eaten: bool) {
        let standing = self.seats.standing(actor);
        // A tile's newborn may have no cell yet.
        assert!(standing.is_some() || self.is_alive(actor), "{DEAD_ACTOR}");
        self.strike_off(actor, rest, eaten);
        let Some(cell) = standing else { return };
        if !self.shape.is_shared() {
            self.cells.take(cell);
        }
        self.note(actor, cell, false);
    }

    /// Frees an actor's slot.
    #[inline(always)]
    pub(super) fn strike_off(&mut self, actor: Actor, rest: Cell, eaten: bool) {
        self.seats.end(actor, rest);
        self.turn.note_death(actor);
        let roster = &mut self.rosters[actor.species().number()];
        match self.tile {
            None => roster.free(actor, &mut self.seats),
            Some(_) => {
                std::hint::cold_path();
                (roster.living, roster.most) = (roster.living - 1, roster.most - 1);
            }
        }
        roster.eaten += u64::from(eaten);
        self.living -= 1;
    }

    /// Moves an actor from its cell to one that has room.
    #[inline(always)]
    pub(crate) fn relocate(&mut self, actor: Actor, from: Cell, to: Cell) {
        if !self.shape.is_shared() {
            self.cells.take(from);
            self.put(actor, self.cells.place(to));
        }
        self.note_move(actor, from, to);
    }

    #[inline(always)]
    pub(super) fn put(&mut self, actor: Actor, place: usize) {
        self.cells.put(actor, place);
        self.turn.stirred[actor.species().number()] = true;
    }

    #[inline(always)]
    pub(crate) fn living_cell(&self, actor: Actor) -> Cell {
        self.seats.standing(actor).unwrap_or_else(|| panic!("{DEAD_ACTOR}"))
    }

    #[inline(always)]
    pub(super) fn note_move(&mut self, actor: Actor, from: Cell, to: Cell) {
        self.seats.set_cell(actor, to);
        if self.is_indexed(actor.species()) {
            self.move_in_indexes(actor, from, to);
        }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, actor: Actor, cell: Cell, enters: bool) {
        if self.is_indexed(actor.species()) {
            self.update_indexes(actor, cell, enters);
        }
    }

    #[inline(always)]
    pub(super) fn is_indexed(&mut self, species: Species) -> bool {
        *self.indexed.get_mut() >> species.number() & 1 == 1
    }

    #[cold]
    fn move_in_indexes(&mut self, actor: Actor, from: Cell, to: Cell) {
        self.update_indexes(actor, from, false);
        self.update_indexes(actor, to, true);
    }

    /// Planes, stacks and vacancies are built only for a rule that needs them, and cost nothing until then.
    #[cold]
    fn update_indexes(&mut self, actor: Actor, cell: Cell, enters: bool) {
        let (roster, index) = (&mut self.rosters[actor.species().number()], self.shape.index(cell));
        let mut is_occupied = enters;
        if let Some(stacks) = roster.stacks.built() {
            match enters {
                true => stacks.insert(index, actor),
                false => is_occupied = stacks.remove(index, actor),
            }
        }
        if let Some(plane) = &mut roster.plane {
            plane.set(cell, is_occupied);
        }
        if let Some(vacancies) = &mut self.vacancies {
            vacancies.update(index, enters);
        }
    }
}

const DEAD_ACTOR: &str = "a rule used a dead actor: after `remove`, return or ask `is_alive`";
