//! The geometry of a grid: its size, its edges, and what counts as near.

use crate::{Cell, Offset};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// A world's size, whether its edges wrap, and how actors stand in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    rows: u32,
    cols: u32,
    wraps: bool,
    shared: bool,
    #[serde(default, skip_serializing_if = "Places::are_cells")]
    places: Places,
}

/// What an actor has for a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Places {
    #[default]
    Cells,
    Points,
    None,
}

impl Places {
    fn are_cells(&self) -> bool {
        *self == Self::Cells
    }
}

/// The cells around a cell, which is not itself among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    /// Within this many steps north, east, south or west: von Neumann's diamond.
    Four(u32),
    /// Within this many steps, diagonals included: Moore's square.
    Eight(u32),
    /// At this Euclidean distance or less.
    Round(u32),
    /// Within this many steps along its row or its column: a cross.
    Axes(u32),
}

impl Neighbourhood {
    /// How far it reaches along a row or column.
    #[inline]
    pub(crate) const fn radius(self) -> i32 {
        let (Self::Four(radius) | Self::Eight(radius) | Self::Round(radius) | Self::Axes(radius)) = self;
        // No two cells are farther apart than this, by any measure.
        let enough = 2 * Shape::MAX_SIDE;
        (if radius < enough { radius } else { enough }) as i32
    }

    /// How far it reaches sideways, so many rows from the centre.
    #[inline]
    pub(crate) const fn half_width(self, rows: i32) -> i32 {
        let radius = self.radius();
        match self {
            Self::Four(_) => radius - rows.abs(),
            Self::Eight(_) => radius,
            Self::Round(_) => (radius * radius - rows * rows).isqrt(),
            Self::Axes(_) if rows == 0 => radius,
            Self::Axes(_) => 0,
        }
    }
}

/// How far an actor sees: whatever is strictly closer than a Euclidean distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sight {
    pub(crate) squared: u32,
}

impl Sight {
    /// Sees the whole grid.
    pub const UNLIMITED: Self = Self { squared: i32::MAX as u32 };

    /// Sees what is strictly closer than `distance`.
    #[inline]
    pub fn closer_than(distance: f64) -> Self {
        let square = distance * distance.max(0.0);
        let floor = square as u32;
        Self { squared: floor.saturating_add((f64::from(floor) < square).into()) }.min(Self::UNLIMITED)
    }
}

impl Shape {
    /// The most rows, and the most columns, that a grid can have.
    pub const MAX_SIDE: u32 = 16_384;

    /// A world with no space. To the verbs of cells it is one cell that everyone shares.
    pub const SPACELESS: Self = Self { places: Places::None, ..Self::new(1, 1).shared() };

    /// A bounded grid with at most one actor on a cell.
    pub const fn new(rows: u32, cols: u32) -> Self {
        Self { rows, cols, wraps: false, shared: false, places: Places::Cells }
    }

    /// The same grid with each edge joined to its opposite.
    pub const fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// The same grid with room for any number of actors on a cell.
    pub const fn shared(self) -> Self {
        Self { shared: true, ..self }
    }

    /// The same world with a point and a heading for each actor. Its cell is the one under its point, and is shared.
    pub const fn continuous(self) -> Self {
        Self { places: Places::Points, ..self.shared() }
    }

    /// The same kind of grid at another size.
    pub const fn resized(self, rows: u32, cols: u32) -> Self {
        Self { rows, cols, ..self }
    }

    /// Says what is wrong with a size that no grid can have.
    pub fn check(self) -> Result<(), String> {
        let (Self { rows, cols, .. }, most) = (self, Self::MAX_SIDE);
        if self.is_spaceless() && self.area() != 1 {
            return Err(format!("a world with no space cannot have {rows} × {cols} cells"));
        } else if (1..=most).contains(&rows) && (1..=most).contains(&cols) {
            return Ok(());
        }
        Err(format!("a world of {rows} × {cols} cells is not possible: each side must be from 1 to {most}"))
    }

    /// The number of rows.
    #[inline]
    pub const fn rows(self) -> u32 {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub const fn cols(self) -> u32 {
        self.cols
    }

    /// The number of cells.
    #[inline]
    pub const fn area(self) -> u32 {
        self.rows.saturating_mul(self.cols)
    }

    /// Whether each edge is joined to its opposite.
    #[inline]
    pub const fn wraps(self) -> bool {
        self.wraps
    }

    /// Whether a cell can hold several actors.
    #[inline]
    pub const fn is_shared(self) -> bool {
        self.shared
    }

    /// Whether actors have points.
    #[inline]
    pub const fn is_continuous(self) -> bool {
        matches!(self.places, Places::Points)
    }

    /// Whether actors have no place.
    #[inline]
    pub const fn is_spaceless(self) -> bool {
        matches!(self.places, Places::None)
    }

    /// Whether the cell is on the grid.
    #[inline]
    pub const fn contains(self, cell: Cell) -> bool {
        let (above, before) = from_corner(cell);
        above < self.rows && before < self.cols
    }

    /// Every cell, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (1..self.rows as i32 + 1).flat_map(move |row| (1..self.cols as i32 + 1).map(move |col| Cell::near(row, col)))
    }

    /// The place of a cell of the grid in reading order, from 0.
    #[inline]
    pub const fn index(self, cell: Cell) -> usize {
        let (above, before) = from_corner(cell);
        (above * self.cols + before) as usize
    }

