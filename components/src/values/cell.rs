//! Places on the grid and the steps between them.

use serde::{Deserialize, Serialize};
use std::{fmt, ops};

/// A row and a column, counted from (1, 1) at the top left. It may lie off the grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(i32, i32)", into = "(i32, i32)")]
pub struct Cell(i32);

impl Cell {
    /// Where the dead are.
    pub const NOWHERE: Self = Self::near(-1, -1);

    /// The cell at this row and column.
    #[inline]
    pub fn new(row: i32, col: i32) -> Self {
        // Saturating keeps a far cell off the grid, where wrapping could bring it back on.
        let narrow = |n: i32| n.clamp(i16::MIN.into(), i16::MAX.into());
        Self::near(narrow(row), narrow(col))
    }

    /// For coordinates known to be on or near a grid.
    #[inline]
    pub(crate) const fn near(row: i32, col: i32) -> Self {
        Self(row << 16 | col & 0xffff)
    }

    /// The row in the upper half and the column in the lower. For cells of a grid they are not negative, and the sum
    /// of a cell's and an offset's is that of the cell it leads to.
    #[inline]
    pub(crate) const fn bits(self) -> i32 {
        self.0
    }

    #[inline]
    pub(crate) const fn from_bits(bits: i32) -> Self {
        Self(bits)
    }

    /// The row, growing southward.
    #[inline]
    pub const fn row(self) -> i32 {
        self.0 >> 16
    }

    /// The column, growing eastward.
    #[inline]
    pub const fn col(self) -> i32 {
        self.0 as i16 as i32
    }
}

/// [`Cell::NOWHERE`].
impl Default for Cell {
    fn default() -> Self {
        Self::NOWHERE
    }
}

impl From<(i32, i32)> for Cell {
    fn from((row, col): (i32, i32)) -> Self {
        Self::new(row, col)
    }
}

impl From<Cell> for (i32, i32) {
    fn from(cell: Cell) -> Self {
        (cell.row(), cell.col())
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.row(), self.col())
    }
}

/// The way from one cell to another. In files it is `[rows, columns]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(i32, i32)", into = "(i32, i32)")]
pub struct Offset {
    /// Rows southward.
    pub rows: i32,
    /// Columns eastward.
    pub cols: i32,
}

impl Offset {
    /// North, east, south and west.
    pub const FOUR: [Self; 4] = [Self::new(-1, 0), Self::new(0, 1), Self::new(1, 0), Self::new(0, -1)];

    /// The eight single steps, in reading order.
    pub const EIGHT: [Self; 8] = [
        Self::new(-1, -1),
        Self::new(-1, 0),
        Self::new(-1, 1),
        Self::new(0, -1),
        Self::new(0, 1),
        Self::new(1, -1),
        Self::new(1, 0),
        Self::new(1, 1),
    ];

    /// So many rows south and columns east.
    #[inline]
    pub const fn new(rows: i32, cols: i32) -> Self {
        Self { rows, cols }
    }

    /// See [`Cell::bits`].
    #[inline]
    pub(crate) const fn bits(self) -> i32 {
        (self.rows << 16).wrapping_add(self.cols)
    }

    /// The square of the Euclidean length.
    #[inline]
    pub const fn length_squared(self) -> u64 {
        (self.rows.unsigned_abs() as u64).pow(2) + (self.cols.unsigned_abs() as u64).pow(2)
    }
}

impl From<(i32, i32)> for Offset {
    fn from((rows, cols): (i32, i32)) -> Self {
        Self { rows, cols }
    }
}

impl From<Offset> for (i32, i32) {
    fn from(Offset { rows, cols }: Offset) -> Self {
        (rows, cols)
    }
}

/// It knows of no edges. On a wrapping grid the verbs and the layers take a sum beyond one for the cell round it.
impl ops::Add<Offset> for Cell {
    type Output = Self;

    #[inline]
    fn add(self, offset: Offset) -> Self {
        let along =
            |from: i32, by: i32| (i64::from(from) + i64::from(by)).clamp(i16::MIN.into(), i16::MAX.into()) as i32;
        Self::near(along(self.row(), offset.rows), along(self.col(), offset.cols))
    }
}

impl ops::Sub for Cell {
    type Output = Offset;

    #[inline]
    fn sub(self, from: Self) -> Offset {
        Offset::new(self.row() - from.row(), self.col() - from.col())
    }
}
