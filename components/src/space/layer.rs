//! A value for each cell: grass, fire, scent.

use crate::{
    Cell, Neighbourhood, Offset, Shape, Vector,
    support::bits::{ones, passing},
};
use bevy_ecs::resource::Resource;
use fearless_simd::{Level, dispatch};
use std::ops::{Index, IndexMut};

/// How many cells of a row are updated from one copy of their neighbours.
const RUN: usize = 32;

/// A value of type `T` for each cell, indexed by a [`Cell`] or by a point, which stands for [the cell under it](Shape::cell_under).
/// Systems take it as `Res<Layer<T>>` or `ResMut<Layer<T>>`.
#[derive(Resource, Clone, Debug)]
pub struct Layer<T: Send + Sync + 'static> {
    shape: Shape,
    values: Vec<T>,
    /// What [`Layer::update`] reads while it writes, kept to save an allocation a tick.
    before: Vec<T>,
    /// For each column whether it has a neighbour to the west, and then the same for the east, each with padding.
    sides: Vec<u8>,
}

impl<T: Copy + Send + Sync> Layer<T> {
    /// A layer whose values are made cell by cell, in reading order.
    pub fn from_fn(shape: Shape, mut value: impl FnMut(Cell) -> T) -> Self {
        let mut values = Vec::with_capacity(shape.area() as usize);
        for row in 1..=shape.rows() as i32 {
            values.extend((1..shape.cols() as i32 + 1).map(|col| value(Cell::near(row, col))));
        }
        Self { shape, values, before: Vec::new(), sides: Vec::new() }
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
        dispatch!(Level::new(), _ => tally(&self.values, test))
    }

    /// The cells that hold a value that passes the test, in reading order.
    #[inline]
    pub fn cells_where(&self, test: impl Fn(T) -> bool) -> impl Iterator<Item = Cell> {
        let ((runs, rest), shape) = (self.values.as_chunks(), self.shape);
        let last = rest.iter().rfold(0, |bits, &value| bits << 1 | u64::from(test(value)));
        let words = runs.iter().map(move |run| passing(run, u64::MAX, |&value| test(value))).chain([last]);
        (0..).zip(words).flat_map(move |(word, bits)| ones(bits).map(move |bit| shape.cell(64 * word + bit)))
    }

    /// Replaces each value by a function of itself.
    #[inline]
    pub fn map(&mut self, mut rule: impl FnMut(T) -> T) {
        dispatch!(Level::new(), _ => for value in &mut self.values { *value = rule(*value) });
    }

    /// Replaces all values at once, each by a function of itself and its neighbours as they were before the update:
    /// one step of a cellular automaton. Cells are visited in reading order.
    #[inline]
    pub fn update(&mut self, mut rule: impl FnMut(T, Neighbours<T>) -> T) {
        self.copy_with_border();
        let (shape, cols) = (self.shape, self.shape.cols() as usize);
        let (all, stride) = (&self.before[..], cols + 2);
        let (wests, easts) = self.sides.split_at(self.sides.len() / 2);
        for (row, line) in self.values.chunks_exact_mut(cols).enumerate() {
            let [north, south] = sides(row as u32, shape.rows(), shape);
            for (first, run) in (0..).step_by(RUN).zip(line.chunks_mut(RUN)) {
                // From copies of a known length the compiler may read what a rule's branches would skip, so a simple
                // rule becomes vector code.
                let window = |down: usize| copy::<T, { RUN + 2 }>(&all[(row + down) * stride + first..]);
                let (above, here, below) = (window(0), window(1), window(2));
                let (wests, easts) = (copy::<_, RUN>(&wests[first..]), copy::<_, RUN>(&easts[first..]));
                for col in 0..run.len().min(RUN) {
                    let (west, east, [left, mid, right]) = (wests[col], easts[col], [col, col + 1, col + 2]);
                    let block = [
                        above[left],
                        above[mid],
                        above[right],
                        here[left],
                        here[right],
                        below[left],
                        below[mid],
                        below[right],
                    ];
                    let present = [north & west, north, north & east, west, east, south & west, south, south & east];
                    let cell = Cell::near(row as i32 + 1, (first + mid) as i32);
                    run[col] = rule(here[mid], Neighbours { shape, all, cell, block, present });
                }
            }
        }
    }

    /// The border holds what lies across each edge, whether or not the grid wraps. Padding makes the last run whole.
    fn copy_with_border(&mut self) {
        let (shape, cols) = (self.shape, self.shape.cols() as usize);
        let rows = || self.values.chunks_exact(cols);
        self.before.clear();
        for row in rows().next_back().into_iter().chain(rows()).chain(rows().next()) {
            self.before.push(row[cols - 1]);
            self.before.extend_from_slice(row);
            self.before.push(row[0]);
        }
        self.before.extend([self.values[0]; RUN]);
        if self.sides.is_empty() {
            self.sides.extend(
                (0..2).flat_map(|side| {
                    (0..shape.cols() + RUN as u32).map(move |col| sides(col, shape.cols(), shape)[side])
                }),
            );
        }
    }
}

/// What a layer holds if it can [diffuse](Layer::diffuse) and [decay](Layer::decay): `f64`, `f32`, or a newtype of yours.
pub trait Amount: Copy + Send + Sync {
    /// How much it is.
    fn amount(self) -> f64;
    /// So much.
    fn from_amount(amount: f64) -> Self;
}

