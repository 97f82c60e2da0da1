//! A copy of the cells in and around one tile, on which the ordinary verbs work as they do on the whole grid.
//!
//! The copy has the world's coordinates and the actors' own ids. Its seats are its own: the guests first, in reading
//! order, and then whoever is born in it.

use super::{
    Actor, Area, Cells, Grid,
    exclusive::{Exclusive, STRANGER},
    roster::{Seat, ones},
};
use crate::{Cell, Dice, Group, Sight, Species, actors::Pool, prefetch, with_ahead};

#[derive(Default)]
pub(super) struct Tile {
    reach: u32,
    /// Each guest in the whole world, and the cell that it was found on.
    guests: Vec<Actor>,
    found_on: Vec<Cell>,
    /// The eaten of each species when the copy was made.
    eaten: Vec<u64>,
}

/// Someone born in a tile, who has yet to get a slot in the world, and a cell if it is [`Cell::NOWHERE`].
pub(crate) struct Birth<C> {
    pub species: Species,
    pub cell: Cell,
    pub components: C,
}

impl Tile {
    #[inline]
    pub(super) fn expect_sight(&self, sight: Sight) {
        assert!(sight.squared <= (self.reach + 1).pow(2), "a turn in a tile looked beyond its `Reach`: widen that");
    }
}

impl Grid {
    /// A grid to copy tiles of this one into, with the numbers that it has now.
    pub(crate) fn workshop(&self, reach: u32) -> Self {
        let mut copy = Self::new(Pool::none(), self.rosters.len());
        (copy.shape, copy.seed, copy.tick, copy.vectors) = (self.shape, self.seed, self.tick, self.vectors);
        (copy.tile, copy.cells) =
            (Some(Box::new(Tile { reach, ..Tile::default() })), Cells::Exclusive(Exclusive::default()));
        copy
    }

    /// What every tile of one round takes the world's numbers to be: the living and the eaten of each species.
    pub(crate) fn tallies(&self) -> Vec<(u32, u64)> {
        self.rosters.iter().map(|roster| (roster.living, roster.eaten)).collect()
    }

    /// The most of a species that could be born now.
    pub(crate) fn room_for(&self, species: Species) -> u32 {
        self.most(species).saturating_sub(self.count(species)).min(self.shape.area() - self.living)
    }

    /// Tiles change more than is worth telling the indexes of.
    pub(crate) fn forget_all_indexes(&mut self) {
        self.rosters.iter_mut().for_each(|roster| (roster.plane, roster.spare_plane) = (None, None));
        (self.vacancies, self.indexed) = (None, 0.into());
    }

    pub(crate) fn guests(&self) -> &[Actor] {
        self.tile.as_ref().map_or(&[], |tile| &tile.guests)
    }

    /// Becomes a copy of an area of the world, with seats for a group. `births` is how many of each species may be born.
    pub(crate) fn copy_tile(
        &mut self,
        world: &Self,
        area: Area,
        seated: Group,
        tallies: &[(u32, u64)],
        births: &[u32],
        dice: Dice,
    ) {
        self.forget_all_indexes();
        let (Some(tile), Cells::Exclusive(cells), Cells::Exclusive(all)) =
            (&mut self.tile, &mut self.cells, &world.cells)
        else {
            return;
        };
        cells.clear(area);
        cells.occupants.fill(STRANGER);
        tile.guests.clear();
        tile.found_on.clear();
        let (cols, seated) = (area.cols as usize, world.members(seated));
        for row in area.row_numbers() {
            let (from, to) = (all.place(Cell::near(row, area.left)), cells.place(Cell::near(row, area.left)));
            (0..cols).step_by(16).for_each(|col| prefetch(&all.occupants, from + 2 * all.stride + col));
            (0..cols).step_by(64).for_each(|col| prefetch(&all.contents, from + 2 * all.stride + col));
            cells.contents[to..][..cols].copy_from_slice(&all.contents[from..][..cols]);
            for first in (0..cols).step_by(64) {
                let eights = |species| (first..cols.min(first + 64)).step_by(8).map(move |col| (col, species));
                let found = seated.clone().flat_map(eights).fold(0, |found, (col, species)| {
                    found | u64::from(all.eight(from + col, species)) << (col - first)
                });
                for col in
                    ones(found & u64::MAX >> 64usize.saturating_sub(cols - first)).map(|bit| first + bit as usize)
                {
                    cells.occupants[to + col] = tile.guests.len() as u32;
                    tile.guests.push(Actor(all.occupants[from + col]));
                    tile.found_on.push(Cell::near(row, area.left + col as i32));
                }
            }
        }
        self.seats.clear();
        self.seats.extend(with_ahead(&tile.guests).map(|(guest, &ahead)| {
            world.prefetch_seat(ahead);
            world.seats[guest.seat()]
        }));
        tile.eaten = tallies.iter().map(|tally| tally.1).collect();
        for ((roster, &(living, eaten)), births) in self.rosters.iter_mut().zip(tallies).zip(births) {
            (roster.living, roster.eaten, roster.most) = (living, eaten, living + births);
        }
        (self.area, self.dice, self.living, self.next_id) =
            (area, dice, tallies.iter().map(|tally| tally.0).sum(), Seat::LAST_ID);
    }