    /// The cell of the grid that a cell stands for: itself, the one round a wrapping edge, or none beyond a bounded one.
    #[inline]
    pub(crate) fn locate(self, cell: Cell) -> Option<Cell> {
        if self.contains(cell) { Some(cell) } else { Self::locate_beyond(self.rows, self.cols, self.wraps, cell) }
    }

    /// The shape is taken apart, so that it need not be in memory on the way that does not come here.
    #[cold]
    fn locate_beyond(rows: u32, cols: u32, wraps: bool, cell: Cell) -> Option<Cell> {
        let advice = "is where the dead are, or else round a corner of this wrapping grid: ask `is_alive`, or use `Shape::shift`";
        assert!(!wraps || cell != Cell::NOWHERE, "{cell} {advice}");
        wraps.then(|| Self::new(rows, cols).shift_round(cell, Offset::new(0, 0)))
    }

    /// The cell at this place in reading order.
    #[inline]
    pub(crate) const fn cell(self, index: u32) -> Cell {
        Cell::near((index / self.cols) as i32 + 1, (index % self.cols) as i32 + 1)
    }

    /// Where an offset leads: round a wrapping edge, or as far as a bounded one in each coordinate.
    #[inline]
    pub fn shift(self, cell: Cell, offset: Offset) -> Cell {
        if self.wraps {
            return self.shift_round(cell, offset);
        }
        let along = |from: i32, by: i32, side: u32| (i64::from(from) + i64::from(by)).max(1).min(side.into()) as i32;
        Cell::near(along(cell.row(), offset.rows, self.rows), along(cell.col(), offset.cols, self.cols))
    }

    #[cold]
    fn shift_round(self, cell: Cell, offset: Offset) -> Cell {
        let along = |from: i32, by: i32, side: u32| {
            let (to, side) = (i64::from(from) + i64::from(by), i64::from(side));
            (if (1..=side).contains(&to) { to } else { (to - 1).rem_euclid(side) + 1 }) as i32
        };
        Cell::near(along(cell.row(), offset.rows, self.rows), along(cell.col(), offset.cols, self.cols))
    }

    /// Where an offset leads, or `None` beyond a bounded edge.
    #[inline]
    pub fn neighbour(self, cell: Cell, offset: Offset) -> Option<Cell> {
        if self.wraps { Some(self.shift(cell, offset)) } else { Some(cell + offset).filter(|&to| self.contains(to)) }
    }

    /// The shortest way between two cells of the grid.
    #[inline]
    pub fn offset(self, from: Cell, to: Cell) -> Offset {
        let direct = to - from;
        if !self.wraps {
            return direct;
        }
        let shortest = |way: i32, side: i32| {
            let way = if way.abs() < side { way } else { way % side };
            if 2 * way.abs() > side { way - side * way.signum() } else { way }
        };
        Offset::new(shortest(direct.rows, self.rows as i32), shortest(direct.cols, self.cols as i32))
    }

    /// The Euclidean distance between two cells of the grid.
    pub fn distance(self, from: Cell, to: Cell) -> f64 {
        (self.offset(from, to).length_squared() as f64).sqrt()
    }

    /// The cells of the grid in a neighbourhood, each once even where it wraps onto itself.
    pub fn neighbours(self, centre: Cell, reach: Neighbourhood) -> impl Iterator<Item = Cell> {
        let centre = self.locate(centre).unwrap_or(centre);
        self.spans(centre, reach)
            .flat_map(|(row, cols)| cols.map(move |col| Cell::near(row, col)))
            .filter(move |&cell| cell != centre)
    }

    /// A neighbourhood and its centre, as runs of columns on a row.
    pub(crate) fn spans(self, centre: Cell, reach: Neighbourhood) -> impl Iterator<Item = (i32, RangeInclusive<i32>)> {
        self.runs(centre.row(), reach.radius(), self.rows).flatten().flat_map(move |row| {
            let away = self.offset(centre, Cell::near(row, centre.col())).rows;
            self.runs(centre.col(), reach.half_width(away), self.cols).map(move |cols| (row, cols))
        })
    }

    /// The coordinates within `reach` of `centre` along one side: a run, or two if it wraps.
    pub(crate) fn runs(self, centre: i32, reach: i32, side: u32) -> impl Iterator<Item = RangeInclusive<i32>> + Clone {
        let (low, high, side) = (centre - reach, centre + reach, side as i32);
        let (inside, mut beyond) = (low.max(1)..=high.min(side), None);
        if self.wraps && low < 1 {
            beyond = Some((low + side).max(high + 1)..=side);
        } else if self.wraps && high > side {
            beyond = Some(1..=(high - side).min(low - 1));
        }
        [Some(inside), beyond].into_iter().flatten().filter(|run| !run.is_empty())
    }

    /// Whether nothing within `radius` of a cell of the grid lies across a wrapping edge.
    #[inline]
    pub(crate) fn is_flat_around(self, cell: Cell, radius: i32) -> bool {
        let clear = |at: i32, side: u32| at > radius && at + radius <= side as i32;
        !self.wraps || clear(cell.row(), self.rows) && clear(cell.col(), self.cols)
    }
}

/// How many rows are above a cell and how many columns before it. One of them is huge if it is north or west of the grid.
#[inline]
const fn from_corner(cell: Cell) -> (u32, u32) {
    let bits = cell.bits().wrapping_sub(Cell::near(1, 1).bits()) as u32;
    (bits >> 16, bits & 0xffff)
}
