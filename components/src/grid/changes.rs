//! The changes that the verbs are made of. Each keeps the seats, the rosters and the cells in step.

use super::{Actor, Area, Cells, Grid, exclusive::Exclusive, few::SMALL, roster::Seat, vacancies::LARGE};
use crate::{Cell, Group, Shape, Species, prefetch};

impl Grid {
    /// Everyone dies and the clock goes back. Seats stay, with their entities, to be used again.
    pub(crate) fn clear(&mut self, shape: Shape, seed: u64) {
        self.forget_indexes(Group::ALL);
        self.area = Area::of(shape);
        self.searches_few = !shape.is_shared() && !shape.wraps() && shape.rows().max(shape.cols()) <= SMALL;
        if shape.is_shared() != matches!(self.cells, Cells::Shared) {
            self.cells = if shape.is_shared() { Cells::Shared } else { Cells::Exclusive(Exclusive::default()) };
        }
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.clear(self.area);
        }
        self.seats.iter_mut().for_each(Seat::vacate);
        self.rosters.iter_mut().for_each(|roster| roster.clear(shape == self.shape));
        (self.shape, self.vacancies, self.indexed) = (shape, None, 0.into());
        (self.living, self.next_id, self.tick) = (0, 1, 0);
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
        self.expect_whole("list");
        into.clear();
        self.members(group).for_each(|species| self.roster(species).list(into));
    }

    #[inline(always)]
    pub(crate) fn prefetch_seat(&self, actor: Actor) {
        prefetch(&self.seats, actor.seat());
    }

    /// Asks for what a turn is likely to look at around an actor.
    #[inline]
    pub(crate) fn prefetch_around(&self, actor: Actor) {
        let cell = self.cell(actor);
        if let Cells::Exclusive(cells) = &self.cells {
            let place = cells.place(cell);
            (-2..=2)
                .for_each(|rows| prefetch(&cells.contents, place.wrapping_add_signed(rows * cells.stride as isize)));
            if self.shape.area() > LARGE {
                (-1..=1).for_each(|rows| {
                    prefetch(&cells.occupants, place.wrapping_add_signed(rows * cells.stride as isize))
                });
            }
        }
        for roster in self.rosters.iter().filter(|_| cell != Cell::NOWHERE) {
            roster.plane.iter().for_each(|plane| plane.prefetch(cell));
            roster.stacks.prefetch(self.shape, cell);
        }
    }

    /// A new life in the species' lowest free slot, on a cell that has room.
    #[inline(always)]
    pub(crate) fn add(&mut self, species: Species, cell: Cell) -> Actor {
        if self.tile.is_some() {
            return self.add_in_tile(species, cell);
        }
        let slot = self.rosters[species.number()].lowest_free_slot();
        self.next_id += 1;
        self.add_in_slot(species, slot, self.next_id - 1, cell)
    }

    #[inline(always)]
    pub(super) fn add_in_slot(&mut self, species: Species, slot: u32, id: u64, cell: Cell) -> Actor {
        let roster = &mut self.rosters[species.number()];
        let actor = roster.actor(slot, species, &mut self.seats);
        roster.take(slot);
        let seat = Seat::new(id, cell, species, slot);
        if let Cells::Exclusive(cells) = &mut self.cells {
            cells.put(actor, species, cells.place(cell));
            roster.few.note(slot, cell);
        }
        self.seats[actor.seat()] = seat;
        self.living += 1;
        self.note(seat, true);
        actor
    }

    /// Ends a life, leaving the actor's position as `rest`.
    #[inline(always)]
    pub(crate) fn end(&mut self, actor: Actor, rest: Cell, eaten: bool) {
        let seat = self.strike_off(actor, rest, eaten);
        if let Cells::Exclusive(cells) = &mut self.cells {
            // A tile's newborn may have no cell yet.
            if seat.cell == Cell::NOWHERE {
                return;
            }
            cells.take(seat.cell);
        }
        self.note(seat, false);
    }

    /// Frees an actor's slot, and returns its seat as it was.
    #[inline(always)]
    pub(super) fn strike_off(&mut self, actor: Actor, rest: Cell, eaten: bool) -> Seat {
        let seat = self.living_seat(actor);
        self.seats[actor.seat()].die(rest);
        let roster = &mut self.rosters[seat.species().number()];
        match self.tile {
            None => roster.free(seat.slot()),
            Some(_) => (roster.living, roster.most) = (roster.living - 1, roster.most - 1),
        }
        roster.eaten += u64::from(eaten);
        self.living -= 1;
        seat
    }

    /// Moves an actor to a cell that has room.
    #[inline(always)]
    pub(crate) fn relocate(&mut self, actor: Actor, to: Cell) {
        let seat = self.living_seat(actor);
        match &mut self.cells {
            Cells::Exclusive(cells) => {
                cells.take(seat.cell);
                cells.put(actor, seat.species(), cells.place(to));
                self.note_move::<true>(actor, seat, to);
            }
            Cells::Shared => self.note_move::<false>(actor, seat, to),
        }
    }

    #[inline(always)]
    pub(crate) fn living_cell(&self, actor: Actor) -> Cell {
        self.living_seat(actor).cell
    }

    #[inline(always)]
    pub(super) fn living_seat(&self, actor: Actor) -> Seat {
        let seat = self.seats[actor.seat()];
        assert!(seat.is_alive(), "a rule used a dead actor: after `remove`, return or ask `is_alive`");
        seat
    }

    #[inline(always)]
    pub(super) fn note_move<const IS_EXCLUSIVE: bool>(&mut self, actor: Actor, seat: Seat, to: Cell) {
        self.seats[actor.seat()].cell = to;
        if IS_EXCLUSIVE {
            self.rosters[seat.species().number()].few.note(seat.slot(), to);
        }
        if self.is_indexed(seat.species()) {
            self.update_extra_indexes(seat.species(), seat.slot(), seat.cell, false);
            self.update_extra_indexes(seat.species(), seat.slot(), to, true);
        }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, seat: Seat, enters: bool) {
        if self.is_indexed(seat.species()) {
            self.update_extra_indexes(seat.species(), seat.slot(), seat.cell, enters);
        }
    }

    #[inline(always)]
    pub(super) fn is_indexed(&mut self, species: Species) -> bool {
        *self.indexed.get_mut() >> species.number() & 1 == 1
    }

    /// Planes, stacks and vacancies are built only for a rule that needs them, and cost nothing until then.
    #[inline(never)]
    fn update_extra_indexes(&mut self, species: Species, slot: u32, cell: Cell, enters: bool) {
        let (roster, index) = (&mut self.rosters[species.number()], self.shape.index(cell));
        let mut is_occupied = enters;
        if let Some(stacks) = roster.stacks.built() {
            is_occupied = if enters { stacks.insert(index, slot) } else { stacks.remove(index, slot) } > 0;
        }
        if let Some(plane) = &mut roster.plane {
            plane.set(cell, is_occupied);
        }
        if let Some(vacancies) = &mut self.vacancies {
            vacancies.update(index, enters);
        }
    }
}