    /// The guest that an actor of the world is, if it is still on the cell where the phase found it.
    #[inline]
    pub(crate) fn guest_on(&self, cell: Cell, actor: Actor) -> Option<Actor> {
        let Cells::Exclusive(cells) = &self.cells else { return None };
        let seat = cells.occupants[cells.place(cell)];
        (self.guests().get(seat as usize) == Some(&actor)).then_some(Actor(seat))
    }

    /// With no cell, the newborn gets one when the phase ends.
    #[inline(never)]
    pub(super) fn add_in_tile(&mut self, species: Species, cell: Cell) -> Actor {
        let (actor, seat) = (Actor::in_seat(self.seats.len()), Seat::new(self.next_id, cell, species, 0));
        self.seats.push(seat);
        self.rosters[species.number()].living += 1;
        (self.living, self.next_id) = (self.living + 1, self.next_id + 1);
        if let (Cells::Exclusive(cells), false) = (&mut self.cells, cell == Cell::NOWHERE) {
            cells.put(actor, species, cells.place(cell));
            self.note(seat, true);
        }
        actor
    }

    /// Each guest that has moved or died, with where it was and its seat now.
    pub(crate) fn changed_guests(&self) -> impl Iterator<Item = (Actor, Cell, Seat)> {
        let found_on = self.tile.iter().flat_map(|tile| &tile.found_on);
        let guests = self.guests().iter().zip(found_on).zip(&self.seats);
        guests
            .map(|((&guest, &from), &seat)| (guest, from, seat))
            .filter(|(_, from, seat)| seat.cell != *from || !seat.is_alive())
    }

    /// Takes over the moves and the deaths of a tile.
    pub(crate) fn adopt_tile(&mut self, copy: &Self, changes: &[(Actor, Cell, Seat)]) {
        let Cells::Exclusive(cells) = &mut self.cells else { return };
        let reach = copy.tile.as_ref().map_or(0, |tile| tile.reach);
        for &(_, from, seat) in changes {
            let gone = (seat.cell - from).rows.unsigned_abs().max((seat.cell - from).cols.unsigned_abs());
            assert!(gone <= reach || !seat.is_alive(), "a turn in a tile went beyond its `Reach`: widen that");
            cells.take(from);
        }
        for (&(guest, _, seat), &(ahead, _, next)) in with_ahead(changes) {
            prefetch(&self.seats, ahead.seat());
            self.seats[guest.seat()] = seat;
            if seat.is_alive() {
                prefetch(&cells.occupants, cells.place(next.cell));
                cells.put(guest, seat.species(), cells.place(seat.cell));
            } else {
                self.rosters[seat.species().number()].free(seat.slot());
                self.living -= 1;
            }
        }
        let before = copy.tile.iter().flat_map(|tile| &tile.eaten);
        self.rosters
            .iter_mut()
            .zip(&copy.rosters)
            .zip(before)
            .for_each(|((own, roster), before)| own.eaten += roster.eaten - before);
    }

    /// The living who were born in this tile.
    pub(crate) fn newborns(&self) -> impl Iterator<Item = Actor> {
        (self.guests().len()..self.seats.len()).map(Actor::in_seat).filter(|&actor| self.is_alive(actor))
    }

    #[inline(always)]
    pub(crate) fn is_tile(&self) -> bool {
        self.tile.is_some()
    }
}
