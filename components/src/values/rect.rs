//! A rectangle of cells: all of a world's, or those in and around one tile.

use super::{Cell, Shape};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub top: i32,
    pub left: i32,
    pub rows: u32,
    pub cols: u32,
}

impl Rect {
    pub fn of(shape: Shape) -> Self {
        Self { top: 1, left: 1, rows: shape.rows(), cols: shape.cols() }
    }

    /// The part of this one, widened all round, that lies in another.
    pub fn widened_within(self, by: u32, bounds: Self) -> Self {
        let (top, left) = ((self.top - by as i32).max(bounds.top), (self.left - by as i32).max(bounds.left));
        let (bottom, right) =
            ((self.bottom() + by as i32).min(bounds.bottom()), (self.right() + by as i32).min(bounds.right()));
        Self { top, left, rows: (bottom + 1 - top).max(0) as u32, cols: (right + 1 - left).max(0) as u32 }
    }

    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (cell.row() - self.top).cast_unsigned() < self.rows && (cell.col() - self.left).cast_unsigned() < self.cols
    }

    pub fn bottom(self) -> i32 {
        self.top + self.rows as i32 - 1
    }

    pub fn right(self) -> i32 {
        self.left + self.cols as i32 - 1
    }

    pub fn row_numbers(self) -> RangeInclusive<i32> {
        self.top..=self.bottom()
    }
}
