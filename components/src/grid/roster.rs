//! The slots of one species, and the record that the grid keeps of each actor.

use super::{
    Actor, Grid,
    few::{FEW, Few},
    plane::Plane,
    stacks::LazyStacks,
};
use crate::{Cell, Species};

const DEAD: u64 = 1 << 63;

/// The grid's record of one entity. Its species and slot never change.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    /// The top bit marks the dead, so that one comparison tells who has been alive since a phase began.
    pub(super) id: u64,
    pub(crate) cell: Cell,
    slot_and_species: u32,
}

impl Seat {
    pub(super) const LAST_ID: u64 = DEAD / 2;

    #[inline]
    pub(super) fn new(id: u64, cell: Cell, species: Species, slot: u32) -> Self {
        Self { id, cell, slot_and_species: slot * Species::LIMIT as u32 + species.number() as u32 }
    }

    #[inline]
    pub(super) fn species(self) -> Species {
        Species::new(self.slot_and_species as usize % Species::LIMIT)
    }

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.slot_and_species / Species::LIMIT as u32
    }

    #[inline]
    pub(super) fn number(self) -> u64 {
        self.id & !DEAD
    }

    #[inline]
    pub(crate) fn is_alive(self) -> bool {
        self.id < DEAD
    }

    #[inline]
    pub(super) fn die(&mut self, rest: Cell) {
        (self.id, self.cell) = (self.id | DEAD, rest);
    }

    pub(super) fn vacate(&mut self) {
        (self.id, self.cell) = (DEAD, Cell::NOWHERE);
    }
}

pub(super) struct Roster {
    pub(super) actor_in_slot: Vec<Actor>,
    /// A bit for each slot that holds a living actor.
    taken: Vec<u64>,
    /// A bit for each word of `taken` that has a free slot.
    open: Vec<u64>,
    /// No word of `open` before this one has a bit set.
    first_open: usize,
    pub(super) living: u32,
    living_past_few: u32,
    pub(super) most: u32,
    pub(super) eaten: u64,
    pub(super) few: Few,
    /// Built for the first search among more than a few.
    pub(super) plane: Option<Plane>,
    /// An emptied plane, kept to save an allocation.
    pub(super) spare_plane: Option<Plane>,
    pub(super) stacks: LazyStacks,
}

impl Default for Roster {
    fn default() -> Self {
        let most = Grid::MAX_ACTORS;
        Self {
            actor_in_slot: vec![],
            taken: vec![0],
            open: vec![u64::MAX],
            first_open: 0,
            living: 0,
            living_past_few: 0,
            most,
            eaten: 0,
            few: Few::default(),
            plane: None,
            spare_plane: None,
            stacks: LazyStacks::default(),
        }
    }
}

impl Roster {
    pub(super) fn clear(&mut self, keeps_shape: bool) {
        self.plane = None;
        if !keeps_shape {
            (self.stacks, self.spare_plane) = Default::default();
        }
        self.taken.fill(0);
        self.open.fill(u64::MAX);
        (self.first_open, self.living, self.living_past_few, self.eaten) = (0, 0, 0, 0);
    }

    #[inline(always)]
    pub(super) fn lowest_free_slot(&mut self) -> u32 {
        while self.open[self.first_open] == 0 {
            self.first_open += 1;
        }
        let word = self.first_open * 64 + self.open[self.first_open].trailing_zeros() as usize;
        word as u32 * 64 + self.taken[word].trailing_ones()
    }

    /// The actor of a slot, seated now if the species never needed that slot before.
    #[inline(always)]
    pub(super) fn actor(&mut self, slot: u32, species: Species, seats: &mut Vec<Seat>) -> Actor {
        match self.actor_in_slot.get(slot as usize) {
            Some(&actor) => actor,
            None => self.grow(slot, species, seats),
        }
    }

    #[inline(never)]
    fn grow(&mut self, slot: u32, species: Species, seats: &mut Vec<Seat>) -> Actor {
        for slot in self.actor_in_slot.len() as u32..=slot {
            let most = Grid::MAX_ACTORS;
            assert!(seats.len() < most as usize, "the world has grown past the limit of {most} actors");
            self.actor_in_slot.push(Actor::in_seat(seats.len()));
            seats.push(Seat::new(DEAD, Cell::NOWHERE, species, slot));
        }
        // There is always a word with a free slot, so the searches for one need no end test.
        let words = self.actor_in_slot.len() / 64 + 1;
        if words > self.taken.len() {
            self.taken.resize(words, 0);
            self.open.resize(words.div_ceil(64), u64::MAX);
        }
        self.actor_in_slot[slot as usize]
    }

    #[inline(always)]
    pub(super) fn take(&mut self, slot: u32) {
        let word = slot as usize / 64;
        self.taken[word] |= 1 << (slot % 64);
        self.open[word / 64] &= !(u64::from(self.taken[word] == u64::MAX) << (word % 64));
        self.living += 1;
        self.living_past_few += u32::from(slot as usize >= FEW);
    }

    #[inline(always)]
    pub(super) fn free(&mut self, slot: u32) {
        let word = slot as usize / 64;
        self.taken[word] &= !(1 << (slot % 64));
        self.open[word / 64] |= 1 << (word % 64);
        self.first_open = self.first_open.min(word / 64);
        self.living -= 1;
        self.living_past_few -= u32::from(slot as usize >= FEW);
    }

    /// The living, in slot order.
    #[inline]
    pub(super) fn actors(&self) -> impl Iterator<Item = Actor> {
        self.runs().flat_map(|(run, taken)| ones(taken).map(|bit| run[bit as usize]))
    }

    /// Appends the living in slot order.
    #[inline]
    pub(super) fn list(&self, into: &mut Vec<Actor>) {
        for (run, mut taken) in self.runs() {
            if taken == u64::MAX {
                into.extend_from_slice(run);
            } else {
                into.extend((0..taken.count_ones()).map(|_| {
                    let actor = run[taken.trailing_zeros() as usize];
                    taken &= taken - 1;
                    actor
                }));
            }
        }
    }

    pub(super) fn forget_plane(&mut self, seats: &[Seat]) {
        if let Some(mut plane) = self.plane.take() {
            self.actors().for_each(|actor| plane.set(seats[actor.seat()].cell, false));
            self.spare_plane = Some(plane);
        }
    }

    #[inline]
    pub(super) fn first(&self) -> Option<Actor> {
        let word = self.taken.iter().position(|&taken| taken != 0)?;
        Some(self.actor_in_slot[64 * word + self.taken[word].trailing_zeros() as usize])
    }

    /// The slots of the living, if none is past the first [`FEW`].
    #[inline(always)]
    pub(super) fn slots_of_few(&self) -> Option<u64> {
        (self.living_past_few == 0).then(|| self.taken[0])
    }

    /// What a pass over the living costs, in actors.
    #[inline]
    pub(super) fn cost_of_a_pass(&self) -> u32 {
        self.living + self.taken.len() as u32 / 4
    }

    #[inline]
    pub(super) fn runs(&self) -> impl Iterator<Item = (&[Actor], u64)> {
        self.actor_in_slot.chunks(64).zip(self.taken.iter().copied()).filter(|&(_, taken)| taken != 0)
    }
}

/// The places of the set bits, from the lowest.
#[inline]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
