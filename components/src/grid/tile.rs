//! A copy of the cells in and around one tile, on which the ordinary verbs work as they do on the whole grid.
//!
//! The copy has the world's coordinates. Its seats are its own: the guests first, in reading order, and then whoever is
//! born in it.

use super::{
    Actor, ActorId, Area, Grid,
    bits::ones,
    exclusive::STRANGER,
    seats::{LAST_ID, Names},
};
use crate::{Cell, Dice, Group, Sight, Species, actors::Pool, prefetch, with_ahead};
use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
};

#[derive(Default)]
pub(super) struct Tile {
    reach: u32,
    names: Arc<Names>,
    /// Each guest in the whole world, and the cell that it was found on.
    guests: Vec<Actor>,
    found_on: Vec<Cell>,
    newborns: Vec<Actor>,
    /// The eaten of each species when the copy was made.
    eaten: Vec<u64>,
}

/// Someone born in a tile, who has yet to get a slot in the world, and a cell if it is [`Cell::NOWHERE`].
pub(crate) struct Birth<C> {
    pub species: Species,
    pub cell: Cell,
    pub components: C,
}

/// A guest that has moved or died.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    guest: Actor,
    from: Cell,
    to: Cell,
    is_alive: bool,
}

impl Tile {
    /// A newborn's is not yet its lasting one.
    #[inline]
    pub(super) fn id(&self, actor: Actor) -> ActorId {
        match self.guests.get(actor.seat()) {
            Some(&guest) => self.names.id(guest),
            None => ActorId { number: LAST_ID + actor.seat() as u64, species: actor.species(), slot: 0 },
        }
    }

    #[inline]
    pub(super) fn expect_sight(&self, sight: Sight) {
        assert!(sight.squared <= (self.reach + 1).pow(2), "a turn in a tile looked beyond its `Reach`: widen that");
    }
}

impl Grid {
    /// A grid to copy tiles of this one into, with the numbers that it has now.
    pub(crate) fn workshop(&self, reach: u32, names: Arc<Names>) -> Self {
        let mut copy = Self::new(Pool::none(), self.species);
        (copy.shape, copy.seed) = (self.shape, self.seed);
        copy.clock.set(self.tick());
        copy.tile = Some(Box::new(Tile { reach, names, ..Tile::default() }));
        copy
    }

    /// Runs tiles with the names of the actors, which are too dear to copy for the few turns that ask for one.
    pub(crate) fn lending_names<R>(&mut self, work: impl FnOnce(&mut Self, &Arc<Names>) -> R) -> R {
        let names = Arc::new(self.seats.lend_names());
        let result = catch_unwind(AssertUnwindSafe(|| work(self, &names)));
        self.seats.take_back(Arc::into_inner(names).expect("the tiles are gone"));
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// What every tile of one round takes the world's numbers to be: the living and the eaten of each species.
    pub(crate) fn tallies(&self) -> Vec<(u32, u64)> {
        self.rosters[..self.species].iter().map(|roster| (roster.living, roster.eaten)).collect()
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
        let (Some(tile), cells, all) = (&mut self.tile, &mut self.cells, &world.cells) else { return };
        cells.clear(area);
        cells.occupants.fill(STRANGER);
        tile.guests.clear();
        tile.found_on.clear();
        tile.newborns.clear();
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
                    let guest = Actor(all.occupants[from + col]);
                    cells.occupants[to + col] = Actor::new(tile.guests.len(), guest.species()).0;
                    tile.guests.push(guest);
                    tile.found_on.push(Cell::near(row, area.left + col as i32));
                }
            }
        }
        self.seats.replace(&tile.found_on);
        tile.eaten = tallies.iter().map(|tally| tally.1).collect();
        for ((roster, &(living, eaten)), births) in self.rosters.iter_mut().zip(tallies).zip(births) {
            (roster.living, roster.eaten, roster.most) = (living, eaten, living + births);
        }
        (self.area, self.dice, self.living) = (area, dice, tallies.iter().map(|tally| tally.0).sum());
    }

    /// The guest that an actor of the world is, if it is still on the cell where the phase found it.
    #[inline]
    pub(crate) fn guest_on(&self, cell: Cell, actor: Actor) -> Option<Actor> {
        let here = Actor(self.cells.occupants[self.cells.place(cell)]);
        (self.guests().get(here.seat()) == Some(&actor)).then_some(here)
    }

    /// With no cell, the newborn gets one when the phase ends.
    #[cold]
    pub(super) fn add_in_tile(&mut self, species: Species, cell: Cell) -> Actor {
        let actor = Actor::new(self.seats.len(), species);
        self.seats.push(cell);
        self.rosters[species.number()].living += 1;
        self.tile.iter_mut().for_each(|tile| tile.newborns.push(actor));
        match cell {
            Cell::NOWHERE => self.living += 1,
            _ => self.enter(actor, cell),
        }
        actor
    }

    pub(crate) fn changed_guests(&self) -> impl Iterator<Item = Change> {
        let found_on = self.tile.iter().flat_map(|tile| &tile.found_on);
        let changes = self.guests().iter().zip(found_on).enumerate().map(|(seat, (&guest, &from))| {
            let here = Actor::new(seat, guest.species());
            Change { guest, from, to: self.cell(here), is_alive: self.is_alive(here) }
        });
        changes.filter(|change| change.to != change.from || !change.is_alive)
    }

    /// Takes over the moves and the deaths of a tile.
    pub(crate) fn adopt_tile(&mut self, copy: &Self, changes: &[Change]) {
        let reach = copy.tile.as_ref().map_or(0, |tile| tile.reach);
        for &Change { from, to, is_alive, .. } in changes {
            let gone = (to - from).rows.unsigned_abs().max((to - from).cols.unsigned_abs());
            assert!(gone <= reach || !is_alive, "a turn in a tile went beyond its `Reach`: widen that");
            self.cells.take(from);
        }
        for (&Change { guest, to, is_alive, .. }, ahead) in with_ahead(changes) {
            self.seats.prefetch_cell(ahead.guest);
            if is_alive {
                prefetch(&self.cells.occupants, self.cells.place(ahead.to));
                self.seats.set_cell(guest, to);
                self.put(guest, self.cells.place(to));
            } else {
                self.strike_off(guest, to, false);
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
        self.tile.iter().flat_map(|tile| &tile.newborns).copied().filter(|&actor| self.is_alive(actor))
    }

    #[inline(always)]
    pub(crate) fn is_tile(&self) -> bool {
        self.tile.is_some()
    }
}
