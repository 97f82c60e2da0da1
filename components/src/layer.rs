//! A value for each cell: grass, fire, scent.

use crate::{Cell, Neighbourhood, Offset, Shape};
use bevy_ecs::resource::Resource;
use std::ops::{Index, IndexMut};

/// A value of type `T` for each cell, indexed by [`Cell`]. Systems take it as `Res<Layer<T>>` or `ResMut<Layer<T>>`.
#[derive(Resource, Clone, Debug)]
pub struct Layer<T: Send + Sync + 'static> {
    shape: Shape,
    values: Vec<T>,
    /// What [`Layer::update`] reads while it writes, kept to save an allocation a tick.
    before: Vec<T>,
}

impl<T: Copy + Send + Sync> Layer<T> {
    /// A layer whose values are made cell by cell, in reading order.
    pub fn from_fn(shape: Shape, mut value: impl FnMut(Cell) -> T) -> Self {
        let mut values = Vec::with_capacity(shape.area() as usize);
        shape.cells().for_each(|cell| values.push(value(cell)));
        Self { shape, values, before: Vec::new() }
    }

    /// The shape of the grid that it covers.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The values, in reading order.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values, in reading order, to change.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The values of one column, from the top.
    pub fn column(&self, col: u32) -> impl Iterator<Item = T> {
        (1..=self.shape.rows()).map(move |row| self[Cell::new(row as i32, col as i32)])
    }

    /// How many cells hold a value that passes the test.
    #[inline]
    pub fn count(&self, test: impl Fn(T) -> bool) -> u32 {
        tally(&self.values, test)
    }

    /// Replaces each value by a function of itself.
    #[inline]
    pub fn map(&mut self, mut rule: impl FnMut(T) -> T) {
        self.values.iter_mut().for_each(|value| *value = rule(*value));
    }

    /// Replaces all values at once, each by a function of itself and its neighbours as they were before the update:
    /// one step of a cellular automaton. Cells are visited in reading order.
    #[inline]
    pub fn update(&mut self, mut rule: impl FnMut(T, Neighbours<T>) -> T) {
        let Self { shape, values, before } = self;
        before.clone_from(values);
        let (shape, all, cols) = (*shape, &before[..], shape.cols() as usize);
        for (above, line) in values.chunks_exact_mut(cols).enumerate() {
            let at = |col: usize, block| Neighbours {
                shape,
                all,
                cell: Cell::near(above as i32 + 1, col as i32 + 1),
                block,
            };
            let here = &all[above * cols..][..cols];
            let inner = above > 0 && above + 1 < shape.rows() as usize && cols > 2;
            let mut edge = 0..if inner { 1 } else { cols };
            for part in 0..2 {
                for col in edge {
                    line[col] = rule(here[col], at(col, None));
                }
                if !inner || part == 1 {
                    break;
                }
                // Away from the edges the eight neighbours are plain loads, so a simple rule becomes vector code.
                let (up, down) = (&all[(above - 1) * cols..][..cols], &all[(above + 1) * cols..][..cols]);
                for col in 1..cols - 1 {
                    let (left, right) = (col - 1, col + 1);
                    let block =
                        [up[left], up[col], up[right], here[left], here[right], down[left], down[col], down[right]];
                    line[col] = rule(here[col], at(col, Some(block)));
                }
                edge = cols - 1..cols;
            }
        }
    }
}

/// Counts in runs short enough for a byte, which lets the compiler test a whole vector of values at once.
#[inline]
pub(crate) fn tally<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> u32 {
    let in_run = |run: &[T]| run.iter().fold(0u8, |count, &value| count.wrapping_add(test(value).into()));
    values.chunks(224).map(|run| u32::from(in_run(run))).sum()
}

impl<T: Send + Sync> Layer<T> {
    #[inline]
    #[track_caller]
    fn place(&self, cell: Cell) -> usize {
        if !self.shape.contains(cell) {
            off_the_layer(cell);
        }
        self.shape.index(cell)
    }
}

#[cold]
#[track_caller]
fn off_the_layer(cell: Cell) -> ! {
    panic!("{cell} is off the grid, so a layer has no value for it; rows and columns count from 1")
}

impl<T: Send + Sync> Index<Cell> for Layer<T> {
    type Output = T;

    #[inline]
    fn index(&self, cell: Cell) -> &T {
        &self.values[self.place(cell)]
    }
}

impl<T: Send + Sync> IndexMut<Cell> for Layer<T> {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        let place = self.place(cell);
        &mut self.values[place]
    }
}

/// What surrounds one cell during [`Layer::update`].
#[derive(Clone, Copy)]
pub struct Neighbours<'a, T> {
    shape: Shape,
    all: &'a [T],
    cell: Cell,
    /// The values at [`Offset::EIGHT`], where no edge is among them.
    block: Option<[T; 8]>,
}

impl<'a, T: Copy> Neighbours<'a, T> {
    /// The cell being updated.
    #[inline]
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// The value at an offset, or `None` beyond a bounded edge.
    pub fn at(&self, offset: Offset) -> Option<T> {
        self.shape.neighbour(self.cell, offset).map(|cell| self.all[self.shape.index(cell)])
    }

    /// The values in a neighbourhood.
    pub fn values(&self, reach: Neighbourhood) -> impl Iterator<Item = T> + use<'a, T> {
        let Self { shape, all, cell, .. } = *self;
        shape.neighbours(cell, reach).map(move |cell| all[shape.index(cell)])
    }

    /// How many values in a neighbourhood pass the test.
    #[inline]
    pub fn count(&self, reach: Neighbourhood, test: impl Fn(T) -> bool) -> u32 {
        let passing = |values: &[T]| values.iter().map(|&value| u8::from(test(value))).sum::<u8>().into();
        match (reach, self.block) {
            (Neighbourhood::Eight(1), Some(block)) => passing(&block),
            (Neighbourhood::Four(1), Some([_, north, _, west, east, _, south, _])) => {
                passing(&[north, west, east, south])
            }
            _ => self.count_anywhere(reach, &test),
        }
    }

    fn count_anywhere(&self, reach: Neighbourhood, test: impl Fn(T) -> bool) -> u32 {
        let place = |row, col| self.shape.index(Cell::near(row, col));
        let spans = self.shape.spans(self.cell, reach);
        let with_centre: u32 =
            spans.map(|(row, cols)| tally(&self.all[place(row, *cols.start())..=place(row, *cols.end())], &test)).sum();
        with_centre - u32::from(test(self.all[self.shape.index(self.cell)]))
    }
}
