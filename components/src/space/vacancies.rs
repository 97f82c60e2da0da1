//! The empty cells of a grid that has few left.

use crate::{
    Cell, Shape,
    support::bits::{ones, split},
};

/// Finds the nth empty cell in reading order.
#[derive(Default)]
pub(super) struct Vacancies {
    pub is_built: bool,
    actors_on: Vec<u32>,
    /// A bit for each empty cell.
    empty: Vec<u64>,
    /// A Fenwick tree, from 1, over the number of bits in each word of `empty`.
    sums: Vec<u32>,
    total: u32,
}

impl Vacancies {
    pub(super) fn build(&mut self, shape: Shape, taken: impl Iterator<Item = Cell>) {
        let Self { actors_on, empty, sums, .. } = self;
        actors_on.splice(.., std::iter::repeat_n(0, shape.area() as usize));
        taken.for_each(|cell| actors_on[shape.index(cell)] += 1);
        let word = |cells: &[u32]| cells.iter().rev().fold(0, |bits, &actors| bits << 1 | u64::from(actors == 0));
        empty.splice(.., actors_on.chunks(64).map(word));
        sums.splice(.., [0].into_iter().chain(empty.iter().map(|word| word.count_ones())));
        (self.total, self.is_built) = (sums.iter().sum(), true);
        for node in 1..sums.len() {
            let (parent, sum) = (node + (1 << node.trailing_zeros()), sums[node]);
            sums.get_mut(parent).into_iter().for_each(|parent| *parent += sum);
        }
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

    /// The index of one, as `Dice::pick` would choose from a list of them.
    pub(super) fn pick(&self, luck: u64) -> Option<u32> {
        let (mut word, mut n) = (0, split(luck, self.total).0);
        for level in (0..=self.sums.len().ilog2()).rev() {
            if let Some(&sum) = self.sums.get(word + (1 << level)).filter(|&&sum| sum <= n) {
                (word, n) = (word + (1 << level), n - sum);
            }
        }
        Some(word as u32 * 64 + ones(*self.empty.get(word)?).nth(n as usize)?)
    }
}
