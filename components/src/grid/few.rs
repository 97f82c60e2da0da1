//! Searches that measure the way to a whole block of seats at once. The arithmetic is in whole numbers, so every
//! processor gives the same answer.

use super::{
    Actor, Grid,
    bits::{one_of, ones},
    seats::BLOCK,
};
use crate::{Cell, Group, Sight, Species};
use fearless_simd::{Level, dispatch, i16x8, i16x16, i32x4, i32x8, prelude::*, u32x8};

/// Squared distances from this one on are not told apart.
pub(super) const FAR: u32 = i16::MAX as u32;

/// The nearest of a species to a cell.
#[derive(Clone, Copy)]
pub(super) struct Found {
    from: Cell,
    actor: Actor,
    pub cell: Cell,
    pub squared: u32,
}

impl Found {
    pub const NOTHING: Self = Self { from: Cell::NOWHERE, actor: Actor::NOBODY, cell: Cell::NOWHERE, squared: FAR };
}

impl Grid {
    /// The cell of each of a species or group that is in sight of a cell, by species and then by slot. It looks at
    /// every one of them, quickly, so it suits a group that moves more often than it is looked for.
    #[inline(always)]
    pub fn for_each_in_sight(&self, from: Cell, sight: Sight, group: impl Into<Group>, mut visit: impl FnMut(Cell)) {
        self.expect_whole("list");
        let is_short = self.is_short(from, sight);
        for species in self.members(group) {
            for &block in &self.roster(species).blocks {
                let (cells, living) = (self.seats.cells_of(block), self.seats.blocks[block as usize].living);
                let seen = if is_short { closer(cells, living, from.bits(), sight.squared as i16) } else { living };
                for cell in ones(seen).map(|bit| Cell::from_bits(cells[bit as usize])) {
                    if is_short || self.sees(from, sight, cell) {
                        visit(cell);
                    }
                }
            }
        }
    }

    /// Whether [`Grid::for_each_in_sight`] would find anyone.
    #[inline(always)]
    pub fn is_any_in_sight(&self, from: Cell, sight: Sight, group: impl Into<Group>) -> bool {
        let group = group.into();
        if !self.is_short(from, sight) {
            std::hint::cold_path();
            return self.cells(group).any(|cell| self.sees(from, sight, cell));
        }
        self.expect_whole("list");
        self.expect_declared_group(group);
        dispatch!(self.vectors, simd => self.least_squared(simd, from, group)) < sight.squared
    }

    /// The squared distance to the nearest of a group, or [`FAR`].
    #[inline(always)]
    fn least_squared<S: Simd>(&self, simd: S, from: Cell, group: Group) -> u32 {
        let (from, mut least) = (i32x8::splat(simd, from.bits()).bitcast::<i16x16<S>>(), u32x8::splat(simd, FAR));
        self.for_each_block(
            group,
            #[inline(always)]
            |cells, living| {
                for (eight, cells) in cells.as_chunks::<8>().0.iter().enumerate() {
                    if eight == 4 && living >> 32 == 0 {
                        break;
                    }
                    let way = i32x8::from_slice(simd, cells).bitcast::<i16x16<S>>() - from;
                    least = least.min(way.pairwise_dot_product(way).bitcast::<u32x8<S>>());
                }
            },
        );
        least.reduce_min()
    }

    /// The cells and the living of each of a group's blocks, in an order that no result may depend on.
    #[inline(always)]
    fn for_each_block(&self, group: Group, mut visit: impl FnMut(&[i32; BLOCK], u64)) {
        /// Up to this many, it is quicker to try every block than to look the group's up.
        const FEW: usize = 8;
        let blocks = &self.seats.blocks;
        if blocks.len() <= FEW {
            for (number, block) in (0..).zip(blocks) {
                if group.contains(block.species) {
                    visit(self.seats.cells_of(number), block.living);
                }
            }
            return;
        }
        for &number in self.members(group).flat_map(|species| &self.rosters[species.number()].blocks) {
            visit(self.seats.cells_of(number), blocks[number as usize].living);
        }
    }

    #[inline(always)]
    fn sees(&self, from: Cell, sight: Sight, cell: Cell) -> bool {
        self.shape.offset(from, cell).length_squared() < sight.squared.into()
    }

    /// Whether vectors can measure all that is in sight.
    #[inline(always)]
    fn is_short(&self, from: Cell, sight: Sight) -> bool {
        sight.squared <= FAR && !self.shape.wraps() && self.shape.contains(from)
    }

