//! Some of the actors in one block of seats.

use super::{
    Actor,
    bits::{MEMBERS, ones},
    seats::BLOCK,
};
use crate::Dice;

/// [`MEMBERS`] as the actors in the first eight seats, which is quicker to add to.
static LATER: [[Actor; 8]; 256] = {
    let (mut table, mut entry) = ([[Actor(0); 8]; 256], 0);
    while entry < 256 * 8 {
        table[entry / 8][entry % 8] = Actor(0).later(MEMBERS[entry / 8][entry % 8] as u32);
        entry += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(crate) struct Company {
    /// The actor in the block's first seat, and a bit for each seat from there on.
    pub first: Actor,
    pub(super) seats: u64,
}

impl Default for Company {
    fn default() -> Self {
        Self { first: Actor::NOBODY, seats: 0 }
    }
}

impl Company {
    /// One alone, wherever in its block it sits. It serves only to be listed by [`Company::actors`].
    pub fn of(actor: Actor) -> Self {
        Self { first: actor, seats: 1 }
    }

    #[inline(always)]
    pub(super) fn block(self) -> u32 {
        (self.first.seat() / BLOCK) as u32
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.seats.count_ones() as usize
    }

    /// The rest of the block.
    #[inline(always)]
    pub(super) fn others(self) -> Self {
        Self { seats: !self.seats, ..self }
    }

    /// In slot order.
    #[inline(always)]
    pub fn actors(self) -> impl Iterator<Item = Actor> {
        ones(self.seats).map(move |bit| self.first.later(bit))
    }

    /// Those whose place in the block passes a test. It makes no branch of the answer.
    #[inline(always)]
    pub fn only(self, test: impl Fn(u32) -> bool) -> Self {
        let (mut left, mut seats) = (self.seats, 0);
        while left != 0 {
            let rest = left & (left - 1);
            seats |= std::hint::select_unpredictable(test(left.trailing_zeros()), left ^ rest, 0);
            left = rest;
        }
        Self { seats, ..self }
    }

    #[inline(always)]
    pub fn by_chance(self, probability: f64, dice: &mut Dice) -> Self {
        Self { seats: dice.chances(probability, self.seats), ..self }
    }

    /// Writes them in slot order, and returns how many they are. It writes eight at a time and half a block with no
    /// branch, so there must be room for two blocks.
    // One copy of so much code is quicker than one in each phase.
    #[inline(never)]
    pub(super) fn list(self, into: &mut [Actor]) -> usize {
        let (into, mut listed) = (&mut into[..2 * BLOCK], 0);
        let mut firsts = [self.first.0; 8];
        for half in [0, 1] {
            if half == self.halves() {
                break;
            }
            for eight in 4 * half..4 * half + 4 {
                let set = (self.seats >> (8 * eight)) as u8 as usize;
                into[listed..][..8]
                    .copy_from_slice(&std::array::from_fn::<_, 8, _>(|lane| Actor(firsts[lane] + LATER[set][lane].0)));
                firsts = firsts.map(|first| Actor(first).later(8).0);
                listed += usize::from(MEMBERS[set][8] % 16);
            }
        }
        listed
    }

    /// Gives the first of every eight places in the block, as far as they may reach. A test before each eight would be
    /// wrongly guessed too often to pay.
    #[inline(always)]
    pub(super) fn by_eights(self, mut visit: impl FnMut(usize)) {
        for half in 0..self.halves() {
            let first = half % 2 * BLOCK / 2;
            visit(first);
            visit(first + 8);
            visit(first + 16);
            if (self.seats >> (first + 24)) as u8 != 0 {
                visit(first + 24);
            }
        }
    }

    /// How many halves of the block it takes to hold them.
    #[inline(always)]
    fn halves(self) -> usize {
        usize::from(self.seats != 0) + usize::from(self.seats >> 32 != 0)
    }
}
