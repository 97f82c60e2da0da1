//! A bit for each cell that holds a species, laid out so that any 8 × 8 window is two loads.

use crate::{Cell, values::Rect};

/// Clear cells all round, so that a window may hang over an edge.
const MARGIN: i32 = 8;

/// The grid is cut into strips eight columns wide. A byte is one row of a strip, and a strip's rows lie end to end.
#[derive(Default)]
pub(super) struct Bitmap {
    /// Until it is, its bytes are clear.
    pub is_built: bool,
    height: usize,
    /// The first row and column that it has, the column a multiple of eight.
    top: i32,
    left: i32,
    bytes: Vec<u8>,
}

impl Bitmap {
    #[cold]
    pub fn build(&mut self, bounds: Rect, cells: impl Iterator<Item = Cell>) {
        (self.is_built, self.height) = (true, bounds.rows as usize + 3 * MARGIN as usize);
        (self.top, self.left) = (bounds.top - 1 - MARGIN, (bounds.left & !7) - MARGIN);
        self.bytes.resize(self.height * (bounds.cols as usize / 8 + 5), 0);
        cells.for_each(|cell| self.update(cell, true));
    }

    /// Clears it, given how many are in it and on which cells.
    pub fn put_away(&mut self, count: u32, cells: impl Iterator<Item = Cell>) {
        match self.is_built {
            true if self.bytes.len() / 256 <= count as usize => self.bytes.fill(0),
            true => cells.for_each(|cell| self.update(cell, false)),
            false => {}
        }
        self.is_built = false;
    }

    #[inline]
    fn place(&self, row: i32, col: i32) -> usize {
        (col - self.left) as u32 as usize / 8 * self.height + (row - self.top) as u32 as usize
    }

    #[inline]
    pub fn update(&mut self, cell: Cell, is_occupied: bool) {
        if self.is_built {
            let (place, bit) = (self.place(cell.row(), cell.col()), cell.col() & 7);
            self.bytes[place] = self.bytes[place] & !(1 << bit) | u8::from(is_occupied) << bit;
        }
    }

    /// Bit 8r + c is the cell at (`top` + r, `left` + c). The corner may lie up to eight cells out of bounds.
    #[inline]
    pub fn window(&self, top: i32, left: i32) -> u64 {
        let place = self.place(top, left);
        let strip = |place: usize| u64::from_le_bytes(self.bytes[place..place + 8].try_into().expect("eight bytes"));
        let (skipped, kept) = (left & 7, first_columns(8 - (left & 7)));
        strip(place) >> skipped & kept | strip(place + self.height) << (8 - skipped) & !kept
    }

    /// Asks memory for the windows around a cell.
    #[inline]
    pub fn prefetch(&self, cell: Cell) {
        [-4, 4]
            .into_iter()
            .for_each(|cols| crate::support::prefetch(&self.bytes, self.place(cell.row(), cell.col() + cols)));
    }
}

/// So many columns of a window, up to eight.
#[inline]
pub(super) fn first_columns(count: i32) -> u64 {
    0x0101_0101_0101_0101 * ((1 << count) - 1)
}