macro_rules! amounts {
    ($($real:ty),*) => {$(
        impl Amount for $real {
            #[inline]
            fn amount(self) -> f64 {
                self.into()
            }

            #[inline]
            fn from_amount(amount: f64) -> Self {
                amount as Self
            }
        }
    )*};
}

amounts!(f32, f64);

impl<T: Amount> Layer<T> {
    /// Each cell gives an eighth of this share of its value to each of its eight neighbours, all at once. What would go
    /// over a bounded edge stays, so the total does too.
    #[track_caller]
    pub fn diffuse(&mut self, share: f64) {
        assert!((0.0..=1.0).contains(&share), "the share that diffuses must be from 0 to 1, not {share}");
        self.update(|own, Neighbours { block, present, .. }| {
            let flow = |way: usize| if present[way] == 1 { block[way].amount() - own.amount() } else { 0.0 };
            T::from_amount(own.amount() + share / 8.0 * (0..8).map(flow).sum::<f64>())
        });
    }

    /// Each cell loses this share of its value. What is left of one below 10⁻³⁰ goes too.
    #[track_caller]
    pub fn decay(&mut self, share: f64) {
        assert!((0.0..=1.0).contains(&share), "the share that decays must be from 0 to 1, not {share}");
        // Left to dwindle, values would turn subnormal, on which a processor is a hundred times as slow.
        self.map(|own| T::from_amount(if own.amount().abs() < 1e-30 { 0.0 } else { own.amount() * (1.0 - share) }));
    }
}

#[inline(always)]
fn copy<T: Copy, const N: usize>(values: &[T]) -> [T; N] {
    *values.first_chunk().expect("the values are padded")
}

/// 1 if there is a neighbour before a place along a side, and 1 if there is another after it.
fn sides(place: u32, side: u32, shape: Shape) -> [u8; 2] {
    if shape.wraps() { [side > 1, side > 2] } else { [place > 0, place + 1 < side] }.map(u8::from)
}

/// Counts in runs short enough for a byte, which lets the compiler test a whole vector of values at once.
#[inline(always)]
pub(super) fn tally<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> u32 {
    let mut count = 0;
    for run in values.chunks(224) {
        count += u32::from(run.iter().fold(0u8, |count, &value| count.wrapping_add(test(value).into())));
    }
    count
}

impl<T: Send + Sync> Layer<T> {
    #[inline]
    #[track_caller]
    fn place(&self, cell: Cell) -> usize {
        let Some(cell) = self.shape.locate(cell) else { off_the_layer(cell) };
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

impl<T: Send + Sync> Index<Vector> for Layer<T> {
    type Output = T;

    #[inline]
    fn index(&self, point: Vector) -> &T {
        &self[self.shape.cell_under(point)]
    }
}

impl<T: Send + Sync> IndexMut<Vector> for Layer<T> {
    #[inline]
    fn index_mut(&mut self, point: Vector) -> &mut T {
        let cell = self.shape.cell_under(point);
        &mut self[cell]
    }
}

/// What surrounds one cell during [`Layer::update`].
#[derive(Clone, Copy)]
pub struct Neighbours<'a, T> {
    shape: Shape,
    /// All the values, with a border.
    all: &'a [T],
    cell: Cell,
    /// The values at [`Offset::EIGHT`], and 1 for each of those that is a neighbour.
    block: [T; 8],
    present: [u8; 8],
}

fn bordered(shape: Shape, row: i32, col: i32) -> usize {
    row as usize * (shape.cols() as usize + 2) + col as usize
}

impl<'a, T: Copy> Neighbours<'a, T> {
    /// The cell being updated.
    #[inline]
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// The value at an offset, or `None` beyond a bounded edge.
    pub fn at(&self, offset: Offset) -> Option<T> {
        self.shape.neighbour(self.cell, offset).map(|cell| self.all[bordered(self.shape, cell.row(), cell.col())])
    }

    /// The values in a neighbourhood.
    pub fn values(&self, reach: Neighbourhood) -> impl Iterator<Item = T> + use<'a, T> {
        let Self { shape, all, cell, .. } = *self;
        shape.neighbours(cell, reach).map(move |cell| all[bordered(shape, cell.row(), cell.col())])
    }

    /// How many values in a neighbourhood pass the test.
    #[inline(always)]
    pub fn count(&self, reach: Neighbourhood, test: impl Fn(T) -> bool) -> u32 {
        let passes = |way: usize| self.present[way] & u8::from(test(self.block[way]));
        let sideways = || passes(1) + passes(3) + passes(4) + passes(6);
        match reach {
            Neighbourhood::Four(1) => sideways().into(),
            Neighbourhood::Eight(1) => (sideways() + passes(0) + passes(2) + passes(5) + passes(7)).into(),
            _ => self.count_anywhere(reach, &test),
        }
    }

    fn count_anywhere(&self, reach: Neighbourhood, test: impl Fn(T) -> bool) -> u32 {
        let place = |row, col| bordered(self.shape, row, col);
        let spans = self.shape.spans(self.cell, reach);
        let with_centre: u32 =
            spans.map(|(row, cols)| tally(&self.all[place(row, *cols.start())..=place(row, *cols.end())], &test)).sum();
        with_centre - u32::from(test(self.all[place(self.cell.row(), self.cell.col())]))
    }
}
