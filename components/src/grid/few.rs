//! The nearest among a few actors on a small grid, by measuring the way to all of them at once with the widest vectors
//! that the processor has. The arithmetic is in whole numbers, so every processor gives the same answer.

use crate::Cell;
use fearless_simd::{Level, dispatch, mask16x32, prelude::*, u16x32};

/// How many slots count as a few.
pub(super) const FEW: usize = 64;

/// The longest side at which a squared distance fits 16 bits.
pub(super) const SMALL: u32 = 181;

/// The cells of a species' first slots. The last place takes all the later slots, to save a branch.
pub(super) struct Few {
    rows: [u16; FEW + 1],
    cols: [u16; FEW + 1],
    /// A search made ahead of need, and where from. It holds until one of the species moves or is born, for those of
    /// its finds that are still alive.
    foreseen: (Cell, Found),
}

/// The least squared distance, and the slots that are at it.
type Found = (u32, u64);

impl Default for Few {
    fn default() -> Self {
        Self { rows: [0; FEW + 1], cols: [0; FEW + 1], foreseen: (Cell::NOWHERE, (0, 0)) }
    }
}

impl Few {
    #[inline(always)]
    pub(super) fn note(&mut self, slot: u32, cell: Cell) {
        let place = FEW.min(slot as usize);
        (self.rows[place], self.cols[place]) = (cell.row() as u16, cell.col() as u16);
        self.foreseen.1.1 = 0;
    }

    #[inline(always)]
    pub(super) fn cell(&self, slot: u32) -> Cell {
        Cell::near(self.rows[slot as usize % FEW].into(), self.cols[slot as usize % FEW].into())
    }

    /// The nearest of the slots in `among`.
    #[inline(always)]
    pub(super) fn nearest(&self, level: Level, among: u64, from: Cell) -> Found {
        match self.foreseen {
            (cell, (squared, slots)) if cell == from && slots & among != 0 => (squared, slots & among),
            _ => self.measure(level, among, from),
        }
    }

    /// Searches for whoever is likely to ask next. A search is a long chain of dependent instructions, and so the
    /// processor gets through it while it is busy with the rest of this turn.
    #[inline(always)]
    pub(super) fn foresee(&mut self, level: Level, living: u64, from: Cell) {
        self.foreseen = (from, self.measure(level, living, from));
    }

    #[inline(always)]
    fn measure(&self, level: Level, among: u64, from: Cell) -> Found {
        dispatch!(level, simd => match among >> 32 {
            0 => self.search::<_, 1>(simd, among, from),
            _ => self.search::<_, 2>(simd, among, from),
        })
    }

    #[inline(always)]
    fn search<S: Simd, const VECTORS: usize>(&self, simd: S, among: u64, from: Cell) -> Found {
        let far = u16x32::splat(simd, u16::MAX);
        let (mut distances, mut least) = ([far; VECTORS], far);
        for (part, distances) in distances.iter_mut().enumerate() {
            let down = u16x32::from_slice(simd, &self.rows[32 * part..][..32]) - from.row() as u16;
            let across = u16x32::from_slice(simd, &self.cols[32 * part..][..32]) - from.col() as u16;
            *distances = mask16x32::from_bitmask(simd, among >> (32 * part)).select(down * down + across * across, far);
            least = least.min(*distances);
        }
        let (least, mut tied) = (least.reduce_min(), 0);
        for (part, distances) in distances.iter().enumerate() {
            tied |= distances.simd_eq(least).to_bitmask() << (32 * part);
        }
        (least.into(), tied & among)
    }
}
