//! Drawing a random cell, or a random empty one however few are left.

use super::{
    Grid,
    bits::ones,
    exclusive::{EMPTY, Exclusive},
};
use crate::{Cell, Dice, Group, Neighbourhood, Offset, Shape, dice::split, prefetch};

/// With fewer than one cell in this many empty, counting beats trying cells at random.
const SCARCE: u32 = 16;

/// With more cells than this, they do not fit the processor's cache.
pub(super) const LARGE: u32 = 1 << 20;

/// Finds the nth empty cell in reading order. It is built when first needed, and kept up from then on.
pub(super) struct Vacancies {
    actors_on: Vec<u32>,
    /// A bit for each empty cell.
    empty: Vec<u64>,
    /// A Fenwick tree, from 1, over the number of bits in each word of `empty`.
    sums: Vec<u32>,
    total: u32,
}

impl Vacancies {
    fn new(shape: Shape, taken: impl Iterator<Item = Cell>) -> Self {
        let mut actors_on = vec![0; shape.area() as usize];
        taken.for_each(|cell| actors_on[shape.index(cell)] += 1);
        let word = |cells: &[u32]| cells.iter().rev().fold(0, |bits, &actors| bits << 1 | u64::from(actors == 0));
        let empty: Vec<u64> = actors_on.chunks(64).map(word).collect();
        let mut sums: Vec<u32> = [0].into_iter().chain(empty.iter().map(|word| word.count_ones())).collect();
        let total = sums.iter().sum();
        for node in 1..sums.len() {
            let (parent, sum) = (node + (1 << node.trailing_zeros()), sums[node]);
            sums.get_mut(parent).into_iter().for_each(|parent| *parent += sum);
        }
        Self { actors_on, empty, sums, total }
    }

    pub(super) fn update(&mut self, index: usize, enters: bool) {
        let (actors, change) = (&mut self.actors_on[index], if enters { -1 } else { 1 });
        *actors = actors.wrapping_add_signed(-change);
        if *actors != u32::from(enters) {
            return;
        }
        self.empty[index / 64] ^= 1 << (index % 64);
        self.total = self.total.wrapping_add_signed(change);
        let mut node = index / 64 + 1;
        while let Some(sum) = self.sums.get_mut(node) {
            *sum = sum.wrapping_add_signed(change);
            node += 1 << node.trailing_zeros();
        }
    }

    fn nth(&self, mut n: u32) -> Option<u32> {
        let mut word = 0;
        for level in (0..=self.sums.len().ilog2()).rev() {
            if let Some(&sum) = self.sums.get(word + (1 << level)).filter(|&&sum| sum <= n) {
                (word, n) = (word + (1 << level), n - sum);
            }
        }
        Some(word as u32 * 64 + ones(*self.empty.get(word)?).nth(n as usize)?)
    }
}

/// A cell from random bits, and the bits that are left over.
#[inline(always)]
fn random_cell(shape: Shape, bits: u64) -> (Cell, u64) {
    let (row, bits) = split(bits, shape.rows());
    let (col, bits) = split(bits, shape.cols());
    (Cell::from_bits(Cell::near(1, 1).bits() + Offset::new(row as i32, col as i32).bits()), bits)
}

/// Asks for the cells that the dice will come to a few draws from now.
#[inline(never)]
fn scout(cells: &Exclusive, shape: Shape, mut dice: Dice) {
    for bits in std::iter::repeat_with(|| dice.bits()).skip(10).take(3) {
        let (first, rest) = random_cell(shape, bits);
        [first, random_cell(shape, rest).0].into_iter().for_each(|cell| prefetch(&cells.contents, cells.place(cell)));
        prefetch(&cells.occupants, cells.place(first));
    }
}

impl Grid {
    /// Any cell, each as likely as another.
    #[inline]
    pub fn random_cell(&mut self) -> Cell {
        random_cell(self.shape, self.dice.bits()).0
    }

