//! The index of a grid whose cells hold any number of actors.
//!
//! A species is indexed when someone first asks where its members are, and forgotten when they all take their turns.
//! So a species that nobody looks for while it moves costs nothing to move, and no phase pays for more than one pass.

use super::{Actor, Grid, bits::ones, seats::BLOCK};
use crate::{Cell, Group, Species};
use std::sync::{Mutex, OnceLock, atomic::Ordering};

/// The most cells whose bits fit one vector.
const PACKED: usize = 128;

#[derive(Default)]
pub(super) struct LazyStacks {
    built: OnceLock<Box<Stacks>>,
    /// Emptied stacks, kept to save an allocation.
    spare: Mutex<Option<Box<Stacks>>>,
}

/// Who of one species is on each cell. A stack is a list of seats from the highest down, an order that does not depend
/// on who came first.
#[derive(Default)]
pub(super) struct Stacks {
    /// For each cell in reading order, whether anyone is there. Most looks need no more, and nor does emptying.
    pub(super) occupied: Vec<bool>,
    /// The same as bits, each byte's highest first, if they fit a vector and have been asked for since they changed.
    pub(super) packed: Option<[u8; PACKED / 8]>,
    /// For each occupied cell, the link to its top seat and its height.
    tops: Vec<[u32; 2]>,
    /// For each link, the next one down. A link is a seat plus one, and 0 is the end.
    below: Vec<u32>,
}

impl LazyStacks {
    #[inline(always)]
    pub(super) fn get(&self) -> Option<&Stacks> {
        self.built.get().map(Box::as_ref)
    }

    #[inline(always)]
    pub(super) fn built(&mut self) -> Option<&mut Stacks> {
        self.built.get_mut().map(Box::as_mut)
    }
}

impl Stacks {
    #[inline(always)]
    fn top(&self, index: usize) -> [u32; 2] {
        if self.occupied[index] { self.tops[index] } else { [0; 2] }
    }

    #[inline(always)]
    pub(super) fn height(&self, index: usize) -> u32 {
        self.top(index)[1]
    }

    /// The place in a cell's list that holds `link`, or where it belongs.
    #[inline(always)]
    fn place_of(&mut self, index: usize, link: u32) -> &mut u32 {
        let mut above = self.tops[index][0];
        if above <= link {
            return &mut self.tops[index][0];
        }
        while self.below[above as usize] > link {
            above = self.below[above as usize];
        }
        &mut self.below[above as usize]
    }

    pub(super) fn insert(&mut self, index: usize, actor: Actor) {
        let (link, [top, height]) = (actor.seat() + 1, self.top(index));
        if self.below.len() <= link {
            self.below.resize(link + 1, 0);
        }
        (self.occupied[index], self.tops[index], self.packed) = (true, [top, height + 1], None);
        self.below[link] = std::mem::replace(self.place_of(index, link as u32), link as u32);
    }

    /// Returns whether the cell is still occupied.
    #[inline(always)]
    pub(super) fn remove(&mut self, index: usize, actor: Actor) -> bool {
        *self.place_of(index, actor.seat() as u32 + 1) = self.below[actor.seat() + 1];
        self.tops[index][1] -= 1;
        (self.occupied[index], self.packed) = (self.tops[index][1] > 0, None);
        self.occupied[index]
    }
}

impl Grid {
    #[inline(always)]
    pub(super) fn stacks(&self, species: Species) -> &Stacks {
        self.rosters[species.number()].stacks.get().unwrap_or_else(|| self.new_stacks(species))
    }

    /// The same, with no lock to take.
    #[inline(always)]
    pub(super) fn own_stacks(&mut self, species: Species) -> &Stacks {
        if self.rosters[species.number()].stacks.get().is_none() {
            std::hint::cold_path();
            *self.indexed.get_mut() |= 1 << species.number();
            let spare = self.rosters[species.number()].stacks.spare.get_mut().ok().and_then(Option::take);
            self.rosters[species.number()].stacks.built = self.build_stacks(species, spare).into();
        }
        self.stacks(species)
    }

