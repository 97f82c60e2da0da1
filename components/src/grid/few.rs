//! The nearest among a few actors, by measuring the way to all of them at once with the widest vectors that the
//! processor has. The arithmetic is in whole numbers, so every processor gives the same answer.

use crate::Cell;
use fearless_simd::{Level, dispatch, i16x32, i32x16, mask32x16, prelude::*, u32x16};

/// How many slots count as a few.
pub(super) const FEW: usize = 64;

/// The cells of a species' first slots.
pub(super) struct Few {
    /// The last place takes all the later slots, to save a branch.
    cells: [u32; FEW + 1],
    /// A search made ahead of need. It holds until one of the species moves or is born, for those of its finds that
    /// are still alive.
    foreseen: Found,
}

/// The slots at the least distance from a cell.
#[derive(Clone, Copy)]
pub(super) struct Found {
    from: Cell,
    pub(super) squared: u32,
    pub(super) slots: u64,
}

impl Default for Few {
    fn default() -> Self {
        Self { cells: [0; FEW + 1], foreseen: Found { from: Cell::NOWHERE, squared: 0, slots: 0 } }
    }
}

impl Few {
    #[inline(always)]
    pub(super) fn note(&mut self, slot: u32, cell: Cell) {
        (self.cells[FEW.min(slot as usize)], self.foreseen.slots) = (cell.packed(), 0);
    }

#[inline(always)]
    pub(super) fn cell(&self, slot: u32) -> Cell {
        Cell::unpacked(self.cells[slot as usize % FEW])
    }

    /// The nearest of the slots in `among`.
    #[inline(always)]
    pub(super) fn nearest(&self, level: Level, among: u64, from: Cell) -> Found {
        let slots = self.foreseen.slots & among;
        if self.foreseen.from == from && slots != 0 {
            Found { slots, ..self.foreseen }
        } else {
            self.search(level, among, from)
        }
    }

    /// Searches for whoever is likely to ask next. A search is a long chain of dependent instructions, and so the
    /// processor gets through it while it is busy with the rest of this turn.
    #[inline(always)]
    pub(super) fn foresee(&mut self, level: Level, living: u64, from: Cell) {
        self.foreseen = self.search(level, living, from);
    }

    #[inline(always)]
    fn search(&self, level: Level, among: u64, from: Cell) -> Found {
        let (squared, slots) = dispatch!(level, simd => match among >> 32 {
            0 => search::<_, 2>(simd, &self.cells, among, from),
            _ => search::<_, 4>(simd, &self.cells, among, from),
        });
        Found { from, squared, slots }
    }
}

#[inline(always)]
fn search<S: Simd, const VECTORS: usize>(simd: S, few: &[u32; FEW + 1], among: u64, from: Cell) -> (u32, u64) {
    let (from, far) = (u32x16::splat(simd, from.packed()).bitcast::<i16x32<S>>(), i32x16::splat(simd, i32::MAX));
    let (mut distances, mut least) = ([far; VECTORS], far);
    for (part, distances) in distances.iter_mut().enumerate() {
        let ways = u32x16::from_slice(simd, &few[16 * part..][..16]).bitcast::<i16x32<S>>() - from;
        let present = mask32x16::from_bitmask(simd, among >> (16 * part));
        *distances = present.select(simd.pairwise_dot_product_i16x32(ways, ways), far);
        least = least.min(*distances);
    }
    let (least, mut tied) = (least.reduce_min(), 0);
    for (part, distances) in distances.iter().enumerate() {
        tied |= distances.simd_eq(least).to_bitmask() << (16 * part);
    }
    (least as u32, tied & among)
}
