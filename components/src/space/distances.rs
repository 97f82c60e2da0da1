//! The distances from one cell to a whole block of actors at once. The arithmetic is in whole numbers, so every processor
//! gives the same answer.

use super::Space;
use crate::{
    Cell, Group, Sight,
    population::{BLOCK, Population},
    support::bits::ones,
};
use fearless_simd::{Level, dispatch, i16x8, i16x16, i32x4, i32x8, prelude::*, u32x8};

/// Squared distances from this one on are not told apart.
pub(super) const FAR: u32 = i16::MAX as u32;

impl Space {
    /// By species and then by slot.
    #[inline]
    pub fn for_each_in_sight(
        &self,
        population: &Population,
        from: Cell,
        sight: Sight,
        group: Group,
        mut visit: impl FnMut(Cell),
    ) {
        if !self.is_short(from, sight) {
            std::hint::cold_path();
            let cells = population.standing_of(group).map(|(_, cell)| cell);
            return cells
                .filter(|&cell| self.shape.offset(from, cell).length_squared() < sight.squared.into())
                .for_each(visit);
        }
        population.blocks_of(group).for_each(|(block, living)| {
            let cells = population.cells_of(block);
            ones(closer(cells, living, from, sight.squared as i16))
                .for_each(|bit| visit(Cell::from_bits(cells[bit as usize])));
        });
    }

    #[inline]
    pub fn is_any_in_sight(&self, population: &Population, from: Cell, sight: Sight, group: Group) -> bool {
        if self.is_short(from, sight) {
            return dispatch!(self.vectors, simd => least_squared(simd, population, from, group)) < sight.squared;
        }
        std::hint::cold_path();
        let mut is_any = false;
        self.for_each_in_sight(population, from, sight, group, |_| is_any = true);
        is_any
    }

    /// Whether vectors can measure all that is in sight.
    #[inline]
    fn is_short(&self, from: Cell, sight: Sight) -> bool {
        sight.squared <= FAR && !self.shape.wraps() && self.shape.contains(from)
    }
}

/// The squared distance to the nearest of a group, or [`FAR`].
#[inline(always)]
fn least_squared<S: Simd>(simd: S, population: &Population, from: Cell, group: Group) -> u32 {
    let (from, mut least) = (i32x8::splat(simd, from.bits()).bitcast::<i16x16<S>>(), u32x8::splat(simd, FAR));
    for species in population.members(group) {
        for &block in &population.slots(species).blocks {
            let living = population.blocks[block as usize].living;
            for (eight, cells) in population.cells_of(block).as_chunks::<8>().0.iter().enumerate() {
                if eight == 4 && living >> 32 == 0 {
                    break;
                }
                let way = i32x8::from_slice(simd, cells).bitcast::<i16x16<S>>() - from;
                least = least.min(way.pairwise_dot_product(way).bitcast::<u32x8<S>>());
            }
        }
    }
    least.reduce_min()
}

/// A bit for each actor whose squared distance is below a limit. Here and below, the vectors are those that every
/// processor of a kind has, since wider ones save less than the call to them costs.
#[inline]
fn closer(cells: &[i32; BLOCK], living: u64, from: Cell, limit: i16) -> u64 {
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

/// The least squared distance, and a bit for each actor at it.
#[inline(always)]
pub(super) fn closest(cells: &[i32; BLOCK], living: u64, from: Cell) -> (u32, u64) {
    #[inline(never)]
    fn in_whole_block(cells: &[i32; BLOCK], from: Cell) -> (u32, u64) {
        dispatch!(Level::baseline(), simd => closest_of::<_, 4>(simd, cells, from))
    }
    if living >> 32 == 0 {
        dispatch!(Level::baseline(), simd => closest_of::<_, 2>(simd, cells, from))
    } else {
        in_whole_block(cells, from)
    }
}

#[inline(always)]
fn closest_of<S: Simd, const SIXTEENS: usize>(simd: S, cells: &[i32; BLOCK], from: Cell) -> (u32, u64) {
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
fn sixteen<S: Simd>(simd: S, cells: &[i32; BLOCK], part: usize, from: Cell) -> i16x16<S> {
    let from: i16x8<S> = i32x4::splat(simd, from.bits()).bitcast();
    let low = four(simd, &cells[16 * part..], from).saturating_narrow(four(simd, &cells[16 * part + 4..], from));
    low.combine(four(simd, &cells[16 * part + 8..], from).saturating_narrow(four(simd, &cells[16 * part + 12..], from)))
}

#[inline(always)]
fn four<S: Simd>(simd: S, cells: &[i32], from: i16x8<S>) -> i32x4<S> {
    let way = i32x4::from_slice(simd, &cells[..4]).bitcast::<i16x8<S>>() - from;
    way.pairwise_dot_product(way)
}
