//! The nearest among a few actors on a small grid, by measuring the way to all of them at once with the widest vectors
//! that the processor has. The arithmetic is in whole numbers, so every processor gives the same answer.

use crate::Cell;
use fearless_simd::{Level, dispatch, mask8x32, prelude::*, u8x32};

/// How many slots count as a few.
pub(super) const FEW: usize = 64;

/// The longest side at which a row or a column fits a byte.
pub(super) const SMALL: u32 = 255;

/// Squared distances are bytes too, and from this one on they are not told apart.
pub(super) const FAR: u32 = 15 * 15;

const SQUARES: [u8; 32] = {
    let (mut squares, mut place) = ([0; 32], 0);
    while place < 32 {
        squares[place] = (place as u8 % 16).pow(2);
        place += 1;
    }
    squares
};

/// The cells of a species' first slots. The last place takes all the later slots, to save a branch.
pub(super) struct Few {
    rows: [u8; FEW + 1],
    cols: [u8; FEW + 1],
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
        (self.rows[place], self.cols[place]) = (cell.row() as u8, cell.col() as u8);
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
        let far = u8x32::splat(simd, u8::MAX);
        let (mut distances, mut least) = ([far; VECTORS], far);
        for (part, distances) in distances.iter_mut().enumerate() {
            let all = squared(simd, &self.rows[32 * part..], from.row()).saturating_add(squared(
                simd,
                &self.cols[32 * part..],
                from.col(),
            ));
            *distances = mask8x32::from_bitmask(simd, among >> (32 * part)).select(all, far);
            least = least.min(*distances);
        }
        let (least, mut tied) = (least.reduce_min(), 0);
        for (part, distances) in distances.iter().enumerate() {
            tied |= distances.simd_eq(least).to_bitmask() << (32 * part);
        }
        (least.into(), tied & among)
    }
}

/// The square of the way to each of 32 coordinates, up to [`FAR`].
#[inline(always)]
fn squared<S: Simd>(simd: S, theirs: &[u8], own: i32) -> u8x32<S> {
    let (theirs, own) = (u8x32::from_slice(simd, &theirs[..32]), u8x32::splat(simd, own as u8));
    u8x32::from_slice(simd, &SQUARES).swizzle_dyn_within_blocks((theirs.max(own) - theirs.min(own)).min(15))
}
