//! The grid's whole state as plain data, the same however the world came to it.

use super::{
    Actor, Grid,
    seats::{BLOCK, LAST_ID},
};
use crate::{Cell, Dice, Group, Shape, Species};
use serde::{Deserialize, Serialize};

/// Everything that the grid knows, for snapshots and digests.
#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridImage {
    pub shape: Shape,
    pub seed: u64,
    pub tick: u64,
    dice: Dice,
    next_id: u64,
    species: Vec<SpeciesImage>,
}

/// The living in slot order, and then the fallen.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SpeciesImage {
    eaten: u64,
    living: usize,
    slots: Vec<u32>,
    ids: Vec<u64>,
    /// Places in reading order.
    cells: Vec<u32>,
}

impl GridImage {
    /// How many it holds, living or fallen.
    pub fn actors(&self) -> u64 {
        self.species.iter().map(|species| species.ids.len() as u64).sum()
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.species.iter().map(|species| 16 * species.ids.capacity()).sum()
    }
}

impl Grid {
    /// Everyone on the grid, living or fallen, in the order of [`Grid::image`].
    #[doc(hidden)]
    pub fn everyone(&self) -> impl Iterator<Item = Actor> {
        self.members(Group::ALL).flat_map(|species| self.everyone_of(species))
    }

    fn everyone_of(&self, species: Species) -> impl Iterator<Item = Actor> {
        self.actors(species).chain(self.remains(species))
    }

    #[doc(hidden)]
    pub fn image(&self) -> GridImage {
        let species = self.members(Group::ALL).map(|species| {
            let (eaten, living) = (self.eaten(species), self.count(species) as usize);
            let record =
                |actor| (self.seats.slot(actor), self.seats.number(actor), self.shape.index(self.cell(actor)) as u32);
            let (slots, ids, cells) = self.everyone_of(species).map(record).collect();
            SpeciesImage { eaten, living, slots, ids, cells }
        });
        let Self { shape, seed, next_id, .. } = *self;
        GridImage { shape, seed, tick: self.tick(), dice: self.dice.clone(), next_id, species: species.collect() }
    }

    /// Hands over all that [`Grid::image`] holds, a number at a time, which takes no memory.
    #[doc(hidden)]
    pub fn spell(&self, mut take: impl FnMut(u64)) {
        let (shape, dice) = (self.shape, self.dice.clone().bits());
        [shape.rows().into(), shape.cols().into(), self.seed, self.tick(), dice, self.next_id]
            .into_iter()
            .for_each(&mut take);
        for species in self.members(Group::ALL) {
            [self.eaten(species), self.count(species).into()].into_iter().for_each(&mut take);
            self.everyone_of(species).for_each(|actor| {
                take(self.seats.number(actor) | u64::from(!self.is_alive(actor)) << 63);
                take(u64::from(self.seats.slot(actor)) << 32 | shape.index(self.cell(actor)) as u64);
            });
        }
    }

    /// Fills a cleared grid of the image's shape, and lists [`Grid::everyone`].
    pub(crate) fn load(&mut self, image: &GridImage) -> Result<Vec<Actor>, &'static str> {
        if image.species.len() != self.species {
            return Err("it has another number of species");
        }
        let tallies = image.species.iter().map(|species| species.eaten).chain([image.next_id, image.tick]);
        if image.next_id == 0 || tallies.max() > Some(LAST_ID) {
            return Err("its tallies are impossible");
        }
        (self.dice, self.next_id) = (image.dice.clone(), image.next_id);
        self.clock.set(image.tick);
        let mut everyone = Vec::new();
        for (species, image) in self.members(Group::ALL).zip(&image.species) {
            self.load_species(species, image, &mut everyone)?;
        }
        let mut ids: Vec<u64> = image.species.iter().flat_map(|species| &species.ids).copied().collect();
        ids.sort_unstable();
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err("two actors have one id");
        }
        Ok(everyone)
    }

    fn load_species(
        &mut self,
        species: Species,
        image: &SpeciesImage,
        everyone: &mut Vec<Actor>,
    ) -> Result<(), &'static str> {
        let SpeciesImage { eaten, living, slots, ids, cells } = image;
        if ids.len() != slots.len() || cells.len() != slots.len() || *living > slots.len() {
            return Err("its lists of actors differ in length");
        }
        if *living > self.most(species) as usize {
            return Err("it has more of a species than its maximum");
        }
        self.rosters[species.number()].eaten = *eaten;
        for (place, ((&slot, &id), &index)) in slots.iter().zip(ids).zip(cells).enumerate() {
            // A slot is only ever used once all below it have been.
            let of_others = self.seats.len() - BLOCK * self.roster(species).blocks.len();
            let room = (Self::MAX_ACTORS as usize + BLOCK * (Species::LIMIT - 1)).saturating_sub(of_others) as u64;
            let room = if self.shape.is_shared() { room } else { room.min(self.shape.area().into()) };
            if u64::from(slot) >= id.min(room) || id >= self.next_id || index >= self.shape.area() {
                return Err("an actor has an impossible slot, id or cell");
            }
            let (cell, roster) = (self.shape.cell(index), &mut self.rosters[species.number()]);
            let block = roster.block(slot as usize / BLOCK, species, &mut self.seats);
            let actor = Actor::new(block * BLOCK + slot as usize % BLOCK, species);
            if self.cell(actor) != Cell::NOWHERE {
                return Err("two actors have one slot");
            } else if place >= *living {
                self.seats.begin(actor, id, cell);
                self.seats.end(actor, cell);
            } else if self.shape.is_shared() || self.is_empty(cell) {
                self.rosters[species.number()].take(actor, &mut self.seats);
                self.seats.begin(actor, id, cell);
                self.enter(actor, cell);
            } else {
                return Err("two actors are on one cell");
            }
            everyone.push(actor);
        }
        Ok(())
    }
}