    /// A cell with nobody on it, each as likely as another, or `None` if the grid is full.
    #[inline(always)]
    pub fn random_empty_cell(&mut self) -> Option<Cell> {
        if self.living < self.roomy_below { Some(self.tried_empty_cell()) } else { self.empty_cell_any_way() }
    }

    /// A cell with room for a newborn, or in a tile [`Cell::NOWHERE`].
    #[inline(always)]
    pub(crate) fn random_room(&mut self) -> Option<Cell> {
        if self.living < self.roomy_below {
            Some(self.tried_empty_cell())
        } else if self.shape.is_shared() {
            Some(self.random_cell())
        } else if self.is_tile() {
            Some(Cell::NOWHERE)
        } else if self.shape.area() > LARGE {
            self.birthplace()
        } else {
            self.empty_cell_any_way()
        }
    }

    /// In a large world a newborn's first tries come from dice of its own, so that those of later ones can be asked of
    /// memory long before they are needed.
    #[inline(never)]
    fn birthplace(&mut self) -> Option<Cell> {
        let tries = |later: u64| {
            let (first, rest) = random_cell(self.shape, Dice::keyed(self.seed, !(self.next_id + later)).bits());
            [first, random_cell(self.shape, rest).0]
        };
        let (soon, later) = (tries(8), self.cells.place(tries(16)[0]));
        prefetch(&self.cells.contents, later);
        prefetch(&self.cells.occupants, later);
        let soon = self.cells.place(soon[usize::from(self.cells.content(soon[0]) != EMPTY)]);
        prefetch(&self.cells.contents, soon);
        prefetch(&self.cells.occupants, soon);
        tries(0).into_iter().find(|&cell| self.cells.content(cell) == EMPTY).or_else(|| self.empty_cell_any_way())
    }

    #[cold]
    fn empty_cell_any_way(&mut self) -> Option<Cell> {
        self.expect_whole("make room for");
        let (shape, area) = (self.shape, self.shape.area());
        let roomy_below = if shape.is_shared() { 0 } else { area - area / SCARCE };
        if self.living >= roomy_below {
            self.roomy_below = 0;
            return self.counted_empty_cell();
        }
        // The margin keeps a world on the brink from building the tree again and again.
        if self.vacancies.is_some() && area - self.living > 2 * area / SCARCE {
            self.vacancies = None;
        }
        if area > LARGE {
            scout(&self.cells, shape, self.dice.clone());
        } else if self.vacancies.is_none() {
            self.roomy_below = roomy_below;
        }
        Some(self.tried_empty_cell())
    }

    #[inline(always)]
    fn tried_empty_cell(&mut self) -> Cell {
        loop {
            // Two tries at a time, because a second try costs less than a branch that goes the wrong way.
            let (first, rest) = random_cell(self.shape, self.dice.bits());
            let (second, _) = random_cell(self.shape, rest);
            let (on_first, on_second) = (self.cells.content(first), self.cells.content(second));
            if on_first.min(on_second) == EMPTY {
                return std::hint::select_unpredictable(on_first == EMPTY, first, second);
            }
        }
    }

    /// An empty cell in the neighbourhood of a cell, each as likely as another, if there is one.
    #[inline(never)]
    pub fn random_empty_near(&mut self, centre: Cell, reach: Neighbourhood) -> Option<Cell> {
        let shape = self.shape;
        let count = shape.neighbours(centre, reach).filter(|&cell| self.is_empty(cell)).count();
        let drawn = self.dice.below(count as u32) as usize;
        shape.neighbours(centre, reach).filter(|&cell| self.is_empty(cell)).nth(drawn)
    }

    #[inline(never)]
    fn counted_empty_cell(&mut self) -> Option<Cell> {
        let vacancies = self.vacancies.take().unwrap_or_else(|| {
            self.indexed = u32::MAX.into();
            Box::new(Vacancies::new(self.shape, self.cells(Group::ALL)))
        });
        let index = vacancies.nth(self.dice.below(vacancies.total));
        self.vacancies = Some(vacancies);
        index.map(|index| self.shape.cell(index))
    }
}