    /// The nearest of another species, if all of it is in its first block.
    #[inline(always)]
    pub(super) fn nearest_of_few(&mut self, from: Cell, species: Species) -> Option<Found> {
        let foreseen = self.turn.foreseen;
        let holds = foreseen.from == from
            && foreseen.actor.species() == species
            && !self.turn.stirred[species.number()]
            && self.seats.standing(foreseen.actor).is_some();
        let (found, block) = if holds {
            self.turn.foreseen.from = Cell::NOWHERE;
            (foreseen, (foreseen.actor.seat() / BLOCK) as u32)
        } else {
            let block = self.rosters[species.number()].only_block().filter(|_| self.searches_few)?;
            (self.search_block(block, species, from), block)
        };
        // A search is a long chain of dependent instructions. Made now for whoever is next, it is done while the
        // processor is busy with the rest of this turn. One of the nearest that is still there is still a fair draw.
        if let Some(next) = self.seats.cell_bits(std::mem::replace(&mut self.turn.next, Actor::NOBODY)) {
            self.turn.foreseen = self.search_block(block, species, Cell::from_bits(next));
            self.turn.stirred[species.number()] = false;
        }
        Some(found)
    }

    #[inline(always)]
    fn search_block(&mut self, block: u32, species: Species, from: Cell) -> Found {
        let (cells, living) = (self.seats.cells_of(block), self.seats.blocks[block as usize].living);
        let (squared, tied) = match (living | self.seats_without_vectors) >> 32 {
            // The vectors that every processor of a kind has. Wider ones save less than the call to them costs.
            0 => dispatch!(Level::baseline(), simd => search::<_, 2>(simd, cells, from.bits())),
            _ => search_all(cells, living, from, self.seats_without_vectors == 0),
        };
        let seat = one_of(tied & living, self.dice.bits()) as usize % BLOCK;
        Found {
            from,
            actor: Actor::new(block as usize * BLOCK + seat, species),
            cell: Cell::from_bits(cells[seat]),
            squared,
        }
    }
}

/// A bit for each seat whose squared distance is below a limit.
#[inline(always)]
fn closer(cells: &[i32; BLOCK], living: u64, from: i32, limit: i16) -> u64 {
    dispatch!(Level::baseline(), simd => {
        let mut seen = 0;
        for part in 0..BLOCK / 16 {
            if part == 2 && living >> 32 == 0 {
                break;
            }
            seen |= sixteen(simd, cells, part, from).simd_lt(limit).to_bitmask() << (16 * part);
        }
        seen
    })
}

#[cold]
fn search_all(cells: &[i32; BLOCK], living: u64, from: Cell, uses_vectors: bool) -> (u32, u64) {
    if uses_vectors {
        return dispatch!(Level::baseline(), simd => search::<_, 4>(simd, cells, from.bits()));
    }
    let squared = |seat: u32| (Cell::from_bits(cells[seat as usize]) - from).length_squared().min(FAR.into()) as u32;
    let least = ones(living).map(squared).min().unwrap_or(FAR);
    (least, ones(living).filter(|&seat| squared(seat) == least).fold(0, |tied, seat| tied | 1 << seat))
}

/// The least squared distance, and a bit for each seat that is at it.
#[inline(always)]
fn search<S: Simd, const SIXTEENS: usize>(simd: S, cells: &[i32; BLOCK], from: i32) -> (u32, u64) {
    let (mut distances, mut least) = ([i16x16::splat(simd, 0); SIXTEENS], i16x16::splat(simd, i16::MAX));
    for (part, distances) in distances.iter_mut().enumerate() {
        *distances = sixteen(simd, cells, part, from);
        least = least.min(*distances);
    }
    let (least, mut tied) = (least.reduce_min(), 0);
    for (part, distances) in distances.iter().enumerate() {
        tied |= distances.simd_eq(least).to_bitmask() << (16 * part);
    }
    (least as u32, tied)
}

/// The squared distances to a quarter of a block. A cell's bits are a pair of 16-bit coordinates.
#[inline(always)]
fn sixteen<S: Simd>(simd: S, cells: &[i32; BLOCK], part: usize, from: i32) -> i16x16<S> {
    let from: i16x8<S> = i32x4::splat(simd, from).bitcast();
    let low = four(simd, &cells[16 * part..], from).saturating_narrow(four(simd, &cells[16 * part + 4..], from));
    low.combine(four(simd, &cells[16 * part + 8..], from).saturating_narrow(four(simd, &cells[16 * part + 12..], from)))
}

#[inline(always)]
fn four<S: Simd>(simd: S, cells: &[i32], from: i16x8<S>) -> i32x4<S> {
    let way = i32x4::from_slice(simd, &cells[..4]).bitcast::<i16x8<S>>() - from;
    way.pairwise_dot_product(way)
}
