//! The slots of one species. Slot n is seat n % 64 of the species' block n / 64, so slots and seats are in one order.

use super::{
    Actor, Grid,
    bits::ones,
    company::Company,
    plane::Plane,
    seats::{BLOCK, Seats},
    stacks::LazyStacks,
};
use crate::{Cell, Species};

#[derive(Default)]
pub(super) struct Roster {
    pub(super) blocks: Vec<u32>,
    /// A bit for each of `blocks` that may have a free slot, and for at least one more that is yet to be made.
    open: Vec<u64>,
    /// No word of `open` before this one has a bit set.
    first_open: usize,
    /// The lowest free slots, or none if they must be looked for.
    free: Company,
    pub(super) living: u32,
    /// Those of them who are not in the first block.
    living_later: u32,
    pub(super) most: u32,
    pub(super) eaten: u64,
    /// Built for the first search that a single block cannot serve.
    pub(super) plane: Option<Box<Plane>>,
    /// An emptied plane, kept to save an allocation.
    pub(super) spare_plane: Option<Box<Plane>>,
    pub(super) stacks: LazyStacks,
}

impl Roster {
    pub(super) fn new() -> Self {
        Self { most: Grid::MAX_ACTORS, ..Self::default() }
    }

    pub(super) fn clear(&mut self, keeps_shape: bool) {
        self.plane = None;
        if !keeps_shape {
            (self.stacks, self.spare_plane) = Default::default();
        }
        self.open.fill(u64::MAX);
        (self.first_open, self.free.seats, self.living, self.living_later, self.eaten) = (0, 0, 0, 0, 0);
    }

    #[inline(always)]
    pub(super) fn knows_a_free_slot(&self) -> bool {
        self.free.seats != 0
    }

    #[inline(never)]
    pub(super) fn find_free_slots(&mut self, species: Species, seats: &mut Seats) {
        if self.open.is_empty() {
            self.open.push(u64::MAX);
        }
        loop {
            while self.open[self.first_open] == 0 {
                let is_full = |words: &[u64; 8]| words.iter().fold(0, |all, word| all | word) == 0;
                self.first_open += if self.open[self.first_open..].first_chunk().is_some_and(is_full) { 8 } else { 1 };
            }
            let (word, open) = (self.first_open, self.open[self.first_open]);
            let block = self.block(word * 64 + open.trailing_zeros() as usize, species, seats);
            self.free = seats.company(block as u32).others();
            if self.knows_a_free_slot() {
                return;
            }
            self.open[word] = open & (open - 1);
        }
    }

    /// The lowest free slots.
    #[inline(always)]
    pub(super) fn free_slots(&mut self, species: Species, seats: &mut Seats) -> Company {
        if !self.knows_a_free_slot() {
            self.find_free_slots(species, seats);
        }
        self.free
    }

    /// Takes some of those.
    #[inline(always)]
    pub(super) fn take_many(&mut self, newborn: Company, seats: &mut Seats) {
        self.free.seats &= !newborn.seats;
        self.seat(newborn.block() as usize, newborn.seats, newborn.len() as u32, seats);
    }

    /// Takes the lowest free slot, which it must know.
    #[inline(always)]
    pub(super) fn take_lowest(&mut self, seats: &mut Seats) -> Actor {
        let actor = self.free.first.later(self.free.seats.trailing_zeros());
        self.free.seats &= self.free.seats - 1;
        self.take(actor, seats);
        actor
    }

    /// The number of the species' nth block, made now if it never needed so many before.
    #[inline(always)]
    pub(super) fn block(&mut self, rank: usize, species: Species, seats: &mut Seats) -> usize {
        self.blocks.get(rank).copied().unwrap_or_else(|| self.grow(rank, species, seats)) as usize
    }

    #[cold]
    fn grow(&mut self, rank: usize, species: Species, seats: &mut Seats) -> u32 {
        while self.blocks.len() <= rank {
            let most = Grid::MAX_ACTORS;
            assert!(
                seats.len() < most as usize + Species::LIMIT * BLOCK,
                "the world has grown past the limit of {most} actors"
            );
            self.blocks.push(seats.add_block(species, self.blocks.len() as u32));
        }
        self.open.resize(self.blocks.len() / 64 + 1, u64::MAX);
        self.blocks[rank]
    }

    #[inline(always)]
    pub(super) fn take(&mut self, actor: Actor, seats: &mut Seats) {
        self.seat(actor.seat() / BLOCK, 1 << (actor.seat() % BLOCK), 1, seats);
    }

    #[inline(always)]
    fn seat(&mut self, block: usize, taken: u64, count: u32, seats: &mut Seats) {
        let block = &mut seats.blocks[block];
        block.living |= taken;
        self.living_later += count * u32::from(block.rank > 0);
        self.living += count;
    }

    #[inline(always)]
    pub(super) fn free(&mut self, actor: Actor, seats: &mut Seats) {
        let block = &mut seats.blocks[actor.seat() / BLOCK];
        block.living &= !(1 << (actor.seat() % BLOCK));
        let rank = block.rank as usize;
        self.open[rank / 64] |= 1 << (rank % 64);
        self.first_open = self.first_open.min(rank / 64);
        self.free.seats = 0;
        self.living -= 1;
        self.living_later -= u32::from(rank > 0);
    }

    /// The living of each block.
    #[inline(always)]
    pub(super) fn companies(&self, seats: &Seats) -> impl Iterator<Item = Company> {
        self.blocks.iter().map(|&block| seats.company(block))
    }

    /// The cells of the living, in slot order.
    #[inline]
    pub(super) fn cells(&self, seats: &Seats) -> impl Iterator<Item = Cell> {
        self.blocks.iter().flat_map(|&block| {
            let cells = seats.cells_of(block);
            ones(seats.blocks[block as usize].living).map(move |bit| Cell::from_bits(cells[bit as usize]))
        })
    }

    pub(super) fn forget_plane(&mut self, seats: &Seats) {
        if let Some(mut plane) = self.plane.take() {
            self.cells(seats).for_each(|cell| plane.set(cell, false));
            self.spare_plane = Some(plane);
        }
    }

    /// The first block, if someone lives in it and nobody in another.
    #[inline(always)]
    pub(super) fn only_block(&self) -> Option<u32> {
        self.blocks.first().copied().filter(|_| self.living_later == 0 && self.living > 0)
    }

    /// What a pass over the living costs, in actors.
    #[inline]
    pub(super) fn cost_of_a_pass(&self) -> u32 {
        self.living + self.blocks.len() as u32 / 2
    }
}
