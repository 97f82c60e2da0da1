//! A bit for each cell that holds a species, laid out so that any 8 × 8 window is two loads.

use super::{Area, exclusive::Exclusive};
use crate::{Cell, Species};

/// Clear cells all round, so that a window may hang over an edge.
const MARGIN: i32 = 8;
const EACH_ROW: u64 = 0x0101_0101_0101_0101;

/// The grid is cut into strips eight columns wide. A byte is one row of a strip, and a strip's rows lie end to end.
pub(super) struct Plane {
    height: usize,
    /// The first row and column that it has, the column a multiple of eight.
    top: i32,
    left: i32,
    bytes: Vec<u8>,
}

impl Plane {
    pub(super) fn new(area: Area) -> Self {
        let (height, strips) = (area.rows as usize + 3 * MARGIN as usize, area.cols as usize / 8 + 5);
        Self { height, top: area.top - 1 - MARGIN, left: (area.left & !7) - MARGIN, bytes: vec![0; height * strips] }
    }

    /// Marks a species eight cells at a time, which beats going to each member unless they are sparse.
    pub(super) fn copy(&mut self, cells: &Exclusive, area: Area, species: Species) {
        for row in area.row_numbers() {
            for strip in (area.left & !7..=area.right()).step_by(8) {
                let (first, place) = (strip.max(area.left), self.place(row, strip));
                let wanted = FIRST_COLUMNS[(area.right() + 1 - first).min(8) as usize] as u8;
                self.bytes[place] =
                    (cells.eight(cells.place(Cell::near(row, first)), species) & wanted) << (first - strip);
            }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        for col in [cell.col() - WINDOW_REACH, cell.col() + 8 - WINDOW_REACH] {
            crate::prefetch(&self.bytes, self.place(cell.row(), col));
        }
    }

    #[inline(always)]
    fn place(&self, row: i32, col: i32) -> usize {
        (col - self.left) as u32 as usize / 8 * self.height + (row - self.top) as u32 as usize
    }

    #[inline(always)]
    pub(super) fn set(&mut self, cell: Cell, is_occupied: bool) {
        let (place, bit) = (self.place(cell.row(), cell.col()), cell.col() & 7);
        self.bytes[place] = self.bytes[place] & !(1 << bit) | u8::from(is_occupied) << bit;
    }

    /// Bit 8r + c is the cell at (`top` + r, `left` + c). The corner may lie up to eight cells off the grid.
    #[inline(always)]
    pub(super) fn window(&self, top: i32, left: i32) -> u64 {
        let place = self.place(top, left);
        let strip = |place: usize| u64::from_le_bytes(self.bytes[place..place + 8].try_into().expect("eight bytes"));
        let (skipped, kept) = (left & 7, FIRST_COLUMNS[8 - (left & 7) as usize]);
        strip(place) >> skipped & kept | strip(place + self.height) << (8 - skipped) & !kept
    }

    /// The window whose cell (3, 3) is `centre`.
    #[inline(always)]
    pub(super) fn window_around(&self, centre: Cell) -> u64 {
        self.window(centre.row() - WINDOW_REACH, centre.col() - WINDOW_REACH)
    }
}

/// How far [`Plane::window_around`] reaches in every direction.
pub(super) const WINDOW_REACH: i32 = 3;

/// The bit of the centre in [`Plane::window_around`].
pub(super) const CENTRE: u64 = 1 << (9 * WINDOW_REACH);

/// The first n columns of a window.
pub(super) const FIRST_COLUMNS: [u64; 9] = {
    let (mut masks, mut n) = ([0; 9], 0);
    while n <= 8 {
        masks[n] = EACH_ROW * ((1 << n) - 1);
        n += 1;
    }
    masks
};