    /// Builds them, and packs them too on a small grid.
    #[inline(always)]
    pub(super) fn pack_stacks(&mut self, species: Species) {
        if self.own_stacks(species).packed.is_none() && self.shape.area() as usize <= PACKED {
            std::hint::cold_path();
            let mut bits = [0; PACKED / 8];
            self.cells(species)
                .map(|cell| self.shape.index(cell))
                .for_each(|index| bits[index / 8] |= 0x80 >> (index % 8));
            self.rosters[species.number()].stacks.built().expect("they were built just now").packed = Some(bits);
        }
    }

    #[cold]
    fn new_stacks(&self, species: Species) -> &Stacks {
        let stacks = &self.rosters[species.number()].stacks;
        self.indexed.fetch_or(1 << species.number(), Ordering::Relaxed);
        stacks
            .built
            .get_or_init(|| self.build_stacks(species, stacks.spare.lock().ok().and_then(|mut spare| spare.take())))
    }

    /// Who of a species is on the cell at a place in reading order.
    #[inline(always)]
    pub(super) fn stack(&self, species: Species, index: usize) -> impl Iterator<Item = Actor> {
        let stacks = self.stacks(species);
        let mut link = stacks.top(index)[0] as usize;
        std::iter::from_fn(move || {
            let actor = Actor::new(link.checked_sub(1)?, species);
            link = stacks.below[link] as usize;
            Some(actor)
        })
    }

    #[inline(never)]
    fn build_stacks(&self, species: Species, spare: Option<Box<Stacks>>) -> Box<Stacks> {
        let (shape, roster, area) = (self.shape, self.roster(species), self.shape.area() as usize);
        let mut stacks = spare.unwrap_or_else(|| {
            Box::new(Stacks { occupied: vec![false; area], tops: vec![[0; 2]; area], ..Stacks::default() })
        });
        stacks.packed = None;
        stacks.below.resize(self.seats.len() + 1, 0);
        let (occupied, tops, below) = (&mut stacks.occupied[..area], &mut stacks.tops[..area], &mut stacks.below[..]);
        for &block in &roster.blocks {
            let (living, cells) = (self.seats.company(block), self.seats.cells_of(block));
            let first = living.first.seat() + 1;
            let below = &mut below[first..first + BLOCK];
            for bit in ones(living.seats).map(|bit| bit as usize) {
                let index = shape.index(Cell::from_bits(cells[bit]));
                let known = u32::from(occupied[index]).wrapping_neg();
                let [top, height] = &mut tops[index];
                (below[bit], *top, *height, occupied[index]) =
                    (*top & known, (first + bit) as u32, (*height & known) + 1, true);
            }
        }
        stacks
    }

    /// Drops what would be dearer to keep up through a group's turns than to build again.
    #[inline(always)]
    pub(crate) fn forget_indexes(&mut self, group: Group) {
        if *self.indexed.get_mut() & group.bits() != 0 {
            self.members(group).for_each(|species| self.forget_indexes_of(species));
        }
    }

    #[inline(never)]
    fn forget_indexes_of(&mut self, species: Species) {
        let roster = &mut self.rosters[species.number()];
        if self.shape.is_shared() || self.searches_few && roster.only_block().is_some() {
            roster.forget_plane(&self.seats);
            *self.indexed.get_mut() &= !(u32::from(self.vacancies.is_none()) << species.number());
        }
        let Some(mut stacks) = roster.stacks.built.take() else { return };
        if self.shape.area() / 256 <= roster.living {
            stacks.occupied.fill(false);
        } else {
            roster.cells(&self.seats).for_each(|cell| stacks.occupied[self.shape.index(cell)] = false);
        }
        roster.stacks.spare = Mutex::new(Some(stacks));
    }
}
