//! Which part of the world is on the screen, and how large.

use crate::{Cell, Shape, terminal::widgets::scrolled};
use ratatui::layout::{Position, Rect, Size};

/// A terminal's character is about twice as tall as it is wide, so every zoom keeps cells square by that rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Zoom {
    /// A cell is this many lines tall, and shows its glyph.
    Near(u32),
    /// Half a character stands for a square of this many cells a side.
    Far(u32),
}

impl Zoom {
    /// From the nearest to the farthest.
    fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        let sides = [1, 2, 3].into_iter().chain((0..13).flat_map(|power| [4, 5, 6, 7].map(|side| side << power)));
        [3, 2, 1].map(Self::Near).into_iter().chain(sides.map(Self::Far))
    }

    /// The lines and the columns that so many rows and columns of cells take.
    pub fn size_of(self, rows: u32, cols: u32) -> (u32, u32) {
        match self {
            Self::Near(lines) => (rows * lines, cols * 2 * lines),
            Self::Far(side) => (rows.div_ceil(2 * side), cols.div_ceil(side)),
        }
    }

    /// The rows and the columns of cells that fit in so many lines and columns.
    pub fn cells_in(self, lines: u16, columns: u16) -> (u32, u32) {
        let (lines, columns) = (u32::from(lines), u32::from(columns));
        match self {
            Self::Near(size) => (lines / size, columns / (2 * size)),
            Self::Far(side) => (lines * 2 * side, columns * side),
        }
    }
}

#[derive(Default)]
pub(super) struct Camera {
    /// Without one, the whole world is fitted in.
    zoom: Option<Zoom>,
    pub centre: Option<Cell>,
}

/// What a camera shows of a world in one area of the screen.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub zoom: Zoom,
    fitting: Zoom,
    /// The room that it had, and the part of it that it takes.
    pub room: Rect,
    pub area: Rect,
    /// The first row and column, from 0, and how many of each.
    pub top: u32,
    pub left: u32,
    pub rows: u32,
    pub cols: u32,
}

impl Camera {
    pub fn shoot(&self, shape: Shape, room: Rect) -> Shot {
        let fits = |zoom: &Zoom| {
            let (lines, columns) = zoom.size_of(shape.rows(), shape.cols());
            lines <= room.height.into() && columns <= room.width.into()
        };
        let fitting = Zoom::all().find(fits).unwrap_or(Zoom::Far(Shape::MAX_SIDE));
        let zoom = self.zoom.unwrap_or(fitting);
        let (rows, cols) = zoom.cells_in(room.height, room.width);
        let (rows, cols) = (rows.min(shape.rows()), cols.min(shape.cols()));
        let centre = self
            .centre
            .map_or((shape.rows() / 2, shape.cols() / 2), |cell| (cell.row() as u32 - 1, cell.col() as u32 - 1));
        let (lines, columns) = zoom.size_of(rows, cols);
        let area = room.resize(Size::new(columns as u16, lines as u16)).intersection(room);
        Shot {
            zoom,
            fitting,
            room,
            area,
            top: scrolled(centre.0, rows, shape.rows()),
            left: scrolled(centre.1, cols, shape.cols()),
            rows,
            cols,
        }
    }

    pub fn zoom_in(&mut self, shot: Shot) {
        let nearer = Zoom::all().take_while(|&zoom| zoom != shot.zoom).filter(|&zoom| is_a_stop(zoom));
        self.zoom = nearer.last().or(Some(shot.zoom));
    }

    /// No farther than shows the whole world.
    pub fn zoom_out(&mut self, shot: Shot) {
        let to_fitting = Zoom::all().take_while(|&zoom| zoom != shot.fitting);
        self.zoom = to_fitting.skip_while(|&zoom| zoom != shot.zoom).skip(1).find(|&zoom| is_a_stop(zoom));
    }

    /// Moves by so many rows and columns of cells.
    pub fn pan(&mut self, shot: Shot, shape: Shape, rows: i32, cols: i32) {
        self.centre = Some(moved(shape, shot.centre(), rows, cols));
    }
}

/// Zooming goes by halves. The sizes between serve only to fit a world in.
fn is_a_stop(zoom: Zoom) -> bool {
    !matches!(zoom, Zoom::Far(side) if !side.is_power_of_two())
}

/// The cell so many rows and columns away, or the nearest on the grid.
pub(super) fn moved(shape: Shape, from: Cell, rows: i32, cols: i32) -> Cell {
    Shape::new(shape.rows(), shape.cols()).shift(from, crate::Offset::new(rows, cols))
}

impl Shot {
    pub fn centre(self) -> Cell {
        Cell::new((self.top + self.rows / 2 + 1) as i32, (self.left + self.cols / 2 + 1) as i32)
    }

    pub fn cell_at(self, at: Position) -> Option<Cell> {
        let (rows, cols) = self.zoom.cells_in(at.y.checked_sub(self.area.y)?, at.x.checked_sub(self.area.x)?);
        self.area.contains(at).then(|| Cell::new((self.top + rows + 1) as i32, (self.left + cols + 1) as i32))
    }

    /// The characters that show a cell, if it is in view.
    pub fn place_of(self, cell: Cell) -> Option<Rect> {
        let row = (cell.row() as u32 - 1).checked_sub(self.top).filter(|&row| row < self.rows)?;
        let col = (cell.col() as u32 - 1).checked_sub(self.left).filter(|&col| col < self.cols)?;
        let ((bottom, right), (height, width)) = (self.zoom.size_of(row + 1, col + 1), self.zoom.size_of(1, 1));
        Some(Rect::new(
            self.area.x + (right - width) as u16,
            self.area.y + (bottom - height) as u16,
            width as u16,
            height as u16,
        ))
    }
}
