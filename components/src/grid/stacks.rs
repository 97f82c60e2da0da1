//! The index of a grid whose cells hold any number of actors.
//!
//! A species is indexed when someone first asks where its members are, and forgotten when they all take their turns.
//! So a species that nobody looks for while it moves costs nothing to move, and no phase pays for more than one pass.

use super::{Actor, Grid};
use crate::{Cell, Group, Shape, Species, prefetch};
use std::sync::{Mutex, OnceLock, atomic::Ordering};

#[derive(Default)]
pub(super) struct LazyStacks {
    built: OnceLock<Stacks>,
    /// Emptied stacks, kept to save an allocation.
    spare: Mutex<Stacks>,
}

/// Who of one species is on each cell. A stack is a list of slots from the highest down, an order that does not depend
/// on who came first.
#[derive(Default)]
pub(super) struct Stacks {
    /// For each cell in reading order, the link to its top slot and its height.
    pub(super) tops: Vec<[u32; 2]>,
    /// For each link, the next one down. A link is a slot plus one, and 0 is the end.
    below: Vec<u32>,
}

impl LazyStacks {
    #[inline(always)]
    pub(super) fn get(&self) -> Option<&Stacks> {
        self.built.get()
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, shape: Shape, cell: Cell) {
        for (stacks, rows) in self.built.get().into_iter().flat_map(|stacks| [-1, 0, 1].map(|rows| (stacks, rows))) {
            prefetch(&stacks.tops, shape.index(Cell::near(cell.row() + rows, cell.col())));
        }
    }

    #[inline(always)]
    pub(super) fn built(&mut self) -> Option<&mut Stacks> {
        self.built.get_mut()
    }
}

impl Stacks {
    #[inline(always)]
    pub(super) fn height(&self, index: usize) -> u32 {
        self.tops[index][1]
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

    /// Returns the stack's new height.
    pub(super) fn insert(&mut self, index: usize, slot: u32) -> u32 {
        let link = slot + 1;
        if self.below.len() <= link as usize {
            self.below.resize(link as usize + 1, 0);
        }
        self.below[link as usize] = std::mem::replace(self.place_of(index, link), link);
        self.tops[index][1] += 1;
        self.height(index)
    }

    /// Returns the stack's new height.
    pub(super) fn remove(&mut self, index: usize, slot: u32) -> u32 {
        *self.place_of(index, slot + 1) = self.below[slot as usize + 1];
        self.tops[index][1] -= 1;
        self.height(index)
    }
}

impl Grid {
    #[inline(always)]
    pub(super) fn stacks(&self, species: Species) -> &Stacks {
        self.roster(species).stacks.built.get_or_init(|| self.build_stacks(species))
    }

    /// Who of a species is on a cell of the grid.
    #[inline(always)]
    pub(super) fn stack(&self, species: Species, cell: Cell) -> impl Iterator<Item = Actor> {
        let (stacks, roster) = (self.stacks(species), self.roster(species));
        let mut link = stacks.tops[self.shape.index(cell)][0] as usize;
        std::iter::from_fn(move || {
            let actor = roster.actor_in_slot[link.checked_sub(1)?];
            link = stacks.below[link] as usize;
            Some(actor)
        })
    }

    #[inline(never)]
    fn build_stacks(&self, species: Species) -> Stacks {
        let (shape, roster, seats) = (self.shape, self.roster(species), &self.seats[..]);
        self.indexed.fetch_or(1 << species.number(), Ordering::Relaxed);
        let mut stacks = roster.stacks.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
        if stacks.tops.is_empty() {
            stacks.tops = vec![[0; 2]; shape.area() as usize];
        }
        stacks.below.resize(roster.actor_in_slot.len() + 1, 0);
        let (tops, below) = (&mut stacks.tops[..], &mut stacks.below[..]);
        roster.actors().for_each(|actor| {
            let seat = seats[actor.seat()];
            let (link, [top, height]) = (seat.slot() + 1, &mut tops[shape.index(seat.cell)]);
            (below[link as usize], *top, *height) = (*top, link, *height + 1);
        });
        stacks
    }

    /// Drops what would be dearer to keep up through a group's turns than to build again.
    #[inline]
    pub(crate) fn forget_indexes(&mut self, group: Group) {
        for species in self.members(group) {
            if !self.is_indexed(species) {
                continue;
            }
            let roster = &mut self.rosters[species.number()];
            if self.shape.is_shared() || self.searches_few && roster.slots_of_few().is_some() {
                roster.forget_plane(&self.seats);
                *self.indexed.get_mut() &= !(u32::from(self.vacancies.is_none()) << species.number());
            }
            let Some(mut stacks) = roster.stacks.built.take() else { continue };
            if self.shape.area() / 32 <= roster.living {
                stacks.tops.fill([0; 2]);
            } else {
                roster.actors().for_each(|actor| stacks.tops[self.shape.index(self.seats[actor.seat()].cell)] = [0; 2]);
            }
            roster.stacks.spare = Mutex::new(stacks);
        }
    }
}
